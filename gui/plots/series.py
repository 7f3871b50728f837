"""Telling overlaid lines apart, in print and without colour too."""

from PySide6.QtCore import Qt

from gui.plots.items import DASHED, DOTTED, SOLID
from gui.plots.plot import Plot
from gui.plots.sheet import Type

DASHES = (SOLID, DASHED, Qt.PenStyle.DashDotLine, DOTTED, Qt.PenStyle.DashDotDotLine)
LONGEST_NAME = 300  # pixels


def look(plot: Plot, index: int, width: float = 2) -> tuple[str, float, Qt.PenStyle]:
    """The colour, width and dashes of the `index`-th line."""
    return plot.theme.series[index % len(plot.theme.series)], width, DASHES[index % len(DASHES)]


def brief(name: str, pixels: float = LONGEST_NAME) -> str:
    return Type().shortened(name, pixels)

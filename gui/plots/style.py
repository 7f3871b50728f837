"""How an exported figure looks: its size on paper, its font, and colour or grey."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Self

from PySide6.QtCore import QSettings

from engine.errors import Refusal
from engine.i18n import _
from gui.theme import LIGHT, Colours

Size = tuple[int, int]  # in 96ths of an inch

SCREEN_DPI = 96
PER_MILLIMETRE = SCREEN_DPI / 25.4
DRAWN_POINTS = 9  # the size of a drawing's labels before it is scaled
MILLIMETRES, POINTS = (30, 500), (5, 20)
NARROWEST = 0.75  # of its usual width, which a drawing needs to keep its labels apart
# The usual sizes of a ROC curve, of other plots, and of a chart such as a nomogram.
SQUARE, OBLONG, CHART_WIDTH = (400, 420), (420, 320), 642

GREY = Colours(
    window="#f2f2f2",
    raised="#f5f5f5",
    border="#d9d9d9",
    grid="#ededed",
    text="#000000",
    muted="#595959",
    disabled="#a6a6a6",
    accent="#1a1a1a",
    accent_soft="#e6e6e6",
    disease="#1a1a1a",
    healthy="#999999",
    caution="#595959",
    caution_soft="#f0f0f0",
    poor="#333333",
    poor_soft="#ebebeb",
    series=("#000000", "#737373", "#404040", "#8c8c8c", "#262626", "#a6a6a6"),
)


@dataclass(frozen=True)
class FigureStyle:
    width: float | None = None  # in millimetres; None leaves it to the figure
    height: float | None = None
    font: str = ""
    points: float = DRAWN_POINTS
    grey: bool = False

    def checked(self) -> Self:
        """For a style that a user gave."""
        least, most = MILLIMETRES
        if any(side is not None and not least <= side <= most for side in (self.width, self.height)):
            raise Refusal(_("A figure's sides must be from {least} to {most} mm.").format(least=least, most=most))
        least, most = POINTS
        if not least <= self.points <= most:
            raise Refusal(_("A figure's text must be from {least} to {most} points.").format(least=least, most=most))
        return self

    @property
    def scale(self) -> float:
        """From a drawing's units to the paper's."""
        return self.points / DRAWN_POINTS

    @property
    def colours(self) -> Colours:
        return GREY if self.grey else LIGHT

    def fitted(self, usual: Size, in_rows: bool = False) -> tuple[Size, Self]:
        """The size at which to draw a figure, and the style that brings that to the size asked for.

        Text shrinks where it would not fit. A figure `in_rows`, such as a forest plot, needs its height at any width.
        """
        width = self.width * PER_MILLIMETRE if self.width else usual[0]
        scale = min(self.scale, width / (NARROWEST * usual[0]))
        height = usual[1] * (scale if in_rows else width / usual[0])
        if self.height:
            height = self.height * PER_MILLIMETRE
            scale = min(scale, height / (usual[1] if in_rows else NARROWEST**2 * usual[1]))
        drawn = round(width / scale)
        return (drawn, round(height * drawn / width)), replace(self, points=DRAWN_POINTS * width / drawn)


PLAIN = FigureStyle()


def common_style() -> FigureStyle:
    """The style that the user chose for all figures."""
    saved = QSettings().value("figure_style")
    names = {field.name for field in fields(FigureStyle)}
    return FigureStyle(**{name: saved[name] for name in names & saved.keys()}) if isinstance(saved, dict) else PLAIN


def set_common_style(style: FigureStyle) -> None:
    QSettings().setValue("figure_style", {name: value for name, value in asdict(style).items() if value is not None})

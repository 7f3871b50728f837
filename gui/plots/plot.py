"""The plot that every drawing is made on."""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QFrame

from engine.formatting import threshold
from gui.plots.items import SOLID, Legend, Picture, Range, Shape, Words, faded, pen, points
from gui.theme import Colours, font

__all__ = ["Drawing", "Plot", "Range"]

Drawing = Callable[["Plot"], None]

pg.setConfigOption("mouseRateLimit", 0)  # it would drop the last move, which is the one that counts

SMALL_TEXT = 12
LONGEST_TICK_LABEL = 200  # pixels


def _as_percent(value: float) -> str:
    return threshold(round(value, 9) + 0.0) if 0 <= round(value, 9) <= 1 else ""


class Axis(pg.AxisItem):  # type: ignore[misc]
    """`wording` turns a tick's value into its label."""

    def __init__(self, side: str, theme: Colours) -> None:
        super().__init__(side, pen=pen(theme.disabled), textPen=pen(theme.muted), maxTickLength=4)
        self.wording: Callable[[float], str] | None = None
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(SMALL_TEXT - 1), maxTickLevel=0, maxTextLevel=0, tickAlpha=255, tickTextOffset=3)
        self.setStyle(hideOverlappingLabels=False)
        self.setTickDensity(1.3)
        self.label.setFont(font(SMALL_TEXT))
        self.label.setDefaultTextColor(QColor(theme.text))

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.wording:
            return [self.wording(value) for value in values]
        return [f"{round(value / spacing) * spacing:z.10g}" for value in values]

    def paint(self, painter: QPainter, *details: object) -> None:
        painter.setClipRect(self.boundingRect())  # Qt's SVG writer would keep the clip of the item before
        super().paint(painter, *details)

    def labelString(self) -> str:
        return f"<span style='white-space: pre'>{escape(self.labelText)}</span>"

    def name_ticks(self, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Fixed ticks, such as a category's levels; None brings back the automatic ones."""
        metrics = QFontMetrics(font(SMALL_TEXT - 1))
        shorten = Qt.TextElideMode.ElideMiddle
        named = [(at, metrics.elidedText(text, shorten, LONGEST_TICK_LABEL)) for at, text in ticks or ()]
        self.setTicks(None if ticks is None else [named])
        if self.orientation == "left":
            self.setWidth(26 + max([26, *(metrics.horizontalAdvance(text) for _at, text in named)]) if named else None)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """All text given to it is plain. It does not zoom or pan unless `view.setMouseEnabled` says so."""

    def __init__(self, theme: Colours) -> None:
        x_axis, y_axis = Axis("bottom", theme), Axis("left", theme)
        super().__init__(background=theme.surface, axisItems={"bottom": x_axis, "left": y_axis}, enableMenu=False)
        self.theme, self.x_axis, self.y_axis = theme, x_axis, y_axis
        self.view = self.plotItem.vb
        self.view.setMouseEnabled(False, False)
        self.view.disableAutoRange()
        self.plotItem.hideButtons()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.key = Legend(font(SMALL_TEXT), theme.text)
        self.scene().addItem(self.key)
        self.view.sigResized.connect(self._place_legend)
        self._place_legend()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Unless the plot zooms, the wheel is for the page around it. An axis would swallow it."""
        if any(self.view.mouseEnabled()):
            super().wheelEvent(event)
        else:
            event.ignore()

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.plotItem.clear()
        for axis in (self.x_axis, self.y_axis):
            axis.wording = None
            axis.name_ticks(None)
            axis.setVisible(drawing is not None)
        self.set_legend([])
        if drawing:
            drawing(self)

    def set_axes(self, x_name: str, y_name: str, x_range: Range, y_range: Range, padding: float = 0.02) -> None:
        for axis, name in ((self.x_axis, x_name), (self.y_axis, y_name)):
            axis.setLabel(name or None)
        self.view.setRange(xRange=x_range, yRange=y_range, padding=padding)

    def in_percent(self, x: bool = False, y: bool = False) -> None:
        for axis, wanted in ((self.x_axis, x), (self.y_axis, y)):
            if wanted:
                axis.wording = _as_percent

    @property
    def is_square(self) -> bool:
        """A share against a share, as in ROC and calibration curves."""
        return self.x_axis.wording is self.y_axis.wording is _as_percent

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 2, style: Qt.PenStyle = SOLID, name: str = ""
    ) -> Shape:
        shape = self.shape(pen(colour, width, style), name=name)
        shape.trace([points(np.asarray(x, float), np.asarray(y, float))])
        return shape

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, name: str = "") -> Shape:
        shape = self.shape(fill=faded(colour, 0.18), name=name)
        shape.trace([points(np.append(x, np.flip(x)), np.append(low, np.flip(high)))])
        return shape

    def shape(self, outline: QPen | None = None, fill: QColor | None = None, name: str = "") -> Shape:
        shape = Shape(outline, fill)
        self.plotItem.addItem(shape, ignoreBounds=True)
        if name and (key := outline or fill):
            self.set_legend([*self.key.entries, (key, name)])
        return shape

    def picture(self) -> Picture:
        picture = Picture()
        self.plotItem.addItem(picture, ignoreBounds=True)
        return picture

    def marks(
        self, x: ArrayLike, y: ArrayLike, colour: str, symbol: str = "o", size: float = 8, name: str = ""
    ) -> pg.ScatterPlotItem:
        """Symbols are pyqtgraph's: o, t1 (triangle), s, d, star."""
        marks = pg.ScatterPlotItem(symbol=symbol, size=size, brush=colour, pen=pg.mkPen(self.theme.surface, width=0.7))
        marks.opts["antialias"] = True
        marks.setData(x=np.asarray(x, float), y=np.asarray(y, float))
        self.plotItem.addItem(marks, ignoreBounds=True)
        if name:
            self.set_legend([*self.key.entries, ((symbol, colour), name)])
        return marks

    def words(
        self,
        entries: Sequence[tuple[float, float, str]] = (),
        colour: str = "",
        anchor: tuple[float, float] = (0.5, 0.5),
        pixels: int = SMALL_TEXT - 1,
        bold: bool = False,
        backed: bool = False,
    ) -> Words:
        backing = faded(self.theme.surface, 0.8) if backed else None
        words = Words(font(pixels, bold), colour or self.theme.text, anchor, backing)
        words.write(entries)
        self.plotItem.addItem(words, ignoreBounds=True)
        return words

    def set_legend(self, entries: list[tuple[QPen | QColor | tuple[str, str], str]]) -> None:
        if entries != self.key.entries:
            self.key.prepareGeometryChange()
            self.key.entries = entries
            self._place_legend()

    def _place_legend(self) -> None:
        self.key.prepareGeometryChange()
        left = min(self.view.sceneBoundingRect().left(), 50)
        self.key.width = self.width() - left - 4
        self.key.setPos(left, 2)
        margins = (2.0, self.key.boundingRect().height() + 8, 16.0, 4.0)
        if margins != self.plotItem.layout.getContentsMargins():
            self.plotItem.layout.setContentsMargins(*margins)

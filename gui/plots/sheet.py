"""Charts that are more type than data, such as a forest plot: laid out in page units, afresh for every width."""

import math
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPolygonF, QTextLayout, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from gui.plots.items import SOLID, InPageUnits, pen
from gui.plots.plot import SMALL_TEXT, Plot
from gui.theme import font

Tick = tuple[float, str]  # a place and its label

LINE = 14
LABEL_GAP = 9


class Type:
    """A font that measures and fits text."""

    def __init__(self, pixels: int = SMALL_TEXT, bold: bool = False) -> None:
        self.font = font(pixels, bold)
        self.metrics = QFontMetricsF(self.font)

    def width(self, text: str) -> float:
        return self.metrics.horizontalAdvance(text)

    def widest(self, texts: Iterable[str]) -> float:
        return max(map(self.width, texts), default=0) + 2

    def shortened(self, text: str, width: float) -> str:
        """Long names often differ only at the end, so it is the middle that goes."""
        return self.metrics.elidedText(" ".join(text.splitlines()), Qt.TextElideMode.ElideMiddle, width)

    def in_two_lines(self, text: str, width: float) -> list[str]:
        layout = QTextLayout(text, self.font)
        layout.beginLayout()
        line = layout.createLine()
        line.setLineWidth(width)
        layout.endLayout()
        units, cut = text.encode("utf-16-le"), 2 * line.textLength()  # Qt counts in UTF-16
        parts = (part.decode("utf-16-le").strip() for part in (units[:cut], units[cut:]))
        return [self.shortened(part, width) for part in parts if part]

    def clear_of(self, tick: Tick, others: Iterable[Tick]) -> bool:
        half = self.width(tick[1]) / 2 + LABEL_GAP
        return all(abs(tick[0] - x) >= half + self.width(text) / 2 for x, text in others)

    def uncrowded(self, ticks: Iterable[Tick]) -> list[Tick]:
        """Those that fit side by side, the earlier ones first."""
        kept: list[Tick] = []
        for tick in ticks:
            if self.clear_of(tick, kept):
                kept.append(tick)
        return kept


def round_values(low: float, high: float, most: int) -> list[float]:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power * most >= (high - low) * (1 - 1e-9))
    multiples = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{multiple * step:.12g}") for multiple in multiples]


class Sheet(InPageUnits):
    """Takes the place of a plot's axes. Subclasses paint in `compose`."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self.theme, self.plain, self.small = plot.theme, Type(), Type(SMALL_TEXT - 1)
        self._in_sight = QRectF()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        plot.x_axis.hide()
        plot.y_axis.hide()
        plot.plotItem.addItem(self, ignoreBounds=True)

    @property
    def page(self) -> QRectF:
        rectangle: QRectF = self.getViewBox().sceneBoundingRect()
        return rectangle.adjusted(2, 0, -2, 0)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        self._in_sight = self.sceneTransform().mapRect(option.exposedRect)
        super().paint(painter, option, widget)

    def draw(self, painter: QPainter, to_page: QTransform) -> None:
        self.compose(Pencil(painter, self._in_sight), self.page)

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        raise NotImplementedError


class Pencil:
    def __init__(self, painter: QPainter, in_sight: QRectF) -> None:
        self.painter = painter
        self._in_sight = in_sight

    def shows(self, top: float, bottom: float) -> bool:
        """A tall chart in a scrolling page paints only the rows in sight."""
        return bottom >= self._in_sight.top() and top <= self._in_sight.bottom()

    def write(self, x: float, y: float, text: str, face: Type, colour: str, anchor: float = 0) -> None:
        """Centred on `y`. An anchor of 0 starts the text at `x`, and 1 ends it there."""
        self.painter.setFont(face.font)
        self.painter.setPen(QColor(colour))
        self.painter.drawText(QPointF(x - anchor * face.width(text), y + face.metrics.capHeight() / 2), text)

    def line(
        self, x: float, y: float, to_x: float, to_y: float, colour: str, width: float = 1, style: Qt.PenStyle = SOLID
    ) -> None:
        self.painter.setPen(pen(colour, width, style))
        self.painter.drawLine(QPointF(x, y), QPointF(to_x, to_y))

    def polygon(self, corners: Iterable[tuple[float, float]], colour: str) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))

    def dot(self, x: float, y: float, radius: float, colour: str, rim: str = "") -> None:
        self.painter.setPen(pen(rim, 2) if rim else Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def shade(self, area: QRectF, colour: str) -> None:
        self.painter.fillRect(area, QColor(colour))

"""Lines and words on a plot. They are placed in data units but drawn in page units, so that they scale in exports."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from engine.arrays import Floats, Values

Range = tuple[float, float]

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine


def pen(colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = SOLID) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def path_through(lines: Iterable[Floats]) -> QPainterPath:
    """Each line is an array of (x, y) rows; a row that is not finite breaks it."""
    path = QPainterPath()
    for line in lines:
        if len(line):
            path.addPath(pg.arrayToQPath(line[:, 0], line[:, 1], connect="finite"))
    return path


class InPageUnits(pg.GraphicsObject):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, _option: QStyleOptionGraphicsItem, _widget: QWidget | None = None) -> None:
        to_page = self.sceneTransform()
        painter.setWorldTransform(to_page.inverted()[0] * painter.worldTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter, to_page)

    def draw(self, painter: QPainter, to_page: QTransform) -> None:
        raise NotImplementedError


class Shape(InPageUnits):
    """A line, a set of lines or a filled area."""

    def __init__(self, outline: QPen | None = None, fill: QColor | None = None) -> None:
        super().__init__()
        self.outline, self.fill, self.path = outline, fill, QPainterPath()

    def trace(self, lines: Iterable[Floats]) -> None:
        self.path = path_through(lines)
        self.update()

    def draw(self, painter: QPainter, to_page: QTransform) -> None:
        painter.setPen(self.outline or Qt.PenStyle.NoPen)
        painter.setBrush(QBrush(self.fill) if self.fill else Qt.BrushStyle.NoBrush)
        painter.drawPath(to_page.map(self.path))


class Picture(InPageUnits):
    """Pixels stretched smoothly over a rectangle, the first row lowest."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.area = QImage(), QRectF()

    def show_pixels(self, rgba: Values | None, x_range: Range = (0, 1), y_range: Range = (0, 1)) -> None:
        self.image = QImage()
        if rgba is not None:
            flipped = np.ascontiguousarray(rgba[::-1])
            self.image = QImage(flipped.data, rgba.shape[1], len(rgba), QImage.Format.Format_RGBA8888).copy()
        self.area = QRectF(QPointF(x_range[0], y_range[0]), QPointF(x_range[1], y_range[1]))
        self.update()

    def draw(self, painter: QPainter, to_page: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(to_page.mapRect(self.area), self.image)


class Words(InPageUnits):
    """Plain text at points. An anchor of (0, 0) puts its top left corner on the point, (1, 1) its bottom right."""

    def __init__(self, font: QFont, colour: str, anchor: tuple[float, float], backing: QColor | None = None) -> None:
        super().__init__()
        self.font, self.colour, self.anchor, self.backing = font, QColor(colour), anchor, backing
        self.entries: list[tuple[float, float, str]] = []

    def write(self, entries: Iterable[tuple[float, float, str]]) -> None:
        self.entries = list(entries)
        self.update()

    def draw(self, painter: QPainter, to_page: QTransform) -> None:
        metrics = QFontMetricsF(self.font)
        painter.setFont(self.font)
        painter.setPen(self.colour)
        for x, y, text in self.entries:
            width, height = metrics.horizontalAdvance(text) + 6, metrics.ascent() + metrics.descent()
            corner = to_page.map(QPointF(x, y)) - QPointF(width * self.anchor[0], height * self.anchor[1])
            if self.backing:
                painter.fillRect(QRectF(corner.x(), corner.y() + 2, width, height - 3), self.backing)
            painter.drawText(corner + QPointF(3, metrics.ascent()), text)


class Legend(QGraphicsItem):
    """A line of keys above the plot, wrapped to its width. A key is a pen, a fill, or a symbol and its colour."""

    LINE = 18

    def __init__(self, font: QFont, colour: str) -> None:
        super().__init__()
        self.font, self.colour, self.width = font, QColor(colour), 0.0
        self.entries: list[tuple[QPen | QColor | tuple[str, str], str]] = []

    def places(self) -> list[QPointF]:
        metrics, x, y, places = QFontMetricsF(self.font), 0.0, 0.0, []
        for _key, text in self.entries:
            width = 24 + metrics.horizontalAdvance(text)
            if x and x + width > self.width:
                x, y = 0, y + self.LINE
            places.append(QPointF(x, y + self.LINE / 2))
            x += width + 12
        return places

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.places()[-1].y() + self.LINE / 2 if self.entries else 0)

    def paint(self, painter: QPainter, _option: QStyleOptionGraphicsItem, _widget: QWidget | None = None) -> None:
        metrics = QFontMetricsF(self.font)
        painter.setClipRect(self.boundingRect())  # Qt's SVG writer would keep the clip of the item before
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font)
        for (key, text), place in zip(self.entries, self.places(), strict=True):
            if isinstance(key, QPen):
                painter.setPen(key)
                painter.drawLine(place, place + QPointF(19, 0))
            elif isinstance(key, QColor):
                painter.fillRect(QRectF(place.x(), place.y() - 5, 19, 10), key)
            else:
                symbol = pg.graphicsItems.ScatterPlotItem.Symbols[key[0]]
                painter.fillPath(QTransform(9, 0, 0, 9, place.x() + 13, place.y()).map(symbol), QColor(key[1]))
            painter.setPen(self.colour)
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width - 22)
            painter.drawText(place + QPointF(24, metrics.capHeight() / 2), shown)


def points(x: Floats, y: Floats) -> Floats:
    return np.column_stack([x, y])


def blend(first: str, second: str, share: Floats, opacity: Floats) -> Values:
    """RGBA bytes that are `share` of the way from the first colour to the second."""
    start, end = (np.array(pg.colorTuple(QColor(colour))[:3], dtype=float) for colour in (first, second))
    pixels = np.empty((*share.shape, 4), dtype=np.uint8)
    pixels[..., :3], pixels[..., 3] = start + share[..., None] * (end - start), 255 * opacity
    return pixels

"""A drawing as a picture file, on white. Lines and text keep their proportions at any resolution."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from string import ascii_uppercase

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.errors import Refusal
from engine.i18n import _
from gui.plots.pdf_text import with_true_characters
from gui.plots.plot import Drawing, Plot
from gui.plots.style import PLAIN, SCREEN_DPI, FigureStyle, Size
from gui.theme import font, preferred_families

LETTER_HEIGHT = 18
MOST_PANELS = 12
MOST_PIXELS = 150_000_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Panels:
    """Several drawings as one figure, lettered from A, row by row."""

    drawings: tuple[Drawing, ...]
    columns: int = 2
    heights: tuple[float, ...] = ()  # of the rows, in proportion; equal if not given

    def cells(self, size: Size) -> list[QRectF]:
        heights = self.heights or (1,) * math.ceil(len(self.drawings) / self.columns)
        width, unit = size[0] / self.columns, size[1] / sum(heights)
        places = (divmod(index, self.columns) for index in range(len(self.drawings)))
        return [QRectF(at * width, unit * sum(heights[:row]), width, unit * heights[row]) for row, at in places]


Artwork = Drawing | Panels


@dataclass(frozen=True)
class Format:
    suffix: str
    dpi: int = 300  # means nothing to a vector format


FORMATS = {f"{kind} {dpi} dpi": Format(f".{kind.lower()}", dpi) for kind in ("PNG", "TIFF") for dpi in (300, 600)}
FORMATS |= {"SVG": Format(".svg"), "PDF": Format(".pdf")}


def rendered(artwork: Artwork, size: Size, style: FigureStyle, kind: Format) -> bytes | QImage:
    """The part of saving that needs the window's thread. `file_bytes` does the rest."""
    vector = {".svg": as_svg, ".pdf": as_pdf}.get(kind.suffix)
    return vector(artwork, size, style) if vector else as_image(artwork, size, kind.dpi, style)


def file_bytes(picture: bytes | QImage, kind: Format) -> bytes:
    return picture if isinstance(picture, bytes) else encoded(picture, kind.suffix[1:])


def as_image(artwork: Artwork, size: Size, dpi: float, style: FigureStyle = PLAIN) -> QImage:
    scale = style.scale * dpi / SCREEN_DPI
    if size[0] * size[1] * scale**2 > MOST_PIXELS:
        raise Refusal(_("This picture would be too large. Choose a lower resolution, or SVG or PDF."))
    image = QImage(round(size[0] * scale), round(size[1] * scale), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    image.setDevicePixelRatio(max(scale, 1))  # by which markers are drawn sharp; Qt ignores one below 1
    _paint(artwork, size, style, image, min(scale, 1))
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image.convertToFormat(QImage.Format.Format_Grayscale8) if style.grey else image


def encoded(image: QImage, kind: str) -> bytes:
    """As "png" or "tiff". Unlike drawing, this may run off the window's thread."""
    with _buffer() as buffer:
        writer = QImageWriter(buffer, kind.encode())
        if kind == "tiff":
            writer.setCompression(1)
        if not writer.write(image):
            raise RuntimeError(writer.errorString())
        return bytes(buffer.data().data())


def as_svg(artwork: Artwork, size: Size, style: FigureStyle = PLAIN) -> bytes:
    with _buffer() as buffer:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setResolution(SCREEN_DPI)
        generator.setSize(QSize(*size) * style.scale)
        generator.setViewBox(QRect(0, 0, *size))
        generator.setTitle("LogitDesk")
        _paint(artwork, size, style, generator, 1)
        return _NOT_XML.sub(" ", bytes(buffer.data().data()).decode(errors="replace")).encode()


def as_pdf(artwork: Artwork, size: Size, style: FigureStyle = PLAIN) -> bytes:
    with _buffer() as buffer:
        writer, inches = QPdfWriter(buffer), QSizeF(*size) * style.scale / SCREEN_DPI
        writer.setResolution(SCREEN_DPI)
        writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        _paint(artwork, size, style, writer, style.scale)
        return with_true_characters(bytes(buffer.data().data()))


@contextmanager
def _buffer() -> Iterator[QBuffer]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.ReadWrite)
    yield buffer
    buffer.close()


def _paint(artwork: Artwork, size: Size, style: FigureStyle, device: QPaintDevice, scale: float) -> None:
    page, before = QRectF(0, 0, *size), preferred_families.set((style.font,) if style.font else ())
    try:
        with QPainter(device) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(scale, scale)
            painter.fillRect(page, Qt.GlobalColor.white)
            if not isinstance(artwork, Panels):
                _paint_plot(artwork, page, style, painter)
                return
            for letter, drawing, cell in zip(ascii_uppercase, artwork.drawings, artwork.cells(size), strict=False):
                _paint_plot(drawing, cell.adjusted(0, LETTER_HEIGHT, 0, 0), style, painter)
                painter.setFont(font(15, bold=True))
                painter.setPen(Qt.GlobalColor.black)
                painter.drawText(cell.topLeft() + QPointF(4, LETTER_HEIGHT - 3), letter)
    finally:
        preferred_families.reset(before)


def _paint_plot(drawing: Drawing, cell: QRectF, style: FigureStyle, painter: QPainter) -> None:
    plot = Plot(style.colours)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.resize(cell.size().toSize())
    plot.show()
    plot.show_drawing(drawing)
    _lay_out(plot)
    if plot.is_square:
        _make_square(plot)
    for item in plot.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True, "resolutionScale": painter.worldTransform().m11()})
    drawn = QRectF(plot.rect())
    corner = QPointF(cell.center().x() - drawn.width() / 2, cell.bottom() - drawn.height())
    plot.scene().render(painter, drawn.translated(corner), drawn)
    plot.close()
    plot.deleteLater()


def _lay_out(plot: Plot) -> None:
    # An axis learns how wide its labels are only by painting them.
    for _pass in range(2):
        plot.plotItem.layout.activate()
        if plot.y_axis.isVisible():
            plot.grab()


def _make_square(plot: Plot) -> None:
    """A narrower plot can wrap its legend, and so lose height; hence several passes."""
    for _pass in range(4):
        if not (excess := round(plot.view.width() - plot.view.height())):
            return
        plot.resize(plot.width() - max(excess, 0), plot.height() + min(excess, 0))
        _lay_out(plot)

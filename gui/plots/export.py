"""A drawing as a picture file, on white. Lines and text keep their proportions at any resolution."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gui.plots.pdf_text import with_true_characters
from gui.plots.plot import Drawing, Plot
from gui.theme import LIGHT

SCREEN_DPI = 96
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
Size = tuple[int, int]  # in 96ths of an inch


def as_image(drawing: Drawing, size: Size, dpi: int) -> QImage:
    scale = dpi / SCREEN_DPI
    image = QImage(round(size[0] * scale), round(size[1] * scale), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    _paint(drawing, size, image)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image


def encoded(image: QImage, kind: str) -> bytes:
    """As "png" or "tiff". Unlike drawing, this may run off the window's thread."""
    with _buffer() as buffer:
        writer = QImageWriter(buffer, kind.encode())
        if kind == "tiff":
            writer.setCompression(1)
        if not writer.write(image):
            raise RuntimeError(writer.errorString())
        return bytes(buffer.data().data())


def as_svg(drawing: Drawing, size: Size) -> bytes:
    with _buffer() as buffer:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setResolution(SCREEN_DPI)
        generator.setSize(QSize(*size))
        generator.setViewBox(QRect(0, 0, *size))
        generator.setTitle("LogitDesk")
        _paint(drawing, size, generator)
        return _NOT_XML.sub(" ", bytes(buffer.data().data()).decode(errors="replace")).encode()


def as_pdf(drawing: Drawing, size: Size) -> bytes:
    with _buffer() as buffer:
        writer = QPdfWriter(buffer)
        writer.setResolution(SCREEN_DPI)
        writer.setPageSize(
            QPageSize(QSizeF(*size) / SCREEN_DPI, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        writer.setPageMargins(QMarginsF())
        _paint(drawing, size, writer)
        return with_true_characters(bytes(buffer.data().data()))


@contextmanager
def _buffer() -> Iterator[QBuffer]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.ReadWrite)
    yield buffer
    buffer.close()


def _paint(drawing: Drawing, size: Size, device: QPaintDevice) -> None:
    plot, page = Plot(LIGHT), QRectF(0, 0, *size)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.resize(*size)
    plot.show()
    plot.show_drawing(drawing)
    # An axis learns how wide its labels are only by painting them.
    for _pass in range(2):
        plot.plotItem.layout.activate()
        plot.grab()
    for item in plot.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(page, Qt.GlobalColor.white)
        plot.scene().render(painter, page, page)
    plot.close()
    plot.deleteLater()

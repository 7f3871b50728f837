"""Draw the PNG, Windows and macOS icons, and the installer's side picture, from resources/icons/logitdesk.svg."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "resources" / "icons" / "logitdesk.svg"


def png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter)
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return buffer.data().data()


def ico(sizes: tuple[int, ...] = (16, 20, 24, 32, 40, 48, 64, 256)) -> bytes:
    """Qt writes one size to a file; Windows wants one for each place and scale."""
    directory, pictures = struct.pack("<3H", 0, 1, len(sizes)), b""
    for size in sizes:
        picture, offset = png(size), 6 + 16 * len(sizes) + len(pictures)
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        pictures += picture
    return directory + pictures


def icns() -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(body)) + body

    return chunk(b"icns", chunk(b"ic07", png(128)) + chunk(b"ic09", png(512)))


def installer_picture() -> QImage:
    image = QImage(164, 314, QImage.Format.Format_RGB32)
    image.fill("#0f766e")
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter, QRectF(2, 50, 160, 160))
    return image


if __name__ == "__main__":
    for suffix, content in {".png": png(256), ".ico": ico(), ".icns": icns()}.items():
        SOURCE.with_suffix(suffix).write_bytes(content)
    installer_picture().save(str(ROOT / "tools" / "release" / "installer.bmp"))

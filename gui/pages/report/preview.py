"""A report's pages, as its PDF has them. Text is set off the window's thread; a figure is drawn once it is in sight."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from engine.i18n import _
from engine.progress import checkpoint
from gui.plots.export import as_image, encoded
from gui.plots.style import SCREEN_DPI
from gui.report.blocks import MARGIN, PAGE_HEIGHT, PAGE_WIDTH, Picture, Report
from gui.report.pdf import lay_out, paint_page, place_of
from gui.theme import colours

GAP = 14
PITCH = PAGE_HEIGHT + GAP


@dataclass(frozen=True, eq=False)
class Pages:
    """Places are measured down the column of pages."""

    report: Report
    ratio: float  # device pixels to a unit
    texts: list[bytes]  # each page without its figures, as a PNG, which takes a fortieth of the memory
    figures: dict[Picture, QRectF]
    starts: dict[str, float]  # of each part


def set_pages(composing: Callable[[], Report], ratio: float) -> Pages:
    report = composing()
    pages, texts, tops = lay_out(report, {}), [], dict[int, float]()
    for index, page in enumerate(pages):
        checkpoint(index / len(pages))
        image = QImage(QSize(PAGE_WIDTH, PAGE_HEIGHT) * ratio, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.scale(ratio, ratio)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_page(painter, pages, index)
        texts.append(encoded(image, "png"))
        for top, strip in page:
            tops.setdefault(id(strip.block), index * PITCH + MARGIN + top)
    figures = {each: place_of(each, tops[id(each)]).translated(MARGIN, 0) for each in report.pictures}
    return Pages(report, ratio, texts, figures, {part: tops[id(block)] for part, block in report.starts.items()})


class Preview(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Preview"))
        self.pages: Pages | None = None
        self.drawn: dict[Picture, QImage] = {}
        self._decoded: dict[int, QImage] = {}  # the pages in sight
        self._drawing = QTimer(self, singleShot=True)
        self._drawing.timeout.connect(self._draw_next_figure)
        self.verticalScrollBar().setSingleStep(40)

    def show_pages(self, pages: Pages | None) -> None:
        """The place is kept while there are none, so that a change does not send the reader back to the top."""
        if pages is not self.pages:
            self.pages, self.drawn, self._decoded = pages, {}, {}
            self._set_range()
            self.viewport().update()

    def go_to(self, part: str) -> None:
        if self.pages and part in self.pages.starts:
            self.verticalScrollBar().setValue(round(self.pages.starts[part]) - GAP)

    @property
    def _zoom(self) -> float:
        return min(self.viewport().width() / (PAGE_WIDTH + 2 * GAP), 1)

    @property
    def _in_sight(self) -> QRectF:
        return QRectF(0, self.verticalScrollBar().value() - GAP, PAGE_WIDTH, self.viewport().height() / self._zoom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_range()

    def _set_range(self) -> None:
        if self.pages:
            height = round(self._in_sight.height())
            self.verticalScrollBar().setRange(0, len(self.pages.texts) * PITCH + GAP - height)
            self.verticalScrollBar().setPageStep(height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().border))
            if self.pages is None:
                return
            sight, texts = self._in_sight, self.pages.texts
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(round((self.viewport().width() - PAGE_WIDTH * self._zoom) / 2), 0)
            painter.scale(self._zoom, self._zoom)
            painter.translate(0, -sight.top())
            shown = range(max(int(sight.top() // PITCH), 0), min(int(sight.bottom() // PITCH) + 1, len(texts)))
            self._decoded = {index: self._decoded.get(index) or QImage.fromData(texts[index]) for index in shown}
            for index, image in self._decoded.items():
                painter.drawImage(QRectF(0, index * PITCH, PAGE_WIDTH, PAGE_HEIGHT), image)
            for picture, place in self.pages.figures.items():
                if picture in self.drawn:
                    corner = QPointF(place.topLeft().toPoint())
                    painter.drawImage(
                        QRectF(corner, self.drawn[picture].size() / self.pages.ratio), self.drawn[picture]
                    )
                elif place.intersects(sight):
                    self._drawing.start(0)

    def _draw_next_figure(self) -> None:
        for picture, place in self.pages.figures.items() if self.pages else ():
            if self.pages and picture not in self.drawn and place.intersects(self._in_sight):
                dpi = SCREEN_DPI * self.pages.ratio * picture.reduction
                self.drawn[picture] = as_image(picture.drawing, picture.size, dpi, picture.style)
                self.viewport().update()
                return

"""The small histogram beside a variable, a formula or a question."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.theme import colours, font

WIDEST_BAR = 26
CAPTION_HEIGHT = 15
LOWEST_BAR = 2  # so that one patient can be seen


@dataclass(frozen=True)
class Bars:
    counts: Sequence[int] = ()
    marked: Sequence[int] = ()  # how many of each count are picked out
    captions: Sequence[str] = ()  # one for each bar, or for the two ends
    in_doubt: bool = False  # what is picked out is a warning, not a selection

    def at(self, cell: QRect, x: float) -> int | None:
        area, pitch = self._place(cell)
        bar = int((x - area.left()) // pitch)
        return bar if 0 <= bar < len(self.counts) else None

    def paint(self, painter: QPainter, cell: QRect) -> None:
        theme, (area, pitch) = colours(), self._place(cell)
        width, tallest = min(pitch, WIDEST_BAR) - 1, max(self.counts, default=0)
        marking = (theme.disease, 2 * LOWEST_BAR) if self.in_doubt else (theme.accent, LOWEST_BAR)
        for counts, colour, lowest in ((self.counts, theme.disabled, LOWEST_BAR), (self.marked, *marking)):
            for bar, count in enumerate(counts):
                if count and tallest:
                    left, height = area.left() + (bar + 0.5) * pitch - width / 2, area.height() * count / tallest
                    painter.fillRect(QRectF(left, area.bottom(), width, -max(height, lowest)), QColor(colour))
        if self.captions:
            self._paint_captions(painter, area)

    def _place(self, cell: QRect) -> tuple[QRectF, float]:
        """The area that the bars stand in, and the distance from each to the next."""
        area = QRectF(cell).adjusted(6, 4, -6, -CAPTION_HEIGHT if self.captions else -3)
        pitch = area.width() / max(len(self.counts), 1)
        return area, pitch if self.captions else min(pitch, WIDEST_BAR)

    def _paint_captions(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), QColor(colours().muted))
        painter.setPen(QColor(colours().muted))
        painter.setFont(font(11))
        room, ends_only = area.width() / len(self.captions), len(self.captions) < len(self.counts)
        for place, caption in enumerate(self.captions):
            side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
            text = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, int(room) - 2)
            box = QRectF(area.left() + place * room, area.bottom() + 1, room, CAPTION_HEIGHT)
            painter.drawText(box, side if ends_only else Qt.AlignmentFlag.AlignHCenter, text)


class Histogram(QWidget):
    def __init__(self, width: int, height: int, bars: Bars | None = None) -> None:
        super().__init__()
        self.bars = bars or Bars()
        self.setFixedSize(width, height)

    def show_bars(self, bars: Bars) -> None:
        """With nothing to count, it takes no room."""
        self.bars = bars
        self.setVisible(any(bars.counts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.bars.paint(painter, self.rect())

"""The small histograms of the sheet of variables and of a formula's preview."""

import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.arrays import Indices
from engine.table.cells import NO_ROWS
from gui.pages.data.profiles import Profile
from gui.theme import colours

WIDEST_BAR = 26
MOST_MARKED = 100_000  # more would slow each repaint


def _bars(profile: Profile, cell: QRect) -> tuple[QRectF, float]:
    """The area that the bars stand in, and the width of each."""
    area = QRectF(cell).adjusted(6, 4, -6, -3)
    return area, min(area.width() / max(len(profile.counts), 1), WIDEST_BAR)


def bar_at(profile: Profile, cell: QRect, x: float) -> int | None:
    area, width = _bars(profile, cell)
    bar = int((x - area.left()) // width)
    return bar if 0 <= bar < len(profile.counts) else None


def paint_histogram(painter: QPainter, cell: QRect, profile: Profile, marked: Indices = NO_ROWS) -> None:
    """The share of each bar that `marked` rows make up has the accent colour."""
    if not any(profile.counts):
        return
    area, width = _bars(profile, cell)
    layers = [(profile.counts, colours().disabled)]
    if 0 < len(marked) <= MOST_MARKED and marked.max() < len(profile.column.cells):
        bars = profile.bars_of(np.setdiff1d(marked, profile.excluded, assume_unique=True))
        layers.append((tuple(np.bincount(bars[bars >= 0]).tolist()), colours().accent))
    for counts, colour in layers:
        for bar, count in enumerate(counts):
            if count:
                height = max(area.height() * count / max(profile.counts), 2)  # so that one patient can be seen
                shape = QRectF(area.left() + bar * width, area.bottom() - height, width - 1, height)
                painter.fillRect(shape, QColor(colour))


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self.setFixedSize(180, 44)

    def show_profile(self, profile: Profile | None) -> None:
        self.profile = profile
        self.setVisible(profile is not None and any(profile.counts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.profile:
            with QPainter(self) as painter:
                paint_histogram(painter, self.rect(), self.profile)

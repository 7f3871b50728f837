"""What a question about a table rests on: a small histogram, and the rows in doubt."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.arrays import Floats, Indices
from engine.i18n import _
from engine.table.column import Column
from engine.table.names import listing
from gui.theme import colours, font

SAMPLE = 20_000
BINS = 28
MOST_NAMED_BARS = 6
CAPTION_HEIGHT = 15


def rows_in_words(rows: Indices) -> str:
    return _("Rows: {rows}").format(rows=listing([str(row + 1) for row in rows[:6].tolist()], 5))


class Histogram(QWidget):
    """A column's values, with those in doubt picked out. Gaps in doubt get a bar of their own."""

    def __init__(self, column: Column, doubted_rows: Indices) -> None:
        super().__init__()
        self.setFixedSize(230, 62)
        self.setAccessibleName(_("Values of {column}").format(column=column.title))
        step = len(column.cells) // SAMPLE + 1
        rows = np.union1d(np.arange(0, len(column.cells), step), doubted_rows[:BINS])
        in_doubt = np.zeros(len(column.cells), bool)
        in_doubt[doubted_rows] = True
        if column.kind == "number" and not column.has_at_most(MOST_NAMED_BARS):
            bars, self.captions = _binned(column.measurements.values[rows])
            size = BINS
        else:
            bars, names = column.levels.codes[rows].astype(np.intp), column.levels.names
            size = len(names)
            self.captions = list(names) if size <= MOST_NAMED_BARS else [names[0], names[-1]]
        if in_doubt[rows][bars < 0].any():
            if size > MOST_NAMED_BARS:
                bars, self.captions = np.where(bars < 0, -1, 0), [_("has a value")]
            bars[bars < 0], size = len(self.captions), len(self.captions) + 1
            self.captions.append(_("no value"))
        self.counts = np.bincount(bars[bars >= 0], minlength=size)
        self.doubted = np.bincount(bars[(bars >= 0) & in_doubt[rows]], minlength=size) > 0

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, floor, width = colours(), self.height() - CAPTION_HEIGHT, self.width() / max(len(self.counts), 1)
        with QPainter(self) as painter:
            margin = max(0.5, (width - 34) / 2, width / 10)
            for place in np.flatnonzero(self.counts).tolist():
                height = max(4 if self.doubted[place] else 1, floor * self.counts[place] / self.counts.max())
                bar = QRectF(place * width + margin, floor - height, width - 2 * margin, height)
                painter.fillRect(bar, QColor(theme.disease if self.doubted[place] else theme.disabled))
            painter.fillRect(QRectF(0, floor, self.width(), 1), QColor(theme.muted))
            painter.setPen(QColor(theme.muted))
            painter.setFont(font(11))
            room, ends_only = self.width() / max(len(self.captions), 1), len(self.captions) < len(self.counts)
            for place, caption in enumerate(self.captions):
                side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                text = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, int(room) - 2)
                box = QRectF(place * room, floor + 1, room, CAPTION_HEIGHT)
                painter.drawText(box, side if ends_only else Qt.AlignmentFlag.AlignHCenter, text)


def _binned(values: Floats) -> tuple[Indices, list[str]]:
    """Each value's bin, or -1 for a gap, and the two ends of the axis."""
    bins, known = np.full(len(values), -1, np.intp), ~np.isnan(values)
    if not known.any():
        return bins, []
    low, high = values[known].min(), values[known].max()
    bins[known] = np.linspace(low, high, BINS + 1)[1:-1].searchsorted(values[known])
    return bins, [f"{low:.6g}", f"{high:.6g}"]

"""A table of results, as tall as its rows, that copies into Excel or Word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.explain.readouts import Readout
from engine.i18n import _
from gui.widgets.basics import column, icon_button, label, row
from gui.widgets.clipboard import copy_table

ROW_HEIGHT = 24
PADDING = 13
MOST_ROWS_SHOWN = 40


class ReadoutView(QWidget):
    def __init__(self, titled: bool = True) -> None:
        super().__init__()
        self.readout: Readout | None = None
        self.title, self.note, self.table = label(role="heading", wrap=True), label(role="muted", wrap=True), _Grid()
        heading = row(icon_button("copy", _("Copy the table"), self.copy) if titled else None)
        heading.insertWidget(0, self.title, 1)
        self.setLayout(column(heading, self.table, self.note, spacing=2))
        self.title.setVisible(titled)
        self.hide()

    def show_readout(self, readout: Readout | None) -> None:
        """None hides it."""
        if readout and readout != self.readout:
            self.title.setText(readout.title)
            self.note.setText(readout.note)
            self.note.setVisible(bool(readout.note))
            self.table.fill(readout)
        self.readout = readout
        self.setVisible(readout is not None)

    def copy(self) -> None:
        if self.readout:
            copy_table([self.readout.header, *self.readout.rows])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


@dataclass(frozen=True)
class _Text:
    """A cell on one line and on two, with the width that each needs."""

    whole: str
    broken: str
    wide: int
    narrow: int

    @classmethod
    def of(cls, text: str, measure: Callable[[str], int]) -> "_Text":
        interval = re.search(r"(?<=[\d%]) (?=[(\[])", text)
        places = (
            [interval.start()] if interval else [found.start() for found in re.finditer(r"(?<=\S)[ （]|(?<=，)", text)]
        )
        halves = min(
            ((text[:at], text[at:].strip()) for at in places),
            key=lambda parts: max(map(measure, parts)),
            default=(text,),
        )
        return cls(text, "\n".join(halves), PADDING + measure(text), PADDING + max(map(measure, halves)))


class _Grid(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "readout")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setMinimumSectionSize(PADDING)
        self._columns: list[list[_Text]] = []  # each with its heading first
        self._widths: list[int] = []
        self._labels = 0

    def fill(self, readout: Readout) -> None:
        self.setAccessibleName(readout.title)
        self.setColumnCount(len(readout.header))
        self.setRowCount(len(readout.rows))
        measure, self._labels = cache(self.fontMetrics().horizontalAdvance), readout.labels
        self._columns = [
            [_Text.of(text, measure) for text in texts] for texts in zip(readout.header, *readout.rows, strict=True)
        ]
        self._widths = []
        self._lay_out()

    def _lay_out(self) -> None:
        """To fit, names go onto two lines, and then intervals do. No text is cut short: the table scrolls instead."""
        if not self._columns:
            return
        room = self.width() - 2 * self.frameWidth()
        room -= (self.rowCount() > MOST_ROWS_SHOWN) * self.verticalScrollBar().sizeHint().width()
        for wrapped in (0, self._labels, len(self._columns)):
            widths = [
                max(
                    text.narrow if position < wrapped or (wrapped and not line) else text.wide
                    for line, text in enumerate(texts)
                )
                for position, texts in enumerate(self._columns)
            ]
            if sum(widths) <= room:
                break
        spare = max(room - sum(widths), 0)
        for position, width in enumerate(widths):
            self.setColumnWidth(position, width + spare // len(widths))
        if widths != self._widths:
            self._widths = widths
            self._write_cells()
        rows = sum(map(self.rowHeight, range(min(self.rowCount(), MOST_ROWS_SHOWN))))
        bar = (sum(widths) > room) * self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + bar + 2 * self.frameWidth())

    def _write_cells(self) -> None:
        for line, texts in enumerate(zip(*self._columns, strict=True), -1):
            shown = [
                text.whole if text.wide <= width else text.broken
                for text, width in zip(texts, self._widths, strict=True)
            ]
            for position, text in enumerate(shown):
                item = QTableWidgetItem(text)
                side = Qt.AlignmentFlag.AlignLeft if position < self._labels else Qt.AlignmentFlag.AlignRight
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                if line < 0:
                    self.setHorizontalHeaderItem(position, item)
                else:
                    self.setItem(line, position, item)
            extra_lines = max(text.count("\n") for text in shown)
            self.setRowHeight(line, ROW_HEIGHT + extra_lines * self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(
            sum(max(text.wide for text in texts) for texts in self._columns) + 2 * self.frameWidth(), self.height()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # so that the whole table is copied, not one cell
        else:
            super().keyPressEvent(event)

"""A table of results, as tall as its rows, that copies into Excel or Word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.explain.italics import Marked, runs
from engine.explain.readouts import Readout, Span
from engine.i18n import _
from gui.theme import colours
from gui.widgets.basics import column, icon_button, label, row, tip
from gui.widgets.clipboard import copy_table

ROW_HEIGHT = 24
PADDING = 13
MOST_ROWS_SHOWN = 40
INSET = 4  # between a cell's edge and its text
SPAN_HEIGHT = 22
NARROWEST_LIST = 260


class ReadoutView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.readout: Readout | None = None
        self.title, self.note, self.table = label(role="heading", wrap=True), label(role="muted", wrap=True), _Grid()
        self.heading = row(icon_button("copy", _("Copy the table"), self.copy))
        self.heading.insertWidget(0, self.title, 1)
        self.setLayout(column(self.heading, self.table, self.note, spacing=2))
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
            copy_table([*self.readout.headings, *self.readout.rows])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


@dataclass(frozen=True)
class _Text:
    """A cell on one line and on two, with the width that each needs."""

    whole: str
    halves: tuple[slice, ...]
    wide: int
    narrow: int

    @classmethod
    def of(cls, text: str, measure: Callable[[str], int]) -> _Text:
        interval = re.search(r"(?<=[\d%]) (?=[(\[](?![^\W\d]))", text)  # a letter would start a unit
        gaps = [interval] if interval else re.finditer(r"(?<=[^\s<>≤≥]) |(?<=\S)(?=（)|(?<=，)", text)

        def width(parts: tuple[slice, ...]) -> int:
            return PADDING + max(measure(text[part]) for part in parts)

        splits = ((slice(gap.start()), slice(gap.end(), None)) for gap in gaps)
        halves: tuple[slice, ...] = min(splits, key=width, default=(slice(None),))
        return cls(text, halves, PADDING + measure(text), width(halves))

    def parts(self, width: int) -> tuple[slice, ...]:
        return (slice(None),) if self.wide <= width else self.halves


def _write(painter: QPainter, area: QRect, text: str, parts: tuple[slice, ...], anchor: float, colour: str) -> None:
    """Qt's cells cannot mix italics with upright text. An anchor of 0 is the left edge, and 1 the right."""
    painter.setPen(QColor(colour))
    upright, slanted = painter.font(), painter.font()
    slanted.setItalic(True)
    metrics = QFontMetricsF(upright)
    for index, part in enumerate(parts):
        pieces = [(piece, slanted if italic else upright) for piece, italic in runs(text, part)]
        widths = [QFontMetricsF(face).horizontalAdvance(piece) for piece, face in pieces]
        x = area.left() + INSET + anchor * (area.width() - 2 * INSET - sum(widths))
        y = area.top() + area.height() / 2 + metrics.height() * (index - len(parts) / 2) + metrics.ascent()
        for (piece, face), width in zip(pieces, widths, strict=True):
            painter.setFont(face)
            painter.drawText(QPointF(x, y), piece)
            x += width
    painter.setFont(upright)


class _Italics(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        grid = self.parent()
        assert isinstance(grid, _Grid)
        if isinstance(grid.columns[index.column()][index.row() + 1].whole, Marked):
            grid.write(painter, option.rect, index.row() + 1, index.column(), colours().text)
        else:
            super().paint(painter, option, index)


class _Header(QHeaderView):
    """With italics, and with headings that span several columns."""

    def __init__(self, grid: _Grid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self.spans: tuple[Span, ...] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, theme, top = self.parent(), colours(), SPAN_HEIGHT * bool(self.spans)
        assert isinstance(grid, _Grid)
        with QPainter(self.viewport()) as painter:
            painter.setFont(grid.font())
            painter.fillRect(self.rect(), QColor(theme.surface))
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.border))
            for position in range(self.count()):
                area = QRect(
                    self.sectionViewportPosition(position), top, self.sectionSize(position), self.height() - top
                )
                grid.write(painter, area, 0, position, theme.muted)
            for span in self.spans:
                width = sum(map(self.sectionSize, range(span.first, span.first + span.count)))
                area = QRect(self.sectionViewportPosition(span.first) + PADDING, 0, width - PADDING, top)
                _write(painter, area, span.text, (slice(None),), 0.5, theme.muted)
                painter.fillRect(area.left(), top - 1, area.width() - INSET, 1, QColor(theme.border))


class _Grid(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "readout")
        self._header = _Header(self)
        self.setHorizontalHeader(self._header)
        self.setItemDelegate(_Italics(self))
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
        self.columns: list[list[_Text]] = []  # each with its heading first
        self._widths: list[int] = []
        self._labels = 0

    def fill(self, readout: Readout) -> None:
        self.setAccessibleName(readout.title)
        self.setColumnCount(len(readout.header))
        self.setRowCount(len(readout.rows))
        measure, self._labels = cache(self.fontMetrics().horizontalAdvance), readout.labels
        self.columns = [
            [_Text.of(text, measure) for text in texts] for texts in zip(readout.header, *readout.rows, strict=True)
        ]
        self._widths, self._header.spans = [], readout.spans
        self._lay_out()

    def _lay_out(self) -> None:
        """To fit, headings go onto two lines, then names, then intervals. Beyond that the table scrolls."""
        if not self.columns:
            return
        room = self.width() - 2 * self.frameWidth()
        room -= (self.rowCount() > MOST_ROWS_SHOWN) * self.verticalScrollBar().sizeHint().width()
        for wrapped in (-1, 0, self._labels, len(self.columns)):
            widths = [
                max(
                    text.narrow if position < wrapped or (wrapped >= 0 and not line) else text.wide
                    for line, text in enumerate(texts)
                )
                for position, texts in enumerate(self.columns)
            ]
            if sum(widths) <= room:
                break
        else:
            self._shorten_lists(widths, room)
        spare = max(room - sum(widths), 0)
        for position, width in enumerate(widths):
            self.setColumnWidth(position, width + spare // len(widths))
        if widths != self._widths:
            self._widths = widths
            self._write_cells()
        rows = sum(map(self.rowHeight, range(min(self.rowCount(), MOST_ROWS_SHOWN))))
        bar = (sum(widths) > room) * self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(self._header.maximumHeight() + rows + bar + 2 * self.frameWidth())

    def _shorten_lists(self, widths: list[int], room: int) -> None:
        """A list of names, after a row's own name, is cut short rather than push the figures out of view."""
        for position in range(1, self._labels):
            if not any(isinstance(text.whole, Marked) for text in self.columns[position]):
                widths[position] = min(widths[position], max(room - sum(widths) + widths[position], NARROWEST_LIST))

    def _write_cells(self) -> None:
        for line, texts in enumerate(zip(*self.columns, strict=True), -1):
            shown = [
                "\n".join(text.whole[part] for part in text.parts(width))
                for text, width in zip(texts, self._widths, strict=True)
            ]
            for position, text in enumerate(shown):
                item = QTableWidgetItem(text)
                if texts[position].narrow > self._widths[position]:
                    item.setToolTip(tip(texts[position].whole))
                side = Qt.AlignmentFlag.AlignLeft if position < self._labels else Qt.AlignmentFlag.AlignRight
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                if line < 0:
                    self.setHorizontalHeaderItem(position, item)
                else:
                    self.setItem(line, position, item)
            extra_lines = max(text.count("\n") for text in shown)
            height = ROW_HEIGHT + extra_lines * self.fontMetrics().height()
            if line < 0:
                self._header.setFixedHeight(height + SPAN_HEIGHT * bool(self._header.spans))
            else:
                self.setRowHeight(line, height)
        self.updateGeometries()

    def write(self, painter: QPainter, area: QRect, line: int, position: int, colour: str) -> None:
        """Line 0 is the header."""
        text = self.columns[position][line]
        _write(painter, area, text.whole, text.parts(self._widths[position]), position >= self._labels, colour)

    def sizeHint(self) -> QSize:
        return QSize(
            sum(max(text.wide for text in texts) for texts in self.columns) + 2 * self.frameWidth(), self.height()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # so that the whole table is copied, not one cell
        else:
            super().keyPressEvent(event)

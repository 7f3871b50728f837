"""A table of results, as tall as its rows, that copies into Excel or Word."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.explain.readouts import Readout
from engine.i18n import _
from gui.widgets.basics import column, icon_button, label, row
from gui.widgets.clipboard import copy_table

ROW_HEIGHT = 24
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
        self._widths: list[int] = []

    def fill(self, readout: Readout) -> None:
        def cell(position: int, text: str) -> QTableWidgetItem:
            item = QTableWidgetItem(text)
            side = Qt.AlignmentFlag.AlignLeft if position < readout.labels else Qt.AlignmentFlag.AlignRight
            item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
            return item

        self.setAccessibleName(readout.title)
        self.setColumnCount(len(readout.header))
        self.setRowCount(len(readout.rows))
        for position, text in enumerate(readout.header):
            self.setHorizontalHeaderItem(position, cell(position, text))
        for line, texts in enumerate(readout.rows):
            for position, text in enumerate(texts):
                self.setItem(line, position, cell(position, text))
        measure = self.fontMetrics().horizontalAdvance
        self._widths = [14 + max(map(measure, texts)) for texts in zip(readout.header, *readout.rows, strict=True)]
        self._lay_out()

    def _lay_out(self) -> None:
        """Spare width is shared out; without enough of it the table scrolls, since no figure may be cut short."""
        long = self.rowCount() > MOST_ROWS_SHOWN
        spare = (
            self.width()
            - 2 * self.frameWidth()
            - sum(self._widths)
            - long * self.verticalScrollBar().sizeHint().width()
        )
        for position, width in enumerate(self._widths):
            self.setColumnWidth(position, width + max(spare, 0) // len(self._widths))
        height = self.horizontalHeader().sizeHint().height() + ROW_HEIGHT * min(self.rowCount(), MOST_ROWS_SHOWN)
        self.setFixedHeight(
            height + 2 * self.frameWidth() + (spare < 0) * self.horizontalScrollBar().sizeHint().height()
        )

    def sizeHint(self) -> QSize:
        return QSize(sum(self._widths) + 2 * self.frameWidth(), self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # so that the whole table is copied, not one cell
        else:
            super().keyPressEvent(event)

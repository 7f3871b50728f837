"""The grid of patients. It keeps its own selection, because Qt's asks about every selected cell on each repaint."""

from bisect import bisect_left

import numpy as np
from PySide6.QtCore import QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QWidget

from engine.arrays import Flags, Indices
from engine.i18n import _
from gui.table.headings import Headings
from gui.table.model import HELD_OUT, RISK, WRONG, PatientsModel, heading, shortened
from gui.theme import colours, font

ROW_HEIGHT = 23
PADDING = 12
NARROWEST, WIDEST = 48, 150
SAMPLED_CELLS = 2000
FEW_COLUMNS = 4  # so few are narrowed to fit, rather than scrolled
Key, Modifier = Qt.Key, Qt.KeyboardModifier
MOVES = (
    Key.Key_Up,
    Key.Key_Down,
    Key.Key_Left,
    Key.Key_Right,
    Key.Key_Home,
    Key.Key_End,
    Key.Key_PageUp,
    Key.Key_PageDown,
)


class _RowNumbers(QHeaderView):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        """Its width is set. Qt would measure two hundred numbers at each change of layout."""
        return QSize(self.minimumWidth(), 0)


class PatientsView(QTableView):
    chose = Signal(object)  # rows, ascending

    def __init__(self) -> None:
        super().__init__()
        self.patients = PatientsModel(self)
        self._anchor = (0, 1)  # the line and section where a range starts
        self._before: Flags | None = None  # what a Ctrl-click adds to
        self._widths: list[int] = []
        self._shared: list[int] = []  # the widths once they are fitted to the room there is
        self._early_keys: list[QKeyEvent] = []
        self.headings = Headings()
        self.setHorizontalHeader(self.headings)
        self.setVerticalHeader(_RowNumbers())
        self.setModel(self.patients)
        self.setAccessibleName(_("Patients"))
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setStyleSheet("QLineEdit { border-radius: 0; padding: 0 2px; } QTableView { outline: 0; }")
        numbers = self.verticalHeader()
        numbers.setMinimumSectionSize(ROW_HEIGHT)
        numbers.setDefaultSectionSize(ROW_HEIGHT)
        numbers.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        numbers.sectionPressed.connect(self._number_pressed)
        numbers.sectionEntered.connect(self._number_entered)

    def redraw(self) -> None:
        """Not `dataChanged`, which would overwrite the cell being typed into."""
        numbers = self.verticalHeader()
        widest = f"{HELD_OUT} " * self.patients.has_test_set + "0" * max(2, len(str(self.patients.lines)))
        width = self.fontMetrics().horizontalAdvance(widest) + PADDING
        if width != numbers.maximumWidth():
            numbers.setFixedWidth(width)
            self.updateGeometries()
        for part in (self, numbers, self.horizontalHeader()):
            part.viewport().update()

    def redraw_risks(self) -> None:
        self.viewport().update(self.columnViewportPosition(RISK), 0, self.columnWidth(RISK), self.height())

    def measure_columns(self) -> None:
        table = self.patients.table
        if table is None:
            return
        measure, bold = self.fontMetrics().horizontalAdvance, QFontMetrics(font(bold=True))
        rows = range(min(len(table), 40, SAMPLED_CELLS // len(table.columns)))
        risks = [f"{WRONG} >99.9%", _("Risk")]
        if self.patients.has_test_set and table.outcome is not None:
            call = max((table.text(row, table.outcome) for row in rows), key=len, default="")
            risks = [f"{WRONG} 99.9% → {call[:12]}", _("Predicted")]
        self._widths = [max(map(bold.horizontalAdvance, risks)) + PADDING]
        self._widths[RISK] = max(
            self._widths[RISK], *(measure(text) + 8 for text in (_("excluded"), _("no value"), _("by rule")))
        )
        for column in (table.columns[position] for position in self.patients.positions):
            longest = max((shortened(column, row) for row in rows), key=len, default="")
            name = (bold.horizontalAdvance if column.role == "outcome" else measure)(heading(column))
            self._widths.append(min(max(name + PADDING, measure(longest) + PADDING + 4, NARROWEST), WIDEST))
        self._share_width(always=True)

    def _share_width(self, always: bool = False) -> None:
        widths, room = self._widths, self.viewport().width()
        # With a test set, its column is last and scrolls off: the marks beside the risks say the same.
        if 1 < len(widths) <= FEW_COLUMNS + 1 and not self.patients.has_test_set:
            for most in range(WIDEST, NARROWEST, -2):
                if sum(widths := [widths[RISK], *(min(width, most) for width in widths[1:])]) <= room:
                    break
        share = min(max(room - sum(widths), 0) // max(len(widths), 1), 40)
        shared = [width + share for width in widths]
        if always or shared != self._shared:
            self._shared = shared
            for section, width in enumerate(shared):
                self.setColumnWidth(section, width)

    def finish_typing(self) -> None:
        self.headings.finish_renaming()
        if self.state() == QTableView.State.EditingState and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def go_to(self, line: int, section: int) -> None:
        self._anchor, self._before = (line, section), None
        self.setCurrentIndex(self.patients.index(line, section))

    def show_chosen(self, rows: Indices) -> None:
        """Rows that were chosen elsewhere."""
        patients = self.patients
        patients.chosen = np.zeros(patients.lines, bool)
        patients.chosen[rows] = True
        patients.chosen_columns = range(patients.sections - 1)
        if len(rows):
            line = int(patients.chosen[patients.rows_at(0, patients.lines)].argmax())
            self.go_to(line, max(self.currentIndex().column(), RISK))
        self.redraw()

    def selectAll(self) -> None:
        self._before = None
        self._choose((0, RISK), (self.patients.lines - 1, RISK))

    def choose_current(self, modifiers: Qt.KeyboardModifier = Modifier.NoModifier) -> None:
        here = (self.currentIndex().row(), self.currentIndex().column())
        if not modifiers & Modifier.ShiftModifier:
            self._anchor = here
            self._before = self.patients.chosen if modifiers & Modifier.ControlModifier else None
        if self.currentIndex().isValid():
            self._choose(self._anchor, here)

    def _choose(self, corner: tuple[int, int], other: tuple[int, int]) -> None:
        """A range that touches the risk takes in whole rows."""
        patients = self.patients
        if patients.table is None:
            return
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(corner, other, strict=True))
        chosen = np.zeros(len(patients.table), bool)
        chosen[patients.rows_at(top, min(bottom + 1, len(chosen)))] = True
        if self._before is not None and len(self._before) >= len(chosen):
            chosen ^= self._before[: len(chosen)]
        patients.chosen = chosen
        patients.chosen_columns = range(patients.sections - 1) if left == RISK else range(left - 1, right)
        self.chose.emit(np.flatnonzero(chosen))
        self.redraw()

    def _number_pressed(self, line: int) -> None:
        self.setFocus()
        self.setCurrentIndex(self.patients.index(line, RISK))
        self.choose_current(QApplication.keyboardModifiers())

    def _number_entered(self, line: int) -> None:
        self._choose(self._anchor, (line, RISK))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        row = self.patients.row_at(index.row()) if index.isValid() else len(self.patients.chosen)
        inside = row < len(self.patients.chosen) and self.patients.chosen[row]
        super().mousePressEvent(event)
        if index.isValid() and (event.button() == Qt.MouseButton.LeftButton or not inside):
            self.choose_current(event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton or self.state() == QTableView.State.EditingState:
            super().mouseMoveEvent(event)
        elif (index := self.indexAt(event.position().toPoint())).isValid() and index != self.currentIndex():
            self.setCurrentIndex(index)
            self.choose_current(Modifier.ShiftModifier)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row whenever a letter is typed over a risk."""

    def unlock(self) -> None:
        """Keys pressed while rows were moving take effect now, so that 120 typed early never becomes 20."""
        self.patients.locked = False
        keys, self._early_keys = self._early_keys, []
        if self.hasFocus():
            for key in keys:
                QApplication.sendEvent(QApplication.focusWidget() or self, key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.patients.locked:
            self._early_keys.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
            return
        if event.key() in (Key.Key_Return, Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            self.edit(self.currentIndex(), QTableView.EditTrigger.EditKeyPressed, event)
            return
        super().keyPressEvent(event)
        if event.key() in MOVES:
            self.choose_current(event.modifiers() & Modifier.ShiftModifier)

    def commitData(self, editor: QWidget) -> None:
        """Qt handles Enter a moment late, when another table may have closed the editor."""
        if not editor.isHidden():
            super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Tab goes on to the next cell. Enter goes down, and after the last column to the start of the next line."""
        hints = QAbstractItemDelegate.EndEditHint
        super().closeEditor(editor, hints.NoHint if hint == hints.SubmitModelCache else hint)
        if hint == hints.SubmitModelCache:
            line, section = self.currentIndex().row() + 1, self.currentIndex().column()
            typed = self._typed_sections() or [section]
            starts_anew = section == typed[-1] and line == self.patients.lines - 1
            self.go_to(min(line, self.patients.lines - 1), typed[0] if starts_anew else section)
        if hint in (hints.SubmitModelCache, hints.EditNextItem, hints.EditPreviousItem):
            self.choose_current()

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        steps = {QTableView.CursorAction.MoveNext: 1, QTableView.CursorAction.MovePrevious: -1}
        if action not in steps or not (typed := self._typed_sections()):
            return super().moveCursor(action, modifiers)
        here, columns = self.currentIndex(), len(typed)
        cell = here.row() * columns + bisect_left(typed, here.column()) + steps[action] if here.isValid() else 0
        line, place = divmod(min(max(cell, 0), self.patients.lines * columns - 1), columns)
        return self.patients.index(line, typed[place])

    def _typed_sections(self) -> list[int]:
        return list(filter(self.patients.is_typed_into, range(self.patients.sections)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and (cell := self.visualRect(self.currentIndex())) != QRect():
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().accent)
                painter.drawRect(cell.adjusted(0, 0, -1, -1))

"""A table as Qt sees it. Nothing here grows with the rows.

A *line* is a place on screen and a *row* a place in the table: they differ once it is sorted. Likewise a *section*
is a place on screen and a *position* a column's place in the table. The first section holds the risk. The last line
is blank, to type a new patient into.
"""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont

from engine import formatting
from engine.arrays import Flags, Indices
from engine.formulas.naming import titled
from engine.i18n import _
from engine.table.column import Column
from engine.table.numbers import read_number
from engine.table.table import Table
from gui.table.marks import Marks
from gui.table.scores import Score, Scores
from gui.theme import colours, font
from gui.widgets.basics import compact, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
RISK = 0
WRONG, HELD_OUT, DERIVED = "×", "◆", "ƒ"
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


def heading(column: Column) -> str:
    return compact(f"{DERIVED} {column.caption}" if column.formula else column.caption)


def shortened(column: Column, row: int) -> str:
    text = column.text(row)
    if column.kind != "number" or len(text) < 7 or "." not in text or (value := read_number(text)) is None:
        return text
    return formatting.number(value) if abs(value) >= 999 else min(text, f"{value:#.4g}", key=len)


class PatientsModel(QAbstractTableModel):
    typed = Signal(int, int, str)  # a row, a column and the new text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.marks: Marks | None = None
        self.scores: Scores | None = None
        self.has_test_set = False
        self.positions: list[int] = []  # of the columns, in the order shown
        self.order: Indices | None = None  # each line's row; lines past its end are their own rows
        self.chosen: Flags = np.zeros(0, bool)  # by row
        self.chosen_columns = range(0)  # places in `positions`
        self.pending: dict[tuple[int, int], str] = {}  # typed, and on its way into the table
        self.locked = False
        self.lines = self.sections = 0
        self._bold, self._italic = font(bold=True), font()
        self._italic.setItalic(True)

    def row_at(self, line: int) -> int:
        return int(self.order[line]) if self.order is not None and line < len(self.order) else line

    def rows_at(self, start: int, stop: int) -> Indices:
        if self.order is None:
            return np.arange(start, stop)
        return np.concatenate([self.order[start:stop], np.arange(max(start, len(self.order)), stop)])

    def line_of(self, row: int) -> int:
        return int((self.order == row).argmax()) if self.order is not None and row < len(self.order) else row

    def position_at(self, section: int) -> int:
        """-1 for the risk."""
        return self.positions[section - 1] if RISK < section <= len(self.positions) else -1

    def column_at(self, section: int) -> Column | None:
        position = self.position_at(section)
        return self.table.columns[position] if self.table is not None and position >= 0 else None

    def is_typed_into(self, section: int) -> bool:
        column = self.column_at(section)
        return column is not None and not column.formula

    @property
    def chosen_positions(self) -> list[int]:
        return self.positions[self.chosen_columns.start : self.chosen_columns.stop]

    def fit_shape(self) -> None:
        """Grow or shrink at the ends: a reset would close the cell being typed into."""
        lines = sections = 0
        if self.table is not None:
            lines = 1 + max([len(self.table), *(row + 1 for row, _column in self.pending)])
            sections = 1 + len(self.table.columns)
        if lines > self.lines:
            self.beginInsertRows(ROOT, self.lines, lines - 1)
            self.lines = lines
            self.endInsertRows()
        elif lines < self.lines:
            self.beginRemoveRows(ROOT, lines, self.lines - 1)
            self.lines = lines
            self.endRemoveRows()
        if sections > self.sections:
            self.beginInsertColumns(ROOT, self.sections, sections - 1)
            self.sections = sections
            self.endInsertColumns()
        elif sections < self.sections:
            self.beginRemoveColumns(ROOT, sections, self.sections - 1)
            self.sections = sections
            self.chosen_columns = range(sections - 1)[self.chosen_columns.start : self.chosen_columns.stop]
            self.endRemoveColumns()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.sections

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.is_typed_into(index.column()) and not self.locked else _READ_ONLY

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if not self.locked and value.strip() != self.data(index, Role.EditRole).strip():
            row, column = self.row_at(index.row()), self.position_at(index.column())
            self.pending[row, column] = value
            self.fit_shape()
            self.typed.emit(row, column, value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.DisplayRole:
                row = self.row_at(section)
                return "+" if section == self.lines - 1 else f"{HELD_OUT} " * self._held_out(row) + str(row + 1)
            return RIGHT if role == Role.TextAlignmentRole else None
        if self.table is None or section > len(self.table.columns):
            return None
        column = self.column_at(section)
        if role == Role.DisplayRole:
            return heading(column) if column else _("Predicted") if self.has_test_set else _("Risk")
        if role == Role.TextAlignmentRole:
            return LEFT if column and column.kind != "number" else RIGHT
        if role == Role.ToolTipRole:
            return tip(_about(column, self.table))
        return self._bold if role == Role.FontRole and column and column.role == "outcome" else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        table, row, position = self.table, self.row_at(index.row()), self.position_at(index.column())
        if table is None or index.column() > len(table.columns):
            return None
        column = table.columns[position] if position >= 0 else None
        if role in (Role.DisplayRole, Role.EditRole):
            if (row, position) in self.pending or row >= len(table):
                return self.pending.get((row, position), "")
            if column is None:
                return self._risk_text(row)
            return column.text(row) if role == Role.EditRole else shortened(column, row)
        if role == Role.TextAlignmentRole:
            return LEFT if column and column.kind != "number" else RIGHT
        if row >= len(table):
            return None
        if role in (Role.ToolTipRole, Role.AccessibleDescriptionRole):
            text = self.remark(row, position) or (column.text(row) if column else "")
            return tip(text) if role == Role.ToolTipRole else text
        if role not in (Role.BackgroundRole, Role.ForegroundRole, Role.FontRole):
            return None
        return self._look(row, position, role)

    def _look(self, row: int, position: int, role: int) -> QFont | QColor | None:
        assert self.table is not None
        theme, left_out, is_risk = colours(), self._left_out(row), position < 0
        stray = self.marks is not None and self.marks.is_stray(row, position)
        wrong = is_risk and self._is_wrong(row)
        chosen = row < len(self.chosen) and self.chosen[row] and (is_risk or position in self.chosen_positions)
        if role == Role.FontRole:
            return self._bold if stray or wrong else self._italic if left_out else None
        if role == Role.BackgroundRole:
            if chosen or stray:
                return QColor(theme.accent_soft if chosen else theme.caution_soft)
            return QColor(theme.raised) if left_out or is_risk else None
        if stray or wrong:
            return QColor(theme.caution if stray else theme.poor)
        if left_out:
            return QColor(theme.muted if chosen or is_risk else theme.disabled)
        if is_risk and self._held_out(row):
            return QColor(theme.accent)
        return QColor(theme.muted) if not is_risk and self.table.columns[position].role == "unused" else None

    def remark(self, row: int, position: int) -> str:
        """What is special about a cell or its row, if anything."""
        if self.marks and self.marks.is_stray(row, position):
            return _("Row {row}: “{text}” is not a number. Correct it, or decide on the Data page.").format(
                row=row + 1, text=self.marks.table.text(row, position)
            )
        if self.marks and self._left_out(row):
            return _("Row {row} is left out. {reason}.").format(row=row + 1, reason=self.marks.reason(row)[1])
        if position >= 0 and self.table is not None and (derived := self.table.columns[position]).formula:
            return _("“{column}” is worked out as {formula}, so it cannot be typed into.").format(
                column=derived.title, formula=titled(derived.formula, self.table)
            )
        if self._is_wrong(row):
            return _("Row {row} is misclassified: the call at the cut-off is not the outcome.").format(row=row + 1)
        return ""

    def _left_out(self, row: int) -> bool:
        return self.marks is not None and row < len(self.marks.left_out) and bool(self.marks.left_out[row])

    def _held_out(self, row: int) -> bool:
        return self.marks is not None and self.marks.is_held_out(row)

    def _score(self, row: int) -> Score | None:
        return self.scores.of(row) if self.scores else None

    def _is_wrong(self, row: int) -> bool:
        score = self._score(row)
        return score is not None and score.wrong

    def _risk_text(self, row: int) -> str:
        if self.marks and self._left_out(row):
            return self.marks.reason(row)[0]
        if (score := self._score(row)) is None:
            return ""
        return f"{WRONG} " * score.wrong + formatting.risk(score.risk) + f" → {score.call}" * self.has_test_set


def _about(column: Column | None, table: Table | None) -> str:
    if column is None or table is None:
        return _("The model's probability of the outcome")
    texts = {
        "predictor": _("{column}: a predictor"),
        "outcome": _("{column}: the outcome"),
        "patient": _("{column}: says which rows are of one patient"),
        "count": _("{column}: the number of patients that each row stands for"),
        "unused": _("{column}: not used by the model"),
    }
    name = f"{column.caption} = {titled(column.formula, table)}" if column.formula else column.caption
    return texts[column.role].format(column=name)

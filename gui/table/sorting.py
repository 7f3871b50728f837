"""Sorting the grid off the window's thread. The table itself keeps the file's order."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import Floats, Indices
from engine.i18n import _
from engine.table.table import Table
from gui.table.model import RISK
from gui.table.scores import Scores
from gui.table.view import PatientsView
from gui.tasks import Tasks


class Sorter(QObject):
    """Rows stay where they are while cells are edited, so that none jumps from under the cursor."""

    reordered = Signal(bool)  # whether the rows are now out of the file's order

    def __init__(self, view: PatientsView, tasks: Tasks) -> None:
        super().__init__(view)
        self._view, self._patients, self._tasks = view, view.patients, tasks
        self._by: tuple[int, bool] | None = None  # a section, and whether it descends
        self._before_click: tuple[int, bool] | None = None
        self._scores: Scores | None = None  # what the order by risk is of
        self._lane = f"sort {id(self)}"
        view.horizontalHeader().sectionClicked.connect(self.cycle)
        self.reset()

    def cycle(self, section: int) -> None:
        """Ascending, descending, then the file's order."""
        self._view.finish_typing()
        self._before_click = self._by
        if self._by == (section, True) or (section == RISK and self._patients.scores is None):
            self.reset()
        else:
            self._sort(section, self._by == (section, False))

    def take_back_click(self) -> None:
        """The first click of a double-click was not meant to sort."""
        if self._before_click:
            self._sort(*self._before_click)
        else:
            self.reset()

    def gather(self, rows: Indices) -> None:
        """Bring these rows to the top."""
        if self._patients.table is not None:
            others = np.ones(len(self._patients.table), bool)
            others[rows] = False
            self._forget()
            self._show(np.concatenate([rows, np.flatnonzero(others)]))

    def reset(self) -> None:
        self._forget()
        self._show(None)

    def table_replaced(self, old: Table, new: Table, columns_moved: bool) -> None:
        if columns_moved:
            self._forget()
        if len(old) != len(new) and not (self._patients.pending and len(new) > len(old)):
            self._patients.order = None
            self._indicate()
            if self._by and self._by[0] != RISK:
                self._sort(*self._by)
            self._scores = None
        elif (by := self._by) and (by[0] == RISK or self._patients.column_at(by[0]) not in old.columns):
            self._forget()

    def scores_changed(self) -> None:
        scores = self._patients.scores
        if self._by and self._by[0] == RISK and scores and not _same_risks(scores, self._scores):
            self._sort(*self._by)

    def _forget(self) -> None:
        self._tasks.drop(self._lane)
        self._by = None
        self._indicate()

    def _sort(self, section: int, descending: bool) -> None:
        table, scores = self._patients.table, self._patients.scores
        if table is None:
            return
        key = partial(_key_of, table, self._patients.position_at(section))
        if section == RISK and scores:
            key, self._scores = partial(scores.by_row, len(table)), scores
        self._by = (section, descending)
        self._tasks.start(self._lane, lambda: _ordered(key(), descending), self._show, _("Sorting…"))

    def _show(self, order: Indices | None) -> None:
        view, patients = self._view, self._patients
        if order is not None and (patients.table is None or len(order) > len(patients.table)):
            return
        if view.state() == view.State.EditingState:  # what is being typed belongs to the patient now on that line
            self._forget()
            return
        here = view.currentIndex()
        row = patients.row_at(here.row()) if here.isValid() else None
        patients.order = order
        if row is not None:
            view.setAutoScroll(False)
            view.go_to(patients.line_of(row), here.column())
            view.setAutoScroll(True)
        self._indicate()

    def _indicate(self) -> None:
        self._view.headings.sorted_by = self._by
        self._view.redraw()
        self.reordered.emit(self._patients.order is not None)


def _key_of(table: Table, column: int) -> Floats:
    return table.columns[column].sort_key


def _same_risks(one: Scores, other: Scores | None) -> bool:
    return other is not None and one.development.risks is other.development.risks


def _ordered(key: Floats, descending: bool) -> Indices:
    """Gaps come last, and ties keep the file's order."""
    return np.argsort(-key if descending else key, kind="stable")

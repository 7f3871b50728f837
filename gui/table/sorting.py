"""Sorting the grid off the window's thread. The table itself keeps the file's order."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from engine.arrays import Floats, Indices
from engine.i18n import _
from engine.model.fitting import Fit
from engine.table.table import Table
from gui.table.model import RISK
from gui.table.view import PatientsView
from gui.tasks import Tasks

LANE = "sort"


class Sorter(QObject):
    """Rows stay where they are while cells are edited, so that none jumps from under the cursor."""

    def __init__(self, view: PatientsView, tasks: Tasks) -> None:
        super().__init__(view)
        self._view, self._patients, self._tasks = view, view.patients, tasks
        self._by: tuple[int, bool] | None = None  # a section, and whether it descends
        self._risks: Floats | None = None
        view.horizontalHeader().sectionClicked.connect(self.cycle)
        self.reset()

    def cycle(self, section: int) -> None:
        """Ascending, descending, then the file's order."""
        self._view.finish_typing()
        if self._by == (section, True) or (section == RISK and self._patients.scores is None):
            self.reset()
        else:
            self._sort(section, self._by == (section, False))

    def reset(self) -> None:
        self._forget()
        self._show(None)

    def table_replaced(self, old: Table, new: Table) -> None:
        if len(old.columns) != len(new.columns):
            self._forget()
        if len(old) != len(new) and not (self._patients.pending and len(new) > len(old)):
            self._patients.order = None
            if self._by and self._by[0] != RISK:
                self._sort(*self._by)
            self._risks = None
        elif (by := self._by) and (by[0] == RISK or old.columns[by[0] - 1] is not new.columns[by[0] - 1]):
            self._forget()

    def scores_changed(self) -> None:
        scores = self._patients.scores
        if self._by and self._by[0] == RISK and scores and scores[1] is not self._risks:
            self._sort(*self._by)

    def _forget(self) -> None:
        self._tasks.drop(LANE)
        self._by = None
        self._indicate()

    def _sort(self, section: int, descending: bool) -> None:
        table, scores = self._patients.table, self._patients.scores
        if table is None:
            return
        key = partial(_key_of, table, section - 1)
        if section == RISK and scores:
            key, self._risks = partial(_risk_by_row, len(table), *scores), scores[1]
        self._by = (section, descending)
        self._tasks.start(LANE, lambda: _ordered(key(), descending), self._show, _("Sorting…"))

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


def _key_of(table: Table, column: int) -> Floats:
    return table.columns[column].sort_key


def _risk_by_row(rows: int, fit: Fit, risks: Floats) -> Floats:
    key = np.full(rows, np.nan)
    key[fit.cohort.rows] = risks
    return key


def _ordered(key: Floats, descending: bool) -> Indices:
    """Gaps come last, and ties keep the file's order."""
    return np.argsort(-key if descending else key, kind="stable")

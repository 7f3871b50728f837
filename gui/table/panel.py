"""The patients, their risks, and who is left out."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from engine.analysis import Analysis
from engine.arrays import Indices
from engine.i18n import _, ngettext
from engine.study.calls import Scored
from engine.table.table import Table
from gui.pages.panel import Redraw
from gui.session import Session
from gui.table.editing import Editor
from gui.table.marks import Marks, marks_of
from gui.table.model import HELD_OUT, WRONG
from gui.table.scores import Scores
from gui.table.sorting import Sorter
from gui.table.view import FEW_COLUMNS, PatientsView
from gui.widgets.basics import button, column, label, row, tip


class TablePanel(QWidget):
    """Unlike a `Panel`, it follows the session at once and even while hidden: an edit must meet the row on screen."""

    column_entered = Signal(int)  # a position, when the user goes to a cell of that column

    def __init__(self, session: Session, wide: bool = False) -> None:
        """A `wide` table shows the columns in the file's order. A narrow one starts with those of the model."""
        super().__init__()
        self.session, self._wide = session, wide
        self._marked_for: tuple[object, ...] = ()
        self.view = PatientsView()
        self._patients = self.view.patients
        self._sorter = Sorter(self.view, session.tasks)
        self._editor = Editor(self.view, self._sorter, session)
        self.edit_actions: list[QAction] = self._editor.actions
        self._chosen_here: Indices | None = None
        self.counts, self.left_out = label(role="muted"), label(role="muted", wrap=True)
        self.remark = label(role="muted", wrap=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark.setFixedHeight((1 if wide else 2) * self.fontMetrics().lineSpacing())
        self.setLayout(self._wide_layout() if wide else self._narrow_layout())
        self.setFocusProxy(self.view)

        self._edits_over = QTimer(self, singleShot=True)
        self._edits_over.timeout.connect(self._release)
        self._rescored = Redraw(self, session, self._show_scores)
        self.view.chose.connect(self._chose)
        session.opened.connect(self._opened)
        session.typing_wanted.connect(self.view.finish_typing)
        for signal in (session.data_changed, session.spec_changed, session.fit_changed, session.cutoff_changed):
            signal.connect(self._follow)
        session.selection_changed.connect(self._follow_selection)
        self._opened()
        self._follow_selection()

    def _narrow_layout(self) -> QLayout:
        heading = row(label(_("Patients"), "heading"), None, self.counts)
        footer = column(self.left_out, self.remark, spacing=3)
        heading.setContentsMargins(8, 7, 8, 2)
        footer.setContentsMargins(8, 0, 8, 4)
        return column(heading, self.view, footer, spacing=5)

    def _wide_layout(self) -> QLayout:
        for words in (self.left_out, self.remark):
            words.setWordWrap(False)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        unsort = button(_("File order"), self._sorter.reset, "link")
        unsort.hide()
        self._sorter.reordered.connect(unsort.setVisible)
        self.counts.setMinimumHeight(unsort.sizeHint().height())
        footer = row(self.remark, unsort, self.left_out, self.counts, spacing=16)
        footer.setStretch(0, 1)
        footer.setContentsMargins(8, 0, 8, 0)
        return column(self.view, footer, spacing=1)

    def show_column(self, position: int) -> None:
        """Bring a column into view, and stay on the same lines."""
        if position in self._patients.positions:
            self.view.go_to(max(self.view.rowAt(0), 0), self._patients.positions.index(position) + 1)
            self.view.scrollTo(self.view.currentIndex())

    def show_rows(self, rows: Indices) -> None:
        """Select these rows, and bring them to the top."""
        self._sorter.gather(rows)
        self.session.select(rows.copy())
        self.view.scrollToTop()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        QTimer.singleShot(0, self, self._await_typing)

    def _await_typing(self) -> None:
        is_blank = self.session.table is not None and not len(self.session.table)
        if is_blank and self.isVisible() and self.view.state() != self.view.State.EditingState:
            self.view.setFocus()

    def _opened(self) -> None:
        self.view.headings.finish_renaming(accept=False)
        self.view.reset()
        self._marked_for = ()
        self._patients.pending.clear()
        self._patients.table = self._patients.marks = None
        self._sorter.reset()
        self._follow()
        self.view.setAutoScroll(False)  # or Qt would scroll the risks out of view on first showing it
        self.view.go_to(0, 1)
        self.view.setAutoScroll(True)
        self.view.horizontalScrollBar().setValue(0)
        QTimer.singleShot(0, self, self._await_typing)

    def _follow(self) -> None:
        session, patients = self.session, self._patients
        patients.scores = self._scores()
        has_test_set = bool(session.spec.holdout)
        if session.table is not patients.table or session.table is None or has_test_set != patients.has_test_set:
            self._show_table(session.table, has_test_set)
        self._mark()
        self._sorter.scores_changed()
        self._edits_over.start(0)
        self._rescored.request()

    def _scores(self) -> Scores | None:
        session = self.session
        if not (session.fit and session.risks is not None and session.model):
            return None
        return Scores(session.cutoff, Scored(session.fit.cohort, session.risks), session.test_set)

    def _show_scores(self) -> None:
        self._describe()
        self.view.redraw_risks()

    def _show_table(self, table: Table | None, has_test_set: bool) -> None:
        patients, old = self._patients, self._patients.table
        positions = [] if table is None else _positions(table, has_test_set, self._wide)
        moved = positions != patients.positions or has_test_set != patients.has_test_set
        patients.table, patients.positions, patients.has_test_set = table, positions, has_test_set
        if moved:
            self.view.headings.finish_renaming(accept=False)
        same_shape = old is not None and table is not None and len(old) == len(table) and not moved
        if not same_shape:
            patients.marks = None
            if not patients.pending and self.view.state() == self.view.State.EditingState:
                self.view.reset()
        if old is not None and table is not None:
            self._sorter.table_replaced(old, table, moved)
        patients.fit_shape()
        self._describe()
        self.view.redraw()
        if table is not None and (old is None or moved or _headings(old) != _headings(table)):
            self.view.measure_columns()

    def _mark(self) -> None:
        """Who is left out is known once there is a cohort, or a reason why there is none."""
        session, lane = self.session, f"marks {id(self)}"
        inputs = (session.table, session.cohort, session.spec.holdout)
        if session.table is None or session.analysis is None or session.tasks.busy("cohort"):
            session.tasks.drop(lane)
            self._marked_for = ()
        elif inputs != self._marked_for:
            self._marked_for, everyone = inputs, Analysis.everyone.known(session.analysis)
            session.tasks.start(lane, partial(marks_of, session.table, everyone, session.spec.holdout), self._marked)

    def _marked(self, marks: Marks) -> None:
        self._patients.marks = marks
        self._describe()
        self.view.redraw()

    def _release(self) -> None:
        if not self.session.tasks.busy("edit") and (self._patients.pending or self._patients.locked):
            self._patients.pending.clear()
            self._patients.fit_shape()
            self.view.redraw()
            self.view.unlock()

    def _chose(self, rows: Indices) -> None:
        self._chosen_here = rows
        self.session.select(rows)
        if (position := self._current_position()) >= 0:
            self.column_entered.emit(position)

    def _current_position(self) -> int:
        return self._patients.position_at(self.view.currentIndex().column())

    def _follow_selection(self) -> None:
        if self.session.selection is not self._chosen_here:
            self._chosen_here = self.session.selection
            self.view.show_chosen(self.session.selection)
        self._describe()

    def _describe(self) -> None:
        table, marks = self._patients.table, self._patients.marks
        rows = 0 if table is None else len(table)
        if marks and marks.count:
            self.counts.setText(_("{used:,} of {rows:,} used").format(used=rows - marks.count, rows=rows))
        else:
            self.counts.setText(ngettext("{rows:,} row", "{rows:,} rows", rows).format(rows=rows))
        self.left_out.setText(marks.in_words() if marks else "")
        self.left_out.setVisible(bool(self.left_out.text()))
        self.remark.setText(self._remark())
        self.remark.setToolTip(tip(self.remark.text()))
        self._editor.enable()

    def _remark(self) -> str:
        session, chosen = self.session, self.session.selection
        if len(chosen) > 1:
            return _("Rows selected: {count:,}.").format(count=len(chosen))
        if len(chosen) and (remark := self._patients.remark(int(chosen[0]), self._current_position())):
            return remark
        if self._patients.has_test_set:
            marks = _("{held_out} marks the validation set, and {wrong} a wrong call at the cut-off.")
            return marks.format(held_out=HELD_OUT, wrong=WRONG)
        if self._patients.scores:
            return _("{mark} marks a patient whom the model misclassifies at the cut-off.").format(mark=WRONG)
        if session.table is not None and not len(session.table):
            return _("Type the first patient into the empty row, or paste from a spreadsheet.")
        return _("Risks appear once training has converged.") if session.fit else ""


def _positions(table: Table, has_test_set: bool, wide: bool) -> list[int]:
    """With a test set the outcome always stands beside the prediction."""
    first = [] if table.outcome is None else [table.outcome]
    if not wide and len(table.columns) > FEW_COLUMNS:
        first += table.predictors
    elif not has_test_set:
        first = []
    return list(dict.fromkeys([*first, *range(len(table.columns))]))


def _headings(table: Table) -> list[tuple[str, str, str, bool]]:
    return [(each.name, each.label, each.unit, each.role == "outcome") for each in table.columns]

"""The left pane: the patients, their risks, and who is left out."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from engine.arrays import Indices
from engine.i18n import _, ngettext
from engine.table.table import Table
from gui.pages.panel import Redraw
from gui.session import Session
from gui.table.editing import Editor
from gui.table.marks import Marks, marks_of
from gui.table.model import WRONG
from gui.table.sorting import Sorter
from gui.table.view import PatientsView
from gui.widgets.basics import column, label, row, tip


class TablePanel(QWidget):
    """Unlike a `Panel`, it follows the session at once and even while hidden: an edit must meet the row on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.view = PatientsView()
        self._patients = self.view.patients
        self._sorter = Sorter(self.view, session.tasks)
        self._editor = Editor(self.view, self._sorter, session)
        self.edit_actions: list[QAction] = self._editor.actions
        self._chosen_here: Indices | None = None
        self.counts, self.left_out = label(role="muted"), label(role="muted", wrap=True)
        self.remark = label(role="muted", wrap=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        heading = row(label(_("Patients"), "heading"), None, self.counts)
        footer = column(self.left_out, self.remark, spacing=3)
        heading.setContentsMargins(8, 7, 8, 2)
        footer.setContentsMargins(8, 0, 8, 4)
        self.setLayout(column(heading, self.view, footer, spacing=5))
        self.setFocusProxy(self.view)

        self._edits_over = QTimer(self, singleShot=True)
        self._edits_over.timeout.connect(self._release)
        self._rescored = Redraw(self, session, self._show_scores)
        self.view.chose.connect(self._chose)
        session.opened.connect(self._opened)
        session.typing_wanted.connect(self.view.finish_typing)
        for signal in (session.data_changed, session.fit_changed, session.cutoff_changed):
            signal.connect(self._follow)
        session.selection_changed.connect(self._follow_selection)
        self._opened()
        self._follow_selection()

    def _opened(self) -> None:
        self.view.reset()
        self._patients.pending.clear()
        self._patients.table = self._patients.marks = None
        self._sorter.reset()
        self._follow()
        self.view.go_to(0, 1)
        self.view.horizontalScrollBar().setValue(0)

    def _follow(self) -> None:
        session, patients = self.session, self._patients
        fit, risks = session.fit, session.risks
        patients.scores = (fit, risks) if fit and risks is not None and session.model else None
        if session.table is not patients.table or session.table is None:
            self._show_table(session.table)
        self._sorter.scores_changed()
        self._edits_over.start(0)
        self._rescored.request()

    def _show_scores(self) -> None:
        self._describe()
        self.view.redraw_risks()

    def _show_table(self, table: Table | None) -> None:
        patients, old = self._patients, self._patients.table
        patients.table = table
        same_shape = old is not None and table is not None and _shape(old) == _shape(table)
        if not same_shape:
            patients.marks = None
            if not patients.pending and self.view.state() == self.view.State.EditingState:
                self.view.reset()
        if old is not None and table is not None:
            self._sorter.table_replaced(old, table)
        patients.fit_shape()
        self._describe()
        self.view.redraw()
        if table is None:
            self.session.tasks.drop("marks")
            return
        if old is None or _headings(old) != _headings(table):
            self.view.measure_columns()
        self.session.tasks.start("marks", partial(marks_of, table), self._marked)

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
        if len(chosen) and (remark := self._patients.remark(int(chosen[0]), self.view.currentIndex().column() - 1)):
            return remark
        if self._patients.scores:
            return _("{mark} marks a patient whom the model misclassifies at the cut-off.").format(mark=WRONG)
        if session.table is not None and not len(session.table):
            return _("Type the first patient into the empty row, or paste from a spreadsheet.")
        return _("Risks appear once training has converged.") if session.fit else ""


def _shape(table: Table) -> tuple[int, int]:
    return len(table), len(table.columns)


def _headings(table: Table) -> list[tuple[str, str, str, bool]]:
    return [(each.name, each.label, each.unit, each.role == "outcome") for each in table.columns]

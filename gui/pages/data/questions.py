"""The questions that stand between a table and its cohort."""

from functools import partial

from engine.formulas.columns import indirect_inputs
from engine.formulas.rules import with_rules_applied
from engine.table.asking import Change, Question
from engine.table.questions import open_questions
from engine.table.table import Table
from gui.dialogs.question_card import QuestionCard
from gui.pages.data.section import LinkedPanel
from gui.session import Session
from gui.widgets.basics import column, empty


def _questions(table: Table) -> list[Question]:
    return open_questions(with_rules_applied(table), indirect_inputs(table))


class QuestionsPanel(LinkedPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self._holder = column(margin=8)
        self.setLayout(self._holder)
        self.follow(session.data_changed)

    def refresh(self) -> None:
        table = self.session.table
        if table is not None and table is not self._table:
            self._table = table
            self.session.tasks.start("questions", partial(_questions, table), partial(self._show, table))

    def _show(self, table: Table, questions: list[Question]) -> None:
        empty(self._holder)
        if questions:
            self._holder.addWidget(QuestionCard(table, questions, partial(self._answer, table), None))

    def _answer(self, asked_of: Table, change: Change) -> None:
        """An answer names rows and columns by their places, so it holds only for the table that it was asked of."""
        self.session.edit(lambda table: change(table) if table is asked_of else table)

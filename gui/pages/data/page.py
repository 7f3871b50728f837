"""The Data page: the table at full width, under whichever section is chosen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from engine.i18n import N_, _
from engine.table.questions import Unanswered
from gui.pages.data.cohort import CohortPanel
from gui.pages.data.formulas import FormulasPanel
from gui.pages.data.missing import MissingPanel
from gui.pages.data.questions import QuestionsPanel
from gui.pages.data.rules import RulesPanel
from gui.pages.data.section import LinkedPanel
from gui.pages.data.variables import VariablesPanel
from gui.pages.panel import Panel
from gui.session import Session
from gui.table.panel import TablePanel
from gui.widgets.basics import column
from gui.widgets.sections import Sections

# A `LinkedPanel` shares the page with the table. Any other panel has all of it.
SECTIONS: dict[str, tuple[str, Callable[[Session], QWidget]]] = {
    "questions": (N_("Questions"), QuestionsPanel),
    "variables": (N_("Variables"), VariablesPanel),
    "table": (N_("Whole table"), lambda _session: QWidget()),
    "formulas": (N_("Formulas"), FormulasPanel),
    "rules": (N_("Inclusion rules"), RulesPanel),
    "missing": (N_("Missing values"), MissingPanel),
    "cohort": (N_("Table 1"), CohortPanel),
}
UNLIMITED = 2**24 - 1  # Qt's greatest height
SHARES = [620, 380]


class DataPage(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TablePanel(session, wide=True)
        self.sections = Sections(
            *((name, _(title), partial(self._made, make)) for name, (title, make) in SECTIONS.items())
        )
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._splitter.addWidget(self.sections)
        self._splitter.addWidget(self.table)
        self._shares = SHARES
        self._splitter.splitterMoved.connect(self._remember_shares)
        self.setLayout(column(self._splitter))
        self._is_asking = False
        self._opened()
        self.sections.currentChanged.connect(self._arrange)
        self.table.column_entered.connect(self._column_entered)
        session.opened.connect(self._opened)
        self.follow(session.data_changed)

    def refresh(self) -> None:
        """Questions have a tab only while there are some. It comes forward unless the page is being worked in."""
        session = self.session
        is_asking = isinstance(session.problem, Unanswered)
        if is_asking == self._is_asking or (session.cohort is None and session.problem is None):
            return
        self._is_asking = is_asking
        if not is_asking and self.sections.current == "questions":
            self.sections.show_section("variables")
        self.sections.offer("questions", is_asking)
        if (
            is_asking
            and self.sections.current == "variables"
            and not self.table.isAncestorOf(self.focusWidget() or self)
        ):
            self.sections.show_section("questions")

    def _opened(self) -> None:
        table, self._is_asking = self.session.table, False
        self.sections.show_section("variables" if table is None or len(table) else "table")
        self.sections.offer("questions", False)
        self._arrange()

    def _made(self, make: Callable[[Session], QWidget]) -> QWidget:
        panel = make(self.session)
        if isinstance(panel, LinkedPanel):
            panel.column_wanted.connect(self.table.show_column)
            panel.rows_wanted.connect(self.table.show_rows)
            panel.formula_wanted.connect(self._edit_formula)
        return panel

    @property
    def _linked(self) -> LinkedPanel | None:
        panel = self.sections.content(self.sections.current)
        return panel if isinstance(panel, LinkedPanel) else None

    def _arrange(self) -> None:
        is_table_alone = self.sections.current == "table"
        self.table.setVisible(is_table_alone or self._linked is not None)
        tabs = self.sections.tabBar().sizeHint().height()
        self.sections.setMinimumHeight(tabs if is_table_alone else 0)
        self.sections.setMaximumHeight(tabs if is_table_alone else UNLIMITED)
        self._splitter.setSizes(self._shares)

    def _remember_shares(self) -> None:
        self._shares = self._splitter.sizes()

    def _column_entered(self, position: int) -> None:
        if self._linked:
            self._linked.column_entered(position)

    def _edit_formula(self, position: int) -> None:
        panel = self.sections.show_section("formulas")
        if isinstance(panel, FormulasPanel) and self.session.table is not None:
            panel.editor.edit(self.session.table.columns[position].name)

"""The Data page: the table at full width, under whichever section is chosen."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from engine.i18n import N_, _
from gui.pages.data.cohort import CohortPanel
from gui.pages.data.formulas import FormulasPanel
from gui.pages.data.questions import QuestionsPanel
from gui.pages.data.rules import RulesPanel
from gui.pages.data.section import LinkedPanel
from gui.pages.data.variables import VariablesPanel
from gui.pages.panel import Panel
from gui.session import Session
from gui.table.panel import TablePanel
from gui.widgets.basics import column, holding, with_name


@dataclass(frozen=True)
class Section:
    """A `LinkedPanel` shares the page with the table. Any other panel has all of it."""

    title: str
    make: Callable[[Session], QWidget] | None  # None shows the table alone


QUESTIONS = Section(N_("Questions"), QuestionsPanel)
VARIABLES = Section(N_("Variables"), VariablesPanel)
FORMULAS = Section(N_("Formulas"), FormulasPanel)
TABLE = Section(N_("Whole table"), None)
SECTIONS = (
    QUESTIONS,
    VARIABLES,
    TABLE,
    FORMULAS,
    Section(N_("Inclusion rules"), RulesPanel),
    Section(N_("Table 1"), CohortPanel),
)


class DataPage(Panel):
    """A section is made when it is first chosen. Questions have a tab only while there are some."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TablePanel(session, wide=True)
        self.tabs = with_name(QTabBar(expanding=False, drawBase=False), _("Sections of the Data page"))
        for section in SECTIONS:
            self.tabs.addTab(_(section.title))
        self.tabs.setTabVisible(SECTIONS.index(QUESTIONS), False)
        self._panels: dict[Section, QWidget] = {}
        self._stack = QStackedWidget()
        self._upper, self._lower = (holding(column(part, margin=1), "card") for part in (self._stack, self.table))
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        for part in (self._upper, self._lower):
            self._splitter.addWidget(part)
        self._splitter.setSizes([600, 400])
        layout = column(self.tabs, self._splitter, spacing=6)
        layout.setStretchFactor(self._splitter, 1)
        self.setLayout(layout)
        self._is_new = True
        self.tabs.setCurrentIndex(SECTIONS.index(VARIABLES))
        self.tabs.currentChanged.connect(self._show_section)
        self.table.column_entered.connect(self._column_entered)
        session.opened.connect(self._opened)
        self.follow(session.data_changed)

    def open_section(self, section: Section) -> QWidget | None:
        self.tabs.setCurrentIndex(SECTIONS.index(section))
        self._show_section()
        return self._panels.get(section)

    def refresh(self) -> None:
        if self._is_new:
            self._is_new, table = False, self.session.table
            self.open_section(VARIABLES if table is None or len(table) else TABLE)
        self._offer_questions()

    def _opened(self) -> None:
        self._is_new = True
        self.tabs.setTabVisible(SECTIONS.index(QUESTIONS), False)

    def _offer_questions(self) -> None:
        """They come forward when they appear, unless that would take the table from under someone's typing."""
        session, place = self.session, SECTIONS.index(QUESTIONS)
        if session.cohort is None and session.problem is None:
            return
        are_open = QuestionsPanel.is_needed(session)
        if are_open == self.tabs.isTabVisible(place):
            return
        if not are_open and self.tabs.currentIndex() == place:
            self.open_section(VARIABLES)
        self.tabs.setTabVisible(place, are_open)
        if are_open and SECTIONS[self.tabs.currentIndex()] is VARIABLES and not self._is_in_use():
            self.open_section(QUESTIONS)

    def _is_in_use(self) -> bool:
        return bool(self.session.history.past)

    def _show_section(self) -> None:
        section = SECTIONS[self.tabs.currentIndex()]
        if section.make and section not in self._panels:
            self._add(section, section.make(self.session))
        panel = self._panels.get(section)
        if panel:
            self._stack.setCurrentWidget(panel)
        self._upper.setVisible(panel is not None)
        self._lower.setVisible(panel is None or isinstance(panel, LinkedPanel))

    def _add(self, section: Section, panel: QWidget) -> None:
        self._panels[section] = panel
        self._stack.addWidget(panel)
        if isinstance(panel, LinkedPanel):
            panel.column_wanted.connect(self.table.show_column)
            panel.rows_wanted.connect(self.table.show_rows)
            panel.formula_wanted.connect(self._edit_formula)

    def _column_entered(self, position: int) -> None:
        if isinstance(panel := self._stack.currentWidget(), LinkedPanel):
            panel.column_entered(position)

    def _edit_formula(self, position: int) -> None:
        panel = self.open_section(FORMULAS)
        if isinstance(panel, FormulasPanel) and self.session.table is not None:
            panel.editor.edit(self.session.table.columns[position].name)

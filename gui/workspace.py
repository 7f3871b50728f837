"""The three panes around an open table."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from engine.i18n import _
from gui.pages.check.performance import PerformancePanel
from gui.pages.data.cohort import CohortPanel
from gui.pages.explain.effects import EffectsPanel
from gui.pages.explain.nomogram import NomogramPanel
from gui.pages.train.boundary import BoundaryPanel
from gui.pages.train.training import TrainingPanel
from gui.session import Session
from gui.table.panel import TablePanel
from gui.widgets.basics import column, holding, with_name


class Workspace(QWidget):
    def __init__(self, session: Session, choose_columns: Callable[[], object]) -> None:
        super().__init__()
        self.table, self.training = TablePanel(session), TrainingPanel(session, choose_columns)
        self.tabs = with_name(QTabWidget(), _("Views"))
        self.tabs.tabBar().setAccessibleName(_("Tabs"))
        for title, kind in (
            (_("Boundary"), BoundaryPanel),
            (_("Performance"), PerformancePanel),
            (_("Effects"), EffectsPanel),
            (_("Nomogram"), NomogramPanel),
            (_("Cohort"), CohortPanel),
        ):
            self.tabs.addTab(_Tab(kind, session, self.tabs.tabBar()), title)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        for pane, least, stretch in ((self.table, 220, 1), (self.tabs, 420, 4), (self.training, 300, 0)):
            card = holding(column(pane, margin=2), "card")
            card.setMinimumWidth(least)
            splitter.addWidget(card)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setSizes([336, 684, 314])
        layout = column(splitter)
        layout.setContentsMargins(8, 8, 8, 0)
        self.setLayout(layout)


class _Tab(QWidget):
    """Its panel is built when it is first looked at, which keeps opening a file quick."""

    def __init__(self, kind: Callable[[Session], QWidget], session: Session, bar: QWidget) -> None:
        super().__init__()
        self._kind, self._session, self._bar, self._holder = kind, session, bar, column()
        self.setLayout(self._holder)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._holder.count():
            self._holder.addWidget(panel := self._kind(self._session))
            panel.show()
            self._follow_the_bar()

    def _follow_the_bar(self) -> None:
        """Qt puts widgets that are made late at the very end of the Tab key's order."""
        # Not by nextInFocusChain: PySide 6.9 makes each widget the owner of the next, and then loses them.
        inside = filter(self.isAncestorOf, self.findChildren(QWidget))  # which leaves out drop-down lists
        stops = [widget for widget in inside if widget.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise([self._bar, *stops]):
            self.setTabOrder(first, second)

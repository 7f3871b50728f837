"""The table, the plot and the training panel, in one view."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from gui.pages.train.costs import CostPanel
from gui.pages.train.plots import PlotsPanel
from gui.pages.train.runs import RunsPanel
from gui.pages.train.training import TrainingPanel
from gui.session import Session
from gui.table.panel import TablePanel
from gui.widgets.basics import column, holding
from gui.widgets.sections import Lazy


class TrainPage(QWidget):
    """Opening the solver's details gives the cost curve a pane of its own, and adds the table of runs."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.table, self.plots, self.training = TablePanel(session), PlotsPanel(session), TrainingPanel(session)
        self.costs = Lazy(partial(CostPanel, session, overlaid=True), self.table.view)
        self.runs = Lazy(partial(RunsPanel, session), self.plots.cutoff)
        self._extras = [holding(column(extra, margin=6)) for extra in (self.costs, self.runs)]
        # From the outside in: Qt styles a widget afresh each time that it or an ancestor gets a new parent.
        panes = QSplitter(Qt.Orientation.Horizontal)
        self.setLayout(column(panes))
        left, middle = QSplitter(Qt.Orientation.Vertical), QSplitter(Qt.Orientation.Vertical)
        left.setMinimumWidth(220)
        self.training.setMinimumWidth(342)
        _fill(panes, (left, 360, 1), (middle, 572, 3), (self.training, 342, 1))
        _fill(left, (self.table, 280, 1), (self._extras[0], 320, 1))
        _fill(middle, (self.plots, 465, 1), (self._extras[1], 135, 0))
        self.training.solver_toggle.toggled.connect(self._show_solver)
        self._show_solver(False)

    def _show_solver(self, shown: bool) -> None:
        self.training.costs.setVisible(not shown)
        for extra in self._extras:
            extra.setVisible(shown)
        self.session.playback.compare(shown)


def _fill(splitter: QSplitter, *panes: tuple[QWidget, int, int]) -> None:
    """Each pane comes with its first size, and its share of any further room."""
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(1)
    for position, (pane, _size, stretch) in enumerate(panes):
        splitter.addWidget(pane)
        splitter.setStretchFactor(position, stretch)
    splitter.setSizes([size for _pane, size, _stretch in panes])

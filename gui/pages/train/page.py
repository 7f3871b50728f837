"""The table, the plot and the training panel, in one view."""

from PySide6.QtWidgets import QSplitter, QWidget

from gui.pages.train.boundary import BoundaryPanel
from gui.pages.train.training import TrainingPanel
from gui.session import Session
from gui.table.panel import TablePanel
from gui.widgets.basics import column


class TrainPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.table, self.boundary = TablePanel(session), BoundaryPanel(session)
        self.training = TrainingPanel(session, lambda: session.run("columns"))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane, least, stretch in ((self.table, 220, 1), (self.boundary, 420, 4), (self.training, 300, 0)):
            pane.setMinimumWidth(least)
            splitter.addWidget(pane)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setSizes([336, 620, 314])
        self.setLayout(column(splitter))

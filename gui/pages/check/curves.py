"""A figure whose plot stays square, as ROC and calibration curves should."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from gui.plots.figure import Figure
from gui.tasks import Tasks

HEIGHT = 320


class SquareFigure(Figure):
    """It shares a row's width equally with its neighbours, and its plot grows until it is square."""

    def __init__(self, tasks: Tasks, name: str, caption: str = "", height: int = HEIGHT, titled: bool = True) -> None:
        super().__init__(tasks, name, caption, height, titled)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._column.addStretch()
        self.plot.view.sigResized.connect(self._keep_square, Qt.ConnectionType.QueuedConnection)

    def _keep_square(self) -> None:
        """It is the field between the axes that is square, whatever room the legend and the labels take."""
        plot = self.plot
        around = plot.plotItem.height() - plot.view.height()
        plot.setMaximumHeight(max(round(plot.view.width() + around), plot.minimumHeight()))

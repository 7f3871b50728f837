"""Figures that several pages show, each with its sentence on how to read it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.i18n import _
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


def fixed_figure(tasks: Tasks, name: str, caption: str = "", height: int = HEIGHT) -> Figure:
    """In a scrolling page a plot would otherwise take half the screen."""
    figure = Figure(tasks, name, caption)
    figure.plot.setFixedHeight(height)
    return figure


def roc_figure(tasks: Tasks) -> Figure:
    caption = _("The nearer a curve comes to the top left corner, the better the model separates.")
    return SquareFigure(tasks, _("ROC curve"), caption)


def calibration_figure(tasks: Tasks) -> Figure:
    caption = _("On the diagonal, predicted risks come true. Below it they are too high; above it, too low.")
    return SquareFigure(tasks, _("Calibration"), caption)


def decision_figure(tasks: Tasks) -> Figure:
    caption = _("A model is worth using where, at the risk you would act on, it beats both treating all and none.")
    return SquareFigure(tasks, _("Decision curve"), caption)

"""Figures that several pages show, each with its sentence on how to read it."""

from engine.i18n import _
from gui.plots.figure import Figure
from gui.tasks import Tasks

HEIGHT = 320


def fixed_figure(tasks: Tasks, name: str, caption: str = "", height: int = HEIGHT) -> Figure:
    """In a scrolling page a plot would otherwise take half the screen."""
    figure = Figure(tasks, name, caption)
    figure.plot.setFixedHeight(height)
    return figure


def roc_figure(tasks: Tasks) -> Figure:
    caption = _("The nearer a curve comes to the top left corner, the better the model separates.")
    return fixed_figure(tasks, _("ROC curve"), caption)


def calibration_figure(tasks: Tasks) -> Figure:
    caption = _("On the diagonal, predicted risks come true. Below it they are too high; above it, too low.")
    return fixed_figure(tasks, _("Calibration"), caption)


def decision_figure(tasks: Tasks) -> Figure:
    caption = _("A model is worth using where, at the risk you would act on, it beats both treating all and none.")
    return fixed_figure(tasks, _("Decision curve"), caption)

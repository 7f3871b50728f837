"""Figures that several pages show, each with its sentence on how to read it."""

from engine.i18n import _
from gui.plots.figure import Figure
from gui.tasks import Tasks

HEIGHT = 300


def roc_figure(tasks: Tasks) -> Figure:
    caption = _("The nearer a curve comes to the top left corner, the better the model separates.")
    return Figure(tasks, _("ROC curve"), caption, HEIGHT)


def calibration_figure(tasks: Tasks) -> Figure:
    caption = _("On the diagonal, predicted risks come true. Below it they are too high; above it, too low.")
    return Figure(tasks, _("Calibration"), caption, HEIGHT)


def decision_figure(tasks: Tasks) -> Figure:
    caption = _("A model is worth using where, at the risk you would act on, it beats both treating all and none.")
    return Figure(tasks, _("Decision curve"), caption, HEIGHT)

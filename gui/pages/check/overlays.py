"""ROC, calibration and decision curves in a row, for any assessments."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.evaluation.performance import Assessment
from engine.i18n import _
from gui.plots.figure import Figure
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.tasks import Tasks
from gui.widgets.basics import row

HEIGHT = 296  # with a verdict above them, they fit a laptop's screen


class Overlays(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        names = _("ROC curve"), _("Calibration"), _("Decision curve")
        self.figures = [Figure(tasks, name) for name in names]
        layout = row(spacing=16)
        for figure in self.figures:
            layout.addWidget(figure, 1)
        self.setLayout(layout)
        self._curves: Mapping[str, Assessment] = {}
        self.hide()

    def show_curves(self, curves: Mapping[str, Assessment]) -> None:
        """With none, it takes no room."""
        if list(curves.items()) != list(self._curves.items()):
            self._curves = curves
            drawings = (
                partial(draw_roc, curves=curves),
                partial(draw_calibration, curves=curves),
                partial(draw_decision, curves=curves),
            )
            for figure, drawing in zip(self.figures, drawings, strict=True):
                figure.plot.setFixedHeight(HEIGHT)
                figure.show_drawing(drawing if curves else None)
        self.setVisible(bool(curves))

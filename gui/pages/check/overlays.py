"""ROC, calibration and decision curves in a row, for any assessments."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.evaluation.performance import Assessment
from engine.i18n import _
from gui.plots.figure import Figure
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.tasks import Tasks
from gui.widgets.basics import row

HEIGHT = 296  # with a verdict above them, they fit a laptop's screen
PAUSE_MS = 30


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
        self._make_plots_soon(self.figures)

    def _make_plots_soon(self, figures: list[Figure]) -> None:
        """One at a time, while there is nothing to draw: all three at once would stall the window."""

        def make_first() -> None:
            figures[0].plot.setFixedHeight(HEIGHT)
            self._make_plots_soon(figures[1:])

        if figures:
            QTimer.singleShot(PAUSE_MS, self, make_first)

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

"""The live cost curve, with its replay."""

from functools import partial

from engine.formatting import fixed
from engine.i18n import _
from gui.pages.panel import Panel
from gui.plots.cost import draw_costs
from gui.plots.figure import Figure
from gui.session import Session
from gui.widgets.basics import Slider, column, icon_button, label


class CostPanel(Panel):
    """With `overlaid`, it also draws the runs that are ticked in the table of runs."""

    def __init__(self, session: Session, overlaid: bool = False) -> None:
        super().__init__(session)
        self._overlaid = overlaid
        self.figure = Figure(session.tasks, _("Cost at each step"), height=90, titled=False)
        self.replay = icon_button("play", _("Replay the training"), session.playback.play)
        self.scrubber = Slider(_("Step on show"), 0, 0, session.playback.seek)
        self.step = label(role="muted")
        self.step.setMinimumWidth(self.step.fontMetrics().horizontalAdvance("0" * 16))
        for place, widget in enumerate((self.replay, self.scrubber, self.step)):
            self.figure.heading.insertWidget(place, widget, 100 * (widget is self.scrubber))
        self.setLayout(column(self.figure))
        self.figure.show_drawing(None)  # makes its plot now, and not in the same turn as the main one
        self.follow(session.data_changed, session.fit_changed, session.playback.runs_changed)
        session.playback.moved.connect(self._moved)

    def _moved(self) -> None:
        if self.isVisible():
            self.refresh()
        else:
            self.outdate()

    def refresh(self) -> None:
        playback = self.session.playback
        steps, step = playback.steps, playback.step
        for control in (self.replay, self.scrubber):
            control.setEnabled(bool(steps) and not self.session.tasks.busy("train"))
        if not (playback.run and step):
            self.figure.show_drawing(None)
            self.step.setText("" if self.session.live else _("The cost curve appears here."))
            return
        runs = [*(playback.overlaid if self._overlaid else ()), playback.run]
        self.figure.show_drawing(partial(draw_costs, runs=runs, marked=(step.iteration, step.cost)))
        self.step.setText(_("Step {step:,}: {cost}").format(step=step.iteration, cost=fixed(step.cost, 5)))
        self.scrubber.show_value(len(steps) - 1 if playback.position is None else playback.position, len(steps) - 1)

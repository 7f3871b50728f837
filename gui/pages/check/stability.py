"""How far patients' risks and calls move across resamples, and the most influential patients."""

from functools import partial

import numpy as np

from engine.arrays import Indices
from engine.i18n import _
from engine.model.fitting import Fit
from engine.study import stability
from engine.study.stability import Stability
from gui.pages.check.curves import HEIGHT
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.figure import Figure
from gui.plots.stability import draw_reversals, draw_risk_ranges
from gui.session import Session
from gui.widgets.basics import button, column, holding, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView


class StabilitySection(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see how far it can be trusted."))
        self._work: Worked[Stability] = Worked(
            self, session.tasks, "stability", _("Rebuilding the model on resamples…")
        )
        self.notices, self.table = Notices(), ReadoutView()
        self.ranges = Figure(session.tasks, _("Each patient's risk"), _("Shorter lines are steadier risks."))
        self.reversals = Figure(session.tasks, _("Each patient's call"), _("A narrow peak means few close calls."))
        for figure in (self.ranges, self.reversals):
            figure.plot.setFixedHeight(HEIGHT)  # in a scrolling page it would otherwise take half the screen
        self.table.table.cellDoubleClicked.connect(self._show_one)
        self._unsettled = button(_("Show the unsettled calls in the table"), self._show_unsettled)
        links = row(button(_("Show them in the table"), self._show_influential), self._unsettled, None)
        sides = row(self.ranges, self.reversals, column(self.table, links, None), spacing=16)
        for position, share in enumerate((3, 3, 5)):
            sides.setStretch(position, share)
        self._content = holding(sides)
        self.set_page(scrolling(column(self._work.status, self.notices, self._content, None, spacing=12, margin=12)))
        self.follow(session.cutoff_changed, self._work.changed)

    def show_fit(self, fit: Fit) -> None:
        result = wanted(self._work, self.session, stability.stability)
        self._content.setVisible(result is not None)
        self.notices.show_messages([stability.conclusion(result)] if result else [])
        if result:
            self.ranges.show_drawing(partial(draw_risk_ranges, result=result))
            self.reversals.show_drawing(partial(draw_reversals, result=result))
            self.table.show_readout(stability.influence_table(result))
            self._unsettled.setEnabled(bool(len(result.unsettled_rows)))

    def _show_influential(self) -> None:
        if result := self._work.result:
            self._select(np.sort([each.row for each in result.influential]))

    def _show_one(self, line: int) -> None:
        if result := self._work.result:
            self._select(np.array([result.influential[line].row]))

    def _show_unsettled(self) -> None:
        if result := self._work.result:
            self._select(result.unsettled_rows)

    def _select(self, rows: Indices) -> None:
        self.session.go_to("data", "table")
        self.session.select(rows)

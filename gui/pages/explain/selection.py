"""What selection did at each step, how often it chose each candidate, and how λ was chosen."""

from functools import partial
from weakref import ref

from PySide6.QtWidgets import QWidget

from engine.explain.odds_tables import flattery_note
from engine.explain.performance_tables import inclusion_table
from engine.i18n import _
from engine.model.fitting import Fit
from engine.study.selection import PenaltyPath, lambda_text, penalty_path, stage_path, stage_tables
from engine.table.names import sentences
from gui.pages.model_tab import ModelTab
from gui.plots.figure import Figure
from gui.plots.penalty import draw_lambda_search, draw_path
from gui.session import Session
from gui.widgets.basics import column, empty, holding, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView

PLOT_HEIGHT = 330


class SelectionPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see how its predictors were selected."))
        self._shown: object = None
        self._notices, self.inclusion = Notices(), ReadoutView()
        self._stages, self._plots = column(spacing=14), column(spacing=14)
        tables = row(column(self._stages, None), column(self.inclusion, None), spacing=20)
        tables.setStretch(0, 3)
        tables.setStretch(1, 2)
        self.set_page(scrolling(column(self._notices, self._plots, tables, None, spacing=12, margin=12)))
        self.follow(session.validation_changed)

    def show_fit(self, fit: Fit) -> None:
        validation, stages, own = self.session.validation, fit.lessons.stages, penalty_path(fit)
        self.inclusion.show_readout(inclusion_table(validation) if validation else None)
        by_hand = _("λ was set by hand. Empty the λ field to have it chosen by cross-validation, and to see its plots.")
        notices = [
            (flattery_note(), bool(stages)),
            (by_hand, fit.model.recipe.penalised and not own),
            (_("How often each candidate is chosen will show once validation has ended."), stages and not validation),
        ]
        self._notices.show_messages(("advice", "", text) for text, applies in notices if applies)
        if self._shown == ref(fit.estimate):
            return
        self._shown = ref(fit.estimate)
        empty(self._stages)
        empty(self._plots)
        for table in stage_tables(fit):
            self._stages.addWidget(view := ReadoutView())
            view.show_readout(table)
        for path in filter(None, [*(stage_path(fit, stage) for stage in stages), own]):
            self._plots.addWidget(self._figures(path))

    def _figures(self, path: PenaltyPath) -> QWidget:
        counts = _("The numbers along the top count the terms that are not zero.") if path.lasso else ""
        shrinking = sentences(_("A stronger penalty shrinks every coefficient towards zero."), counts).strip()
        figures = row(spacing=20)
        for name, caption, draw in (
            (_("Coefficient path"), shrinking, draw_path),
            (_("Choice of λ"), lambda_text(path), draw_lambda_search),
        ):
            figure = Figure(self.session.tasks, name, caption)
            figure.plot.setFixedHeight(PLOT_HEIGHT)
            figure.show_drawing(partial(draw, path=path))
            figures.addLayout(column(figure, None), 1)
        return holding(figures)

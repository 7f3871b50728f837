"""The regression as journals print it, with every candidate."""

from dataclasses import replace

from engine.explain import odds_tables
from engine.explain.effects import Effect
from engine.formulas.naming import titled
from engine.i18n import _
from engine.model.fitting import Fit
from engine.study.regression import candidate_effects
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.session import Session
from gui.widgets.basics import Choice, Fold, column, label, row, scrolling
from gui.widgets.readout import ReadoutView


class RegressionPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see its regression table."))
        title = _("Working out the odds ratios…")
        self._effects: Worked[list[Effect]] = Worked(self, session.tasks, "regression table", title)
        self.regression, self.joint, self.overall, self.coding, self.coefficients = (
            ReadoutView() for _each in range(5)
        )
        titles = odds_tables.REGRESSION_TITLES
        self._sides = Choice(_("Show"), ((sides, _(title)) for sides, title in titles.items()), letters=40)
        self._sides.activated.connect(self.outdate)
        page = column(
            row(label(_("Show")), self._sides, None),
            self._effects.status,
            self.regression,
            self.joint,
            row(column(self.coding, None), column(self.overall, None), spacing=20),
            Fold(_("Coefficients"), column(self.coefficients)),
            None,
            spacing=14,
            margin=12,
        )
        self.set_page(scrolling(page))
        self.follow(session.spec_changed, self._effects.changed)

    def show_fit(self, fit: Fit) -> None:
        model, effects = fit.model, wanted(self._effects, self.session, candidate_effects)
        self.regression.show_readout(
            odds_tables.regression_table(model, effects, self._sides.value) if effects else None
        )
        self.joint.show_readout(odds_tables.joint_test_table(effects) if effects else None)
        self.overall.show_readout(odds_tables.fit_table(model))
        if (table := self.session.table) is not None:
            variables = [replace(each, formula=titled(each.formula, table)) for each in fit.candidates.variables]
            self.coding.show_readout(
                odds_tables.coding_table(model.outcome, variables, model.recipe.splines, fit.candidates.columns)
            )
        self.coefficients.show_readout(odds_tables.coefficient_table(model) if effects else None)

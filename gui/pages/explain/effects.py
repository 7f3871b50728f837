"""The Effects tab: what each predictor does to the risk."""

from dataclasses import dataclass
from functools import partial
from weakref import ref

from engine.errors import Refusal
from engine.explain.effects import Effect, effects, usual_step
from engine.explain.odds_tables import coefficient_table, fit_table, joint_test_table, odds_ratio_table
from engine.explain.readouts import Readout
from engine.formatting import number
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.model import Model
from gui.pages.check.curves import fixed_figure
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.effects import draw_forest, draw_risk_curve, forest_height, risk_curve_height
from gui.plots.figure import Figure
from gui.plots.penalty import draw_lambda_search, draw_path
from gui.session import Session
from gui.widgets.basics import Choice, Fold, column, holding, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.number_field import NumberField
from gui.widgets.readout import ReadoutView


@dataclass(frozen=True, eq=False)
class _Found:
    effects: list[Effect]
    tables: tuple[Readout | None, ...]  # odds ratios, joint tests, overall fit, coefficients


def _work_out(fit: Fit, steps: dict[str, float]) -> _Found:
    found, model = effects(fit, steps), fit.model
    return _Found(
        found,
        (
            odds_ratio_table(model, found),
            joint_test_table(found),
            fit_table(model),
            coefficient_table(model),
        ),
    )


class EffectsPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see what each predictor does to the risk."))
        tasks = session.tasks
        self._found: Worked[_Found] = Worked(self, tasks, "effects", _("Working out the odds ratios…"))
        self._shown: object = None
        self.odds, self.joint, self.overall, self.coefficients = (ReadoutView() for _table in range(4))
        reading = _(
            "Right of 1, the change raises the risk; left of 1, it lowers it. "
            "A 95% interval that crosses 1 leaves the effect in doubt. An arrow runs off the scale."
        )
        self.forest = Figure(tasks, _("Forest plot"), reading)
        self._stepped = Choice(_("Predictor whose step is set"), letters=18)
        self._step = NumberField(_("Step"), self._step_entered, "1")
        self._stepped.activated.connect(self._show_step)
        self._step.setFixedWidth(80)
        self._steps = holding(row(label(_("Odds ratio for")), self._stepped, label(_("Step")), self._step, None))

        held = _("The other predictors are held at their typical values: the median, or the commonest category.")
        self.curve = Figure(tasks, _("Risk curve"), held)
        self._varied = Choice(_("Predictor of the risk curve"), letters=22)
        self._varied.activated.connect(self._show_curve)
        self.curve.heading.insertWidget(2, self._varied)

        shrinking = _("A stronger penalty shrinks every coefficient towards zero. The lasso sets some to exactly zero.")
        self.path = fixed_figure(tasks, _("Coefficient path"), shrinking)
        self.search = fixed_figure(tasks, _("Choice of λ"), _("The chosen λ best predicts patients who were left out."))
        self._by_hand = Notices()
        page = column(
            self._steps,
            self._found.status,
            self.forest,
            self.odds,
            self.joint,
            self.curve,
            self.overall,
            self._by_hand,
            self.search,
            self.path,
            Fold(_("Coefficients"), column(self.coefficients)),
            None,
            spacing=14,
            margin=14,
        )
        self.set_page(scrolling(page))
        self.follow(session.spec_changed, self._found.changed)

    def show_fit(self, fit: Fit) -> None:
        steps, estimate = self.session.spec.steps, ref(fit.estimate)
        found = self._found.want((estimate, steps), partial(_work_out, fit, dict(steps)))
        if self._shown == (shown := (estimate, found)):
            return
        self._shown = shown
        self.forest.setVisible(found is not None)
        if found:
            self.forest.plot.setFixedHeight(forest_height(found.effects))
            self.forest.show_drawing(partial(draw_forest, effects=found.effects))
        for position, view in enumerate((self.odds, self.joint, self.overall, self.coefficients)):
            view.show_readout(found.tables[position] if found else None)
        self._offer_predictors(fit.model)
        self._show_penalty(fit)

    def _offer_predictors(self, model: Model) -> None:
        """A step means something only where the effect is a straight line."""
        curved = {factor.variable for term in model.design.terms for factor in term if factor.curved}
        straight = [each for position, each in enumerate(model.variables) if not each.levels and position not in curved]
        for choice, variables in ((self._stepped, straight), (self._varied, model.variables)):
            before = choice.value
            choice.offer((variable.name, variable.caption) for variable in variables)
            choice.show_value(before)
            choice.setCurrentIndex(max(choice.currentIndex(), 0))
        self._steps.setVisible(bool(straight))
        self._show_step()
        self._show_curve()

    def _show_step(self) -> None:
        if model := self.session.model:
            for position, variable in enumerate(model.variables):
                if variable.name == self._stepped.value:
                    self._step.setPlaceholderText(number(usual_step(model, position)))
        self._step.show_value(dict(self.session.spec.steps).get(self._stepped.value))

    def _step_entered(self, step: float | None) -> None:
        if step is not None and step <= 0:
            raise Refusal(_("The step for an odds ratio must be above zero."))
        steps = dict(self.session.spec.steps) | {self._stepped.value: step}
        self.session.change(steps=tuple((name, rise) for name, rise in steps.items() if rise))

    def _show_curve(self) -> None:
        names = [variable.name for variable in self.fit.model.variables] if self.fit else []
        if self.fit and self._varied.value in names:
            model, position = self.fit.model, names.index(self._varied.value)
            self.curve.plot.setFixedHeight(risk_curve_height(model, position))
            self.curve.show_drawing(partial(draw_risk_curve, model=model, position=position))

    def _show_penalty(self, fit: Fit) -> None:
        search = fit.estimate.search
        self.path.show_drawing(partial(draw_path, fit=fit) if search else None)
        self.search.show_drawing(partial(draw_lambda_search, search=search) if search else None)
        for figure in (self.path, self.search):
            figure.setVisible(search is not None)
        advice = _("λ was set by hand. Empty the λ field to have it chosen by cross-validation, and to see its plots.")
        self._by_hand.show_messages([("advice", "", advice)] if fit.model.recipe.penalised and not search else [])

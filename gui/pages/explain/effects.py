"""The odds ratios, as a table beside a forest plot."""

from functools import partial

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.explain.effects import Effect, usual_step
from engine.explain.odds_tables import odds_ratio_table
from engine.formatting import number
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.model import Model
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.effects import draw_forest, forest_height
from gui.plots.figure import Figure
from gui.session import Session
from gui.widgets.basics import Choice, column, holding, label, row, scrolling
from gui.widgets.number_field import NumberField
from gui.widgets.readout import ReadoutView


class EffectsPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see what each predictor does to the risk."))
        self._effects: Worked[list[Effect]] = Worked(self, session.tasks, "effects", _("Working out the odds ratios…"))
        self._shown: list[Effect] | None = None
        self.odds = ReadoutView()
        reading = _(
            "Right of 1, the change raises the risk; left of 1, it lowers it. "
            "A 95% interval that crosses 1 leaves the effect in doubt. An arrow runs off the scale."
        )
        self.forest = Figure(session.tasks, _("Forest plot"), reading, height=120)
        self._stepped = Choice(_("Predictor whose step is set"), letters=18)
        self._step = NumberField(_("Step"), self._step_entered, "1")
        self._stepped.activated.connect(self._show_step)
        self._step.setFixedWidth(80)
        self._steps = holding(row(self._stepped, label(_("Step")), self._step))
        self.odds.heading.insertWidget(1, self._steps)
        halves = row(column(self.odds, None), column(self.forest, None), spacing=20)
        halves.setStretch(0, 6)
        halves.setStretch(1, 5)
        self.set_page(scrolling(column(self._effects.status, halves, margin=12)))
        self.follow(session.spec_changed, self._effects.changed)

    def show_fit(self, fit: Fit) -> None:
        effects = wanted(self._effects, self.session, Analysis.effects)
        self.forest.setVisible(effects is not None)
        if effects is not self._shown:
            self._shown = effects
            self.odds.show_readout(odds_ratio_table(fit.model, effects) if effects else None)
            if effects:
                self.forest.plot.setFixedHeight(forest_height(effects))
                self.forest.show_drawing(partial(draw_forest, effects=effects, beside_table=True))
                self.forest.drawing = partial(draw_forest, effects=effects)  # a saved picture stands alone
        self._offer_predictors(fit.model)

    def _offer_predictors(self, model: Model) -> None:
        """A step means something only for a measurement whose effect is a straight line."""
        curved = {factor.variable for term in model.design.terms for factor in term if factor.curved}
        straight = [
            variable
            for position, variable in enumerate(model.variables)
            if (span := model.span(position)) and not span.two_valued and position not in curved
        ]
        before = self._stepped.value
        self._stepped.offer((variable.name, variable.caption) for variable in straight)
        self._stepped.show_value(before)
        self._stepped.setCurrentIndex(max(self._stepped.currentIndex(), 0))
        self._steps.setVisible(bool(straight))
        self._show_step()

    def _show_step(self) -> None:
        if self.fit:
            for position, variable in enumerate(self.fit.model.variables):
                if variable.name == self._stepped.value:
                    self._step.setPlaceholderText(number(usual_step(self.fit.model.training_range, position)))
        self._step.show_value(dict(self.session.spec.steps).get(self._stepped.value))

    def _step_entered(self, step: float | None) -> None:
        if step is not None and step <= 0:
            raise Refusal(_("The step for an odds ratio must be above zero."))
        steps = dict(self.session.spec.steps) | {self._stepped.value: step}
        self.session.change(steps=tuple((name, rise) for name, rise in steps.items() if rise))

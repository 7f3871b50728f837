"""A fit's coefficients, odds ratios and tests as tables."""

from collections.abc import Sequence

from ..design.terms import term_name
from ..formatting import UNDEFINED, fixed, number, p_value, ratio
from ..i18n import _
from ..model.inference import LogOdds, coefficients, fit_statistics, has_inference
from ..model.model import Model
from .effects import Effect
from .readouts import Readout, method_text, test_text


def coefficient_table(model: Model) -> Readout:
    """One term of a curve cannot change while the others stay, so it has no odds ratio of its own."""
    curved = {factor.variable for term in model.design.terms for factor in term if factor.curved}
    rows = tuple(
        (
            term_name(term, model.variables),
            number(odds.estimate, 6),
            number(odds.se),
            _odds_cells(odds if term and not any(factor.variable in curved for factor in term) else None)[0],
            p_value(odds.p),
        )
        for term, odds in coefficients(model).items()
    )
    header = (_("Term"), _("Coefficient"), _("SE"), _("Odds ratio (95% CI)"), _("p"))
    return Readout(_("Coefficients"), header, rows, _inference_note(model))


def odds_ratio_table(model: Model, effects: Sequence[Effect]) -> Readout:
    rows = tuple(
        (
            effect.variable.title + ("†" if effect.interacts else ""),
            effect.describe(contrast),
            *_odds_cells(contrast.univariable),
            *_odds_cells(contrast.multivariable),
            fixed(contrast.vif, 2),
        )
        for effect in effects
        for contrast in effect.contrasts
    )
    header = (
        _("Predictor"),
        _("Change"),
        _("Univariable OR (95% CI)"),
        _("p"),
        _("Multivariable OR (95% CI)"),
        _("p"),
        _("VIF"),
    )
    notes = [
        _("An odds ratio (OR) above 1 means higher risk. Multivariable ORs allow for the other predictors."),
        _inference_note(model),
    ]
    if any(effect.interacts for effect in effects):
        notes.append(_("† The effect depends on other predictors; it is shown with those at their typical values."))
    return Readout(_("Odds ratios"), header, rows, " ".join(filter(None, notes)), labels=2)


def joint_test_table(effects: Sequence[Effect]) -> Readout | None:
    rows = tuple(
        (effect.variable.title, test_text(effect.overall), test_text(effect.non_linearity))
        for effect in effects
        if effect.overall
    )
    note = _("Wald tests. A small p for non-linearity means that a straight line does not describe the effect.")
    header = (_("Predictor"), _("Any effect"), _("Non-linearity"))
    return Readout(_("Predictors with several terms"), header, rows, note) if rows else None


def fit_table(model: Model) -> Readout:
    statistics = fit_statistics(model)
    rows = (
        (_("Method"), method_text(model)),
        (_("Likelihood-ratio test"), test_text(statistics.likelihood_ratio)),
        (_("AIC"), fixed(statistics.aic, 1)),
        (_("Nagelkerke R²"), fixed(statistics.nagelkerke)),
    )
    note = _("A small p means that the predictors together beat guessing. On the same patients, a lower AIC is better.")
    return Readout(_("Overall fit"), (_("Measure"), _("Value")), rows, note)


def _odds_cells(odds: LogOdds | None) -> tuple[str, str]:
    if odds is None:
        return UNDEFINED, UNDEFINED
    return ratio(odds.odds_ratio, odds.low, odds.high), p_value(odds.p)


def _inference_note(model: Model) -> str:
    if model.recipe.penalised:
        return _("Ridge and lasso shrink coefficients on purpose, so these have no p-values or intervals.")
    if model.training.method == "firth" and has_inference(model):
        return _("Intervals and p-values come from Firth's profile penalised likelihood.")
    return ""

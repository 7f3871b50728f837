"""Results as tables of text, worded once for the window, the command line and the report."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..design.terms import term_name
from ..evaluation.comparison import Comparison
from ..evaluation.confusion import Confusion, Interval
from ..evaluation.performance import Performance
from ..evaluation.sample_size import SampleSize
from ..evaluation.validation import Validation
from ..formatting import UNDEFINED, fixed, number, p_value, percent, ratio, risk, span, threshold, with_interval
from ..i18n import _
from ..model.inference import ChiSquare, LogOdds, coefficients, fit_statistics, has_inference
from ..model.model import Model
from ..model.prediction import Prediction
from ..model.recipe import METHOD_NAMES
from .effects import Effect


@dataclass(frozen=True)
class Readout:
    """The first `labels` columns name a row; the rest are figures."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    labels: int = 1


def method_text(model: Model) -> str:
    name = _(METHOD_NAMES[model.training.method])
    if not model.recipe.penalised:
        return name
    text = _("{method}, λ = {value}") if model.recipe.strength else _("{method}, λ = {value} by cross-validation")
    return text.format(method=name, value=number(model.training.strength, 3))


def cohort_text(rows: int, events: int) -> str:
    return _("{rows:,} patients, {events:,} with the disease").format(rows=rows, events=events)


def cutoff_text(model: Model) -> str:
    rule, value = model.cutoff_rule, threshold(model.cutoff)
    if rule.kind == "youden":
        return _("{cutoff} (Youden's index)").format(cutoff=value)
    if rule.kind == "sensitivity":
        return _("{cutoff} (for a sensitivity of {target})").format(cutoff=value, target=threshold(rule.value))
    return value


def interval_text(prediction: Prediction) -> str:
    return _("95% interval: {span}").format(span=span(prediction.low, prediction.high, risk))


def call_text(prediction: Prediction) -> str:
    text = (
        _("Positive: at or above the cut-off of {cutoff}")
        if prediction.positive
        else _("Negative: below the cut-off of {cutoff}")
    )
    return text.format(cutoff=threshold(prediction.cutoff))


def out_of_hundred(probability: float) -> str:
    if probability < 0.01:
        return _("Fewer than 1 in 100 patients like this would have the disease.")
    if probability > 0.99:
        return _("More than 99 in 100 patients like this would have the disease.")
    return _("About {count} in 100 patients like this would have the disease.").format(count=round(100 * probability))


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
        (effect.variable.title, _test(effect.overall), _test(effect.non_linearity))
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
        (_("Likelihood-ratio test"), _test(statistics.likelihood_ratio)),
        (_("AIC"), fixed(statistics.aic, 1)),
        (_("Nagelkerke R²"), fixed(statistics.nagelkerke)),
    )
    note = _("A small p means that the predictors together beat guessing. On the same patients, a lower AIC is better.")
    return Readout(_("Overall fit"), (_("Measure"), _("Value")), rows, note)


def validation_columns(validation: Validation) -> dict[str, Performance]:
    return {_("Apparent"): validation.apparent, _("Validated"): validation.validated}


def performance_table(columns: Mapping[str, Performance], note: str = "") -> Readout:
    """`columns` maps a heading, such as "Apparent", to its figures."""
    measures: dict[str, Callable[[Performance], str]] = {
        _("AUC (95% CI)"): lambda found: with_interval(found.auc, found.auc_low, found.auc_high),
        _("Calibration slope"): lambda found: fixed(found.slope),
        _("Calibration intercept"): lambda found: fixed(found.intercept),
        _("Brier score"): lambda found: fixed(found.brier),
    }
    rows = tuple((name, *map(cell, columns.values())) for name, cell in measures.items())
    ideals = _("Ideal values: AUC 1 (0.5 is chance), slope 1, intercept 0, Brier score 0.")
    return Readout(_("Performance"), (_("Measure"), *columns), rows, f"{note} {ideals}".strip())


def validation_table(validation: Validation) -> Readout:
    note = _("Apparent figures flatter: they come from the training patients. Validation: {scheme}; {failed:,} failed.")
    return performance_table(
        validation_columns(validation), note.format(scheme=validation.scheme.in_words(), failed=validation.failed)
    )


def cutoff_table(model: Model, columns: Mapping[str, Confusion]) -> Readout:
    measures: dict[str, Callable[[Confusion], str]] = {
        _("Sensitivity"): lambda found: _share(found.sensitivity),
        _("Specificity"): lambda found: _share(found.specificity),
        _("Positive predictive value"): lambda found: _share(found.ppv),
        _("Negative predictive value"): lambda found: _share(found.npv),
        _("Positive likelihood ratio"): lambda found: ratio(*found.positive_ratio),
        _("Negative likelihood ratio"): lambda found: ratio(*found.negative_ratio),
        _("Accuracy"): lambda found: _share(found.accuracy),
    }
    rows = tuple((name, *map(cell, columns.values())) for name, cell in measures.items())
    title = _("At a cut-off of {cutoff}").format(cutoff=cutoff_text(model))
    note = _("95% intervals are in brackets.") + " " + list(columns.values())[-1].in_words()
    return Readout(title, (_("Measure"), *columns), rows, note)


def confusion_table(confusion: Confusion, title: str = "") -> Readout:
    def counts(*values: float) -> tuple[str, ...]:
        return tuple(f"{value:,.0f}" if math.isclose(value, round(value)) else f"{value:,.1f}" for value in values)

    rows = (
        (_("Called positive"), *counts(confusion.true_positive, confusion.false_positive)),
        (_("Called negative"), *counts(confusion.false_negative, confusion.true_negative)),
    )
    return Readout(title or _("Predicted against true"), ("", _("Disease"), _("No disease")), rows)


def held_out_table(confusion: Confusion) -> Readout:
    note = _("Test accuracy: {accuracy}.").format(accuracy=_share(confusion.accuracy))
    return replace(confusion_table(confusion, _("Held-out patients: predicted against true")), note=note)


def sample_size_table(model: Model, size: SampleSize) -> Readout:
    rows = (
        (_("To limit overfitting (shrinkage of at least 0.9)"), f"{size.for_shrinkage:,}"),
        (_("To keep the optimism in R² within 0.05"), f"{size.for_optimism:,}"),
        (_("To estimate overall risk within 5 percentage points"), f"{size.for_prevalence:,}"),
        (_("In this cohort"), f"{model.training.rows:,}"),
    )
    note = _("Riley's criteria. Terms: {terms:,}; prevalence: {prevalence}; assumed Cox-Snell R²: {r_squared}.").format(
        terms=size.parameters, prevalence=percent(size.prevalence), r_squared=fixed(size.r_squared)
    )
    return Readout(_("Sample size"), (_("Aim"), _("Patients")), rows, note)


def models_table(models: Mapping[str, tuple[Model, Performance, Performance | None]]) -> Readout:
    """A row per name, from a model, its apparent figures and, if it has them, its validated ones."""

    def figures(model: Model, apparent: Performance, validated: Performance | None) -> tuple[str, ...]:
        found = (validated.auc, validated.slope, validated.brier) if validated else (math.nan,) * 3
        return *map(fixed, (*found, apparent.auc)), f"{model.training.rows:,}", f"{len(model.theta) - 1:,}"

    header = (_("Model"), _("Validated AUC"), _("Slope"), _("Brier"), _("Apparent AUC"), _("Patients"), _("Terms"))
    note = _("Prefer a higher validated AUC, a validated calibration slope near 1 and a lower validated Brier score.")
    return Readout(_("Models"), header, tuple((name, *figures(*parts)) for name, parts in models.items()), note)


def delong_table(comparison: Comparison) -> Readout:
    auc = comparison.auc
    rows = (
        (_("Patients in common"), f"{comparison.rows:,}"),
        (_("Apparent AUC, second minus first (95% CI)"), with_interval(auc.difference, auc.low, auc.high)),
        (_("p"), p_value(auc.p)),
    )
    if not auc.p < 0.05:
        finding = _("Neither model is shown to rank these patients better.")
    elif auc.difference > 0:
        finding = _("The second model ranks these patients better.")
    else:
        finding = _("The first model ranks these patients better.")
    caution = _("Both were trained on them, which favours the model with more terms: check the validated AUCs too.")
    return Readout(_("Paired DeLong test"), (_("Measure"), _("Value")), rows, f"{finding} {caution}")


def hosmer_lemeshow_text(test: ChiSquare) -> str:
    return _("Hosmer-Lemeshow test: {result}.").format(result=_test(test if test.freedom > 0 else None))


def _odds_cells(odds: LogOdds | None) -> tuple[str, str]:
    if odds is None:
        return UNDEFINED, UNDEFINED
    return ratio(odds.odds_ratio, odds.low, odds.high), p_value(odds.p)


def _share(share: Interval) -> str:
    return with_interval(*share, percent)


def _test(test: ChiSquare | None) -> str:
    if test is None:
        return UNDEFINED
    p = p_value(test.p)
    return f"χ²({test.freedom}) = {fixed(test.statistic, 2)}, p {'< ' + p[1:] if p.startswith('<') else '= ' + p}"


def _inference_note(model: Model) -> str:
    if model.recipe.penalised:
        return _("Ridge and lasso shrink coefficients on purpose, so these have no p-values or intervals.")
    if model.training.method == "firth" and has_inference(model):
        return _("Intervals and p-values come from Firth's profile penalised likelihood.")
    return ""

"""Performance and validation as tables."""

import math
from collections.abc import Callable, Mapping

from ..evaluation.confusion import Confusion, Interval
from ..evaluation.metrics import METRICS
from ..evaluation.performance import Assessment, Performance
from ..evaluation.sample_size import SampleSize
from ..evaluation.validation import Validation
from ..formatting import fixed, percent, ratio, with_interval
from ..i18n import _
from ..model.inference import ChiSquare
from ..model.model import Model
from ..table.names import sentences
from .readouts import Readout, cutoff_text, test_text


def validation_assessments(validation: Validation) -> dict[str, Assessment]:
    """By heading. The last is the one to quote."""
    if validation.on_set:
        return {
            _("Development set"): validation.training,
            _("Internal validation"): validation.resampled,
            _("Validation set"): validation.on_set,
        }
    return {_("Apparent"): validation.training, _("Validated"): validation.resampled}


def validation_columns(validation: Validation) -> dict[str, Performance]:
    return {name: assessment.performance for name, assessment in validation_assessments(validation).items()}


def performance_table(columns: Mapping[str, Performance], note: str = "") -> Readout:
    """`columns` maps a heading, such as "Apparent", to its figures."""
    rows = tuple(
        (_(metric.title), *(with_interval(*column.estimates[name]) for column in columns.values()))
        for name, metric in METRICS.items()
    )
    note = sentences(note, _("95% intervals are in brackets."))
    return Readout(_("Performance"), (_("Measure"), *columns), rows, note)


def validation_table(validation: Validation) -> Readout:
    if validation.on_set:
        note = _("The model learnt from the development set only. Internal validation: {scheme}.")
    else:
        note = _("Apparent figures are for the training patients. Validation: {scheme}.")
    failed = (
        _("Resamples that could not be fitted: {count:,}.").format(count=validation.failed) if validation.failed else ""
    )
    return performance_table(
        validation_columns(validation), sentences(note.format(scheme=validation.scheme.in_words()), failed)
    )


def inclusion_table(validation: Validation) -> Readout | None:
    """None if every resample used every candidate."""
    titles = {variable.name: variable.title for variable in validation.resampler.candidates.variables}
    shares = sorted(validation.inclusion.items(), key=lambda item: -item[1])
    if shares[-1][1] == 1:
        return None
    rows = tuple((titles[name], percent(share, 0)) for name, share in shares)
    note = _("The share of the resamples' models that used each candidate.")
    return Readout(_("How often each predictor was chosen"), (_("Predictor"), _("Share of resamples")), rows, note)


def cutoff_table(model: Model, columns: Mapping[str, Confusion]) -> Readout:
    measures: dict[str, Callable[[Confusion], str]] = {
        _("Sensitivity"): lambda calls: _share(calls.sensitivity),
        _("Specificity"): lambda calls: _share(calls.specificity),
        _("Positive predictive value"): lambda calls: _share(calls.ppv),
        _("Negative predictive value"): lambda calls: _share(calls.npv),
        _("Positive likelihood ratio"): lambda calls: ratio(*calls.positive_ratio),
        _("Negative likelihood ratio"): lambda calls: ratio(*calls.negative_ratio),
        _("Accuracy"): lambda calls: _share(calls.accuracy),
        _("Accuracy of calling everyone the same"): lambda calls: percent(calls.baseline_accuracy),
    }
    rows = tuple((name, *map(cell, columns.values())) for name, cell in measures.items())
    title = _("At a cut-off of {cutoff}").format(cutoff=cutoff_text(model))
    note = sentences(_("95% intervals are in brackets."), list(columns.values())[-1].in_words())
    return Readout(title, (_("Measure"), *columns), rows, note)


def confusion_table(confusion: Confusion, title: str = "", event: str = "") -> Readout:
    """`event` names the outcome."""

    def counts(*values: float) -> tuple[str, ...]:
        return tuple(f"{value:,.0f}" if math.isclose(value, round(value)) else f"{value:,.1f}" for value in values)

    rows = (
        (_("Called positive"), *counts(confusion.true_positive, confusion.false_positive)),
        (_("Called negative"), *counts(confusion.false_negative, confusion.true_negative)),
    )
    header = ("", event or _("With the outcome"), _("Without"))
    return Readout(title or _("Predicted against true"), header, rows, confusion.accuracy_in_words())


def held_out_table(confusion: Confusion, event: str = "") -> Readout:
    return confusion_table(confusion, _("Held-out patients: predicted against true"), event)


def sample_size_table(model: Model, size: SampleSize) -> Readout:
    rows = (
        (_("To limit overfitting (shrinkage of at least 0.9)"), f"{size.for_shrinkage:,}"),
        (_("To keep the optimism in R² within 0.05"), f"{size.for_optimism:,}"),
        (_("To estimate overall risk within 5 percentage points"), f"{size.for_prevalence:,}"),
        (_("In this cohort"), f"{model.training.patients:,}"),
    )
    note = _("Riley's criteria. Terms: {terms:,}; prevalence: {prevalence}; Cox-Snell R²: {r_squared}.").format(
        terms=size.parameters, prevalence=percent(size.prevalence), r_squared=fixed(size.r_squared)
    )
    return Readout(_("Sample size"), (_("Aim"), _("Patients, n")), rows, note)


def hosmer_lemeshow_text(test: ChiSquare) -> str:
    return _("Hosmer-Lemeshow test: {result}.").format(result=test_text(test if test.freedom > 0 else None))


def hosmer_lemeshow_of(validation: Validation) -> str:
    """The test that every face shows, with the patients that it is for."""
    whose = {
        "bootstrap": _("Like the risk groups, it is for the training patients."),
        "folds": _("Like the risk groups, it is for the held-out predictions of the first round of folds."),
        "holdout": _("Like the risk groups, it is for the held-out patients."),
    }
    return sentences(hosmer_lemeshow_text(validation.best_evidence.groups.hosmer_lemeshow), whose[validation.kind])


def _share(share: Interval) -> str:
    return with_interval(*share, percent)

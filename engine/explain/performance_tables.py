"""Performance and validation as tables."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..evaluation.confusion import Confusion, Interval
from ..evaluation.performance import Performance
from ..evaluation.sample_size import SampleSize
from ..evaluation.validation import Validation
from ..formatting import fixed, percent, ratio, with_interval
from ..i18n import _
from ..model.inference import ChiSquare
from ..model.model import Model
from .readouts import Readout, cutoff_text, test_text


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


def hosmer_lemeshow_text(test: ChiSquare) -> str:
    return _("Hosmer-Lemeshow test: {result}.").format(result=test_text(test if test.freedom > 0 else None))


def _share(share: Interval) -> str:
    return with_interval(*share, percent)

"""Validation in plain words."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..formatting import fixed, percent
from ..i18n import _
from ..model.findings import TOLERABLE_SLOPES, WEAKEST_AUC, Finding, exclusion_findings, fit_findings
from ..model.inference import fit_statistics
from ..model.model import Model
from ..model.track_record import TrackRecord
from ..ranking import SURE
from ..solvers.objective import logit, sigmoid
from .external import ExternalValidation
from .performance import Assessment, Performance
from .sample_size import SampleSize
from .validation import Validation

Grade = Literal["good", "caution", "poor", "advice"]

FEWEST_EXTERNAL_EVENTS = 100
LARGEST_CURVE_ERROR = 0.05


@dataclass(frozen=True)
class Statement:
    grade: Grade
    heading: str
    text: str


def verdict(model: Model, validation: Validation, size: SampleSize) -> list[Statement]:
    performance, test = validation.validated, fit_statistics(model).likelihood_ratio
    statements = [
        # With few events per term, the bootstrap leaves even pure noise an AUC near 0.6.
        _discrimination(performance, could_be_chance=test is not None and test.p > 0.05),
        _calibration(performance, validation.best_evidence),
        _sample_size(model, size),
    ]
    if performance.slope < 0.9 and validation.apparent.auc >= 0.7 and not model.recipe.penalised:
        advice = _("Try a ridge penalty or fewer predictors, and add patients if you can.")
    elif not performance.auc >= 0.7:
        advice = _("Look for stronger predictors, or try a curved shape.")
    elif statements[2].grade != "good":
        advice = _("Add patients, then test the model on a file from another clinic or period.")
    elif statements[1].grade != "good":
        advice = _("Try splines for the predictors whose effect may not be a straight line.")
    else:
        advice = _("Test the model on a file from another clinic or period before it is used in care.")
    return [*statements, Statement("advice", _("What to try next"), advice)]


def external_verdict(external: ExternalValidation) -> list[Statement]:
    performance = external.assessment.performance
    return [_discrimination(performance), _calibration(performance, external.assessment)]


def validation_findings(model: Model, validation: Validation, size: SampleSize) -> list[Finding]:
    message = _("The validated AUC is below 0.5: these predictors have not been shown to say anything of the outcome.")
    findings = fit_findings(model) + _worse_than_chance(validation.validated, message)
    if model.training.rows < size.needed:
        findings.append(Finding("small_sample", _sample_size(model, size).text))
    if validation.failed:
        message = _(
            "The model could not be fitted to {failed:,} of {total:,} resamples; the figures come from the rest."
        )
        findings.append(
            Finding("failed_resamples", message.format(failed=validation.failed, total=validation.resamples))
        )
    if validation.scheme.economical:
        message = _("1,000 bootstrap resamples would take too long for this cohort and model. Used instead: {scheme}.")
        findings.append(Finding("cheaper_validation", message.format(scheme=validation.scheme.in_words())))
    return findings


def external_findings(external: ExternalValidation) -> list[Finding]:
    cohort = external.cohort
    message = _("The AUC is below 0.5: the model ranks these patients backwards. Check which value means disease.")
    findings = _worse_than_chance(external.assessment.performance, message) + exclusion_findings(cohort.exclusions)
    # A model keeps no rows, so the counts are all there is to go by.
    if (len(cohort), cohort.events) == (external.model.training.rows, external.model.training.events):
        message = _("These may be the training patients: the counts are the same. If so, this is no test of the model.")
        findings.append(Finding("same_counts", message))
    if external.out_of_range:
        message = _("Patients with a value outside the model's training range: {count:,}.")
        findings.append(Finding("out_of_range", message.format(count=external.out_of_range)))
    if min(cohort.events, len(cohort) - cohort.events) < FEWEST_EXTERNAL_EVENTS:
        message = _("With fewer than {count} patients in one outcome group, these figures are imprecise.")
        findings.append(Finding("small_sample", message.format(count=FEWEST_EXTERNAL_EVENTS)))
    return findings


def with_track_record(model: Model, validation: Validation) -> Model:
    """The model carrying its validated performance, for whoever opens it at the bedside."""
    found = validation.validated
    figures = (found.auc_low, found.auc_high, found.slope, found.brier, found.sensitivity, found.specificity)
    defined = (value if math.isfinite(value) else None for value in figures)
    return replace(model, track_record=TrackRecord(validation.scheme.kind, found.auc, *defined))


def _worse_than_chance(performance: Performance, message: str) -> list[Finding]:
    return [Finding("worse_than_chance", message)] if performance.auc < 0.5 - 1e-9 else []


def _discrimination(performance: Performance, could_be_chance: bool = False) -> Statement:
    auc = performance.auc
    grade: Grade
    if could_be_chance or auc < WEAKEST_AUC or performance.auc_low <= 0.5:
        grade, heading = "poor", _("Not shown to do much better than chance")
    elif math.isnan(performance.auc_low):
        grade, heading = "caution", _("Separates these patients, but may not do so for others")
    elif auc < 0.7:
        grade, heading = "caution", _("Separates patients weakly")
    elif auc < 0.8:
        grade, heading = "good", _("Separates patients fairly well")
    else:
        grade, heading = "good", _("Separates patients well")
    text = _(
        "Of two patients, one with the disease and one without, "
        "it gives the right one the higher risk {share} of the time (AUC {auc})."
    )
    return Statement(grade, heading, text.format(share=percent(auc, 1 if auc > 0.99 else 0), auc=fixed(auc)))


def _calibration(performance: Performance, assessment: Assessment) -> Statement:
    slope, intercept = performance.slope, performance.intercept
    if math.isnan(slope + intercept):
        text = _("The calibration slope cannot be estimated from these patients.")
        return Statement("caution", _("Probabilities could not be checked"), text)
    figures = _("Calibration slope {slope} (ideal 1), intercept {intercept} (ideal 0).")
    figures = figures.format(slope=fixed(slope, 2), intercept=fixed(intercept, 2))
    lowest, highest = TOLERABLE_SLOPES
    grade: Grade = "caution" if lowest <= slope <= highest and abs(intercept) <= 0.5 else "poor"
    # What a slope says of high and of low risks holds only while they are right on average.
    sound_slope = 0.9 <= slope <= 1.15
    if abs(intercept) > 0.2 and (sound_slope or abs(_average_shift(intercept, assessment)) > 0.2):
        heading = _("Probabilities are too low") if intercept > 0 else _("Probabilities are too high")
        text = _("On average, predicted risk does not match the share who had the disease.")
        if not sound_slope:
            text += " " + (_("The risks also vary too much.") if slope < 1 else _("The risks also vary too little."))
    elif slope < 0.9:
        heading, text = _("Probabilities are too extreme"), _("High risks are overstated and low risks understated.")
    elif slope > 1.15:
        heading, text = _("Probabilities are too cautious"), _("High risks are understated and low risks overstated.")
    elif _curve_error(performance, assessment) > LARGEST_CURVE_ERROR:
        heading, text = _("Probabilities are off in places"), _("The calibration curve strays from the diagonal.")
    else:
        grade, heading, text = "good", _("Probabilities can be believed"), _("Predicted risks match observed ones.")
    return Statement(grade, heading, f"{text} {figures}")


def _average_shift(intercept: float, assessment: Assessment) -> float:
    """How far the intercept moves the mean risk, in log-odds. Where most risks are near 0 or 1, that is little."""
    logits = logit(np.clip(assessment.smoother.sample, SURE, 1 - SURE))
    before, after = logit(np.clip([sigmoid(logits).mean(), sigmoid(logits + intercept).mean()], SURE, 1 - SURE))
    return float(after - before)


def _curve_error(performance: Performance, assessment: Assessment) -> float:
    """The mean distance of the calibration curve from the diagonal, over patients."""
    known, risks = np.isfinite(performance.observed), assessment.smoother.sample
    return float(np.abs(np.interp(risks, performance.predicted[known], performance.observed[known]) - risks).mean())


def _sample_size(model: Model, size: SampleSize) -> Statement:
    rows = model.training.rows
    text = _(
        "The cohort has {rows:,} patients; Riley's criteria ask for {needed:,} "
        "(terms: {terms:,}; assumed R²: {r_squared})."
    )
    text = text.format(rows=rows, needed=size.needed, terms=size.parameters, r_squared=fixed(size.r_squared))
    if rows >= size.needed:
        return Statement("good", _("Enough patients"), text)
    return Statement("caution" if 2 * rows >= size.needed else "poor", _("Too few patients"), text)

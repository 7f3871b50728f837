"""Validation in plain words. The grades are those of `model.trust`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np

from ..formatting import fixed, listed, percent, threshold, with_interval
from ..i18n import _
from ..model import trust
from ..model.findings import Finding, exclusion_findings, fit_findings
from ..model.model import Model
from ..model.track_record import RecordKind, TrackRecord
from ..model.trust import FitStrength, Grade
from ..ranking import SURE
from ..solvers.objective import logit, sigmoid
from ..table.names import sentences
from . import remedies
from .confusion import Confusion
from .external import ExternalValidation
from .performance import Assessment, Performance
from .remedies import Remedy
from .sample_size import SHRINKAGE, SampleSize
from .validation import Validation

Topic = Literal["discrimination", "calibration", "sample_size", "cutoff", "advice"]

FEWEST_EXTERNAL_EVENTS = 100
IN_VERDICT = ("small_sample", "curved_effect")  # findings that need not be shown beside the verdict


@dataclass(frozen=True)
class Statement:
    grade: Grade
    heading: str
    text: str
    topic: Topic
    remedy: Remedy | None = None


def verdict(model: Model, validation: Validation, size: SampleSize) -> list[Statement]:
    """One statement for each topic, in the order of `Topic`."""
    record, fit, performance = _track_record(model, validation), trust.strength_of(model), validation.validated
    separates = _discrimination(record, fit)
    calibrated = _calibration(record, fit, performance)
    enough, cutoff = _sample_size(model, size), _cutoff(record, fit, model.cutoff, performance.confusion)
    overfitted = validation.internal.slope < SHRINKAGE or fit.separated
    shrink = remedies.shrink(model) if overfitted and validation.apparent.auc >= trust.FAIR_AUC else None
    if calibrated.grade != "good":
        calibrated = replace(calibrated, remedy=remedies.bend(model, validation.curved) or shrink)
    if enough.grade != "good" and calibrated.remedy != shrink:
        enough = replace(enough, remedy=shrink)
    if cutoff.grade != "good":
        cutoff = replace(cutoff, remedy=remedies.cut_at_prevalence(model))

    if record.curved:
        advice = _("Give {names} a curved shape (a spline).").format(names=listed(record.curved))
    elif shrink and (calibrated.remedy or enough.remedy):
        advice = _("Try a ridge penalty or fewer predictors, and add patients if you can.")
    elif not performance.auc >= trust.FAIR_AUC:
        advice = _("Look for stronger predictors, or try a curved shape.")
    elif cutoff.remedy:
        advice = _("Choose a cut-off that suits how common the outcome is.")
    elif enough.grade != "good" or calibrated.grade != "good":
        advice = _("Add patients, then test the model on a file from another clinic or period.")
    else:
        advice = _("Test the model on a file from another clinic or period before it is used in care.")
    return [separates, calibrated, enough, cutoff, Statement("advice", _("What to try next"), advice, "advice")]


def summary(statements: Sequence[Statement], auc: float) -> tuple[Grade, str]:
    """The verdict in one line: its worst grade, and the AUC with the first heading that has that grade."""
    worst = min(statements, key=lambda statement: ("poor", "caution", "good", "advice").index(statement.grade))
    return worst.grade, f"{_('AUC {value}').format(value=fixed(auc, 2))} · {worst.heading}"


def external_verdict(external: ExternalValidation) -> list[Statement]:
    record, performance = record_of(external.assessment, "external"), external.assessment.performance
    cutoff = _cutoff(record, None, external.model.cutoff, performance.confusion)
    return [_discrimination(record, None), _calibration(record, None, performance), cutoff]


def validation_findings(model: Model, validation: Validation, size: SampleSize) -> list[Finding]:
    message = _("The validated AUC is below 0.5: these predictors have not been shown to say anything of the outcome.")
    findings = fit_findings(model) + _worse_than_chance(validation.validated, message)
    if validation.curved:
        message = _("A straight line misses the curved effect of {names}.")
        names = listed(remedies.titles_of(model, validation.curved))
        findings.append(Finding("curved_effect", message.format(names=names)))
    if model.training.patients < size.needed:
        findings.append(Finding("small_sample", _sample_size(model, size).text))
    if failed := validation.failed:
        message = _(
            "The model could not be fitted to {failed:,} of {total:,} resamples; the figures come from the rest."
        )
        findings.append(Finding("failed_resamples", message.format(failed=failed, total=validation.resamples)))
    if validation.scheme.economical:
        message = _(
            "Ten rounds of cross-validation would take too long for this cohort and model. Used instead: {scheme}."
        )
        findings.append(Finding("cheaper_validation", message.format(scheme=validation.scheme.in_words())))
    return findings


def external_findings(external: ExternalValidation) -> list[Finding]:
    cohort = external.cohort
    message = _("The AUC is below 0.5: the model ranks these patients backwards. Check which value is the outcome.")
    findings = _worse_than_chance(external.assessment.performance, message) + exclusion_findings(cohort.exclusions)
    if external.may_be_training:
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
    return replace(model, track_record=_track_record(model, validation))


def record_of(assessment: Assessment, kind: RecordKind) -> TrackRecord:
    figures = assessment.performance.figures | {
        "mean_shift": _mean_shift(assessment),
        "curve_error": _curve_error(assessment),
    }
    names = figures.keys() & {field.name for field in fields(TrackRecord)}
    defined: dict[str, Any] = {name: figures[name] if math.isfinite(figures[name]) else None for name in names}
    return TrackRecord(kind, **defined)


def _track_record(model: Model, validation: Validation) -> TrackRecord:
    risk_error = validation.risk_error if math.isfinite(validation.risk_error) else None
    curved = remedies.titles_of(model, validation.curved)
    return replace(record_of(validation.best_evidence, validation.kind), risk_error=risk_error, curved=curved)


def _mean_shift(assessment: Assessment) -> float:
    """Where most risks are near 0 or 1, even a large intercept moves the mean risk little."""
    logits = logit(np.clip(assessment.smoother.sample, SURE, 1 - SURE))
    means = [sigmoid(logits).mean(), sigmoid(logits + assessment.performance.intercept).mean()]
    before, after = logit(np.clip(means, SURE, 1 - SURE))
    return float(after - before)


def _curve_error(assessment: Assessment) -> float:
    """Over patients, how far the diagonal lies outside the calibration curve's band, beyond what smoothing can do."""
    performance, risks = assessment.performance, assessment.smoother.sample
    (low, high), predicted = performance.band, performance.predicted
    outside = np.nan_to_num(np.maximum(low - predicted, predicted - high)) - trust.LARGEST_CURVE_ERROR
    return float(np.interp(risks, predicted, outside.clip(0)).mean())


def _worse_than_chance(performance: Performance, message: str) -> list[Finding]:
    return [Finding("worse_than_chance", message)] if performance.auc < 0.5 - 1e-9 else []


def _discrimination(record: TrackRecord, fit: FitStrength | None) -> Statement:
    judgement, auc = trust.discrimination(record, fit), record.auc
    text = _(
        "Of two patients, one with the outcome and one without, "
        "it gives the right one the higher risk {share} of the time (AUC {auc})."
    ).format(share=percent(auc, 1 if auc > 0.99 else 0), auc=fixed(auc))
    return Statement(judgement.grade, judgement.heading, text, "discrimination")


def _calibration(record: TrackRecord, fit: FitStrength | None, performance: Performance) -> Statement:
    judgement = trust.calibration(record, fit)
    text = judgement.reason
    if record.slope is not None and not (fit and fit.separated):
        slope = with_interval(*performance.estimates["slope"], lambda value: fixed(value, 2))
        text = sentences(text, _("Slope {slope}; ideally 1.").format(slope=slope))
    return Statement(judgement.grade, judgement.heading, text, "calibration")


def _sample_size(model: Model, size: SampleSize) -> Statement:
    patients = model.training.patients
    text = _(
        "The cohort has {rows:,} patients; Riley's criteria ask for {needed:,} "
        "(terms: {terms:,}; Cox-Snell R²: {r_squared})."
    ).format(rows=patients, needed=size.needed, terms=size.parameters, r_squared=fixed(size.r_squared))
    if patients >= size.needed:
        return Statement("good", _("Enough patients"), text, "sample_size")
    return Statement("caution" if 2 * patients >= size.needed else "poor", _("Too few patients"), text, "sample_size")


def _cutoff(record: TrackRecord, fit: FitStrength | None, cutoff: float, confusion: Confusion) -> Statement:
    judgement = trust.calls(record, fit)
    text = _(
        "At {cutoff} it misses {missed:,.0f} of {cases:,.0f} cases, "
        "and raises a false alarm for {alarms:,.0f} of {others:,.0f} others."
    ).format(
        cutoff=threshold(cutoff),
        missed=confusion.false_negative,
        cases=confusion.cases,
        alarms=confusion.false_positive,
        others=confusion.controls,
    )
    return Statement(judgement.grade, judgement.heading, sentences(text, confusion.accuracy_in_words()), "cutoff")

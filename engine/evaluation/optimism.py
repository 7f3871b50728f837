"""Harrell's bootstrap: optimism is how much better a resample's model does on that resample than on the cohort."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..solvers.objective import logit
from ..workflow.cutoff import CutoffRule
from .calibration import Smoother
from .metrics import Measures, Sample, Scores, mean_over_models
from .performance import HARM, THRESHOLDS, Assessment, DecisionCurve
from .resampling import Batch, Resampler
from .roc import RocCurve
from .splits import Bootstrap


def correct_for_optimism(
    resampler: Resampler, draws: Bootstrap, rule: CutoffRule, apparent: Assessment, widening: float = 1
) -> Assessment:
    """The apparent figures and curves less their optimism. For `widening` see `auc_widening`."""
    diseased = resampler.candidates.diseased

    def measure(batch: Batch) -> tuple[Measures, Measures]:
        scores = Scores(batch.logits, diseased, apparent.smoother)
        positive = scores.risks >= rule.learn(scores.ranking, batch.weights)[:, None]
        on_resample = Sample(scores, positive, batch.weights, batch.calibrated).measures()
        on_cohort = Sample(scores, positive).measures()
        # One row for the batch's histograms, since a row for each resample would fill the memory.
        counts = np.stack([on_resample.pop("counts").sum(axis=0), on_cohort.pop("counts").sum(axis=0)])
        optimism = {name: on_resample[name] - on_cohort[name] for name in on_cohort}
        return optimism, {"slope": on_cohort["slope"], "counts": counts[None]}

    results = list(resampler.run(draws.weights, range(draws.count), draws.count, measure))
    optimisms = [optimism for optimism, _others in results]
    others = mean_over_models([others for _optimism, others in results])
    corrected = apparent.measures | {
        name: apparent.measures[name] - optimism for name, optimism in mean_over_models(optimisms).items()
    }
    if any(np.isnan(optimism["slope"] + apparent.measures["slope"]).any() for optimism in optimisms):
        # On patients it separates, a model's slope is infinite, and so is its optimism. The slope on the
        # cohort stands in; for maximum likelihood, whose own slope is 1, that is the same estimate.
        corrected["slope"] = others["slope"]
    error = _error_at(float(corrected["auc"]), apparent)
    return replace(
        apparent.moved_to(corrected, error, widening),
        roc=_corrected_roc(apparent.roc, others["counts"]),
        decision=_corrected_decision(apparent.decision, others["counts"], apparent.smoother),
    )


def _error_at(auc: float, apparent: Assessment) -> float:
    """An AUC near 1 has a small error for that reason alone, so it grows as a proportion's would."""
    before, error = apparent.performance.auc, apparent.errors["auc"]
    return error * math.sqrt(max(auc * (1 - auc) / (before * (1 - before)), 1)) if 0 < before < 1 else math.nan


def _reaching(counts: Floats) -> Floats:
    """From histograms of logits along the last axis, how many reach each edge."""
    return np.concatenate([counts[..., ::-1].cumsum(axis=-1)[..., ::-1], np.zeros_like(counts[..., :1])], axis=-1)


def _corrected_roc(roc: RocCurve, counts: Floats) -> RocCurve:
    """`counts` is (resamples or cohort, outcome, bins). Points move towards the diagonal, so that areas subtract."""
    along = roc.specificity - roc.sensitivity
    on_resample, on_cohort = (
        np.interp(along, 1 - alarms - caught, caught - alarms)
        for alarms, caught in _reaching(counts / counts.sum(axis=2, keepdims=True))
    )
    sensitivity, specificity = (np.array([roc.sensitivity, roc.specificity]) - (on_resample - on_cohort) / 2).clip(0, 1)
    return RocCurve(np.sort(sensitivity)[::-1], np.sort(specificity), roc.cutoffs)


def _corrected_decision(decision: DecisionCurve, counts: Floats, smoother: Smoother) -> DecisionCurve:
    on_resample, on_cohort = _reaching(counts / counts.sum(axis=(1, 2), keepdims=True))
    alarms, caught = (np.interp(logit(THRESHOLDS), smoother.edges, surplus) for surplus in on_resample - on_cohort)
    return replace(decision, model=decision.model - (caught - alarms * HARM), apparent=decision.model)

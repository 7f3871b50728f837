"""The ROC curve, and DeLong's interval and paired test for the area under it."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..model.inference import Z, two_sided_p
from ..ranking import SURE, Ranking
from ..solvers.objective import sigmoid

MOST_POINTS = 2000


@dataclass(frozen=True, eq=False)
class RocCurve:
    """From calling everybody positive to calling nobody; `cutoffs` holds one that gives each point."""

    sensitivity: Floats
    specificity: Floats
    cutoffs: Floats


@dataclass(frozen=True)
class AucDifference:
    difference: float
    low: float
    high: float
    p: float


def roc_curve(ranking: Ranking) -> RocCurve:
    sensitivity, specificity = (rate[0] for rate in ranking.rates(*ranking.split(None)))
    starts = np.flatnonzero(ranking.starts_group)
    if len(starts) > MOST_POINTS:
        travelled = (specificity - sensitivity)[starts]
        starts = np.unique(starts[travelled.searchsorted(np.linspace(travelled[0], travelled[-1], MOST_POINTS))])
    logits = np.concatenate([[-np.inf], ranking.logits[0], [np.inf]])
    edges = np.append(starts, len(sensitivity))
    cutoffs = np.clip((sigmoid(logits[edges]) + sigmoid(logits[edges + 1])) / 2, SURE, 1 - SURE)
    return RocCurve(np.append(sensitivity[starts], 0), np.append(specificity[starts], 1), cutoffs)


def auc_interval(ranking: Ranking) -> tuple[float, float, float]:
    """The AUC and its limits. There are none for a perfect or constant ranking, where DeLong's variance is zero."""
    auc, error = _mean_and_error(_placements(ranking), ranking.diseased[0])
    return (auc, max(auc - Z * error, 0), min(auc + Z * error, 1)) if error > 1e-12 else (auc, math.nan, math.nan)


def paired_delong(first: Floats, second: Floats, diseased: Flags) -> AucDifference:
    """The second model's AUC minus the first's, from their logits for the same patients."""
    gain = np.zeros(len(diseased))
    for sign, logits in ((-1, first), (1, second)):
        ranking = Ranking(logits[None], diseased)
        gain[ranking.order[0]] += sign * _placements(ranking)
    difference, error = _mean_and_error(gain, diseased)
    p = two_sided_p(difference / error) if error > 0 else (1.0 if difference == 0 else math.nan)
    return AucDifference(difference, difference - Z * error, difference + Z * error, p)


def _placements(ranking: Ranking) -> Floats:
    """For each patient, the share of those with the other outcome who are ranked correctly against them."""
    cases, controls = ranking.split(None)
    placed = np.where(
        ranking.diseased, ranking.below(controls) / controls.sum(), 1 - ranking.below(cases) / cases.sum()
    )
    return np.asarray(placed[0])


def _mean_and_error(placements: Floats, diseased: Flags) -> tuple[float, float]:
    groups = placements[diseased], placements[~diseased]
    variance = sum(group.var(ddof=1) / len(group) if len(group) > 1 else math.nan for group in groups)
    return float(groups[0].mean()), math.sqrt(variance)

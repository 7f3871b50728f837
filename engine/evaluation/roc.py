"""The ROC curve, and DeLong's interval and paired test for the area under it."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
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


def paired_delong(first: Floats, second: Floats, diseased: Flags, patients: Indices | None = None) -> AucDifference:
    """The second model's AUC minus the first's, from their logits for the same rows."""
    return auc_difference(placements(second, diseased) - placements(first, diseased), diseased, patients)


def auc_difference(gains: Floats, diseased: Flags, patients: Indices | None = None) -> AucDifference:
    """From the difference between two models' placements for each row."""
    difference, error = mean_and_error(gains, diseased, patients)
    p = two_sided_p(difference / error) if error > 0 else (1.0 if difference == 0 else math.nan)
    return AucDifference(difference, difference - Z * error, difference + Z * error, p)


def placements(logits: Floats, diseased: Flags) -> Floats:
    """For each row, the share of those with the other outcome that are ranked correctly against it; NaN if none."""
    placed = np.full(len(diseased), np.nan)
    if diseased.any() and not diseased.all():
        ranking = Ranking(logits[None], diseased)
        placed[ranking.order[0]] = ranked_placements(ranking)
    return placed


def ranked_placements(ranking: Ranking) -> Floats:
    """`placements` in the order of the ranking."""
    cases, controls = ranking.split(None)
    placed = np.where(
        ranking.diseased, ranking.below(controls) / controls.sum(), 1 - ranking.below(cases) / cases.sum()
    )
    return np.asarray(placed[0])


def mean_and_error(placed: Floats, diseased: Flags, patients: Indices | None = None) -> tuple[float, float]:
    """The AUC and DeLong's standard error, from the placements that are defined. A patient's rows are summed first."""
    groups = [outcome & ~np.isnan(placed) for outcome in (diseased, ~diseased)]
    auc, influence = float(placed[groups[0]].mean()), np.zeros(len(placed))
    for group in groups:
        values = placed[group]
        count = len(values) if patients is None else len(np.unique(patients[group]))
        if count < 2:
            return auc, math.nan
        influence[group] = (values - values.mean()) / len(values) * math.sqrt(count / (count - 1))
    return auc, float(np.linalg.norm(influence if patients is None else np.bincount(patients, influence)))

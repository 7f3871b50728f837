"""Whether a predictor that the model takes as a straight line has a curved effect."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..design.design import spline_piece
from ..design.matrix import spread_sample
from ..design.terms import KNOT_QUANTILES
from ..model.fitting import Fit
from ..model.inference import two_sided_p
from ..progress import checkpoint
from ..solvers.objective import sigmoid
from ..workflow.folds import clusters_of

FALSE_ALARMS = 0.05  # for all the predictors together
MOST_OF_AN_OUTCOME = 10_000
MOST_CELLS = 2**22
# A bend matters if it moves risks on average by this much, or by this share of the rarer outcome's frequency.
LEAST_MOVE, LEAST_RELATIVE_MOVE = 0.02, 0.1


@dataclass(frozen=True)
class Curve:
    name: str  # of the predictor
    p: float


def curved_effects(full: Fit) -> list[Curve]:
    """Score tests for adding a three-knot spline to each straight predictor; the strongest comes first.

    Unlike a square, the spline is straight in the tails, so that one outlier cannot raise an alarm.
    """
    matrix, cohort = full.estimate.objective.matrix, full.cohort
    rows, shares = _case_control_sample(cohort.diseased, min(MOST_OF_AN_OUTCOME, MOST_CELLS // matrix.width))
    bends = _bends(full, rows)
    if not bends or full.model.training.separation or 2 * matrix.width > len(rows):
        return []
    terms, diseased = matrix.at(rows), cohort.diseased[rows]
    logits = full.model.theta @ terms
    risks = sigmoid(logits + math.log(shares[1] / shares[0]))
    variance, residuals = risks * (1 - risks), diseased - risks

    # Only what the model's own terms cannot explain of a bend is tested, which also undoes a penalty's pull.
    checkpoint()
    pieces, weighted = np.array(list(bends.values())), terms * variance
    pieces -= np.linalg.lstsq(weighted @ terms.T, weighted @ pieces.T, rcond=1e-12)[0].T @ terms
    checkpoint()
    scores, information = pieces @ residuals, pieces**2 @ variance
    spread = information
    if (patients := clusters_of(cohort)) is not None:
        spread = np.array([(np.bincount(patients[rows], piece * residuals) ** 2).sum() for piece in pieces])
    spread = spread * len(rows) / (len(rows) - matrix.width)  # many terms for few patients inflate the score

    frequency, curves = min(cohort.events, len(cohort) - cohort.events) / len(cohort), []
    for index, name in enumerate(bends):
        if min(information[index], spread[index]) < 1e-8:
            continue
        p = two_sided_p(scores[index] / math.sqrt(spread[index]))
        if p < FALSE_ALARMS / len(bends):
            moves = np.abs(sigmoid(logits + scores[index] / information[index] * pieces[index]) - sigmoid(logits))
            if np.average(moves, weights=1 / shares[diseased * 1]) > min(LEAST_MOVE, LEAST_RELATIVE_MOVE * frequency):
                curves.append(Curve(name, p))
    return sorted(curves, key=lambda curve: curve.p)


def _case_control_sample(diseased: Flags, most: int) -> tuple[Indices, Floats]:
    """Rows, and the share taken of the controls and of the cases. Such sampling changes only the intercept."""
    groups = [np.flatnonzero(outcome) for outcome in (~diseased, diseased)]
    samples = [spread_sample(group, most) for group in groups]
    return np.concatenate(samples), np.array([min(most / len(group), 1) for group in groups])


def _bends(full: Fit, rows: Indices) -> dict[str, Floats]:
    """By name, a spline piece for each straight predictor that has enough different values to be given a spline."""
    matrix, bends = full.estimate.objective.matrix, {}
    curved = {factor.variable for term in matrix.design.terms for factor in term if factor.curved}
    for position, variable in enumerate(full.model.variables):
        checkpoint()
        if variable.levels or position in curved:
            continue
        values = matrix.columns[position][rows].astype(float)
        quantiles = np.quantile(values, KNOT_QUANTILES[3] + KNOT_QUANTILES[full.model.recipe.knots])
        knots, offered = np.unique(quantiles[:3]), np.unique(quantiles[3:])
        if min(len(knots), len(offered)) >= 3 and len(np.unique(values)) > 2:
            bends[variable.name] = spline_piece(values, knots.tolist(), 0) / (knots[-1] - knots[0])
    return bends

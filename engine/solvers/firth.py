"""The peak of Firth's penalised likelihood, where cost = (log-loss − ½·log det I(θ)) / m is lowest."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint
from .firth_cost import FirthDescent, firth_point
from .newton import Solution, descend
from .objective import Objective, logit
from .profiles import SAME_PEAK, deviance
from .steps import newton_step

TOLERANCE = 1e-13  # on the gain, in deviance
RESAMPLE_TOLERANCE = 1e-6
MOST_APPROACHING_STEPS = 60
MOST_CLIMBING_STEPS = 500
RIVAL_PEAK = 3.84  # the 95% point of χ²: a peak this close belongs inside an interval


class Peak(NamedTuple):
    solution: Solution
    path: list[Floats]  # the steps that led to it from the null model
    rivalled: bool = False  # another peak is nearly as high


def highest_peak(likelihood: Objective) -> Peak:
    """The penalised likelihood can have several peaks: an outlier, for one, raises a false one near zero.

    So it is climbed from the null model and from each rise on the way to maximum likelihood, and the highest is kept.
    """

    peaks = [_climb(likelihood, approach, TOLERANCE) for approach in _approaches(likelihood)]
    deviances = 2 * likelihood.matrix.rows * np.concatenate([peak.solution.cost for peak in peaks])
    deviances -= deviances.min()
    same = deviances < SAME_PEAK
    return peaks[same.argmax()]._replace(rivalled=bool((deviances[~same] < RIVAL_PEAK).any()))


def nearest_peak(likelihood: Objective, start: Floats) -> Solution:
    """A quick fit for an imputed copy, climbed only from `start`, (terms,): the first copy's peak.

    `likelihood` has one member, and may have weights. If that climb fails, the null model is tried.
    """
    solution = _climb(likelihood, [start], RESAMPLE_TOLERANCE).solution
    if solution.converged[0]:
        return solution
    return _climb(likelihood, [likelihood.null_model()[0]], RESAMPLE_TOLERANCE).solution


def _climb(likelihood: Objective, approach: list[Floats], tolerance: float) -> Peak:
    path, size = approach[:-1], likelihood.size[0]
    top = FirthDescent(likelihood).run(approach[-1], lambda _cost: tolerance, MOST_CLIMBING_STEPS, path)
    converged, hessian = np.array([top.converged]), top.point.information[None] / size
    return Peak(Solution(top.theta[None], top.cost / size, converged, hessian, top.step[None], len(path) - 1), path)


def _approaches(likelihood: Objective) -> list[list[Floats]]:
    """The null model, then Newton's steps on the plain likelihood up to each dip in the penalised cost."""
    rows, theta = likelihood.matrix.rows, likelihood.null_model()
    point, path, costs = likelihood.evaluate(theta, curvature=True), [], [math.inf]
    for _step in range(MOST_APPROACHING_STEPS):
        checkpoint()
        assert point.hessian is not None
        path.append(theta[0])
        costs.append(point.cost[0] - np.linalg.slogdet(point.hessian[0]).logabsdet / (2 * rows))
        step, gain = newton_step(point.gradient, point.hessian)
        if rows * gain[0] < 1e-6:
            break
        theta, point, _stuck = descend(likelihood, theta, step, point.cost, curvature=True)
    costs.append(math.inf)
    dips = [end for end in range(2, len(path) + 1) if costs[end - 1] >= costs[end] <= costs[end + 1]]
    return [path[:end] for end in (1, *dips)]


def penalised_ratio(likelihood: Objective, best: Solution) -> float:
    """The penalised likelihood-ratio statistic against the model in which only the intercept moves."""
    # When everybody has one risk, the penalty amounts to half a patient more of each outcome per term.
    matrix, theta = likelihood.matrix, np.zeros(likelihood.matrix.width)
    theta[0] = logit((np.count_nonzero(likelihood.signs < 0) + matrix.width / 2) / (matrix.rows + matrix.width))
    return deviance(firth_point(likelihood, theta).cost, matrix.rows * float(best.cost[0]))

"""Intervals and tests from Firth's profile penalised likelihood."""

import math
from functools import partial

import numpy as np

from ..arrays import Floats
from ..parallel import in_parallel
from ..progress import checkpoint
from .firth_cost import FirthDescent, FirthPoint, Reached, firth_point
from .newton import Solution
from .objective import Objective

SAME_PEAK = 1e-4  # deviance
TOLERANCE = 3e-6  # on the gain, in deviance; most of even that is allowed for
ROUGH_SHARE = 0.1  # of the deviance still to go: a gain that may be left while a limit is far off
ROUGH_ATTEMPTS = 6
CLOSE_ENOUGH = 2e-3  # to z; the last Newton step leaves about its square
MOST_ATTEMPTS = 40
MOST_STEPS = 200
MOST_GROWTH = 3  # of the distance from the estimate, in one attempt
STAGE, MOST_STAGES = 3, 4  # standard errors, and how many such stages lead to zero
FEWEST_PARALLEL_CELLS = 50_000  # a smaller cohort's work is mostly Python, so threads only queue for the GIL
RESTART_SCALES = (0.5, 1, 2, 3)  # multiples of the estimate
OTHER_BRANCH = 1e-3  # deviance
MOST_RESTARTED_WORK = 1e5  # patients × terms²
MOST_SEPARATED_WORK = 5e8  # patients × terms³


class SeveralPeaks(Exception):
    """A profile met a higher peak than the estimate's, so intervals around the estimate would mislead."""


def profiles(likelihood: Objective, best: Solution, contrasts: Floats, z: float) -> Floats:
    """For each row c of `contrasts`: the two values of c·θ whose penalised deviance is z², and the deviance at zero.

    The result is (contrasts, 3), with NaN for what could not be found, and throughout if `too_flat_to_profile`.
    """
    matrix, results = likelihood.matrix, np.full((len(contrasts), 3), np.nan)
    if not len(contrasts) or too_flat_to_profile(likelihood, best):
        return results
    one = partial(_profile, likelihood, firth_point(likelihood, best.theta[0]), z)
    threaded = matrix.rows * matrix.width >= FEWEST_PARALLEL_CELLS
    for done, result in enumerate(in_parallel(one, list(contrasts)) if threaded else map(one, contrasts)):
        results[done] = result
        checkpoint((done + 1) / len(contrasts))
    return results


def too_flat_to_profile(likelihood: Objective, best: Solution) -> bool:
    """Whether a model with very many terms sorts every patient correctly.

    The penalty alone then shapes the profiles. They are nearly flat, and following them all would take minutes.
    """
    matrix = likelihood.matrix
    large = matrix.rows * matrix.width**3 > MOST_SEPARATED_WORK
    return large and bool((matrix.times(best.theta[0]) * likelihood.signs).max() < 0)


def deviance(cost: float, peak_cost: float) -> float:
    """From two summed costs."""
    if 2 * (cost - peak_cost) < -SAME_PEAK:
        raise SeveralPeaks
    return max(2 * (cost - peak_cost), 0.0)


def _profile(likelihood: Objective, peak: FirthPoint, z: float, contrast: Floats) -> tuple[float, float, float]:
    low, high = (_limit(_Walk(likelihood, peak, side * contrast), z) for side in (-1, 1))
    return -low, high, _deviance_at_zero(_Walk(likelihood, peak, contrast))


class _Walk:
    """Follows the best θ as contrast·θ is held at one value after another."""

    def __init__(self, likelihood: Objective, peak: FirthPoint, contrast: Floats) -> None:
        self.peak, self.contrast = peak, contrast
        self.estimate, self.error = float(contrast @ peak.theta), math.sqrt(contrast @ peak.solve(contrast))
        self._descent = FirthDescent(likelihood, contrast)
        self._theta, self._tangent = peak.theta, peak.tangent(contrast)

    def to(self, value: float, aim: float | None = None) -> Reached:
        """The further that the deviance there is from `aim`, the more roughly it is worked out."""

        def tolerance(cost: float) -> float:
            miss = 0 if aim is None else abs(2 * (cost - self.peak.cost) - aim)
            return max(TOLERANCE, ROUGH_SHARE * min(miss, miss**2))

        start = self._theta + self._tangent * (value - self.contrast @ self._theta)
        reached = self._descent.run(start, tolerance, MOST_STEPS)
        if reached.converged:
            deviance(reached.point.cost, self.peak.cost)
            self._theta, self._tangent = reached.theta, reached.point.tangent(self.contrast)
        return reached

    def lowest_branch(self, reached: Reached) -> Reached:
        """The best of `reached` and of fresh starts at the same value. The walk goes on from there.

        Where few patients are in any doubt, the cost has several hollows, and a higher one would cut an interval short.
        """
        likelihood, peak = self._descent.likelihood, self.peak
        few_in_doubt = peak.information[0, 0] < len(peak.theta)
        if not few_in_doubt or likelihood.matrix.rows * likelihood.matrix.width**2 > MOST_RESTARTED_WORK:
            return reached
        value, tangent = self.contrast @ reached.theta, peak.tangent(self.contrast)
        starts = [(scale * peak.theta, tangent) for scale in RESTART_SCALES]
        for theta, heading in [*starts, (peak.theta, self.contrast / (self.contrast @ self.contrast))]:
            start = theta + heading * (value - self.contrast @ theta)
            other = FirthDescent(likelihood, self.contrast).run(start, lambda _cost: TOLERANCE, MOST_STEPS)
            if other.converged and 2 * (reached.cost - other.cost) > OTHER_BRANCH:
                reached, self._theta, self._tangent = other, other.theta, other.point.tangent(self.contrast)
        return reached

    def slope(self, reached: Reached) -> float:
        """Of the profile's cost, at the point last reached."""
        return float(reached.point.gradient @ self._tangent)


def _limit(walk: _Walk, z: float) -> float:
    """The upper limit, by Newton's method on the deviance's root, which is nearly straight, in a shrinking bracket."""
    distance, inside, outside = z * walk.error, 0.0, math.inf
    for attempt in range(MOST_ATTEMPTS):
        reached = walk.to(walk.estimate + distance, z * z if attempt < ROUGH_ATTEMPTS else None)
        if not reached.converged:
            outside, distance = distance, (inside + distance) / 2
            continue
        root = math.sqrt(max(2 * (reached.cost - walk.peak.cost), 0))
        exact = attempt >= ROUGH_ATTEMPTS or reached.gain <= TOLERANCE
        if exact:
            inside, outside = (distance, outside) if root < z else (inside, distance)
        slope, furthest = walk.slope(reached), MOST_GROWTH * distance
        distance += (z - root) * root / slope if slope > 0 else math.copysign(math.inf, z - root)
        if exact and abs(root - z) < CLOSE_ENOUGH and math.isfinite(distance):
            if walk.lowest_branch(reached) is reached:
                return walk.estimate + distance
            outside = math.inf
        elif not inside < distance < min(outside, furthest):
            ceiling = outside if root < z else min(outside, furthest / MOST_GROWTH)
            distance = min((inside + ceiling) / 2, furthest)
    return math.nan


def _deviance_at_zero(walk: _Walk) -> float:
    """Approached in stages, since a leap along the tangent can land where the information is singular."""
    stages = min(math.ceil(abs(walk.estimate) / walk.error / STAGE), MOST_STAGES)
    for value in np.linspace(walk.estimate, 0, stages + 1)[1:-1]:
        walk.to(value, aim=0)
    reached = walk.to(0)
    return deviance(walk.lowest_branch(reached).cost, walk.peak.cost) if reached.converged else math.nan

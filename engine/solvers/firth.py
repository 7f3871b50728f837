"""Firth's penalised likelihood, cost = (log-loss − ½·log det I(θ)) / m, and its profile intervals."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags, Floats
from ..design.matrix import Sums
from ..progress import checkpoint
from .newton import Solution, descend, newton
from .objective import Objective, Point, sigmoid
from .steps import newton_step

COSTLY_HESSIAN = 1e6  # multiplications
EXACT_HESSIAN_BUDGET = 3e8
MOST_APPROACHING_STEPS = 60
MOST_CLIMBING_STEPS = 500
SAME_PEAK = 1e-4  # deviance
RIVAL_PEAK = 3.84  # the 95% point of χ²: a peak this close belongs inside an interval


class SeveralPeaks(Exception):
    """A profile met a higher peak than the estimate's, so intervals around the estimate would mislead."""


@dataclass(frozen=True, eq=False)
class Firth:
    """A problem for `newton` with one member. With `free`, θ may only move along that matrix's columns."""

    likelihood: Objective
    free: Floats | None = None

    @property
    def costly(self) -> bool:
        return self._multiplications > COSTLY_HESSIAN

    @property
    def _multiplications(self) -> int:
        return self.likelihood.matrix.rows * self.likelihood.matrix.width**3

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        matrix = self.likelihood.matrix
        cost, gradient, information = self.likelihood.evaluate(theta, curvature=True)
        assert information is not None
        try:
            root = np.linalg.cholesky(information[0] * matrix.rows)
        except np.linalg.LinAlgError:
            root = np.zeros((1, 1))
        if root.diagonal().min() < 1e-20:  # no information is left, and the penalty is as good as infinite
            return Point(np.array([np.inf]), gradient, information)
        whiten = np.linalg.inv(root)
        exact = self._multiplications <= EXACT_HESSIAN_BUDGET

        def sums(block: Floats, _rows: slice) -> Sums:
            logits = theta[0] @ block
            risk = sigmoid(logits)
            variance = risk * sigmoid(-logits)
            white = whiten @ block
            leverage = variance * np.einsum("ij,ij->j", white, white)
            pull = block.dot(leverage * (risk - 0.5))
            if not curvature:
                return (pull,)
            # Holding the leverages still gives a curvature that is always positive, and close in large cohorts.
            steady = (block * (leverage * variance)).dot(block.T)
            if not exact:
                return pull, steady
            tilted = block * (variance * (1 - 2 * risk))
            # Each pair of whitened terms once; two different terms stand for both of their orders.
            skew = [tilted @ (white * white).T]
            skew += [tilted @ (white[:term] * (math.sqrt(2) * white[term])).T for term in range(1, len(white))]
            return pull, steady, (block * leverage) @ block.T, np.concatenate(skew, axis=1)

        pull, *parts = matrix.total(sums)
        cost, gradient = cost - np.log(root.diagonal()).sum() / matrix.rows, gradient + pull / matrix.rows
        if not curvature:
            return Point(cost, gradient, None)
        hessian = information[0] + parts[0] / matrix.rows
        if exact:
            steady, spread, skew = parts
            true = information[0] + (3 * steady + (skew @ skew.T - spread) / 2) / matrix.rows
            along = true if self.free is None else self.free.T @ true @ self.free
            if np.linalg.eigvalsh(along)[0] > 0:
                hessian = true
        return Point(cost, gradient, hessian[None])

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        if self.free is None:
            return newton_step(gradient, hessian)
        step, gain = newton_step(gradient @ self.free, self.free.T @ hessian @ self.free)
        return step @ self.free.T, gain

    def take(self, members: Flags) -> Self:
        return self


class Peak(NamedTuple):
    solution: Solution
    path: list[Floats]  # the steps that led to it from the null model
    rivalled: bool = False  # another peak is nearly as high


def highest_peak(likelihood: Objective) -> Peak:
    """The penalised likelihood can have several peaks: an outlier, for one, raises a false one near zero.

    So it is climbed from the null model and from each rise on the way to maximum likelihood, and the highest is kept.
    """

    def climb(approach: list[Floats]) -> Peak:
        path = approach[:-1]
        peak = newton(
            Firth(likelihood),
            approach[-1][None],
            tolerance=max(1e-11 / likelihood.matrix.rows, 1e-15),
            most_steps=MOST_CLIMBING_STEPS,
            watch=lambda _step, _cost, theta: path.append(theta),
        )
        return Peak(replace(peak, iterations=len(path) - 1), path)

    peaks = [climb(approach) for approach in _approaches(likelihood)]
    deviances = 2 * likelihood.matrix.rows * np.concatenate([peak.solution.cost for peak in peaks])
    deviances -= deviances.min()
    same = deviances < SAME_PEAK
    return peaks[same.argmax()]._replace(rivalled=bool((deviances[~same] < RIVAL_PEAK).any()))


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
    intercept_only = Firth(likelihood, np.eye(likelihood.matrix.width)[:, :1])
    return _deviance(likelihood, newton(intercept_only, likelihood.null_model()), best)


def profile(likelihood: Objective, best: Solution, contrast: Floats, z: float) -> tuple[float, float, float]:
    """For the quantity contrast·θ: the two values whose penalised deviance is z², and the deviance at zero."""
    held = Firth(likelihood, np.linalg.svd(contrast[None])[2][1:].T)
    estimate = float(contrast @ best.theta[0])

    def tangent(solution: Solution) -> Floats:
        """How the best θ moves as the quantity rises by one."""
        push = contrast / (contrast @ contrast)
        along: Floats = push + held.direction(solution.theta, solution.hessian @ push, solution.hessian)[0][0]
        return along

    def move(solution: Solution, value: float) -> Solution:
        start = solution.theta + tangent(solution) * (value - contrast @ solution.theta[0])
        return newton(held, start, solution.hessian, tolerance=1e-11, most_steps=60)

    slope = tangent(best)
    deviation = 1 / math.sqrt(likelihood.matrix.rows * float(slope @ best.hessian[0] @ slope))

    def limit(side: int) -> float:
        """Newton's method on the root of the deviance, which is nearly straight, inside a shrinking bracket."""
        solution, distance, inside, outside = best, z * deviation, 0.0, math.inf
        for _attempt in range(40):
            solution = move(solution, estimate + side * distance)
            if not solution.converged[0]:
                solution, outside, distance = best, distance, (inside + distance) / 2
                continue
            root = math.sqrt(_deviance(likelihood, solution, best))
            inside, outside = (distance, outside) if root < z else (inside, distance)
            rise = side * likelihood.matrix.rows * float(held.evaluate(solution.theta).gradient[0] @ tangent(solution))
            distance += (z - root) * root / rise if rise > 0 else math.inf
            if abs(root - z) < 1e-4 and math.isfinite(distance):
                return estimate + side * distance
            if not inside < distance < min(outside, 3 * inside if inside else outside):
                distance = min((inside + outside) / 2, 3 * inside or math.inf)
        return math.nan

    # Approached in stages, since a leap along the tangent can land where the information is singular.
    at_zero = best
    for value in np.linspace(estimate, 0, min(math.ceil(abs(estimate) / deviation / 3), 4) + 1)[1:]:
        at_zero = move(at_zero, value)
    return limit(-1), limit(1), _deviance(likelihood, at_zero, best) if at_zero.converged[0] else math.nan


def _deviance(likelihood: Objective, restricted: Solution, best: Solution) -> float:
    deviance = 2 * likelihood.matrix.rows * float(restricted.cost[0] - best.cost[0])
    if deviance < -SAME_PEAK:
        raise SeveralPeaks
    return max(deviance, 0.0)

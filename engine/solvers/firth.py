"""Firth's penalised likelihood, cost = (log-loss − ½·log det I(θ)) / m, and its profile intervals."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..design.matrix import Sums
from .newton import Solution, newton
from .objective import Objective, Point, sigmoid
from .steps import newton_step

EXACT_HESSIAN_BUDGET = 3e8  # multiplications


@dataclass(frozen=True, eq=False)
class Firth:
    """A problem for `newton` with one member. With `free`, θ may only move along that matrix's columns."""

    likelihood: Objective
    free: Floats | None = None
    costly: bool = False

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        matrix = self.likelihood.matrix
        cost, gradient, information = self.likelihood.evaluate(theta, curvature=True)
        assert information is not None
        try:
            root = np.linalg.cholesky(information[0] * matrix.rows)
        except np.linalg.LinAlgError:
            return Point(np.array([np.inf]), gradient, information)
        whiten = np.linalg.inv(root)
        exact = matrix.rows * matrix.width**3 <= EXACT_HESSIAN_BUDGET

        def sums(block: Floats, _rows: slice) -> Sums:
            logits = theta[0] @ block
            risk = sigmoid(logits)
            variance = risk * sigmoid(-logits)
            white = whiten @ block
            leverage = variance * np.einsum("ij,ij->j", white, white)
            pull = block @ (leverage * (risk - 0.5))
            # Holding the leverages still gives a curvature that is always positive, and close in large cohorts.
            steady = (block * (leverage * variance)) @ block.T
            if not exact:
                return pull, steady, 0, 0
            first, second = np.triu_indices(len(white))
            pairs = white[first] * white[second]
            skew = (block * (variance * (1 - 2 * risk))) @ pairs.T * np.where(first == second, 1, math.sqrt(2))
            return pull, steady, (block * leverage) @ block.T, skew

        pull, steady, spread, skew = matrix.total(sums)
        hessian = information[0] + steady / matrix.rows
        if exact:
            true = information[0] + (3 * steady + (skew @ skew.T - spread) / 2) / matrix.rows
            along = true if self.free is None else self.free.T @ true @ self.free
            if np.linalg.eigvalsh(along)[0] > 0:
                hessian = true
        penalty = np.log(np.diagonal(root)).sum()
        return Point(cost - penalty / matrix.rows, gradient + pull / matrix.rows, hessian[None])

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        if self.free is None:
            return newton_step(gradient, hessian)
        step, gain = newton_step(gradient @ self.free, self.free.T @ hessian @ self.free)
        return step @ self.free.T, gain

    def take(self, members: Flags) -> Self:
        return self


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
        return newton(held, start, tolerance=1e-11)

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
    return max(2 * likelihood.matrix.rows * float(restricted.cost[0] - best.cost[0]), 0.0)

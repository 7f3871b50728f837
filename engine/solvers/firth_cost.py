"""Firth's cost, log-loss − ½·log det I(θ), summed over the patients, and a quasi-Newton descent on it.

Its true Hessian takes patients × terms³ multiplications. The information I is close to it as a rule and is needed
for the cost anyway, so steps are Newton's on I, corrected by the last few changes of the gradient (L-BFGS).
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..design.matrix import Sums
from ..progress import checkpoint
from .newton import COST_ROUNDING, ROUGH_TOLERANCE
from .objective import Objective, log_loss

NEGLIGIBLE_VARIANCE = 1e-20  # such a patient adds nothing to the information
WORTH_THINNING = 0.7  # share of the patients
WHITENED_TOGETHER = 1024  # patients; so few stay in the cache
BAND = 48  # terms; whitening is triangular, so a band of them needs none of the later ones
NO_INFORMATION = 1e-20  # a Cholesky pivot at which the penalty is as good as infinite
REMEMBERED_STEPS = 12
MOST_TRIALS = 40  # lengths of one step
ENOUGH_FALL, ENOUGH_FLATTENING = 1e-4, 0.9  # Wolfe's conditions


class FirthPoint(NamedTuple):
    """Vectors are (terms,). Where the information is singular, the cost is infinite and the rest means nothing."""

    theta: Floats
    cost: float
    gradient: Floats
    information: Floats
    whiten: Floats  # the inverse of the information's Cholesky factor

    def solve(self, vector: Floats) -> Floats:
        """I⁻¹·vector."""
        return np.asarray(self.whiten.dot(vector).dot(self.whiten))

    def tangent(self, contrast: Floats) -> Floats:
        """About how the best θ moves as contrast·θ rises by one."""
        spread = self.solve(contrast)
        return np.asarray(spread / (contrast @ spread))


def firth_point(likelihood: Objective, theta: Floats) -> FirthPoint:
    """`likelihood` has one member, with or without weights."""
    matrix = likelihood.matrix
    variances, pulls = np.empty((2, matrix.rows))

    def likelihood_sums(block: Floats, rows: slice) -> Sums:
        logits = theta.dot(block)
        loss, first, second = log_loss(logits[None], likelihood.signs[rows], likelihood.weights_of(rows), True)
        variances[rows], pulls[rows] = second[0], second[0] * np.tanh(logits / 2) / 2  # the variance times p − ½
        informing, variance = _informing(block, variances[rows], variances[rows])
        scaled = informing * np.sqrt(variance)
        return loss[0], block.dot(first[0]), scaled.dot(scaled.T)

    def penalty_gradient(block: Floats, rows: slice) -> Sums:
        """Σ h·(p − ½)·x, where the leverage h is the variance times xᵀI⁻¹x."""
        informing, pull = _informing(block, variances[rows], pulls[rows])
        lengths = np.zeros_like(pull)
        for start in range(0, len(pull), WHITENED_TOGETHER):
            patients = slice(start, start + WHITENED_TOGETHER)
            for first in range(0, len(whiten), BAND):
                white = whiten[first : first + BAND, : first + BAND] @ informing[: first + BAND, patients]
                lengths[patients] += np.einsum("ij,ij->j", white, white)
        return (informing.dot(pull * lengths),)

    loss, gradient, information = matrix.total(likelihood_sums)
    try:
        root = np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        root = np.zeros_like(information)
    if not root.diagonal().min() > NO_INFORMATION:
        return FirthPoint(theta, math.inf, gradient, information, root)
    whiten = np.linalg.inv(root).astype(float, copy=False)
    cost = float(loss - np.log(root.diagonal()).sum())
    return FirthPoint(theta, cost, gradient + matrix.total(penalty_gradient)[0], information, whiten)


def _informing(block: Floats, variances: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The block and a value per patient, without those who add nothing to the information if they are many."""
    informs = variances > NEGLIGIBLE_VARIANCE
    if np.count_nonzero(informs) > WORTH_THINNING * len(informs):
        return block, values
    return block.compress(informs, axis=1), values[informs]


class Reached(NamedTuple):
    """Where a descent ended. One more `step` would lower the deviance by about `gain`."""

    point: FirthPoint
    step: Floats
    gain: float
    converged: bool

    @property
    def theta(self) -> Floats:
        return self.point.theta + self.step if self.converged else self.point.theta

    @property
    def cost(self) -> float:
        return self.point.cost - self.gain / 2 if self.converged else self.point.cost


class FirthDescent:
    """With a `held` contrast, no step changes held·θ. What one run learns of the curvature serves the next."""

    def __init__(self, likelihood: Objective, held: Floats | None = None) -> None:
        self.likelihood, self.held = likelihood, held
        self._changes: deque[tuple[Floats, Floats, float]] = deque(
            maxlen=REMEMBERED_STEPS
        )  # θ, gradient, their product

    def run(
        self,
        start: Floats,
        tolerance: Callable[[float], float],
        most_steps: int,
        path: list[Floats] | None = None,
    ) -> Reached:
        """`tolerance` is told the cost, and gives the gain at which to stop. Each θ on the way is added to `path`."""
        point = firth_point(self.likelihood, start)
        for steps in range(most_steps + 1):
            if path is not None:
                path.append(point.theta)
            if math.isinf(point.cost):
                return Reached(point, np.zeros_like(start), math.inf, converged=False)
            step = self._direction(point)
            gain = abs(float(point.gradient @ step))
            if gain <= tolerance(point.cost) or steps == most_steps:
                break
            moved = self._along(point, step, gain)
            if moved is None and not self._changes:  # rounding stops all progress
                return Reached(point, step, gain, gain <= ROUGH_TOLERANCE * self.likelihood.matrix.rows)
            if moved is None:
                self._changes.clear()
                continue
            shift, turn = moved.theta - point.theta, moved.gradient - point.gradient
            if (bend := float(shift @ turn)) > 0:
                self._changes.append((shift, turn, bend))
            point = moved
        return Reached(point, step, gain, gain <= tolerance(point.cost))

    def _direction(self, point: FirthPoint) -> Floats:
        """The two-loop recursion of L-BFGS, around this point's information."""
        downhill, shares = -point.gradient, []
        for shift, turn, bend in reversed(self._changes):
            shares.append(shift.dot(downhill) / bend)
            downhill = downhill - shares[-1] * turn
        step = point.solve(downhill)
        if self.held is not None:
            step -= point.tangent(self.held) * self.held.dot(step)
        for (shift, turn, bend), share in zip(self._changes, reversed(shares), strict=True):
            step += (share - turn.dot(step) / bend) * shift
        return step

    def _along(self, point: FirthPoint, step: Floats, gain: float) -> FirthPoint | None:
        """A lower point on the step's line: nearer if the cost rises, further while it falls as steeply as at first."""
        noise = COST_ROUNDING * (self.likelihood.matrix.rows + abs(point.cost))
        length, too_short, too_long, lower = 1.0, 0.0, math.inf, None
        for _trial in range(MOST_TRIALS):
            checkpoint()
            trial = firth_point(self.likelihood, point.theta + length * step)
            if not trial.cost <= point.cost - ENOUGH_FALL * length * gain + noise:
                too_long = length
            elif trial.gradient @ step < -ENOUGH_FLATTENING * gain:
                too_short, lower = length, trial
            else:
                return trial
            length = min(2 * length, (too_short + too_long) / 2)
        return lower if lower and lower.cost < point.cost - noise else None

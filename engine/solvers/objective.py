"""The one objective that every solver minimises, for a batch of weightings of the same patients.

    cost(θ) = ( Σ w·log(1 + exp(s·θᵀx)) + ridge/2·Σθ² + lasso·Σ|θ| ) / Σw

with s = −1 for a patient with the disease and +1 without. The sums over θ leave out the intercept.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags, Floats, Values
from ..design.matrix import Matrix, Sums
from .steps import lasso_step, newton_step

LARGEST_EXPONENT = 700.0
COSTLY_HESSIAN = 4e6  # multiplications, above which reusing an old Hessian pays


class Point(NamedTuple):
    """Per member of the batch. The Hessian is that of the log-loss alone, so it survives a change of λ."""

    cost: Floats
    gradient: Floats
    hessian: Floats | None


def sigmoid(logits: Floats | float) -> Floats:
    risks: Floats = 1 / (1 + np.exp(np.minimum(np.negative(logits), LARGEST_EXPONENT)))
    return risks


def logit(probability: Floats | float) -> Floats:
    return np.asarray(np.log(probability) - np.log1p(np.negative(probability)))


def signs_of(diseased: Flags) -> Floats:
    return 1.0 - 2.0 * diseased


def log_loss(logits: Floats, signs: Floats, weights: Values | None, curvature: bool) -> tuple[Floats, Floats, Floats]:
    """The summed loss, and each patient's first and (if asked for) second derivative by the logit."""
    margin = logits * signs
    odds = np.minimum(margin, LARGEST_EXPONENT)
    np.exp(odds, out=odds)
    loss = np.log1p(odds)
    np.maximum(loss, margin, out=loss)
    whole = np.add(odds, 1, out=margin)
    miss = np.divide(odds, whole, out=odds)
    if weights is not None:
        miss *= weights
    if curvature:
        np.divide(miss, whole, out=whole)
    miss *= signs
    return loss.sum(axis=-1) if weights is None else np.vecdot(loss, weights), miss, whole


@dataclass(frozen=True, eq=False)
class Objective:
    matrix: Matrix
    signs: Floats = field(repr=False)
    weights: Values | None = None  # members by patients; None is a single member with every weight 1
    ridge: float = 0.0
    lasso: float = 0.0

    @cached_property
    def size(self) -> Floats:
        """Each member's number of patients, as a column."""
        if self.weights is None:
            return np.full((1, 1), float(self.matrix.rows))
        return np.asarray(self.weights.sum(axis=1, keepdims=True), dtype=float)

    @cached_property
    def penalised(self) -> Floats:
        """Per member and term: 1/m, or 0 for the intercept."""
        return np.minimum(np.arange(self.matrix.width), 1) / self.size

    @property
    def costly(self) -> bool:
        return len(self.size) * self.matrix.rows * self.matrix.width**2 > COSTLY_HESSIAN

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        """The cost, and the gradient of all of it but the lasso's part."""

        def sums(block: Floats, rows: slice) -> Sums:
            weights = None if self.weights is None else self.weights[:, rows]
            loss, first, second = log_loss(theta @ block, self.signs[rows], weights, curvature)
            return loss, first.dot(block.T), self.matrix.weighted_grams(block, second) if curvature else 0

        loss, gradient, hessian = self.matrix.total(sums)
        cost, gradient = loss / self.size[:, 0], gradient / self.size
        if self.ridge:
            pull = self.ridge * self.penalised * theta
            cost, gradient = cost + np.vecdot(pull, theta) / 2, gradient + pull
        if self.lasso:
            cost = cost + self.lasso * np.vecdot(self.penalised, np.abs(theta))
        return Point(cost, gradient, hessian / self.size[:, :, None] if curvature else None)

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        if self.lasso:
            return lasso_step(theta, gradient, hessian, self.lasso * self.penalised)
        return newton_step(gradient, hessian, self.ridge * self.penalised if self.ridge else 0.0)

    def take(self, members: Flags) -> Self:
        return replace(self, weights=None if self.weights is None else self.weights[members])

    def null_model(self) -> Floats:
        """The best coefficients that ignore every predictor."""
        balance = self.signs.sum() if self.weights is None else self.weights @ self.signs
        theta = np.zeros((len(self.size), self.matrix.width))
        theta[:, 0] = logit((1 - balance / self.size[:, 0]) / 2)
        return theta

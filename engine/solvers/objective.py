"""The one objective that every solver minimises, for a batch of weightings of the same patients.

    cost(θ) = ( Σ w·log(1 + exp(s·θᵀx)) + ridge/2·Σθ² + lasso·Σ|θ| ) / Σw

with s = −1 for a patient with the disease and +1 without. The sums over θ leave out the intercept.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags, Floats, Indices, Values
from ..design.matrix import Matrix, Sums
from .steps import lasso_step, newton_step, screened_lasso_step

LARGEST_EXPONENT = 700.0
COSTLY_HESSIAN = 4e6  # multiplications, above which reusing an old Hessian pays
MANY_TERMS = 64  # from here on, it pays to work on a part of the Hessian
LEAST_BEND = 0.2  # share of the expected curvature; a step that met less is no guide
FACTORS_PER_LOGARITHM = 16
FEWEST_MULTIPLIED = 4096  # losses; fewer are quicker to add up one by one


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
    """The summed loss, and each patient's first and (if asked for) second derivative by the logit.

    `logits` and `weights` are (members, patients). Weights that are flags are the quickest.
    """
    margin = logits * signs
    odds = np.minimum(margin, LARGEST_EXPONENT)
    np.exp(odds, out=odds)
    counts = None if weights is None or weights.dtype == bool else weights
    if weights is not None and counts is None:
        odds *= weights  # odds of zero add nothing to the loss or to its derivatives
    whole = odds + 1
    loss = _sum_of_logarithms(whole) if counts is None and whole.size >= FEWEST_MULTIPLIED else None
    if loss is None:
        losses = np.maximum(np.log1p(odds), margin, out=margin)
        loss = losses.sum(axis=-1) if weights is None else np.vecdot(losses, weights)
    miss = np.divide(odds, whole, out=odds)
    if counts is not None:
        miss *= counts
    if curvature:
        np.divide(miss, whole, out=whole)
    miss *= signs
    return loss, miss, whole


def _sum_of_logarithms(factors: Floats) -> Floats | None:
    """Per row, with one logarithm for a product of several factors. None if a product is too large to be exact."""
    grouped = factors.shape[1] - factors.shape[1] % FACTORS_PER_LOGARITHM
    with np.errstate(over="ignore"):
        products = factors[:, :grouped].reshape(len(factors), FACTORS_PER_LOGARITHM, -1).prod(axis=1)
    logarithms = np.log(np.concatenate([products, factors[:, grouped:]], axis=1))
    return logarithms.sum(axis=1) if logarithms.max() < LARGEST_EXPONENT - 1 else None


@dataclass(frozen=True, eq=False)
class Objective:
    matrix: Matrix
    signs: Floats = field(repr=False)
    weights: Values | None = None  # members by patients; None is a single member with every weight 1
    ridge: float = 0.0
    lasso: float = 0.0
    rough_hessians: bool = False  # single precision will do for them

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
        rows, width = self.matrix.rows, self.matrix.width
        # With fewer patients than terms, solving with a Hessian takes longer than measuring it.
        return not self.matrix.small and rows > width and len(self.size) * rows * width**2 > COSTLY_HESSIAN

    def weights_of(self, rows: slice) -> Values | None:
        return None if self.weights is None else self.weights[:, rows]

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        """The cost, and the gradient of all of it but the lasso's part."""

        def sums(block: Floats, rows: slice) -> Sums:
            loss, first, second = log_loss(theta @ block, self.signs[rows], self.weights_of(rows), curvature)
            grams = self.matrix.weighted_grams(block, second, self.rough_hessians) if curvature else 0
            return loss, first.dot(block.T), grams

        loss, gradient, hessian = self.matrix.total(sums)
        if curvature:
            hessian /= self.size[:, :, None]
        return Point(*self.with_penalty(theta, loss, gradient), hessian if curvature else None)

    def with_penalty(self, theta: Floats, loss: Floats, gradient: Floats) -> tuple[Floats, Floats]:
        """The cost and its gradient, from the log-loss and its gradient summed over the patients."""
        cost, gradient = loss / self.size[:, 0], gradient / self.size
        if self.ridge:
            pull = self.ridge * self.penalised * theta
            cost, gradient = cost + np.vecdot(pull, theta) / 2, gradient + pull
        if self.lasso:
            cost = cost + self.lasso * np.vecdot(self.penalised, np.abs(theta))
        return cost, gradient

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        if not self.lasso:
            return newton_step(gradient, hessian, self.ridge * self.penalised if self.ridge else 0.0)
        if self.matrix.width < MANY_TERMS:
            return lasso_step(theta, gradient, hessian, self.lasso * self.penalised)

        def hessian_of(terms: Indices) -> Floats:
            parts = np.empty((*terms.shape, terms.shape[1]))
            for part, whole, chosen in zip(parts, hessian, terms, strict=True):
                part[:] = whole.take(chosen, axis=0).take(chosen, axis=1)
            return parts

        return screened_lasso_step(theta, gradient, hessian_of, self.lasso * self.penalised)

    def updated(self, hessian: Floats, shift: Floats, turn: Floats) -> Floats:
        """An old Hessian corrected by BFGS, given that a `shift` of θ changed the gradient by `turn`."""
        turn = turn - self.ridge * self.penalised * shift
        expected = np.matvec(hessian, shift)
        bend, expected_bend = np.vecdot(shift, turn), np.vecdot(shift, expected)
        if not ((bend > LEAST_BEND * expected_bend) & (expected_bend > 0)).all():
            return hessian

        # What changed the curvature along the step has mostly changed it in the other directions too, if less.
        scale = np.sqrt(bend / expected_bend)
        vectors, factors = np.stack([turn, expected], axis=1), np.stack([1 / bend, -scale / expected_bend], axis=1)
        corrected = vectors.mT @ (vectors * factors[:, :, None])
        corrected += hessian * scale[:, None, None]
        return np.asarray(corrected)

    def take(self, members: Flags) -> Self:
        return replace(self, weights=None if self.weights is None else self.weights[members])

    def null_model(self) -> Floats:
        """The best coefficients that ignore every predictor."""
        balance = self.signs.sum() if self.weights is None else self.weights @ self.signs
        theta = np.zeros((len(self.size), self.matrix.width))
        theta[:, 0] = logit((1 - balance / self.size[:, 0]) / 2)
        return theta

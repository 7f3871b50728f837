"""Ridge and lasso with so many terms that a whole Hessian for each member would take most of the time."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..design.matrix import Matrix, Sums
from ..progress import checkpoint
from .objective import Objective, Point, log_loss
from .steps import screened_lasso_step

MOST_CONJUGATE_STEPS = 100
CONJUGATE_TOLERANCE = 1e-4  # share of the step's gain that may be left


@dataclass(frozen=True, eq=False)
class Wide:
    """A problem for `newton` in which each patient's weight in the Hessian, (members, patients), stands for it."""

    objective: Objective
    axes: tuple[Floats, Floats] | None = field(default=None, repr=False)  # ridge needs `principal_axes`
    costly: bool = False

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        objective = self.objective
        variances = np.empty((len(theta), objective.matrix.rows))

        def sums(block: Floats, rows: slice) -> Sums:
            loss, first, second = log_loss(theta @ block, objective.signs[rows], objective.weights_of(rows), True)
            variances[:, rows] = second
            return loss, first.dot(block.T)

        cost, gradient = objective.with_penalty(theta, *objective.matrix.total(sums))
        return Point(cost, gradient, variances / objective.size)

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        if self.objective.lasso:
            strength = self.objective.lasso * self.objective.penalised
            return screened_lasso_step(theta, gradient, partial(self._hessian_of, hessian), strength)
        step = self._ridge_step(gradient, hessian)
        return step, np.abs(np.vecdot(gradient, step))

    def take(self, members: Flags) -> Self:
        return replace(self, objective=self.objective.take(members))

    def _hessian_of(self, variances: Floats, terms: Indices) -> Floats:
        def sums(block: Floats, rows: slice) -> Sums:
            grams = np.empty((*terms.shape, terms.shape[1]))
            for gram, chosen, root in zip(grams, terms, np.sqrt(variances[:, rows]), strict=True):
                checkpoint()
                scaled = block[chosen]
                scaled *= root
                np.dot(scaled, scaled.T, out=gram)
            return (grams,)

        return np.asarray(self.objective.matrix.total(sums)[0])

    def _ridge_step(self, gradient: Floats, variances: Floats) -> Floats:
        """Conjugate gradients for all members at once, guided by the Hessian in which every patient weighs the same."""
        assert self.axes is not None
        (spreads, axes), objective = self.axes, self.objective
        ridge = objective.ridge / objective.size
        along_axes = 1 / (variances.sum(axis=1, keepdims=True) * spreads + ridge) - 1 / ridge

        def precondition(vector: Floats) -> Floats:
            return np.asarray((vector @ axes * along_axes) @ axes.T + vector / ridge)

        def times_hessian(vector: Floats) -> Floats:
            (product,) = objective.matrix.total(lambda block, rows: ((vector @ block * variances[:, rows]) @ block.T,))
            return np.asarray(product + objective.ridge * objective.penalised * vector)

        tiny = np.finfo(float).tiny
        step, residual = np.zeros_like(gradient), -gradient
        heading = precondition(residual)
        remaining = np.vecdot(residual, heading)[:, None]
        enough = CONJUGATE_TOLERANCE * remaining
        for _step in range(MOST_CONJUGATE_STEPS):
            checkpoint()
            bent = times_hessian(heading)
            length = remaining / (np.vecdot(heading, bent)[:, None] + tiny)
            step, residual = step + length * heading, residual - length * bent
            guide = precondition(residual)
            earlier, remaining = remaining, np.vecdot(residual, guide)[:, None]
            if (remaining <= enough).all():
                break
            heading = guide + remaining / (earlier + tiny) * heading
        return step


def principal_axes(matrix: Matrix) -> tuple[Floats, Floats]:
    """Eigenvalues and eigenvectors (terms, axes) of `matrix.gram()`; no more of them than there are patients."""
    if matrix.rows >= matrix.width:
        spreads, axes = np.linalg.eigh(matrix.gram())
        return np.maximum(spreads, 0), axes
    axes, lengths, _ = np.linalg.svd(matrix.at(np.arange(matrix.rows)), full_matrices=False)
    return lengths**2 / matrix.rows, axes

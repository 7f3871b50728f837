"""Choosing λ for ridge or lasso by cross-validation, with all folds solved as one batch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from ..design.matrix import Sums
from ..progress import checkpoint
from .newton import ROUGH_TOLERANCE, Problem, newton
from .objective import MANY_TERMS, Objective
from .wide import Wide, principal_axes

FOLDS = 10
CANDIDATES = 30
WIDE_BELOW = {"ridge": 40, "lasso": 6}  # patients per term; with more, reusing whole Hessians is quicker
# With many terms the search ends after PATIENCE λs in a row that overfit: they lose more than the best so far
# by over its standard error, and by over this share of the strongest λ's loss.
OVERFITTING = 0.05
PATIENCE = 2

Penalty = Literal["ridge", "lasso"]


@dataclass(frozen=True, eq=False)
class LambdaSearch:
    """Per candidate, strongest first: the held-out log-loss, its standard error, and the fit to every patient."""

    strengths: Floats
    loss: Floats
    error: Floats
    thetas: Floats
    folds: int

    @property
    def best(self) -> int:
        return int(self.loss.argmin())

    @property
    def within_one_error(self) -> int:
        """The strongest λ whose loss is within one standard error of the lowest: glmnet's `lambda.1se`."""
        return int((self.loss <= self.loss[self.best] + self.error[self.best]).argmax())


def penalise(objective: Objective, penalty: Penalty, strength: float) -> Objective:
    return replace(objective, ridge=strength) if penalty == "ridge" else replace(objective, lasso=strength)


def candidates(objective: Objective, penalty: Penalty) -> Floats:
    """From a λ that all but flattens the model down to one that all but leaves it alone."""
    matrix, rows = objective.matrix, objective.matrix.rows
    sums, squares = matrix.total(lambda block, _rows: (block.sum(axis=1), np.vecdot(block, block)))
    variances = squares / rows - (sums / rows) ** 2
    # Like the intercept, a product of unscaled terms can be constant, or be so to within rounding.
    varies = variances > 1e-14 * squares / rows
    variances = variances[varies] if varies.any() else np.ones(1)
    if penalty == "ridge":
        return np.geomspace(10 * rows * variances.max(), 1e-3 * variances.min(), CANDIDATES)
    strongest = max(rows * float(np.abs(objective.evaluate(objective.null_model()).gradient).max()), 1e-6)
    # With more terms than patients, a hundredth already fits them all but perfectly. glmnet stops there too.
    weakest = strongest * (1e-2 if matrix.width > rows else 1e-3)
    return np.geomspace(strongest, weakest * np.sqrt(variances.min() / variances.max()), CANDIDATES)


def search_lambda(objective: Objective, penalty: Penalty, fold_of: Indices) -> LambdaSearch:
    """With many terms the weakest λs are by far the slowest, so they are left out once they plainly overfit."""
    sizes, strengths = np.bincount(fold_of), candidates(objective, penalty)
    # The last member holds nobody out: it traces the path of the whole cohort.
    folds = replace(objective, weights=fold_of != np.arange(len(sizes) + 1)[:, None])
    thetas, losses, overfitted = [], [], 0
    for theta in _path(folds, penalty, strengths):
        thetas.append(theta[-1])
        losses.append(_held_out_loss(objective, theta, fold_of) / sizes)
        if objective.matrix.width >= MANY_TERMS:
            loss, error = _mean_and_error(np.array(losses), sizes)
            allowed = loss.min() + max(error[loss.argmin()], OVERFITTING * loss[0])
            overfitted = overfitted + 1 if loss[-1] > allowed else 0
            if overfitted == PATIENCE:
                break
    loss, error = _mean_and_error(np.array(losses), sizes)
    return LambdaSearch(strengths[: len(thetas)], loss, error, np.array(thetas), len(sizes))


def _held_out_loss(objective: Objective, theta: Floats, fold_of: Indices) -> Floats:
    """Each fold's summed log-loss under the member that left it out."""

    def sums(block: Floats, rows: slice) -> Sums:
        fold = fold_of[rows]
        margins = (theta @ block)[fold, np.arange(len(fold))] * objective.signs[rows]
        losses = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
        return (np.bincount(fold, losses, minlength=len(theta) - 1),)

    return np.asarray(objective.matrix.total(sums)[0])


def _mean_and_error(losses: Floats, sizes: Indices) -> tuple[Floats, Floats]:
    """Per λ, from the mean losses by λ and fold."""
    return losses @ sizes / sizes.sum(), losses.std(axis=1, ddof=1) / np.sqrt(len(sizes))


def _path(objective: Objective, penalty: Penalty, strengths: Floats) -> Iterator[Floats]:
    """For each λ in turn, the coefficients by member and term."""
    matrix = objective.matrix
    wide = matrix.width >= MANY_TERMS and matrix.rows < WIDE_BELOW[penalty] * matrix.width
    axes = principal_axes(matrix) if wide and penalty == "ridge" else None
    if matrix.small and not wide:
        objective = replace(objective, rough_hessians=matrix.suits_single_precision())
    thetas: list[Floats] = []
    start, hessian = objective.null_model(), None
    for strength in strengths:
        checkpoint(len(thetas) / len(strengths))
        penalised = penalise(objective, penalty, strength)
        problem: Problem = Wide(penalised, axes) if wide else penalised
        fit = newton(problem, start, hessian, tolerance=ROUGH_TOLERANCE, rough=True)
        yield fit.theta
        thetas.append(fit.theta)
        start = _ahead(thetas, penalty, strengths[1] / strengths[0])
        # An old Hessian will do for the first of several steps, but a single step needs a new one.
        hessian = fit.hessian if problem.costly or (fit.iterations and not wide) else None


def _ahead(thetas: list[Floats], penalty: Penalty, ratio: float) -> Floats:
    """Where the next fit should start: on the parabola through the last three. Each λ is `ratio` times the last."""
    if len(thetas) < 3:
        return thetas[-1]
    first, second, last = thetas[-3:]
    if penalty == "ridge":
        return 3 * (last - second) + first  # in log λ
    # The lasso's path is nearly straight in λ, with a corner wherever a term enters or leaves.
    line = last + ratio * (last - second)
    smooth = (np.sign(first) == np.sign(last)).all(axis=1, keepdims=True)
    ahead: Floats = line + smooth * ratio**2 * (last - second - ratio * (second - first))
    return np.where(ahead * last > 0, ahead, 0)

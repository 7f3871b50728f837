"""Choosing λ for ridge or lasso by cross-validation, with all folds solved as one batch."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from ..progress import checkpoint
from .newton import ROUGH_TOLERANCE, newton
from .objective import Objective

FOLDS = 10
CANDIDATES = 30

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


def penalise(objective: Objective, penalty: Penalty, strength: float) -> Objective:
    return replace(objective, ridge=strength) if penalty == "ridge" else replace(objective, lasso=strength)


def candidates(objective: Objective, penalty: Penalty) -> Floats:
    """From a λ that all but flattens the model down to one that all but leaves it alone."""
    rows = objective.matrix.rows
    null = objective.evaluate(objective.null_model(), curvature=True)
    assert null.hessian is not None
    hessian = null.hessian[0] / null.hessian[0, 0, 0]
    variances = np.diagonal(hessian) - hessian[0] ** 2
    # Like the intercept, a product of unscaled terms can be constant, or be so to within rounding.
    varies = variances > 1e-14 * np.diagonal(hessian)
    variances = variances[varies] if varies.any() else np.ones(1)
    if penalty == "ridge":
        return np.geomspace(10 * rows * variances.max(), 1e-3 * variances.min(), CANDIDATES)
    strongest = max(rows * float(np.abs(null.gradient).max()), 1e-6)
    return np.geomspace(strongest, 1e-3 * strongest * np.sqrt(variances.min() / variances.max()), CANDIDATES)


def search_lambda(objective: Objective, penalty: Penalty, fold_of: Indices) -> LambdaSearch:
    sizes, strengths = np.bincount(fold_of), candidates(objective, penalty)
    # The last member holds nobody out: it traces the path of the whole cohort.
    kept = fold_of != np.arange(len(sizes) + 1)[:, None]
    kind = float if kept.size < 2**19 else bool  # floats multiply faster; flags are an eighth of the size
    thetas = _path(replace(objective, weights=kept.astype(kind, copy=False)), penalty, strengths)

    losses = np.empty((len(strengths), len(sizes)))
    for fold in range(len(sizes)):
        checkpoint()
        held = np.flatnonzero(~kept[fold])
        losses[:, fold] = Objective(objective.matrix.take(held), objective.signs[held]).evaluate(thetas[:, fold]).cost
    error = losses.std(axis=1, ddof=1) / np.sqrt(len(sizes))
    return LambdaSearch(strengths, losses @ sizes / sizes.sum(), error, thetas[:, -1], len(sizes))


def _path(objective: Objective, penalty: Penalty, strengths: Floats) -> Floats:
    """Coefficients by λ, member and term. Each fit starts on the parabola through the last three."""
    thetas: list[Floats] = []
    start, hessian = objective.null_model(), None
    for strength in strengths:
        checkpoint(len(thetas) / len(strengths))
        fit = newton(penalise(objective, penalty, strength), start, hessian, tolerance=ROUGH_TOLERANCE, rough=True)
        thetas.append(fit.theta)
        start, hessian = fit.theta, fit.hessian
        if len(thetas) >= 3:
            ahead = 3 * (thetas[-1] - thetas[-2]) + thetas[-3]
            # The lasso's path has a corner wherever a term enters or leaves.
            smooth = (np.sign(thetas[-3:]) == np.sign(ahead)).all(axis=(0, 2)) | (penalty == "ridge")
            start = np.where(smooth[:, None], ahead, start)
    return np.array(thetas)

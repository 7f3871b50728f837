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
    variances = (np.diagonal(hessian) - hessian[0] ** 2)[1:] if len(hessian) > 1 else np.ones(1)
    if penalty == "ridge":
        return np.geomspace(10 * rows * variances.max(), 1e-3 * variances.min(), CANDIDATES)
    strongest = max(rows * float(np.abs(null.gradient).max()), 1e-6)
    return np.geomspace(strongest, 1e-3 * strongest * np.sqrt(variances.min() / variances.max()), CANDIDATES)


def search_lambda(objective: Objective, penalty: Penalty, fold_of: Indices) -> LambdaSearch:
    folds = int(fold_of.max()) + 1
    # The last member holds nobody out: it traces the path of the whole cohort.
    held_out = fold_of == np.arange(folds + 1)[:, None]
    kind = float if held_out.size < 2**22 else bool  # floats multiply faster; flags are an eighth of the size
    training = replace(objective, weights=(~held_out).astype(kind))
    testing = replace(objective, weights=held_out[:folds].astype(kind))

    strengths = candidates(objective, penalty)
    theta, hessian = training.null_model(), None
    losses, thetas = [], []
    for done, strength in enumerate(strengths):
        checkpoint(done / len(strengths))
        fit = newton(penalise(training, penalty, strength), theta, hessian, tolerance=ROUGH_TOLERANCE, rough=True)
        theta, hessian = fit.theta, fit.hessian
        losses.append(testing.evaluate(theta[:folds]).cost)
        thetas.append(theta[folds])
    loss = np.average(losses, axis=1, weights=testing.size[:, 0])
    return LambdaSearch(strengths, loss, np.std(losses, axis=1, ddof=1) / np.sqrt(folds), np.array(thetas), folds)

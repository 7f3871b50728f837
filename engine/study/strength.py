"""Which predictors move the risk most."""

import numpy as np

from ..model.fitting import Fit


def strongest_first(fit: Fit) -> tuple[str, ...]:
    """The predictors' names, by how much the logit's terms in each vary over the first block of patients."""
    model, matrix = fit.model, fit.estimate.objective.matrix
    block = matrix.block(matrix.blocks[0])
    effects = np.zeros((len(model.variables), block.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):  # a descent may have diverged
        for term, coefficient, values in zip(model.design.terms, model.theta, block, strict=True):
            effects[[factor.variable for factor in term]] += coefficient * values
        order = np.argsort(-effects.std(axis=1), kind="stable")
    return tuple(model.variables[position].name for position in order)

"""How well the patients determine the coefficients: their covariance, and the likelihood that they reach."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..design.matrix import Sums
from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from ..solvers.firth import penalised_ratio
from ..solvers.objective import Objective, sigmoid
from ..solvers.path import LambdaSearch
from ..solvers.profiles import SeveralPeaks
from ..solvers.steps import positive_inverse
from ..workflow.copies import on_copy
from ..workflow.estimation import Estimate
from ..workflow.folds import patients_of
from ..workflow.pooling import between_covariance
from ..workflow.workflow import Lessons

MOST_INFLATION = 1e13  # of a variance by the other terms; beyond it fewer than three digits survive rounding


@dataclass(frozen=True, eq=False)
class Uncertainty:
    cost: float
    freedom: float  # the effective number of coefficients
    covariance: Floats
    between: Floats | None = None  # the part of `covariance` that is due to imputation
    penalised_ratio: float | None = None  # Firth's, as a mean over imputed copies


def uncertainty_of(lessons: Lessons, standardised: bool) -> Uncertainty:
    """By Rubin's rules where there are several copies. The cost is then the pooled coefficients' mean over them."""
    pooled, count = lessons.estimate, len(lessons.estimates)
    first = _of_one(lessons.estimates[0], lessons.expansion.cohort, standardised)
    if count == 1:
        return first
    cost, freedom, within, ratio = 0.0, 0.0, np.zeros_like(first.covariance), 0.0
    for index, copy in enumerate(lessons.completions.in_place_of(lessons.expansion.cohort)):
        estimate = on_copy(lessons.estimates[index], copy)
        # Only the first copy has searched for λ, so only its covariance allows for that choice.
        own = first if pooled.search or not index else _of_one(estimate, copy, standardised)
        cost += float(estimate.objective.evaluate(pooled.theta[None]).cost[0]) / count
        freedom, within = freedom + own.freedom / count, within + own.covariance / count
        ratio += _firth_ratio(estimate) / count
    between = between_covariance(np.array([each.theta for each in lessons.estimates]))
    covariance = within + between if pooled.converged else np.full_like(within, np.nan)
    return Uncertainty(cost, freedom, covariance, between, ratio if np.isfinite(ratio) else None)


def _firth_ratio(estimate: Estimate) -> float:
    if estimate.method == "firth" and estimate.converged:
        with suppress(SeveralPeaks):
            return penalised_ratio(estimate.objective, estimate.solution)
    return np.nan


def _of_one(estimate: Estimate, cohort: Cohort, standardised: bool) -> Uncertainty:
    objective, rows = estimate.objective, len(cohort)
    cost, information = float(estimate.solution.cost[0]), estimate.solution.hessian[0] * rows
    if estimate.method == "firth":
        cost = float(objective.evaluate(estimate.theta[None]).cost[0])
        information = np.asarray(objective.evaluate(estimate.solution.theta, curvature=True).hessian)[0] * rows
    covariance = _covariance(information, objective.ridge or min(objective.lasso**2 / 2, 1), estimate.converged)
    if objective.ridge:
        freedom = float((covariance * information).sum())
    else:
        freedom = 1 + int(np.count_nonzero(estimate.theta[1:]))
    if not estimate.converged:
        return Uncertainty(cost, freedom, covariance)
    choice: Floats | float = 0.0
    if objective.ridge and estimate.search and standardised:
        covariance, choice = _over_strengths(objective, estimate.search, estimate.theta, information)
    if cohort.clustered:
        covariance = _cluster_robust(covariance, estimate, cohort)
    return Uncertainty(cost, freedom, covariance + choice)


def _over_strengths(
    objective: Objective, search: LambdaSearch, theta: Floats, information: Floats
) -> tuple[Floats, Floats]:
    """A ridge whose λ was chosen from the data: the mean covariance over the λs, and their fits' spread about `theta`.

    Each λ weighs as its evidence, by Laplace's approximation, under a flat prior on the coefficients' variance.
    """
    strengths, thetas = search.strengths, search.thetas
    loss = replace(objective, ridge=0).evaluate(thetas).cost * objective.matrix.rows
    tilt = information[0, 1:] / information[0, 0]  # the intercept has no penalty, so it is solved for
    sizes, axes = np.linalg.eigh(information[1:, 1:] - np.outer(tilt, information[0, 1:]))
    ratios = np.maximum(sizes, 0) / strengths[:, None]
    penalty = strengths * np.vecdot(thetas[:, 1:], thetas[:, 1:])
    evidence = -loss - (penalty + np.log1p(ratios).sum(axis=1)) / 2 - np.log(strengths)
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()
    root = np.vstack([-tilt @ axes, axes]) * np.sqrt(weights / strengths @ (1 / (1 + ratios)))
    within = root @ root.T
    within[0, 0] += 1 / information[0, 0]
    away = (thetas + _mean_less_mode(objective, theta, within) - theta) * np.sqrt(weights)[:, None]
    return within, away.T @ away


def _mean_less_mode(objective: Objective, theta: Floats, covariance: Floats) -> Floats:
    """With strong effects the posterior is skewed away from zero. This is the shift of its mean, to first order."""

    def skew(block: Floats, _rows: slice) -> Sums:
        risks = sigmoid(theta @ block)
        return (block @ (np.einsum("ij,ij->j", covariance @ block, block) * risks * (1 - risks) * (risks - 0.5)),)

    return np.asarray(covariance @ objective.matrix.total(skew)[0])


def _cluster_robust(covariance: Floats, estimate: Estimate, cohort: Cohort) -> Floats:
    """The sandwich estimate over patients, with the usual correction for having few of them.

    A penalty's share of the covariance is a prior's, which repeated rows do not affect.
    """
    matrix, patient_of = estimate.objective.matrix, patients_of(cohort)[0]
    risks, count = sigmoid(matrix.times(estimate.theta)), int(patient_of.max()) + 1
    scores, information = np.zeros((count, matrix.width)), np.zeros_like(covariance)
    for rows in matrix.blocks:
        checkpoint()
        block = matrix.block(rows)
        np.add.at(scores, patient_of[rows], (block * (risks[rows] - cohort.diseased[rows])).T)
        information += (block * (risks[rows] * (1 - risks[rows]))) @ block.T
    if count <= matrix.width:
        message = _("{terms:,} terms cannot be estimated from {rows:,} patients, however many rows each has.")
        raise Refusal(message.format(terms=matrix.width - 1, rows=count))
    spread = scores.T @ scores * count / (count - matrix.width)
    robust = covariance + covariance @ (spread - information) @ covariance
    # Separated patients leave almost no residual, which would pass for certainty.
    return robust if estimate.method != "firth" else covariance * len(cohort) / count


def _covariance(information: Floats, prior_precision: float, converged: bool) -> Floats:
    """The inverse information, with a penalty counted as a prior. Short of the optimum it means nothing."""
    if not converged:
        return np.full_like(information, np.nan)
    root = np.sqrt(information.diagonal() + prior_precision * np.minimum(np.arange(len(information)), 1))
    scale = np.outer(root, root)
    correlations = information / scale
    np.fill_diagonal(correlations, 1)  # which adds the prior
    with suppress(np.linalg.LinAlgError):
        inflation = positive_inverse(correlations)
        if inflation.max() < MOST_INFLATION:
            inflation /= scale
            return inflation
    raise Refusal(
        _(
            "The terms of this model are so nearly dependent that rounding would spoil its intervals. "
            "Choose fewer terms or a ridge penalty, keep standardising on, and check for extreme values."
        )
    )

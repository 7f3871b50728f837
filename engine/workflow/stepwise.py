"""The ways to drop predictors: a univariable screen, backward elimination and the lasso.

Each takes one cohort, or the imputed copies of one, and judges whole predictors with all of their terms.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats
from ..cohort.cohort import Cohort
from ..design.matrix import Matrix
from ..design.terms import term_name
from ..progress import checkpoint
from ..solvers.newton import newton
from ..solvers.objective import Objective, Point, signs_of
from ..solvers.path import LambdaSearch
from ..solvers.steps import newton_step
from .estimation import search_on_patients
from .expansion import expand
from .pooling import pool_chi_squares
from .recipe import Recipe

MOST_COPIES = 5  # of an imputed cohort that the lasso is run on
MOST_STEPS = 25  # a separated fit never ends, but its deviance has settled by then
BATCH_CELLS = 2**22
# Backward elimination refits only those predictors whose Wald statistic leaves them a chance of being the weakest.
CONTENDERS = 3


@dataclass(frozen=True)
class Move:
    """One predictor's test. The lasso has none, so its figures are NaN."""

    predictor: str
    dropped: bool
    statistic: float = math.nan  # the likelihood-ratio χ²
    freedom: int = 0
    p: float = math.nan


@dataclass(frozen=True, eq=False)
class _Submodels:
    """A problem for `newton` in which each member may use only its own terms."""

    objective: Objective
    allowed: Flags  # members by terms
    costly: bool = False

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        return self.objective.evaluate(theta, curvature)

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        inside = self.allowed[:, :, None] & self.allowed[:, None, :]
        return newton_step(gradient * self.allowed, hessian * inside, (~self.allowed).astype(float))

    def take(self, members: Flags) -> "_Submodels":
        return replace(self, allowed=self.allowed[members])


class _Likelihoods:
    """The candidates' terms on each copy of the cohort, and which terms belong to which predictor."""

    def __init__(self, cohorts: Sequence[Cohort], recipe: Recipe) -> None:
        expansion = expand(cohorts[0], replace(recipe, penalty="none", strength=None))
        design, self.cohort = expansion.learnt.matrix.design, expansion.cohort
        matrices = [expansion.learnt.matrix]
        matrices += [Matrix(design, cohort.with_predictors(expansion.positions).columns) for cohort in cohorts[1:]]
        self.objectives = [Objective(matrix, signs_of(self.cohort.diseased)) for matrix in matrices]
        self.owns = np.zeros((len(self.cohort.variables), len(design.terms)), dtype=bool)
        for row, term in enumerate(design.terms):
            self.owns[[factor.variable for factor in term], row] = True

    def fit(self, allowed: Flags, starts: Floats) -> tuple[Floats, Floats, Floats]:
        """By copy and member: the deviance, the coefficients and their information."""
        rows = len(self.cohort)
        size = max(BATCH_CELLS // max(rows, allowed.shape[1] ** 2), 1)
        batches = [slice(first, first + size) for first in range(0, len(allowed), size)]
        solutions = [
            [
                newton(_Submodels(objective, allowed[batch]), start[batch], tolerance=1e-10, most_steps=MOST_STEPS)
                for batch in batches
            ]
            for objective, start in zip(self.objectives, starts * allowed, strict=True)
        ]
        cost, theta, hessian = (
            np.array([np.concatenate([getattr(solution, name) for solution in copy]) for copy in solutions])
            for name in ("cost", "theta", "hessian")
        )
        return 2 * rows * cost, theta, rows * hessian

    def null_start(self, members: int) -> Floats:
        return np.tile(self.objectives[0].null_model(), (len(self.objectives), members, 1))


def screen(cohorts: Sequence[Cohort], recipe: Recipe, forced: Collection[str], p: float) -> list[Move]:
    """Each predictor alone against the intercept."""
    moves = []
    for position, variable in enumerate(cohorts[0].variables):
        checkpoint()
        column = cohorts[0].columns[position]
        if column.min() == column.max():
            moves.append(Move(variable.name, dropped=variable.name not in forced))
            continue
        alone = _Likelihoods([cohort.with_predictors([position]) for cohort in cohorts], recipe)
        allowed = np.array([~alone.owns[0], np.ones_like(alone.owns[0])])
        deviances = alone.fit(allowed, alone.null_start(2))[0]
        move = _test(variable.name, deviances[:, 0] - deviances[:, 1], int(alone.owns.sum()))
        moves.append(replace(move, dropped=not move.p < p and variable.name not in forced))
    return moves


def eliminate(cohorts: Sequence[Cohort], recipe: Recipe, forced: Collection[str], p: float | None) -> list[Move]:
    """Drop the weakest predictor while that lowers AIC, or while its p is `p` or more. The last move may keep one."""
    likelihoods = _Likelihoods(cohorts, recipe)
    names = [variable.name for variable in likelihoods.cohort.variables]
    free = [position for position, name in enumerate(names) if name not in forced]
    allowed = np.ones(likelihoods.owns.shape[1], dtype=bool)
    deviance, theta, information = (part[:, 0] for part in likelihoods.fit(allowed[None], likelihoods.null_start(1)))

    def weakness(move: Move) -> float:
        return move.p - p if p else 2 * move.freedom - move.statistic

    moves: list[Move] = []
    while free:
        checkpoint()
        terms = likelihoods.owns[free] & allowed
        wald, starts = _without_each(theta, information, allowed, terms)
        guesses = [_test(names[position], wald[:, row], int(terms[row].sum())) for row, position in enumerate(free)]
        order = sorted(range(len(free)), key=lambda row: -weakness(guesses[row]))
        # Wald's statistic can be far too small, so the most promising may prove strong: then the next are tried.
        for count in (CONTENDERS, len(free)):
            rows = order[:count]
            deviances, thetas, informations = likelihoods.fit(allowed & ~terms[rows], starts[:, rows])
            tests = [
                _test(names[free[row]], deviances[:, member] - deviance, int(terms[row].sum()))
                for member, row in enumerate(rows)
            ]
            weakest = max(range(len(rows)), key=lambda member: weakness(tests[member]))
            if count >= len(free) or weakness(tests[weakest]) > max(weakness(guesses[order[count]]), 0):
                break
        moves.append(replace(tests[weakest], dropped=weakness(tests[weakest]) >= 0))
        if not moves[-1].dropped:
            break
        allowed = allowed & ~terms[rows[weakest]]
        deviance, theta, information = deviances[:, weakest], thetas[:, weakest], informations[:, weakest]
        del free[rows[weakest]]
    return moves


def _without_each(theta: Floats, information: Floats, allowed: Flags, terms: Flags) -> tuple[Floats, Floats]:
    """By copy and predictor: Wald's statistic, and the coefficients to expect once its `terms` are zero."""
    padding = np.diag(np.where(allowed, 1e-8, 1.0))
    covariance = np.linalg.inv(information * np.outer(allowed, allowed) + padding)
    wald, starts = np.empty((len(theta), len(terms))), np.empty((len(theta), *terms.shape))
    for row, own in enumerate(terms):
        pull = np.linalg.solve(covariance[:, own][:, :, own], theta[:, own, None])[:, :, 0]
        wald[:, row] = np.vecdot(pull, theta[:, own])
        starts[:, row] = theta - np.matvec(covariance[:, :, own], pull)
    # Far from quadratic, as under separation, zero is the safer start.
    return wald, starts * (np.abs(starts).max(axis=2, keepdims=True) < 10)


def _test(name: str, statistics: Floats, freedom: int) -> Move:
    """From one χ² per copy of the cohort."""
    statistic, p = pool_chi_squares(statistics, freedom)
    return Move(name, False, statistic, freedom, p)


def lasso_survivors(
    cohorts: Sequence[Cohort], recipe: Recipe, forced: Collection[str], one_error: bool
) -> tuple[list[Move], LambdaSearch, tuple[str, ...]]:
    """A predictor stays if one of its terms does, in at least half of the copies. The path is the first copy's."""
    lasso = Recipe(recipe.degree, recipe.splines, recipe.interactions, "lasso", seed=recipe.seed)
    votes = dict.fromkeys((variable.name for variable in cohorts[0].variables), 0)
    paths = []
    for cohort in cohorts[:MOST_COPIES]:
        expansion = expand(cohort, lasso)
        matrix, variables = expansion.learnt.matrix, expansion.cohort.variables
        search = search_on_patients(cohort, Objective(matrix, signs_of(cohort.diseased)), "lasso", recipe.seed)
        theta = search.thetas[search.within_one_error if one_error else search.best]
        used = {
            factor.variable for term, value in zip(matrix.design.terms, theta, strict=True) if value for factor in term
        }
        for position in used:
            votes[variables[position].name] += 1
        paths.append((search, tuple(term_name(term, variables) for term in matrix.design.terms[1:])))
    return [Move(name, 2 * count < len(paths) and name not in forced) for name, count in votes.items()], *paths[0]

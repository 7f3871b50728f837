"""The ways to drop predictors: a univariable screen, backward elimination and the lasso.

Each takes one cohort, or the imputed copies of one, and judges whole predictors with all of their terms.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..cohort.cohort import Cohort
from ..design.matrix import Matrix
from ..design.terms import term_name
from ..parallel import in_parallel
from ..progress import checkpoint
from ..solvers.newton import newton
from ..solvers.objective import Objective, Point, signs_of
from ..solvers.path import LambdaSearch
from ..solvers.steps import newton_step
from .estimation import search_on_patients
from .expansion import expand
from .imputation import Completions
from .pooling import pool_chi_squares
from .recipe import Recipe

MOST_COPIES = 5  # of an imputed cohort that the lasso is run on
MOST_STEPS = 25  # a separated fit never ends, but its deviance has settled by then
LAST_GAIN = 1e-4  # in deviance: a step that promises less is the last, and its gain is taken on trust
BATCH_CELLS = 2**22
HELD_CELLS = 2**22  # of all the imputed copies together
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

    @property
    def costly(self) -> bool:
        return self.objective.costly

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        return self.objective.evaluate(theta, curvature)

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        inside = self.allowed[:, :, None] & self.allowed[:, None, :]
        return newton_step(gradient * self.allowed, hessian * inside, (~self.allowed).astype(float))

    def take(self, members: Flags) -> _Submodels:
        return replace(self, allowed=self.allowed[members])


def copies_to_hold(cohort: Cohort) -> int:
    return HELD_CELLS // (len(cohort) * len(cohort.variables))


def _row_worth(cohort: Cohort) -> float:
    """What a row counts for in a test, on the cautious view that a patient's further rows add nothing."""
    if not cohort.clustered:
        return 1.0
    distinct = np.unique(cohort.rows, return_index=True)[1]  # a patient whom a resample draws twice counts twice
    sizes = np.bincount(cohort.patient_ids[distinct])
    return float(sizes.sum() / (sizes @ sizes))


class _Likelihoods:
    """The candidates' terms on each copy of the cohort, and which terms belong to which predictor."""

    def __init__(self, completions: Completions, recipe: Recipe) -> None:
        expansion = expand(completions[0], replace(recipe, penalty="none", strength=None))
        design, self.cohort = expansion.learnt.matrix.design, expansion.cohort
        self._copies = completions.with_predictors(expansion.positions)
        self._first = Objective(expansion.learnt.matrix, signs_of(self.cohort.diseased))
        self._row_worth = _row_worth(self.cohort)
        self._held: list[Objective] = []
        if len(completions) <= max(copies_to_hold(self.cohort), 1):
            self._held = [self._first, *map(self._objective, self._copies[1:])]
        else:
            self._first.matrix.rest()
        self.owns = np.zeros((len(self.cohort.variables), len(design.terms)), dtype=bool)
        for row, term in enumerate(design.terms):
            self.owns[[factor.variable for factor in term], row] = True

    def _objective(self, copy: Cohort) -> Objective:
        return replace(self._first, matrix=Matrix(self._first.matrix.design, copy.columns))

    def _objectives(self) -> Iterator[Objective]:
        """One per copy. Copies that are too large to hold together take turns in the same memory."""
        if self._held:
            yield from self._held
            return
        for objective in map(self._objective, self._copies.in_place_of(self.cohort)):
            objective.matrix.rest()
            yield objective

    def fit(self, allowed: Flags, starts: Floats) -> tuple[Floats, ...]:
        """By copy and member: the deviance, the coefficients and their information."""
        rows = len(self.cohort)
        size = max(BATCH_CELLS // max(rows, allowed.shape[1] ** 2), 1)
        batches = [slice(first, first + size) for first in range(0, len(allowed), size)]
        solve = partial(newton, tolerance=max(LAST_GAIN / rows, 1e-10), most_steps=MOST_STEPS)
        solutions = [
            [solve(_Submodels(objective, allowed[batch]), start[batch]) for batch in batches]
            for objective, start in zip(self._objectives(), starts * allowed, strict=True)
        ]
        cost, theta, hessian, step, converged = (
            np.array([np.concatenate([getattr(solution, name) for solution in copy]) for copy in solutions])
            for name in ("cost", "theta", "hessian", "last_step", "converged")
        )
        last_gain = np.where(converged, np.vecdot(step, np.matvec(hessian, step)), 0)
        worth = rows * self._row_worth
        return worth * (2 * cost - last_gain), theta, worth * hessian

    def reach(self, covariances: Floats) -> Floats:
        """By copy: the largest standard error of any patient's logit."""

        def largest(matrix: Matrix, covariance: Floats) -> float:
            def in_block(rows: slice) -> float:
                block = matrix.block(rows)
                return float(np.einsum("ij,ij->j", covariance @ block, block).max())

            return max(in_parallel(in_block, matrix.blocks))

        pairs = zip(self._objectives(), covariances, strict=True)
        return np.sqrt([largest(objective.matrix, covariance) for objective, covariance in pairs])

    def null_start(self, members: int) -> Floats:
        return np.tile(self._first.null_model(), (len(self._copies), members, 1))

    def full_start(self) -> Floats:
        """For the model with every term. A few steps on the first copy save as many on each of the others."""
        if len(self._copies) == 1:
            return self.null_start(1)
        rough = newton(self._first, self._first.null_model(), rough=True, most_steps=3)
        return np.tile(rough.theta, (len(self._copies), 1, 1))


def screen(completions: Completions, recipe: Recipe, forced: Collection[str], p: float) -> list[Move]:
    """Each predictor alone against the intercept."""
    moves = []
    for position, variable in enumerate(completions.observed.variables):
        checkpoint()
        copies = completions.with_predictors([position])
        (column,) = copies[0].columns
        if column.min() == column.max():
            moves.append(Move(variable.name, dropped=variable.name not in forced))
            continue
        alone = _Likelihoods(copies, recipe)
        allowed = np.array([~alone.owns[0], np.ones_like(alone.owns[0])])
        deviances = alone.fit(allowed, alone.null_start(2))[0]
        freedom = alone.owns.sum(axis=1)
        statistic, chance = (each.item() for each in pool_chi_squares(deviances[:, :1] - deviances[:, 1:], freedom))
        dropped = not chance < p and variable.name not in forced
        moves.append(Move(variable.name, dropped, statistic, freedom.item(), chance))
    return moves


def eliminate(completions: Completions, recipe: Recipe, forced: Collection[str], p: float | None) -> list[Move]:
    """Drop the weakest predictor while that lowers AIC, or while its p is `p` or more. The last move may keep one."""
    likelihoods = _Likelihoods(completions, recipe)
    names = [variable.name for variable in likelihoods.cohort.variables]
    free = [position for position, name in enumerate(names) if name not in forced]
    allowed = np.ones(likelihoods.owns.shape[1], dtype=bool)
    deviance, theta, information = (part[:, 0] for part in likelihoods.fit(allowed[None], likelihoods.full_start()))

    def tested(statistics: Floats, freedom: Indices) -> tuple[Floats, Floats, Floats]:
        """Per predictor: χ², p, and a weakness that is zero or more if it should go."""
        statistic, chance = pool_chi_squares(statistics, freedom)
        return statistic, chance, chance - p if p else 2 * freedom - statistic

    moves: list[Move] = []
    while free:
        checkpoint()
        terms = likelihoods.owns[free] & allowed
        freedom = terms.sum(axis=1)
        covariance = _covariance(information, allowed)
        wald, starts = _without_each(theta, covariance, terms)
        guessed = tested(wald, freedom)[2]
        order = np.argsort(-guessed, kind="stable")
        rows, others = order[:CONTENDERS], order[CONTENDERS:]
        fits = likelihoods.fit(allowed & ~terms[rows], starts[:, rows])
        statistic, chance, weakness = tested(fits[0] - deviance[:, None], freedom[rows])
        # Wald's statistic can be far too small, so the most promising may prove strong: then the next are tried.
        if len(others) and not weakness.max() > max(guessed[others[0]], 0):
            hoped = np.fmax(guessed, tested(_least_ratio(wald, likelihoods.reach(covariance)), freedom)[2])
            if len(others := others[hoped[others] >= weakness.max()]):
                rows, more = np.append(rows, others), likelihoods.fit(allowed & ~terms[others], starts[:, others])
                fits = tuple(np.concatenate(pair, axis=1) for pair in zip(fits, more, strict=True))
                statistic, chance, weakness = tested(fits[0] - deviance[:, None], freedom[rows])
        weakest = int(weakness.argmax())
        row, dropped = rows[weakest], bool(weakness[weakest] >= 0)
        moves.append(
            Move(names[free[row]], dropped, float(statistic[weakest]), int(freedom[row]), float(chance[weakest]))
        )
        if not dropped:
            break
        allowed = allowed & ~terms[row]
        deviance, theta, information = (part[:, weakest] for part in fits)
        del free[row]
    return moves


def _covariance(information: Floats, allowed: Flags) -> Floats:
    """By copy, and zero for the terms that have gone."""
    inside = np.outer(allowed, allowed)
    return np.asarray(np.linalg.inv(information * inside + np.diag(np.where(allowed, 1e-8, 1.0))) * inside)


def _least_ratio(wald: Floats, reach: Floats) -> Floats:
    """The smallest likelihood-ratio χ² that can go with each of Wald's, by copy and predictor.

    A move of r standard errors shifts no logit by more than reach·r, and so leaves at least exp(−reach·r) of the
    curvature. This is that curvature integrated twice.
    """
    shift = reach[:, None] * np.sqrt(np.maximum(wald, 0))
    return np.asarray(2 * (np.expm1(-shift) + shift) / reach[:, None] ** 2)


def _without_each(theta: Floats, covariance: Floats, terms: Flags) -> tuple[Floats, Floats]:
    """By copy and predictor: Wald's statistic, and the coefficients to expect once its `terms` are zero."""
    pulls, sizes = np.zeros((len(theta), *terms.shape)), terms.sum(axis=1)
    for size in set(sizes.tolist()):  # predictors with equally many terms are solved together
        rows = np.flatnonzero(sizes == size)
        own = terms[rows].nonzero()[1].reshape(len(rows), size)
        blocks = covariance[:, own[:, :, None], own[:, None, :]]
        pulls[:, rows[:, None], own] = np.linalg.solve(blocks, theta[:, own, None])[..., 0]
    starts = theta[:, None] - pulls @ covariance.mT
    # Far from quadratic, as under separation, zero is the safer start.
    return np.matvec(pulls, theta), starts * (np.abs(starts).max(axis=2, keepdims=True) < 10)


def lasso_survivors(
    completions: Completions, recipe: Recipe, forced: Collection[str], one_error: bool
) -> tuple[list[Move], LambdaSearch, tuple[str, ...]]:
    """A predictor stays if one of its terms does, in at least half of the copies. The path is the first copy's."""
    lasso = Recipe(recipe.degree, recipe.splines, recipe.interactions, "lasso", seed=recipe.seed)
    votes = dict.fromkeys((variable.name for variable in completions.observed.variables), 0)
    paths = []
    for cohort in completions.at_most(MOST_COPIES):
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

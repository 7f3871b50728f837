"""Terms and coefficients for the imputed copies of a cohort, which must all have the same model to be pooled."""

from dataclasses import replace
from itertools import islice

import numpy as np

from ..cohort.cohort import Cohort
from ..cohort.gaps import gaps_of, rows_with_gaps
from ..design.design import Design
from ..design.learning import Learnt, learn_design
from ..design.matrix import Matrix, spread_sample
from ..design.terms import is_two_valued, plan_terms
from ..progress import checkpoint, subtask
from .estimation import Estimate, estimate, firth_near
from .expansion import Expansion, expand, refusing_overflow
from .imputation import Completions
from .joint import MOST_ROWS
from .recipe import Recipe
from .trace import Trace

SPARE_ROWS = 10  # beyond two per number, for a dependence among the complete rows to be no accident


def redundant_numbers(cohort: Cohort) -> list[int]:
    """Numbers with gaps that are a sum or multiple of others wherever all are known.

    Imputed values would break the dependence, and their noise alone would then decide the coefficients.
    """
    if cohort.incomplete is None:
        return []
    sample = cohort.take(spread_sample(np.arange(len(cohort)), MOST_ROWS))
    gaps = [np.count_nonzero(gaps_of(column)) for column in sample.columns]
    numbers = [position for position, variable in enumerate(cohort.variables) if not variable.levels]
    if len(numbers) < 2:
        return []
    complete = sample.take(np.flatnonzero(~rows_with_gaps(sample.with_predictors(numbers).columns)))
    if len(complete) < 2 * len(numbers) + SPARE_ROWS:
        return []
    order = sorted((each for each in numbers if not is_two_valued(complete.columns[each])), key=gaps.__getitem__)
    if len(order) < 2:
        return []
    complete = complete.with_predictors(order)
    with refusing_overflow(complete):
        collinear = learn_design(complete, *plan_terms(complete, 1, (), ()), penalised=False).collinear
    return [position for term in collinear if gaps[position := order[term[0].variable]]]


def expand_copies(completions: Completions, recipe: Recipe) -> Expansion:
    """An interaction's cell may be empty in some copies only, so the copy that allows fewest terms decides."""
    if not recipe.interactions or len(completions) == 1:
        return expand(completions[0], recipe)
    fewest = min((expand(copy, recipe) for copy in completions), key=lambda each: each.learnt.matrix.width)
    cohort = completions[0].with_predictors(fewest.positions)
    learnt = replace(fewest.learnt, matrix=Matrix(fewest.learnt.matrix.design, cohort.columns), pilot=None)
    return replace(fewest, cohort=cohort, learnt=learnt)


def estimate_copies(
    completions: Completions, expansion: Expansion, recipe: Recipe, trace: Trace | None
) -> tuple[Estimate, ...]:
    """The first copy chooses λ, and one separated copy takes them all to Firth's method.

    To save memory, each result holds the first copy's matrix: `on_copy` gives it its own.
    """
    if len(completions) == 1:
        return (estimate(expansion.cohort, expansion.learnt, recipe, trace),)
    expansion.learnt.matrix.rest()
    first = estimate(expansion.cohort, expansion.learnt, recipe, trace)
    estimates, design = [first], expansion.learnt.matrix.design
    later = replace(recipe, strength=first.objective.ridge or first.objective.lasso) if first.search else recipe
    # A limit on the steps is a limit from the usual start. Raw terms have coefficients of another scale.
    start = first.solution.theta if first.converged and recipe.standardize and not recipe.iterations else None
    for copy in islice(completions.in_place_of(expansion.cohort), 1, None):
        checkpoint(len(estimates) / len(completions))
        if estimates[-1].separation and not first.separation:
            continue  # rather than break, so that the first copy is put back
        with subtask():
            if first.method == "firth":
                own = firth_near(copy, _matrix(design, copy), first.solution.theta[0])
                own = replace(own, separation=first.separation)
            else:
                own = estimate(copy, Learnt(_matrix(design, copy), (), (), None, start), later)
        estimates.append(replace(own, objective=first.objective))
    if (separation := estimates[-1].separation) and not first.separation:
        again = estimate_copies(completions, expansion, Recipe(penalty="firth"), trace)
        return tuple(replace(each, separation=separation) for each in again)
    return tuple(estimates)


def on_copy(each: Estimate, copy: Cohort) -> Estimate:
    return replace(each, objective=replace(each.objective, matrix=_matrix(each.design, copy)))


def _matrix(design: Design, copy: Cohort) -> Matrix:
    matrix = Matrix(design, copy.columns)
    matrix.rest()
    return matrix


def pooled(estimates: tuple[Estimate, ...]) -> Estimate:
    if len(estimates) == 1:
        return estimates[0]
    first = estimates[0]
    return replace(
        first,
        theta=np.mean([each.theta for each in estimates], axis=0),
        solution=replace(first.solution, converged=np.array([all(each.converged for each in estimates)])),
        several_peaks=any(each.several_peaks for each in estimates),
        pooled=True,
    )

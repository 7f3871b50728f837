"""The step from predictors to terms: knots, scales, and setting aside what adds nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..cohort.cohort import Cohort
from ..design.learning import Learnt, learn_design
from ..design.terms import Term, plan_terms, term_name
from ..errors import Refusal
from ..i18n import _
from .recipe import Recipe

LARGEST_RAW_TERM = 1e60


@dataclass(frozen=True, eq=False)
class Expansion:
    cohort: Cohort  # without the predictors that add nothing
    positions: list[int]  # of its predictors in the cohort that was given
    learnt: Learnt
    constant: tuple[str, ...]  # titles of the predictors and terms that were set aside
    collinear: tuple[str, ...]


def expand(cohort: Cohort, recipe: Recipe) -> Expansion:
    learnt, everything = _learn_terms(cohort, recipe), range(len(cohort.variables))
    used = sorted(_predictors_of(learnt.matrix.design.terms))
    if len(used) == len(everything):
        constant, collinear = (
            tuple(term_name(term, cohort.variables) for term in terms) for terms in (learnt.constant, learnt.collinear)
        )
        return Expansion(cohort, used, learnt, constant, collinear)
    rest, copies = expand(cohort.with_predictors(used), recipe), _predictors_of(learnt.collinear)
    unused = {position: cohort.variables[position].title for position in everything if position not in used}
    return Expansion(
        rest.cohort,
        [used[position] for position in rest.positions],
        rest.learnt,
        (*(title for position, title in unused.items() if position not in copies), *rest.constant),
        (*(title for position, title in unused.items() if position in copies), *rest.collinear),
    )


def _predictors_of(terms: tuple[Term, ...]) -> set[int]:
    """Those whose own straight term, or a level of which, is among `terms`."""
    return {term[0].variable for term in terms if len(term) == 1 and not term[0].curved}


def _learn_terms(cohort: Cohort, recipe: Recipe) -> Learnt:
    if not cohort.variables:
        raise Refusal(_("No predictor varies from patient to patient, so there is nothing to learn from."))
    terms, knots = plan_terms(cohort, recipe.degree, recipe.splines, recipe.interactions, recipe.knots)
    if len(terms) > len(cohort) and not recipe.penalised:
        raise Refusal(
            _(
                "{terms:,} terms cannot be estimated from {rows:,} patients. "
                "Choose fewer predictors, or a ridge or lasso penalty."
            ).format(terms=len(terms) - 1, rows=len(cohort))
        )
    with refusing_overflow(cohort):
        if not recipe.standardize and _largest_raw_term(cohort, recipe) > LARGEST_RAW_TERM:
            raise FloatingPointError
        return learn_design(cohort, terms, knots, recipe.penalised)


@contextmanager
def refusing_overflow(cohort: Cohort) -> Iterator[None]:
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except FloatingPointError:
        largest = int(np.argmax([np.abs(column).max() for column in cohort.columns]))
        message = _("“{name}” holds numbers too large to compute with.")
        raise Refusal(message.format(name=cohort.variables[largest].title)) from None


def _largest_raw_term(cohort: Cohort, recipe: Recipe) -> float:
    return float(max(np.abs(column, dtype=float).max() for column in cohort.columns) ** max(recipe.degree, 2))

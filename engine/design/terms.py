"""Which terms a model has: one per number, one per level of a category, and the curves and products asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from math import comb
from typing import Literal

import numpy as np

from ..arrays import Values
from ..cohort.cohort import Cohort, Variable
from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_TERMS
from ..progress import checkpoint

KNOT_QUANTILES = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}  # Harrell's
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Factor:
    """A function of one predictor: its `index`-th power, the indicator of level `index`, or that spline piece."""

    variable: int
    kind: Literal["power", "level", "spline"]
    index: int

    @property
    def curved(self) -> bool:
        return self.kind == "spline" or (self.kind == "power" and self.index > 1)


Term = tuple[Factor, ...]  # a product of factors; the empty product is the intercept
Knots = tuple[tuple[float, ...], ...]  # per predictor; empty where it has no spline


def is_product(term: Term) -> bool:
    """Whether the term multiplies predictors, by each other or by themselves."""
    return len(term) > 1 or (len(term) == 1 and term[0].kind == "power" and term[0].index > 1)


def term_name(term: Term, variables: Sequence[Variable], names: Sequence[str] | None = None) -> str:
    """The term in words; `names` stand in for the predictors' titles."""

    def part(factor: Factor) -> str:
        variable = variables[factor.variable]
        name = names[factor.variable] if names else variable.title
        if factor.kind == "level":
            return f"{name}: {variable.levels[factor.index]}"
        if factor.kind == "spline":
            return name + "′" * (factor.index + 1)
        return name + (str(factor.index).translate(SUPERSCRIPTS) if factor.index > 1 else "")

    return " × ".join(map(part, term)) or _("Intercept")


def plan_terms(
    cohort: Cohort, degree: int, splines: Sequence[str], interactions: Sequence[tuple[str, str]], knot_count: int = 4
) -> tuple[tuple[Term, ...], Knots]:
    """The intercept, each predictor's own terms in order, polynomial terms by degree, then interactions."""
    pairs = list(zip(cohort.variables, cohort.columns, strict=True))
    knots = tuple(
        _knots(variable, column, knot_count) if variable.name in splines else () for variable, column in pairs
    )
    own = [_own_factors(position, variable, knots[position]) for position, variable in enumerate(cohort.variables)]
    # A number with two values is a category in all but name: its powers say nothing new.
    curved = [
        position
        for position, (variable, column) in enumerate(pairs)
        if degree > 1 and not variable.levels and not knots[position] and not is_two_valued(column)
    ]
    _check_count(sum(map(len, own)) + comb(len(curved) + degree, degree) - 1 - len(curved))

    terms: list[Term] = [(), *((factor,) for factors in own for factor in factors)]
    for order in range(2, degree + 1):
        for members in combinations_with_replacement(curved, order):
            terms.append(tuple(Factor(position, "power", power) for position, power in Counter(members).items()))
    position_of = {variable.name: position for position, variable in enumerate(cohort.variables)}
    for names in interactions:
        if all(name in position_of for name in names):
            first, second = sorted(position_of[name] for name in names)
            _check_count(len(own[first]) * len(own[second]))
            # Products of two spline pieces cost many terms and describe only the corners of the data.
            terms += [pair for pair in product(own[first], own[second]) if not (pair[0].curved and pair[1].curved)]
    unique = tuple(dict.fromkeys(terms) if interactions else terms)
    _check_count(len(unique) - 1)
    return unique, knots


def _own_factors(position: int, variable: Variable, knots: tuple[float, ...]) -> list[Factor]:
    if variable.levels:
        return [Factor(position, "level", level) for level in range(1, len(variable.levels))]
    return [Factor(position, "power", 1), *(Factor(position, "spline", piece) for piece in range(len(knots) - 2))]


def is_two_valued(column: Values) -> bool:
    checkpoint()
    return bool(((column == column.min()) | (column == column.max())).all())


def _knots(variable: Variable, column: Values, count: int) -> tuple[float, ...]:
    if variable.levels:
        raise Refusal(_("“{name}” is a category; only a number can have a spline.").format(name=variable.title))
    checkpoint()
    knots = np.unique(np.quantile(column, KNOT_QUANTILES[count]))
    if len(knots) < 3 or is_two_valued(column):
        raise Refusal(_("“{name}” has too few different values for a spline.").format(name=variable.title))
    return tuple(knots.tolist())


def _check_count(count: int) -> None:
    if count > MAX_TERMS:
        raise Refusal(
            _(
                "This model would have {count:,} terms; the limit is {limit:,}. "
                "Choose fewer predictors or a lower degree."
            ).format(count=count, limit=MAX_TERMS)
        )

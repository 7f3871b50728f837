"""The map from a patient's values to the numbers that the coefficients multiply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from math import comb
from operator import mul
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Values, Vector
from .terms import Factor, Knots, Term, is_product


@dataclass(frozen=True, eq=False)
class Design:
    """Predictors are centred and scaled before they are multiplied; each term is then centred and scaled."""

    terms: tuple[Term, ...]
    knots: Knots
    centre: Vector
    scale: Vector
    term_centre: Vector
    term_scale: Vector

    @classmethod
    def unscaled(cls, terms: tuple[Term, ...], knots: Knots) -> Self:
        return cls(terms, knots, np.zeros(len(knots)), np.ones(len(knots)), np.zeros(len(terms)), np.ones(len(terms)))

    @cached_property
    def products(self) -> tuple[bool, ...]:
        return tuple(map(is_product, self.terms))

    def expand(self, columns: Sequence[Values]) -> Floats:
        """One row per term and one column per patient, before the terms are scaled."""
        scaled: dict[Factor, Values] = {}

        def inside_product(factor: Factor) -> Values:
            if factor not in scaled:
                scaled[factor] = self._scaled_factor(factor, columns[factor.variable])
            return scaled[factor]

        size = len(columns[0])
        rows: list[Values] = [np.ones(size)]
        for term, multiplied in zip(self.terms[1:], self.products[1:], strict=True):
            if multiplied:
                rows.append(reduce(mul, map(inside_product, term)))
            else:
                rows.append(self._factor(term[0], columns[term[0].variable]))
        return np.concatenate(rows, dtype=float).reshape(len(rows), size)

    def encode(self, columns: Sequence[Values]) -> Floats:
        """One row per term and one column per patient, ready for the coefficients."""
        block = self.expand(columns)
        block -= self.term_centre[:, None]
        block *= 1 / self.term_scale[:, None]
        return block

    def keeping(self, kept: Flags) -> Self:
        terms = tuple(term for term, keep in zip(self.terms, kept, strict=True) if keep)
        return replace(self, terms=terms, term_centre=self.term_centre[kept], term_scale=self.term_scale[kept])

    def to_expanded(self) -> Floats:
        """The matrix that turns coefficients of `encode`'s rows into coefficients of `expand`'s."""
        change = np.diag(1 / self.term_scale)
        change[0, 1:] = -self.term_centre[1:] / self.term_scale[1:]
        return change

    def to_own_units(self) -> tuple[tuple[Term, ...], Floats]:
        """The terms with every centring multiplied out, and the matrix that gives their coefficients."""
        pieces = [
            self._multiplied_out(term) if multiplied else {term: 1.0}
            for term, multiplied in zip(self.terms, self.products, strict=True)
        ]
        terms = tuple(dict.fromkeys([*self.terms, *(term for piece in pieces for term in piece)]))
        row_of = {term: row for row, term in enumerate(terms)}
        change = np.zeros((len(terms), len(self.terms)))
        for column, piece in enumerate(pieces):
            for term, weight in piece.items():
                change[row_of[term], column] = weight
        return terms, change @ self.to_expanded()

    def _factor(self, factor: Factor, column: Values) -> Values:
        if factor.kind == "level":
            return np.equal(column, factor.index)
        if factor.kind == "spline":
            return spline_piece(column, self.knots[factor.variable], factor.index)
        return column

    def _scaled_factor(self, factor: Factor, column: Values) -> Values:
        centre, scale = self.centre[factor.variable], self.scale[factor.variable]
        if factor.kind == "power":
            powered: Values = reduce(mul, [(column - centre) / scale] * factor.index)
            return powered
        return np.asarray(self._factor(factor, column) / scale)

    def _multiplied_out(self, term: Term) -> dict[Term, float]:
        def summands(factor: Factor) -> list[tuple[Term, float]]:
            centre, scale = self.centre[factor.variable], self.scale[factor.variable]
            if factor.kind != "power":
                return [((factor,), 1 / scale)]
            top = factor.index
            return [
                (
                    (replace(factor, index=power),) if power else (),
                    comb(top, power) * (-centre) ** (top - power) / scale**top,
                )
                for power in range(top + 1)
            ]

        return {
            tuple(factor for part, _weight in choice for factor in part): reduce(
                mul, (weight for _part, weight in choice)
            )
            for choice in product(*map(summands, term))
        }


def spline_piece(x: Values, knots: Sequence[float], piece: int) -> Floats:
    """A non-linear term of a restricted cubic spline, on the scale of x as in R's rms."""
    own, before_last, last = knots[piece], knots[-2], knots[-1]

    def cube(knot: float) -> Floats:
        beyond: Floats = np.maximum(x - knot, 0)
        return beyond * beyond * beyond

    tail = (cube(last) * (before_last - own) - cube(before_last) * (last - own)) / (last - before_last)
    return (cube(own) + tail) / (last - knots[0]) ** 2

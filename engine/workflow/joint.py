"""How the predictors vary together, in summary figures: a normal distribution of their scores.

A number's score is its normal quantile, so skewness does no harm. A category has a 0/1 score for each level.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Indices, Square, Values, Vector
from ..cohort.cohort import Cohort, Variable
from ..cohort.gaps import gaps_of
from ..design.matrix import row_blocks, spread_sample
from ..progress import checkpoint

MOST_ROWS = 5000  # a larger cohort is summarised from a sample of this size
MOST_QUANTILES = 25
ROWS_PER_QUANTILE = 5  # at least, so that the quantiles do not spell out a small cohort
MOST_SCORED_LEVELS = 12  # rarer levels are told apart by their shares alone
LEAST_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Margin:
    """One predictor's own distribution.

    A category, or a number with two values, has its `values` commonest first, with their `shares`.
    Any other number has no shares, and its `values` are quantiles at even scores from -`reach` to `reach`.
    """

    values: Vector
    shares: Vector
    reach: float = 0.0

    @classmethod
    def of(cls, variable: Variable, column: Values) -> Self:
        observed = column[~gaps_of(column)]
        if not len(observed):
            return cls(np.zeros(1), np.ones(1))
        if variable.levels or ((observed == observed.min()) | (observed == observed.max())).all():
            values, counts = np.unique(observed, return_counts=True)
            order = np.argsort(-counts, kind="stable")
            return cls(values[order].astype(float), counts[order] / len(observed))
        ordered = np.sort(spread_sample(observed, MOST_ROWS))
        size, normal = len(ordered), NormalDist()
        reach = normal.inv_cdf(1 - 0.5 / size)
        scores = np.linspace(-reach, reach, min(max(size // ROWS_PER_QUANTILE, 3), MOST_QUANTILES))
        quantiles = np.interp([normal.cdf(score) * size - 0.5 for score in scores], np.arange(size), ordered)
        width = ordered[3 * size // 4] - ordered[size // 4] or np.ptp(observed)
        rounded = np.round(quantiles, 2 - math.floor(math.log10(width)))  # so as to be no patient's exact value
        return cls(rounded.clip(ordered[0], ordered[-1]), np.zeros(0), reach)

    @property
    def discrete(self) -> bool:
        return len(self.shares) > 0

    @property
    def width(self) -> int:
        """Its number of scores."""
        return min(max(len(self.shares) - 1, 1), MOST_SCORED_LEVELS)

    @cached_property
    def grid(self) -> Floats:
        return np.linspace(-self.reach, self.reach, len(self.values))

    @cached_property
    def scale(self) -> tuple[Floats, Floats]:
        """A number's distinct quantiles and their scores. Tied ones share a score; the variance stays 1."""
        values, tie = np.unique(self.values, return_inverse=True)
        if len(values) == len(self.values) or len(values) == 1:
            return values, self.grid[: len(values)]
        density = np.exp(-(self.grid**2) / 2)
        mass = np.bincount(tie, density)
        scores = np.bincount(tie, density * self.grid) / mass
        return values, scores / math.sqrt(mass @ scores**2 / mass.sum())

    @cached_property
    def unscored(self) -> tuple[Floats, Floats]:
        """The values that a category has when all its scores are 0, and their cumulative shares among themselves."""
        first = min(self.width, len(self.values) - 1)
        return self.values[first:], self.shares[first:].cumsum() / self.shares[first:].sum()

    def scores(self, column: Values) -> Floats:
        """Scores by patients. Those of a gap mean nothing."""
        if self.discrete:
            return np.equal(self.values[: self.width, None], column).astype(float)
        return np.interp(column, *self.scale)[None]


@dataclass(frozen=True, eq=False)
class Joint:
    margins: tuple[Margin, ...]
    mean: Vector  # of the scores, predictor after predictor
    covariance: Square

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """From a cohort that has no gaps."""
        rows = spread_sample(np.arange(len(cohort)), MOST_ROWS)
        margins = margins_of(cohort)
        scores = scores_of(margins, [column[rows] for column in cohort.columns])
        return cls.from_scores(margins, scores, np.ones(len(rows)))

    @classmethod
    def from_scores(cls, margins: tuple[Margin, ...], scores: Values, weights: Floats) -> Self:
        """Correlations between predictors are shrunk, by more as the scores come to outnumber the patients."""
        width, size = scores.shape
        mean, products, shares = np.zeros(width), np.zeros((width, width)), weights / weights.sum()
        for rows in row_blocks(size, width):
            checkpoint()
            block = scores[:, rows].astype(float)
            mean += block @ shares[rows]
            block *= np.sqrt(shares[rows])
            products += block @ block.T
        owners = owners_of(margins)
        shrinkage = np.where(owners[:, None] == owners, 1, size / (size + 1 + width**2 / size))
        return cls(margins, mean, (products - np.outer(mean, mean)) * shrinkage + LEAST_VARIANCE * np.eye(width))

    @cached_property
    def precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.covariance), dtype=float)

    def with_predictors(self, positions: Sequence[int]) -> Self:
        """`positions` ascend."""
        own = np.isin(owners_of(self.margins), positions)
        margins = tuple(self.margins[position] for position in positions)
        return type(self)(margins, self.mean[own], self.covariance[np.ix_(own, own)])

    def suits(self, variables: Sequence[Variable]) -> bool:
        """Whether these figures, as read from a file, can describe those predictors."""

        def is_sound(margin: Margin, variable: Variable) -> bool:
            if not margin.discrete:
                return not variable.levels and len(margin.values) > 1 and margin.reach > 0
            known = not variable.levels or np.isin(margin.values, range(len(variable.levels))).all()
            return bool(known and len(margin.values) == len(margin.shares) and margin.shares.min() > 0)

        width = sum(margin.width for margin in self.margins)
        return (
            len(self.margins) == len(variables)
            and all(map(is_sound, self.margins, variables, strict=True))
            and (self.mean.shape, self.covariance.shape) == ((width,), (width, width))
            and bool(np.allclose(self.covariance, self.covariance.T) and np.linalg.eigvalsh(self.covariance)[0] > 0)
        )


def margins_of(cohort: Cohort) -> tuple[Margin, ...]:
    margins = []
    for variable, column in zip(cohort.variables, cohort.columns, strict=True):
        checkpoint()
        margins.append(Margin.of(variable, column))
    return tuple(margins)


def owners_of(margins: Sequence[Margin]) -> Indices:
    """The predictor that each score belongs to."""
    return np.arange(len(margins)).repeat([margin.width for margin in margins])


def discrete_scores(margins: Sequence[Margin]) -> Flags:
    return np.repeat([margin.discrete for margin in margins], [margin.width for margin in margins])


def numbers_at(margins: Sequence[Margin], positions: Values, scores: Floats) -> Floats:
    """The values that have these scores. Along their last axis, `positions` says which number each is of."""
    sizes, quantiles = (
        np.array([len(each.values) for each in margins]),
        np.concatenate([each.values for each in margins]),
    )
    first, steps = (sizes.cumsum() - sizes)[positions], (sizes - 1)[positions]
    reach = np.array([each.reach for each in margins])[positions]
    # The quantiles' scores are evenly spaced, so no search is needed.
    place = (np.ascontiguousarray(scores) / reach + 1).clip(0, 2) * (steps / 2)
    below = place.astype(np.intp)
    rises = np.append(np.diff(quantiles), 0)
    return np.asarray(quantiles.take(first + below) + (place - below) * rises.take(first + below))


def scores_of(margins: Sequence[Margin], columns: Sequence[Values], dtype: type = float) -> Values:
    """Scores by patients."""
    owners = owners_of(margins)
    scores: Values = np.empty((len(owners), len(columns[0])), dtype)
    for margin, column, first in zip(margins, columns, owners.searchsorted(range(len(margins))), strict=True):
        checkpoint()
        scores[first : first + margin.width] = margin.scores(column)
    return scores

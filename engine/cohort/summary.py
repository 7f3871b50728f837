"""Two groups of patients compared column by column: a paper's first table, as data."""

import math
from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np

from ..arrays import Flags, Floats, Values
from ..progress import checkpoint
from .cohort import Cohort, Variable
from .gaps import gaps_of

Test = Literal["welch", "mann-whitney", "chi-squared", "fisher"]

MOST_GRADES = 5  # a number with no more values than this is counted, like a category
GLANCE = 1000  # values that are enough to tell how a column was recorded
_MOST_EXACT_STEPS = 2_000_000


@dataclass(frozen=True)
class Spread:
    """NaN where there are too few values."""

    mean: float = math.nan
    sd: float = math.nan
    median: float = math.nan
    low: float = math.nan  # the quartiles
    high: float = math.nan


@dataclass(frozen=True)
class Difference:
    """The second group against the first."""

    test: Test | None = None  # None where no test is valid
    statistic: float = math.nan  # t, Z or χ²; the exact test has none
    p: float = math.nan
    standardised: float = math.nan  # unsigned for more than two categories


@dataclass(frozen=True)
class VariableSummary:
    """A number has `spreads`; a category, or a number with few values, has `counts`.

    Every triple is for everyone, the first group and the second.
    """

    variable: Variable
    missing: tuple[int, int, int]
    style: Literal["mean", "median", "counts"]
    spreads: tuple[Spread, ...]
    counts: tuple[tuple[float, tuple[int, int, int]], ...]  # by a level's position, or by the number itself
    difference: Difference
    decimals: int = 0  # that a number was recorded to


@dataclass(frozen=True)
class Summary:
    sizes: tuple[int, int, int]
    variables: tuple[VariableSummary, ...]
    clustered: bool  # then the rows are not independent, and nothing is tested


def summarise(cohort: Cohort, second: Flags) -> Summary:
    """`second` marks the second group. Each column is described by the values that it has."""
    summaries = []
    for index, (variable, column) in enumerate(zip(cohort.variables, cohort.columns, strict=True)):
        checkpoint(index / len(cohort.variables))
        observed = ~gaps_of(column)
        values, group, missing = column[observed], second[observed], _sizes(second[~observed])
        if variable.levels:
            summary = _of_category(variable, missing, np.arange(len(variable.levels)), values, group)
        elif all(len(np.unique(part)) <= MOST_GRADES for part in (values[:GLANCE], values)):
            summary = _of_category(variable, missing, *np.unique(values, return_inverse=True), group)
        else:
            summary = replace(_of_number(variable, missing, values, group), decimals=_decimals(values[:GLANCE]))
        if cohort.clustered:
            summary = replace(summary, difference=Difference(standardised=summary.difference.standardised))
        summaries.append(summary)
    return Summary(_sizes(second), tuple(summaries), cohort.clustered)


def _decimals(values: Floats) -> int:
    return next((places for places in range(12) if (values.round(places) == values).all()), 12)


def _sizes(second: Flags) -> tuple[int, int, int]:
    count = int(np.count_nonzero(second))
    return len(second), len(second) - count, count


def _spread(ordered: Floats) -> Spread:
    checkpoint()
    if not len(ordered):
        return Spread()
    low, median, high = np.quantile(ordered, [0.25, 0.5, 0.75]).tolist()
    sd = float(ordered.std(ddof=1)) if len(ordered) > 1 else math.nan
    return Spread(float(ordered.mean()), sd, median, low, high)


def _is_skewed(values: Floats, spread: Spread) -> bool:
    if not spread.sd > 0:
        return True
    scores = (values - spread.mean) / spread.sd
    return abs(float(np.mean(scores * scores * scores))) > 1


def _of_number(variable: Variable, missing: tuple[int, int, int], values: Floats, group: Flags) -> VariableSummary:
    from scipy.special import stdtr

    everyone, first, second = np.sort(values), np.sort(values[~group]), np.sort(values[group])
    spreads = (_spread(everyone), _spread(first), _spread(second))
    shift, variances = spreads[2].mean - spreads[1].mean, np.array([spreads[1].sd, spreads[2].sd]) ** 2
    sizes = np.array([len(first), len(second)])
    standardised = shift / sqrt(variances.mean()) if variances.any() else math.nan
    if not sizes.all():
        return VariableSummary(variable, missing, "median", spreads, (), Difference())
    if _is_skewed(first, spreads[1]) or _is_skewed(second, spreads[2]):
        z = _mann_whitney(everyone, first, second)
        difference = Difference("mann-whitney", z, math.erfc(abs(z) / sqrt(2)), standardised)
        return VariableSummary(variable, missing, "median", spreads, (), difference)
    errors = variances / sizes
    t, freedom = shift / sqrt(errors.sum()), errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    difference = Difference("welch", t, float(2 * stdtr(freedom, -abs(t))), standardised)
    return VariableSummary(variable, missing, "mean", spreads, (), difference)


def _mann_whitney(everyone: Floats, first: Floats, second: Floats) -> float:
    """Z of the normal approximation, corrected for ties and continuity. The arguments are sorted."""
    size, pairs = len(everyone), len(first) * len(second)
    excess = (first.searchsorted(second, "left").sum() + first.searchsorted(second, "right").sum() - pairs) / 2
    checkpoint()
    ties = np.diff(np.flatnonzero(np.diff(everyone)), prepend=-1, append=size - 1).astype(float)
    variance = pairs / 12 * (size + 1 - (ties * (ties * ties - 1)).sum() / (size * (size - 1)))
    return math.copysign(max(abs(excess) - 0.5, 0), excess) / sqrt(variance)


def _of_category(
    variable: Variable, missing: tuple[int, int, int], levels: Values, codes: Values, group: Flags
) -> VariableSummary:
    table = np.bincount(2 * codes + group, minlength=2 * len(levels)).reshape(-1, 2)
    counts = tuple(
        (level, (first + second, first, second))
        for level, (first, second) in zip(levels.tolist(), table.tolist(), strict=True)
        if first + second
    )
    table, difference = table[table.any(axis=1)], Difference()
    if len(table) > 1 and table.any(axis=0).all():
        difference = replace(_association(table), standardised=_category_difference(table))
    return VariableSummary(variable, missing, "counts", (), counts, difference)


def _association(table: Values) -> Difference:
    """Fisher's test where a count below 5 is expected; if that is out of reach, Cochran's rule decides."""
    from scipy.special import chdtrc

    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    if expected.min() < 5:
        if (p := _fisher(table)) is not None:
            return Difference("fisher", p=p)
        if expected.min() < 1 or np.mean(expected < 5) > 0.2:
            return Difference()
    statistic = float(((table - expected) ** 2 / expected).sum())
    return Difference("chi-squared", statistic, float(chdtrc(len(table) - 1, statistic)))


def _fisher(table: Values) -> float | None:
    """The chance of all tables with these margins that are no likelier than this one; None if they are too many."""
    from scipy.special import gammaln

    def log_ways(size: Values, chosen: Values) -> Floats:
        ways: Floats = gammaln(size + 1) - gammaln(chosen + 1) - gammaln(size - chosen + 1)
        return ways

    rarer = table[:, table.sum(axis=0).argmin()]
    sizes, events = np.sort(table.sum(axis=1)), rarer.sum()
    placed, ways = np.zeros(1, int), np.zeros(1)
    for size in sizes[:-1]:
        checkpoint()
        choices = np.arange(min(size, events) + 1)
        if len(placed) * len(choices) > _MOST_EXACT_STEPS:
            return None
        placed, ways = np.add.outer(placed, choices).ravel(), np.add.outer(ways, log_ways(size, choices)).ravel()
        placed, ways = placed[placed <= events], ways[placed <= events]
    fits = events - placed <= sizes[-1]
    ways = ways[fits] + log_ways(sizes[-1], np.arange(min(events, sizes[-1]) + 1))[events - placed[fits]]
    observed = log_ways(table.sum(axis=1), rarer).sum()
    return min(1.0, float(np.exp(ways[ways <= observed + 1e-7] - log_ways(sizes.sum(), events)).sum()))


def _category_difference(table: Values) -> float:
    """The Mahalanobis distance between the groups' shares, which for two categories is the usual difference."""
    if not table.all(axis=1).any():
        return math.nan  # no category holds both groups, so the distance is infinite
    first, second = (table / table.sum(axis=0))[1:].T
    covariance = (np.diag(first + second) - np.outer(first, first) - np.outer(second, second)) / 2
    distance = sqrt((second - first) @ np.linalg.solve(covariance, second - first))
    return float(np.copysign(distance, second[0] - first[0])) if len(table) == 2 else distance

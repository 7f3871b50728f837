"""Finding a cohort's missing values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats, Values
from .cohort import Cohort, Variable


def gaps_of(column: Values) -> Flags:
    """A gap is NaN among floats and -1 among a category's codes."""
    return np.isnan(column) if column.dtype.kind == "f" else column < 0


def with_nan(variable: Variable, column: Values) -> Floats:
    """As floats, in which a gap is always NaN."""
    return np.where(column < 0, np.nan, column) if variable.levels else np.asarray(column, dtype=float)


def rows_with_gaps(columns: Sequence[Values]) -> Flags:
    lacking = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        lacking |= gaps_of(column)
    return lacking


def measured(cohort: Cohort, positions: Sequence[int]) -> Cohort:
    """The rows that have all of these predictors: the cohort itself if none lacks one. An outcome may be absent."""
    if cohort.incomplete is None:
        return cohort
    lacking = rows_with_gaps([cohort.columns[position] for position in positions])
    return cohort.take(np.flatnonzero(~lacking)) if lacking.any() else cohort


def roughly_filled(cohort: Cohort, seed: int = 0) -> Cohort:
    """Each gap takes a value at random from its column. That keeps a column's distribution, and nothing else."""
    if cohort.incomplete is None:
        return cohort
    random = np.random.default_rng(seed)

    def filled(column: Values) -> Values:
        gaps = gaps_of(column)
        if not gaps.any():
            return column
        result = column.copy()
        result[gaps] = 0 if gaps.all() else random.choice(column[~gaps], np.count_nonzero(gaps))
        return result

    return replace(cohort, columns=tuple(map(filled, cohort.columns)), incomplete=None)

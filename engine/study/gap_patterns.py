"""Where a cohort's gaps are, and what was put in them."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Analysis
from ..arrays import Flags, Floats, Indices
from ..cohort.building import build_cohort
from ..cohort.cohort import Cohort, Variable
from ..cohort.gaps import gaps_of
from ..cohort.sets import in_validation_set
from ..design.matrix import spread_sample
from ..parts import part
from ..progress import checkpoint
from ..workflow.imputation import Filling

MOST_PREDICTORS = 16
MOST_PATTERNS = 12
MOST_VALUES = 50_000  # of one predictor that are compared, observed or imputed


@dataclass(frozen=True, eq=False)
class Patterns:
    """The commonest combinations of gaps, among the predictors that lack most."""

    variables: tuple[Variable, ...]
    shares: Floats  # of the rows that lack each
    lacking: Flags  # predictors by patterns
    counts: Indices  # rows per pattern
    others: int  # rows with a rarer pattern


@dataclass(frozen=True, eq=False)
class Imputed:
    """One predictor's observed values, and those imputed in all the copies together."""

    variable: Variable
    observed: Floats
    imputed: Floats

    @property
    def discrete(self) -> bool:
        return bool(self.variable.levels) or len(np.unique(self.observed)) <= 2

    def shares(self) -> tuple[Floats, Floats]:
        """The distinct values, and each one's share of the observed and of the imputed, as two rows."""
        values = np.union1d(self.observed, self.imputed)
        groups = self.observed, self.imputed
        return values, np.array(
            [np.bincount(values.searchsorted(each), None, len(values)) / len(each) for each in groups]
        )


@part(Analysis.sets)
def with_gaps(analysis: Analysis) -> Cohort | None:
    """The development set with its incomplete rows, even where those are left out. None if there are none."""
    cohort = analysis.cohort
    if analysis.everyone.incomplete is None and cohort.exclusions.missing:
        cohort = build_cohort(analysis.table, most_dropped=0)
        if holdout := analysis.spec.holdout:
            cohort = cohort.take(np.flatnonzero(~in_validation_set(analysis.table, holdout)[cohort.rows]))
    return None if cohort.incomplete is None else cohort


def gap_counts(cohort: Cohort) -> dict[int, int]:
    """By position, for the predictors that have gaps: the most first."""
    counts = {position: int(np.count_nonzero(gaps_of(column))) for position, column in enumerate(cohort.columns)}
    return dict(sorted((pair for pair in counts.items() if pair[1]), key=lambda pair: -pair[1]))


def patterns_of(cohort: Cohort) -> Patterns:
    shown = dict(list(gap_counts(cohort).items())[:MOST_PREDICTORS])
    codes = np.zeros(len(cohort), np.intp)
    for bit, position in enumerate(shown):
        checkpoint()
        codes += gaps_of(cohort.columns[position]) * 2**bit
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_PATTERNS)]
    return Patterns(
        tuple(cohort.variables[position] for position in shown),
        np.array(list(shown.values())) / len(cohort),
        (common >> np.arange(len(shown))[:, None]) % 2 == 1,
        counts[common],
        len(cohort) - int(counts[common].sum()),
    )


@part(Analysis.first_fit)
def imputed_values(analysis: Analysis) -> list[Imputed]:
    """For each of the model's predictors that had gaps, the most first."""
    completions = analysis.first_fit.completions
    cohort = completions.observed

    def compared(position: int, filling: Filling) -> Imputed:
        checkpoint()
        column = cohort.columns[position]
        observed = spread_sample(column[~gaps_of(column)], MOST_VALUES)
        imputed = filling.donors[spread_sample(filling.choices.ravel(), MOST_VALUES)]
        return Imputed(cohort.variables[position], observed.astype(float), imputed.astype(float))

    return [
        compared(position, filling) for position in gap_counts(cohort) if (filling := completions.fillings[position])
    ]

"""The first step: what is done about missing predictors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from ..cohort.cohort import Cohort
from ..errors import Refusal, require_one_of
from ..i18n import _
from .imputation import Completions, impute
from .pooling import Pooling
from .recipe import Recipe

Policy = Literal["auto", "drop", "impute"]

MOST_DROPPED = 0.05
MOST_IMPUTATIONS = 1000
USUAL_IMPUTATIONS = 20
FEW_IMPUTATIONS = 5  # for a resample, whose intervals nobody reads, and for a large cohort
LARGE_CELLS = 2_000_000


@dataclass(frozen=True)
class Gaps:
    policy: Policy = "auto"
    imputations: int | None = None  # None: by the cohort's size

    def __post_init__(self) -> None:
        require_one_of(self.policy, get_args(Policy))
        if self.imputations is not None and not 2 <= self.imputations <= MOST_IMPUTATIONS:
            raise Refusal(_("The number of imputations must be from 2 to {limit:,}.").format(limit=MOST_IMPUTATIONS))

    @property
    def most_dropped(self) -> float:
        """Incomplete rows are left out if they are at most this share of the cohort; otherwise they are imputed."""
        return {"auto": MOST_DROPPED, "drop": 1.0, "impute": 0.0}[self.policy]

    def count(self, cohort: Cohort) -> int:
        large = len(cohort) * len(cohort.variables) >= LARGE_CELLS
        return self.imputations or (FEW_IMPUTATIONS if large else USUAL_IMPUTATIONS)

    def learn(self, cohort: Cohort, recipe: Recipe, resample: bool = False) -> Completions:
        """Rows to be left out have gone by now, so whatever gaps remain are imputed."""
        if cohort.incomplete is None:
            return Completions(cohort)
        return impute(cohort, recipe, min(self.count(cohort), FEW_IMPUTATIONS) if resample else self.count(cohort))

    def describe(self, candidates: Cohort, pooling: Pooling | None) -> Iterator[str]:
        """For a paper's methods."""
        if not pooling:
            if candidates.exclusions.missing:
                yield _("Rows that lacked the outcome or a predictor were left out; nothing was imputed.")
            return
        yield _(
            "{rows:,} of {total:,} rows ({share:.0%}) lacked at least one predictor. Assuming that values were missing "
            "at random, they were imputed {count:,} times, compatibly with the logistic model and given the outcome "
            "and all candidate predictors. The outcome was never imputed."
        ).format(
            rows=pooling.rows, total=len(candidates), share=pooling.rows / len(candidates), count=pooling.imputations
        )
        yield _("Estimates were pooled by Rubin's rules, with Barnard and Rubin's degrees of freedom.")
        yield _(
            "Imputation was repeated in every resample, {count} times. To judge performance, a patient with a missing "
            "value was given the mean risk over its likely values, without reference to their outcome."
        ).format(count=min(pooling.imputations, FEW_IMPUTATIONS))

"""The table of predicted against true, and every figure that follows from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags
from ..i18n import _
from ..model.inference import Z


class Interval(NamedTuple):
    value: float
    low: float
    high: float


UNDEFINED = Interval(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Confusion:
    """Numbers of patients; fractional when they are corrected for optimism or averaged over repeats."""

    true_positive: float
    false_negative: float
    false_positive: float
    true_negative: float

    @classmethod
    def count(cls, positive: Flags, diseased: Flags) -> Self:
        found, called, cases = (int(np.count_nonzero(flags)) for flags in (positive & diseased, positive, diseased))
        return cls(found, cases - found, called - found, len(diseased) - cases - called + found)

    def with_rates(self, sensitivity: float, specificity: float) -> "Confusion":
        """The same patients, called with another sensitivity and specificity."""
        found, cleared = self.cases * min(max(sensitivity, 0), 1), self.controls * min(max(specificity, 0), 1)
        return Confusion(found, self.cases - found, self.controls - cleared, cleared)

    @property
    def cases(self) -> float:
        return self.true_positive + self.false_negative

    @property
    def controls(self) -> float:
        return self.false_positive + self.true_negative

    @property
    def sensitivity(self) -> Interval:
        return wilson(self.true_positive, self.false_negative)

    @property
    def specificity(self) -> Interval:
        return wilson(self.true_negative, self.false_positive)

    @property
    def ppv(self) -> Interval:
        return wilson(self.true_positive, self.false_positive)

    @property
    def npv(self) -> Interval:
        return wilson(self.true_negative, self.false_negative)

    @property
    def accuracy(self) -> Interval:
        return wilson(self.true_positive + self.true_negative, self.false_positive + self.false_negative)

    @property
    def positive_ratio(self) -> Interval:
        return self._likelihood_ratio(self.true_positive, self.false_positive)

    @property
    def negative_ratio(self) -> Interval:
        return self._likelihood_ratio(self.false_negative, self.true_negative)

    def in_words(self) -> str:
        def of_hundred(count: float) -> str:
            share = 100 * count / (self.cases + self.controls)
            return "<1" if 0 < share < 0.5 else f"{share:.0f}"

        return _(
            "Of 100 patients like these, {cases} have the disease: "
            "{missed} are missed, and {alarms} others get a false alarm."
        ).format(
            cases=of_hundred(self.cases), missed=of_hundred(self.false_negative), alarms=of_hundred(self.false_positive)
        )

    def _likelihood_ratio(self, among_cases: float, among_controls: float) -> Interval:
        """With the interval on the log scale."""
        if not among_controls:
            return Interval(math.inf if among_cases else math.nan, math.nan, math.nan)
        value = among_cases / self.cases / (among_controls / self.controls)
        if not among_cases:
            return Interval(value, math.nan, math.nan)
        error = math.sqrt(max(1 / among_cases - 1 / self.cases + 1 / among_controls - 1 / self.controls, 0))
        reach = math.exp(min(Z * error, 700))
        return Interval(value, value / reach, value * reach)


def wilson(hits: float, misses: float) -> Interval:
    total = hits + misses
    if not total:
        return UNDEFINED
    centre = (hits + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(hits * misses / total + Z**2 / 4) / (total + Z**2)
    return Interval(hits / total, max(centre - reach, 0), min(centre + reach, 1))

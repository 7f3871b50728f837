"""The table of predicted against true, and every figure that follows from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Flags
from ..formatting import percent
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
    rows_per_patient: float = 1  # the cells count rows, and the intervals patients

    @classmethod
    def count(cls, positive: Flags, diseased: Flags) -> Self:
        caught, called, cases = (int(np.count_nonzero(flags)) for flags in (positive & diseased, positive, diseased))
        return cls(caught, cases - caught, called - caught, len(diseased) - cases - called + caught)

    def with_rates(self, sensitivity: float, specificity: float) -> Confusion:
        """The same patients, called with another sensitivity and specificity."""
        caught, cleared = self.cases * min(max(sensitivity, 0), 1), self.controls * min(max(specificity, 0), 1)
        return Confusion(caught, self.cases - caught, self.controls - cleared, cleared, self.rows_per_patient)

    @property
    def cases(self) -> float:
        return self.true_positive + self.false_negative

    @property
    def controls(self) -> float:
        return self.false_positive + self.true_negative

    @property
    def sensitivity(self) -> Interval:
        return self._share(self.true_positive, self.false_negative)

    @property
    def specificity(self) -> Interval:
        return self._share(self.true_negative, self.false_positive)

    @property
    def ppv(self) -> Interval:
        return self._share(self.true_positive, self.false_positive)

    @property
    def npv(self) -> Interval:
        return self._share(self.true_negative, self.false_negative)

    @property
    def accuracy(self) -> Interval:
        return self._share(self.true_positive + self.true_negative, self.false_positive + self.false_negative)

    @property
    def baseline_accuracy(self) -> float:
        """Of calling everyone by the commoner outcome."""
        return max(self.cases, self.controls) / (self.cases + self.controls)

    @property
    def positive_ratio(self) -> Interval:
        return self._likelihood_ratio(self.true_positive, self.false_positive)

    @property
    def negative_ratio(self) -> Interval:
        return self._likelihood_ratio(self.false_negative, self.true_negative)

    def accuracy_in_words(self) -> str:
        """Accuracy means little without what calling everyone the same would get."""
        if self.cases > self.controls:
            text = _("Accuracy is {accuracy}; calling everyone positive would give {baseline}.")
        else:
            text = _("Accuracy is {accuracy}; calling everyone negative would give {baseline}.")
        return text.format(accuracy=percent(self.accuracy.value, 0), baseline=percent(self.baseline_accuracy, 0))

    def in_words(self) -> str:
        def of_hundred(count: float) -> str:
            share = 100 * count / (self.cases + self.controls)
            return "<1" if 0 < share < 0.5 else f"{share:.0f}"

        return _(
            "Of 100 patients like these, {cases} have the outcome: "
            "the model misses {missed}, and raises a false alarm for {alarms} of the others."
        ).format(
            cases=of_hundred(self.cases), missed=of_hundred(self.false_negative), alarms=of_hundred(self.false_positive)
        )

    def _share(self, hits: float, misses: float) -> Interval:
        return wilson(hits / self.rows_per_patient, misses / self.rows_per_patient)

    def _likelihood_ratio(self, among_cases: float, among_controls: float) -> Interval:
        """With the interval on the log scale."""
        if not among_controls:
            return Interval(math.inf if among_cases else math.nan, math.nan, math.nan)
        value = among_cases / self.cases / (among_controls / self.controls)
        if not among_cases:
            return Interval(value, math.nan, math.nan)
        error = math.sqrt(max(1 / among_cases - 1 / self.cases + 1 / among_controls - 1 / self.controls, 0))
        reach = math.exp(min(Z * error * math.sqrt(self.rows_per_patient), 700))
        return Interval(value, value / reach, value * reach)


def wilson(hits: float, misses: float) -> Interval:
    total = hits + misses
    if not total:
        return UNDEFINED
    centre = (hits + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(hits * misses / total + Z**2 / 4) / (total + Z**2)
    return Interval(hits / total, max(centre - reach, 0), min(centre + reach, 1))

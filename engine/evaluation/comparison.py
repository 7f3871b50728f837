"""Comparing two fits on the patients they have in common."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit
from .roc import AucDifference, paired_delong


@dataclass(frozen=True)
class Comparison:
    rows: int
    auc: AucDifference  # the second's minus the first's


def compare(first: Fit, second: Fit) -> Comparison:
    return compare_logits(first.cohort, first.logits(), second.cohort, second.logits())


def compare_logits(first: Cohort, first_logits: Floats, second: Cohort, second_logits: Floats) -> Comparison:
    """Both cohorts must come from the same rows of one table; they may leave out different ones."""
    _common, in_first, in_second = np.intersect1d(first.rows, second.rows, assume_unique=True, return_indices=True)
    diseased = first.diseased[in_first]
    if not np.array_equal(diseased, second.diseased[in_second]):
        raise Refusal(_("Some patients have a different outcome in the two models, so there is no paired test."))
    if diseased.all() or not diseased.any():
        raise Refusal(_("These models have too few patients in common to be compared."))
    return Comparison(len(diseased), paired_delong(first_logits[in_first], second_logits[in_second], diseased))

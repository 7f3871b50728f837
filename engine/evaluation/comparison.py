"""Comparing two fits on the patients they have in common."""

from dataclasses import dataclass

import numpy as np

from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit
from .roc import AucDifference, paired_delong


@dataclass(frozen=True)
class Comparison:
    rows: int
    auc: AucDifference  # apparent, the second's minus the first's


def compare(first: Fit, second: Fit) -> Comparison:
    """Both fits must come from the same rows of one table; they may leave out different ones."""
    _common, in_first, in_second = np.intersect1d(
        first.cohort.rows, second.cohort.rows, assume_unique=True, return_indices=True
    )
    diseased = first.cohort.diseased[in_first]
    if not np.array_equal(diseased, second.cohort.diseased[in_second]):
        raise Refusal(_("These models predict different outcomes, so they cannot be compared."))
    if diseased.all() or not diseased.any():
        raise Refusal(_("These models have too few patients in common to be compared."))
    return Comparison(len(diseased), paired_delong(first.logits()[in_first], second.logits()[in_second], diseased))

"""A model's validated performance, which travels with it to the bedside."""

from dataclasses import dataclass
from typing import Literal

SchemeKind = Literal["bootstrap", "folds", "holdout"]


@dataclass(frozen=True)
class TrackRecord:
    """Validated performance as the bedside shows it. None where a figure is undefined or no longer applies."""

    scheme: SchemeKind
    auc: float
    auc_low: float | None
    auc_high: float | None
    slope: float | None
    brier: float | None
    sensitivity: float | None
    specificity: float | None

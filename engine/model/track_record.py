"""A model's validated performance, which travels with it to the bedside."""

from dataclasses import dataclass
from typing import Literal

SchemeKind = Literal["bootstrap", "folds", "holdout"]
RecordKind = Literal[SchemeKind, "external"]  # "holdout" is also a validation set; "external" is another file


@dataclass(frozen=True)
class TrackRecord:
    """Validated performance as the bedside shows it. None where a figure is undefined or no longer applies."""

    scheme: RecordKind
    auc: float
    auc_low: float | None
    auc_high: float | None
    slope: float | None
    brier: float | None
    sensitivity: float | None
    specificity: float | None
    # A version 1 file has none of the rest.
    slope_low: float | None = None
    slope_high: float | None = None
    intercept: float | None = None
    intercept_low: float | None = None
    intercept_high: float | None = None
    mean_shift: float | None = None  # how far the intercept moves the mean risk, in log-odds
    curve_error: float | None = None  # the calibration curve's mean distance from the diagonal, beyond its band
    risk_error: float | None = None  # the mean change in risk when each patient's logit moves by its standard error
    curved: tuple[str, ...] = ()  # titles of the predictors whose effect is curved, though the model's is straight

"""One figure from several centres' own, allowing for real differences between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .confusion import Interval


@dataclass(frozen=True)
class Pooled:
    estimate: Interval
    i_squared: float  # the share of the variation between centres that is not chance


def random_effects(estimates: Sequence[float], errors: Sequence[float]) -> Pooled | None:
    """DerSimonian and Laird's mean, with Hartung and Knapp's interval, never narrower than with the plain error.

    An estimate with no standard error is passed over. None if fewer than two remain.
    """
    from scipy.special import stdtrit

    values, variances = np.array(estimates, float), np.square(errors)
    usable = np.isfinite(values) & (variances > 1e-20)
    values, variances, freedom = values[usable], variances[usable], int(usable.sum()) - 1
    if freedom < 1:
        return None
    weights = 1 / variances
    spread = float(weights @ (values - np.average(values, weights=weights)) ** 2)
    excess = max(spread - freedom, 0)
    weights = 1 / (variances + excess / (weights.sum() - weights @ weights / weights.sum()))
    mean = float(np.average(values, weights=weights))
    variance = max(weights @ (values - mean) ** 2 / freedom, 1) / weights.sum()
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return Pooled(Interval(mean, mean - reach, mean + reach), excess and excess / spread)

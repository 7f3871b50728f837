"""Predicted against observed risk: a smooth curve, and groups with the Hosmer-Lemeshow test."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..model.inference import ChiSquare
from ..solvers.objective import sigmoid

SPAN = 2 / 3
POINTS = 40
BINS = 256
WIDEST_LOGIT = 12
GROUPS = 10
HISTOGRAM_BARS = 40


class Smoother:
    """Lowess without its robustness steps, on finely binned logits, so that a thousand curves cost one product.

    The points and bandwidths come from one model's logits, and stay the same for all its resamples.
    """

    def __init__(self, sorted_logits: Floats) -> None:
        self.sample = sigmoid(
            sorted_logits[np.linspace(0, len(sorted_logits) - 1, min(len(sorted_logits), 1000)).astype(int)]
        )
        self.predicted = np.linspace(self.sample[0], self.sample[-1], POINTS)
        self._first, last = np.clip(sorted_logits[[0, -1]], -WIDEST_LOGIT, WIDEST_LOGIT) + np.array([-1.5, 1.5])
        self._width = (last - self._first) / BINS
        self.edges = np.linspace(self._first, last, BINS + 1)

        offset = sigmoid(self._first + self._width * (np.arange(BINS) + 0.5))[:, None] - self.predicted
        nearest = np.quantile(np.abs(self.sample[:, None] - self.predicted), SPAN, axis=0)
        offset /= np.maximum(
            nearest, 2 * np.abs(offset).min(axis=0) + self._width * self.predicted * (1 - self.predicted)
        )
        kernel = np.maximum(1 - np.abs(offset) ** 3, 0) ** 3
        self._moments = np.hstack([kernel, kernel * offset, kernel * offset**2])

    def cells(self, logits: Floats, diseased: Flags) -> Indices:
        """A number for each model, outcome and bin."""
        cells: Indices = np.clip((logits - self._first) / self._width, 0, BINS - 1).astype(np.intp)
        cells += BINS * diseased
        cells += 2 * BINS * np.arange(len(logits))[:, None]
        return cells

    def counts(self, cells: Indices, weights: Floats | None) -> Floats:
        """Patients by model, outcome and bin."""
        counts = np.bincount(cells.ravel(), None if weights is None else weights.ravel(), 2 * BINS * len(cells))
        return np.asarray(counts.reshape(-1, 2, BINS), dtype=float)

    def support(self, counts: Floats) -> Floats:
        """For one model: how many patients a plain average would need to be as precise as each point of the curve."""
        sizes, (kernel, tilted, _squared) = counts.sum(axis=0), np.split(self._moments, 3, axis=1)
        count, first, second = (sizes @ self._moments).reshape(3, POINTS)
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = count * second - first**2
            pull = np.where(spread > 1e-3 * count**2, (second * kernel - first * tilted) / spread, kernel / count)
            return np.asarray(1 / (sizes @ pull**2))

    def observed(self, counts: Floats) -> Floats:
        """Per model, the local straight-line fit at each point of `predicted`; NaN where no patient is near."""
        sums = (counts.reshape(-1, BINS) @ self._moments).reshape(len(counts), 2, 3, POINTS)
        (count, first, second), (events, tilt, _unused) = sums.sum(axis=1).swapaxes(0, 1), sums[:, 1].swapaxes(0, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = count * second - first**2
            line = (second * events - first * tilt) / spread
            return np.asarray(np.where(spread > 1e-3 * count**2, line, events / count))


@dataclass(frozen=True, eq=False)
class RiskGroups:
    """Tenths of the patients by risk; fewer where risks are tied."""

    size: Floats  # in patients
    predicted: Floats
    observed: Floats
    hosmer_lemeshow: ChiSquare


def risk_groups(sorted_risks: Floats, diseased: Flags, fitted_here: bool, rows_per_patient: float = 1) -> RiskGroups:
    """The test loses two degrees of freedom on the patients that the model was fitted to."""
    rounded = np.round(sorted_risks, 14)
    places = np.linspace(0, len(rounded) - 1, GROUPS + 1)[1:]
    ends = np.unique(rounded.searchsorted(rounded[(places + 1e-9).astype(int)], side="right"))
    starts = np.append(0, ends[:-1])
    size = (ends - starts).astype(float)
    predicted, observed = (np.add.reduceat(values, starts, dtype=float) / size for values in (sorted_risks, diseased))
    size /= rows_per_patient
    variance = np.maximum(predicted * (1 - predicted), 1e-300)
    statistic = float((size * (observed - predicted) ** 2 / variance).sum())
    return RiskGroups(size, predicted, observed, ChiSquare(statistic, max(len(size) - 2 * fitted_here, 0)))


@dataclass(frozen=True, eq=False)
class RiskHistogram:
    edges: Floats
    cases: Indices
    controls: Indices


def risk_histogram(sorted_risks: Floats, diseased: Flags) -> RiskHistogram:
    edges = np.linspace(0, max(sorted_risks[-1], 1e-9), HISTOGRAM_BARS + 1)
    bounds = np.append(sorted_risks.searchsorted(edges[:-1]), len(sorted_risks))
    cases = np.diff(np.append(0, diseased.cumsum())[bounds])
    return RiskHistogram(edges, cases, np.diff(bounds) - cases)

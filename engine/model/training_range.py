"""What the training patients looked like, in summary: enough to notice a patient unlike them, and no rows."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Square, Values, Vector
from ..cohort.cohort import Cohort, Variable
from ..design.matrix import spread_sample
from ..design.terms import is_two_valued
from ..errors import Refusal
from ..i18n import _
from ..parallel import in_parallel

MOST_ROWS = 5000  # quartiles and correlations of a larger cohort come from a sample of this size
WILDEST = 1e7
NARROWEST = 1e-150  # the square of anything less is lost
RARE = 0.999
RARE_Z = 3.090232


@dataclass(frozen=True, eq=False)
class TrainingRange:
    """The first six have one entry per predictor. A category's typical value is its commonest level."""

    low: Vector
    lower_quartile: Vector
    typical: Vector
    upper_quartile: Vector
    high: Vector
    two_valued: tuple[bool, ...]
    continuous: tuple[int, ...]  # the predictors whose combination is judged, by Mahalanobis distance
    mean: Vector
    whitening: Square
    distance_limit: float

    def ignoring(self, positions: Collection[int]) -> TrainingRange:
        """With these predictors left out of the judgement of a combination."""
        places = [place for place, position in enumerate(self.continuous) if position not in positions]
        if len(places) == len(self.continuous):
            return self
        if len(places) < 2:
            return replace(self, continuous=(), mean=np.zeros(0), whitening=np.zeros(0))
        root = np.linalg.inv(self.whitening)[places]
        whitening = np.linalg.inv(np.linalg.cholesky(root @ root.T)).astype(float, copy=False)
        continuous = tuple(self.continuous[place] for place in places)
        return replace(self, continuous=continuous, mean=self.mean[places], whitening=whitening)

    def unusual(self, columns: Sequence[Values]) -> Flags:
        if not self.continuous:
            return np.zeros(len(columns[0]), dtype=bool)
        centred = np.array([columns[position] for position in self.continuous]) - self.mean[:, None]
        return _squared_lengths(self.whitening @ centred) > self.distance_limit


def describe_range(cohort: Cohort) -> TrainingRange:
    whole = len(cohort) <= MOST_ROWS
    rows = slice(None) if whole else spread_sample(np.arange(len(cohort)), MOST_ROWS)
    sample = np.array([column[rows] for column in cohort.columns], dtype=float)
    ordered = np.sort(sample, axis=1)
    count = sample.shape[1]
    if whole:
        low, high = ordered[:, 0], ordered[:, -1]
    else:
        low, high = _ranges(cohort.columns)
    two_valued = ((sample == low[:, None]) | (sample == high[:, None])).all(axis=1)
    if not whole:
        two_valued[two_valued] = [is_two_valued(cohort.columns[position]) for position in np.flatnonzero(two_valued)]

    for tiny in np.flatnonzero((low < high) & (high - low < NARROWEST)):
        message = _("The values of “{name}” are too small to compute with. Give them in a smaller unit.")
        raise Refusal(message.format(name=cohort.variables[tiny].title))
    quartiles = ordered[:, [count // 4, count // 2, 3 * count // 4]].T
    for suspect in np.flatnonzero(high - low > WILDEST * (quartiles[2] - quartiles[0])):
        _refuse_wild(cohort.variables[suspect], ordered[suspect], low[suspect], high[suspect])
    width = np.where(quartiles[2] > quartiles[0], quartiles[2] - quartiles[0], high - low)
    quartiles = np.where(two_valued, quartiles, np.clip(_rounded(quartiles, width), low, high))
    continuous = []
    for position, variable in enumerate(cohort.variables):
        if variable.levels:
            quartiles[:, position] = np.bincount(cohort.columns[position][rows]).argmax()
        elif not two_valued[position] and ordered[position, 0] < ordered[position, -1]:
            continuous.append(position)
    if not 2 <= len(continuous) < count / 2:
        continuous = []
    lower, typical, upper = quartiles
    shape = _ellipsoid(sample[continuous]) if continuous else (np.zeros(0), np.zeros(0), 0.0)
    return TrainingRange(low, lower, typical, upper, high, tuple(two_valued.tolist()), tuple(continuous), *shape)


def _ranges(columns: Sequence[Values]) -> Floats:
    together = max(2**20 // len(columns[0]), 1)  # so that a task is worth handing to a thread
    tasks = [columns[start : start + together] for start in range(0, len(columns), together)]
    ranges = in_parallel(lambda task: [(column.min(), column.max()) for column in task], tasks)
    return np.concatenate(list(ranges), dtype=float).T


def _refuse_wild(variable: Variable, ordered: Floats, low: float, high: float) -> None:
    """Beside one such value, the differences between the other patients are lost to rounding."""
    median = ordered[len(ordered) // 2]
    distances = np.abs(ordered[ordered != median] - median)
    if len(distances) and high - low > WILDEST * np.quantile(distances, 0.75, method="lower"):
        message = _(
            "“{name}” holds {value}, millions of times further out than its other values. Correct it, "
            "declare it a code for missing, or use the column's logarithm."
        )
        wild = high if high - median > median - low else low
        raise Refusal(message.format(name=variable.title, value=f"{wild:.15g}"))


def _rounded(values: Floats, width: Floats) -> Floats:
    """To about a hundredth of `width`: easier to read, and no patient's exact value."""
    digits = 2 - np.floor(np.log10(np.where(width > 0, width, 1)))
    up, down = 10.0 ** np.maximum(digits, 0), 10.0 ** np.maximum(-digits, 0)
    return np.asarray(np.round(values * up / down) * down / up)


def _ellipsoid(sample: Floats) -> tuple[Floats, Floats, float]:
    """The limit is the 99.9% point of χ² (Wilson-Hilferty) or of the cohort's own distances, whichever is larger."""
    size, count = sample.shape
    mean = sample.sum(axis=1) / count
    centred = sample - mean[:, None]
    covariance = centred @ centred.T / count
    covariance.flat[:: size + 1] *= 1 + 1e-8
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).astype(float, copy=False)
    rank = int(RARE * (count - 1))
    observed = np.partition(_squared_lengths(whitening @ centred), rank)[rank]
    expected = size * (1 - 2 / (9 * size) + RARE_Z * math.sqrt(2 / (9 * size))) ** 3
    return mean, whitening, max(float(observed), expected)


def _squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->j", vectors, vectors)
    return lengths

"""The patients on the boundary plot: as symbols, or as a density picture when too many are in view."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Indices, Values
from engine.i18n import _
from engine.progress import checkpoint
from gui.plots.frame import Frame
from gui.plots.items import Range, blend
from gui.plots.plot import Plot
from gui.theme import Colours

MOST_SYMBOLS = 6000
BINS = 220
CHUNK = 2**16


@dataclass(frozen=True, eq=False)
class Cloud:
    """Either the patients to draw as symbols, or the pixels that stand for them."""

    ranges: tuple[Range, Range]
    patients: Indices
    pixels: Values | None = None


def cloud_of(frame: Frame, ranges: tuple[Range, Range], theme: Colours) -> Cloud:
    (xs, ys), diseased = frame.positions, frame.cohort.diseased
    if len(xs) <= MOST_SYMBOLS:
        return Cloud(ranges, np.arange(len(xs)))
    counts, visible = np.zeros(2 * BINS * BINS), []
    for start in range(0, len(xs), CHUNK):
        checkpoint()
        rows = slice(start, start + CHUNK)
        across, up = (
            (values[rows] - low) * (BINS / (high - low)) for values, (low, high) in zip((xs, ys), ranges, strict=True)
        )
        inside = np.flatnonzero((across >= 0) & (across < BINS) & (up >= 0) & (up < BINS))
        cells = (diseased[rows][inside] * BINS + up[inside].astype(np.intp)) * BINS + across[inside].astype(np.intp)
        counts += np.bincount(cells, minlength=len(counts))
        visible.append(start + inside[: MOST_SYMBOLS + 1])
    if counts.sum() <= MOST_SYMBOLS:
        return Cloud(ranges, np.concatenate(visible))
    without, with_disease = counts.reshape(2, BINS, BINS)
    total = without + with_disease
    opacity = np.where(total > 0, 0.3 + 0.65 * np.log1p(total) / np.log1p(total.max()), 0)
    share = np.where(total > 0, with_disease / np.maximum(total, 1), 0.5)
    return Cloud(ranges, np.zeros(0, np.intp), blend(theme.healthy, theme.disease, share, opacity))


class PatientLayer:
    def __init__(self, plot: Plot) -> None:
        self.density = plot.picture()
        self.healthy = plot.marks([], [], plot.theme.healthy, "o", name=_("No disease"))
        self.diseased = plot.marks([], [], plot.theme.disease, "t1", name=_("Disease"))
        self.shown = np.zeros(0, np.intp)

    def show(self, frame: Frame, cloud: Cloud) -> None:
        self.shown = cloud.patients
        self.density.show_pixels(cloud.pixels, *cloud.ranges)
        xs, ys = (values[cloud.patients] for values in frame.positions)
        ill: Flags = frame.cohort.diseased[cloud.patients]
        size = 8 if len(xs) <= 400 else 6.5 if len(xs) <= 2000 else 5
        for marks, members, extra in ((self.healthy, ~ill, 0), (self.diseased, ill, 2)):
            marks.setData(x=xs[members], y=ys[members], size=size + extra)

    def nearest(self, frame: Frame, point: tuple[float, float], pixel: tuple[float, float]) -> int | None:
        """The patient drawn within a fingertip of the point, given the size of a pixel."""
        if not len(self.shown):
            return None
        xs, ys = (values[self.shown] for values in frame.positions)
        distances: Floats = np.hypot((xs - point[0]) / pixel[0], (ys - point[1]) / pixel[1])
        return int(self.shown[distances.argmin()]) if distances.min() <= 9 else None

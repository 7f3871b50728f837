"""The patients on the boundary plot: as symbols, or as a density picture when too many are in view."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg

from engine.arrays import Floats, Indices, Values
from engine.cohort.cohort import Outcome
from engine.formatting import listed
from engine.i18n import _
from engine.progress import checkpoint
from gui.plots.frame import Frame
from gui.plots.items import Range, blend
from gui.plots.plot import Plot
from gui.theme import Colours

MOST_SYMBOLS = 6000
LARGEST_SYMBOL = 36
SYMBOLS = ("o", "t1")
BINS = 220
CHUNK = 2**16


@dataclass(frozen=True, eq=False)
class Cloud:
    """Either the patients to draw as symbols, or the pixels that stand for them."""

    ranges: tuple[Range, Range]
    patients: Indices
    pixels: Values | None = None


def cloud_of(frame: Frame, ranges: tuple[Range, Range], theme: Colours) -> Cloud:
    xs, ys, diseased = frame.dots.xs, frame.dots.ys, frame.dots.diseased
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


def class_names(outcome: Outcome) -> tuple[str, str]:
    """For the patients without the outcome, and those with it."""
    if outcome.event_name:
        return _("Without: {outcome}").format(outcome=outcome.event_name), outcome.event_name
    return f"{outcome.title} = {listed(outcome.negative)}", f"{outcome.title} = {listed(outcome.positive)}"


class PatientLayer:
    """Patients on the same spot are one larger symbol. Those of the validation set are hollow."""

    def __init__(self, plot: Plot, frame: Frame) -> None:
        theme = plot.theme
        self.density, self.marks = plot.picture(), plot.marks([], [], theme.healthy)
        self.shown = np.zeros(0, np.intp)
        classes = (theme.healthy, theme.disease)
        # By kind: without and with the outcome, then the same in the validation set.
        self._brushes = [pg.mkBrush(colour) for colour in (*classes, theme.surface, theme.surface)]
        self._pens = [pg.mkPen(theme.surface, width=0.7)] * 2 + [pg.mkPen(colour, width=1.8) for colour in classes]
        plot.set_legend(list(zip(zip(SYMBOLS, classes, strict=True), class_names(frame.cohort.outcome), strict=True)))

    def show(self, frame: Frame, cloud: Cloud) -> None:
        self.shown, dots = cloud.patients, frame.dots
        self.density.show_pixels(cloud.pixels, *cloud.ranges)
        spots = np.column_stack([each[self.shown] for each in (dots.xs, dots.ys, dots.diseased + 2 * dots.tested)])
        spots, ties = np.unique(spots, axis=0, return_counts=True)
        single = 8 if len(self.shown) <= 400 else 6.5 if len(self.shown) <= 2000 else 5
        kinds = spots[:, 2].astype(int)
        sizes = np.rint(np.minimum(single * ties ** (1 / 3), LARGEST_SYMBOL))
        # Small symbols lie on large ones and the rest in no order, so that neither class hides the other.
        order = np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes))
        drawn = kinds[order].tolist()
        self.marks.setData(
            x=spots[order, 0],
            y=spots[order, 1],
            size=(sizes + 1.5 * (kinds % 2))[order],  # a triangle fills less of its box
            symbol=[SYMBOLS[kind % 2] for kind in drawn],
            brush=[self._brushes[kind] for kind in drawn],
            pen=[self._pens[kind] for kind in drawn],
        )

    def nearest(self, frame: Frame, point: tuple[float, float], pixel: tuple[float, float]) -> int | None:
        """The dot within a fingertip of the point, given the size of a pixel."""
        if not len(self.shown):
            return None
        xs, ys = frame.dots.xs[self.shown], frame.dots.ys[self.shown]
        distances: Floats = np.hypot((xs - point[0]) / pixel[0], (ys - point[1]) / pixel[1])
        return int(self.shown[distances.argmin()]) if distances.min() <= 9 else None

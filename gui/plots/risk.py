"""A model on the boundary plot: shading, contours and the boundary, or with one predictor the risk curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from contourpy import contour_generator

from engine.arrays import Flags, Floats
from engine.cohort.cohort import Variable
from engine.design.design import Design
from engine.formatting import threshold
from engine.i18n import _
from engine.model.inference import Z
from engine.model.model import Model
from engine.model.prediction import logits_of, logits_with_errors
from engine.solvers.objective import logit, sigmoid
from gui.playback import Run
from gui.plots.cost import run_name
from gui.plots.frame import Frame
from gui.plots.items import DASHED, SOLID, Range, Shape, blend, faded, pen, points
from gui.plots.plot import Plot
from gui.plots.series import look

MOST_GRID_POINTS = 96
GRID_BUDGET = 1e8  # multiplications for one redraw
WIDEST_LOGIT = 1e6
MOST_AVOIDED = 700


@dataclass(frozen=True, eq=False)
class Fitted:
    """Coefficients to draw: a finished `model`'s, which have an uncertainty, or those of a step on the way."""

    variables: tuple[Variable, ...]
    design: Design
    theta: Floats
    cutoff: float
    model: Model | None = None

    @classmethod
    def of(cls, model: Model) -> Fitted:
        return cls(
            model.variables, model.design, model.theta, model.cutoff, model if model.training.converged else None
        )

    def logits(self, frame: Frame, xs: Floats, ys: Floats) -> tuple[Floats, Floats | None]:
        columns = frame.columns(self.variables, xs, ys)
        found = logits_with_errors(self.model, columns) if self.model else [logits_of(self.design, self.theta, columns)]
        return np.clip(found[0], -WIDEST_LOGIT, WIDEST_LOGIT), found[1] if self.model else None


class RiskLayer:
    """Made before the patients' layer, so that it lies under them; only the boundary is lifted above."""

    def __init__(self, plot: Plot) -> None:
        theme = plot.theme
        self.plot, self.shading = plot, plot.picture()
        self.band = plot.shape(fill=faded(theme.text, 0.085))
        self.contours = plot.shape(pen(faded(theme.muted, 0.65), 0.8, DASHED))
        self.boundary = plot.shape(pen(theme.text, 2.2))
        self.labels = plot.words(colour=theme.muted, backed=True)
        self.boundary.setZValue(5)
        self._overlays: list[Shape] = []

    def show(self, frame: Frame, fitted: Fitted | None, ranges: tuple[Range, Range]) -> None:
        self.shading.show_pixels(None)
        self.labels.write([])
        for shape in (self.band, self.contours, self.boundary):
            shape.trace([])
        keys: list[Any] = self.plot.key.entries[:2]
        if fitted:
            (self._curve if frame.y is None else self._surface)(frame, fitted, ranges)
            name = _("Risk") if frame.y is None else _("Boundary at {cutoff}").format(cutoff=threshold(fitted.cutoff))
            band = _("95% band") if frame.y is None else _("Call uncertain (95% band)")
            keys += [(self.boundary.outline, name)] + [(self.band.fill, band)] * bool(fitted.model)
        self.plot.set_legend(keys)

    def overlay(self, frame: Frame, runs: Sequence[Run], ranges: tuple[Range, Range]) -> None:
        """The boundaries of other runs, or with one predictor their risk curves. Call it after `show`."""
        while len(self._overlays) < len(runs):
            self._overlays.append(self.plot.shape())
            self._overlays[-1].setZValue(6)
        for shape, run in zip_longest(self._overlays, runs):
            shape.trace([])
            if run:
                step, (colour, width, dashes) = run.trace.steps[-1], look(self.plot, run.number - 1)
                # Never solid, so that the boundary shows through where they agree.
                shape.outline = pen(colour, width, DASHED if dashes == SOLID else dashes)
                fitted = Fitted(run.trace.variables, step.design, step.theta, run.model.cutoff if run.model else 0.5)
                shape.trace(_lines(frame, fitted, ranges))
                self.plot.set_legend([*self.plot.key.entries, (shape.outline, run_name(run))])

    def _curve(self, frame: Frame, fitted: Fitted, ranges: tuple[Range, Range]) -> None:
        xs = np.linspace(*ranges[0], 400)
        logits, errors = fitted.logits(frame, xs, xs)
        self._shade(logits[None], fitted.cutoff, ranges)
        self.boundary.trace([points(xs, sigmoid(logits))])
        if errors is not None:
            edge = sigmoid(np.append(logits - Z * errors, (logits + Z * errors)[::-1]))
            self.band.trace([points(np.append(xs, xs[::-1]), edge)])
        self.contours.trace([points(xs[[0, -1]], np.full(2, fitted.cutoff))])
        self.labels.write([(xs[45], fitted.cutoff, _("Cut-off {cutoff}").format(cutoff=threshold(fitted.cutoff)))])

    def _surface(self, frame: Frame, fitted: Fitted, ranges: tuple[Range, Range]) -> None:
        xs, ys = _grid(fitted, ranges)
        size = len(xs)
        flat, errors = fitted.logits(frame, np.tile(xs, size), ys.repeat(size))
        logits, level = flat.reshape(size, size), float(logit(fitted.cutoff))
        self._shade(logits, fitted.cutoff, ranges)
        tracer: Any = contour_generator(xs, ys, logits, line_type="Separate")
        self.boundary.trace(tracer.lines(level))
        if errors is not None:
            distance = (logits - level) / np.maximum(errors.reshape(size, size), 1e-12)
            filled: Any = contour_generator(xs, ys, distance, fill_type="OuterOffset").filled(-Z, Z)
            self.band.trace(ring for area, ends in zip(*filled, strict=True) for ring in np.split(area, ends[1:-1]))

        rare = frame.cohort.events < 0.1 * len(frame.cohort)
        risks = (0.01, 0.03, 0.1, 0.3, 0.5) if rare else (0.1, 0.3, 0.5, 0.7, 0.9)
        lines = {risk: tracer.lines(float(logit(risk))) for risk in risks if abs(logit(risk) - level) > 0.2}
        self.contours.trace(line for found in lines.values() for line in found)
        self.labels.write(_contour_labels(lines, ranges, frame))

    def _shade(self, logits: Floats, cutoff: float, ranges: tuple[Range, Range]) -> None:
        """Orange where the call is positive and blue where it is negative, deeper further from the cut-off."""
        lean = np.nan_to_num(np.tanh((logits - logit(cutoff)) / 3))
        theme = self.plot.theme
        self.shading.show_pixels(
            blend(theme.healthy, theme.disease, (lean > 0).astype(float), 0.2 * np.abs(lean)), *ranges
        )


def _grid(fitted: Fitted, ranges: tuple[Range, Range]) -> tuple[Floats, Floats]:
    size = int(np.clip(np.sqrt(GRID_BUDGET) / len(fitted.theta), 20, MOST_GRID_POINTS))
    return np.linspace(*ranges[0], size), np.linspace(*ranges[1], size)


def _lines(frame: Frame, fitted: Fitted, ranges: tuple[Range, Range]) -> list[Floats]:
    xs, ys = _grid(fitted, ranges)
    if frame.y is None:
        return [points(xs, sigmoid(fitted.logits(frame, xs, xs)[0]))]
    logits = fitted.logits(frame, np.tile(xs, len(ys)), ys.repeat(len(xs)))[0].reshape(len(ys), len(xs))
    tracer: Any = contour_generator(xs, ys, logits, line_type="Separate")
    return list(tracer.lines(float(logit(fitted.cutoff))))


def _contour_labels(
    lines: dict[float, list[Floats]], ranges: tuple[Range, Range], frame: Frame
) -> list[tuple[float, float, str]]:
    """One label a contour: as high up it as is clear of the edges, the other labels and, if it can be, the patients."""
    corner, extent = np.array(ranges)[:, 0], np.ptp(ranges, axis=1)
    labels, taken = [], np.zeros((0, 2))
    patients = (points(frame.dots.xs, frame.dots.ys) - corner) / extent if len(frame.cohort) <= MOST_AVOIDED else taken

    def apart(places: Floats, others: Floats, across: float, up: float) -> Flags:
        gaps = np.abs(places[:, :1] - others[:, 0]) > across, np.abs(places[:, 1:] - others[:, 1]) > up
        return np.asarray((gaps[0] | gaps[1]).all(axis=1))

    for risk, found in lines.items():
        if found:
            line = max(found, key=len)[::2]
            shares = (line - corner) / extent
            clear = (np.abs(shares - 0.5) < 0.45).all(axis=1) & apart(shares, taken, 0.08, 0.05)
            if clear.any():
                best = np.where(clear, shares[:, 1] + apart(shares, patients, 0.035, 0.025), -1).argmax()
                labels.append((line[best, 0], line[best, 1], threshold(risk)))
                taken = np.vstack([taken, shares[best]])
    return labels

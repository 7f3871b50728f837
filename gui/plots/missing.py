"""The pattern of gaps, and observed against imputed values."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Floats
from engine.explain.contributions import value_text
from engine.formatting import risk
from engine.i18n import _
from engine.study.gap_patterns import Imputed, Patterns
from gui.plots.items import faded
from gui.plots.plot import Plot
from gui.plots.series import brief

MOST_BINS = 24
MOST_LEVELS = 10
CELL = 0.44  # half of a cell's side


def patterns_height(patterns: Patterns) -> int:
    return 96 + 22 * len(patterns.variables)


def draw_patterns(plot: Plot, patterns: Patterns) -> None:
    """One line per predictor, and one column per combination of gaps."""
    height, width = patterns.lacking.shape
    name = _("Rows with each pattern")
    if patterns.others:
        name = _("Rows with each pattern ({count:,} have a rarer one)").format(count=patterns.others)
    plot.set_axes(name, "", (-0.5, width - 0.5), (0.5 - height, 0.5), padding=0.005)
    plot.x_axis.name_ticks([(place, f"{count:,}") for place, count in enumerate(patterns.counts)])
    pairs = zip(patterns.variables, patterns.shares, strict=True)
    names = (f"{brief(variable.title, 140)}  {risk(share)}" for variable, share in pairs)
    plot.y_axis.name_ticks([(-line, text) for line, text in enumerate(names)])
    for cells, fill, key in (
        (patterns.lacking, faded(plot.theme.accent, 1), _("Missing")),
        (~patterns.lacking, faded(plot.theme.disabled, 0.25), _("Measured")),
    ):
        boxes = ((place - CELL, place + CELL, -line - CELL, CELL - line) for line, place in np.argwhere(cells))
        plot.shape(fill=fill, name=key).trace(_outlines(boxes))


def draw_imputed(plot: Plot, values: Imputed) -> None:
    (_draw_levels if values.discrete else _draw_histograms)(plot, values)


def _draw_histograms(plot: Plot, values: Imputed) -> None:
    distinct = np.unique(values.observed)
    if len(distinct) <= MOST_BINS:
        half = np.diff(distinct) / 2
        edges = np.concatenate([distinct[:1] - half[0], distinct[:-1] + half, distinct[-1:] + half[-1]])
    else:
        # A few extreme values would squeeze all the others into one bar, so the end bars hold them.
        low, high = np.quantile(values.observed, [0.002, 0.998], method="nearest")
        step = np.diff(distinct).min()  # every bar spans as many possible values
        width = step * max(np.ceil((high - low) / MOST_BINS / step), 1)
        edges = low - step / 2 + width * np.arange((high - low) // width + 2)
    observed, imputed = (
        np.histogram(each.clip(edges[0], edges[-1]), edges)[0] / len(each) for each in (values.observed, values.imputed)
    )
    top = 1.05 * max(observed.max(), imputed.max())
    plot.set_axes(brief(values.variable.caption), _("Share of values"), (edges[0], edges[-1]), (0, top))
    plot.in_percent(y=True)
    bars = zip(edges[:-1], edges[1:], np.zeros(len(observed)), observed, strict=True)
    plot.shape(fill=faded(plot.theme.disabled, 0.45), name=_("Observed")).trace(_outlines(bars))
    plot.line(edges.repeat(2), [0, *imputed.repeat(2), 0], plot.theme.accent, name=_("Imputed"))


def _draw_levels(plot: Plot, values: Imputed) -> None:
    levels, shares = values.shares()
    shown = np.sort(np.argsort(-shares[0], kind="stable")[:MOST_LEVELS])
    plot.set_axes(_("Share of values"), "", (0, 1.05 * shares.max()), (0.4 - len(shown), 0.6), padding=0)
    plot.in_percent(x=True)
    plot.y_axis.name_ticks([(-line, value_text(values.variable, level)) for line, level in enumerate(levels[shown])])
    for group, top, fill, key in (
        (shares[0], 0.36, faded(plot.theme.disabled, 0.45), _("Observed")),
        (shares[1], -0.02, faded(plot.theme.accent, 1), _("Imputed")),
    ):
        bars = ((0, share, top - 0.34 - line, top - line) for line, share in enumerate(group[shown]))
        plot.shape(fill=fill, name=key).trace(_outlines(bars))


def _outlines(boxes: Iterable[tuple[float, float, float, float]]) -> list[Floats]:
    """Of rectangles given as left, right, bottom and top."""
    return [np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]], dtype=float) for x0, x1, y0, y1 in boxes]

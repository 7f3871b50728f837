"""Predicted risks of the patients with the outcome and of those without, back to back on one scale."""

import numpy as np

from engine.arrays import Floats
from engine.formatting import threshold
from engine.i18n import _
from engine.study.calls import Scored
from gui.plots.items import DASHED, faded, pen, points
from gui.plots.patients import class_names
from gui.plots.plot import Plot

BINS = 40


def draw_risks(plot: Plot, scored: Scored, cutoff: float, patient: float | None = None) -> None:
    theme, risks, diseased = plot.theme, scored.risks, scored.cohort.diseased
    highest = min(1.0, 1.05 * max(float(risks.max()), cutoff, patient or 0))
    edges = _edges(cutoff, highest)
    above, below = (np.histogram(risks[members], edges)[0] for members in (diseased, ~diseased))
    without, event = class_names(scored.cohort.outcome)
    for heights, colour, name in ((above, theme.disease, event), (-below, theme.healthy, without)):
        bars = plot.shape(pen(theme.surface, 0.8), faded(colour, 0.9))
        bars.trace(
            points(np.array([left, left, right, right, left]), np.array([0, height, height, 0, 0], float))
            for left, right, height in zip(edges, edges[1:], heights, strict=False)
            if height
        )
        plot.set_legend([*plot.key.entries, (faded(colour, 0.9), name)])

    room = 0.12 * (above.max() + below.max())  # for the counts of right and wrong calls
    top, bottom = above.max() + room, -below.max() - room
    name = _("Cut-off {cutoff}").format(cutoff=threshold(cutoff))
    plot.line([cutoff, cutoff], [bottom + 0.6 * room, top - 0.6 * room], theme.text, 1.6, DASHED, name)
    counts = scored.confusion(cutoff)
    for height, down, colour, negative, positive in (
        (top, 0, theme.disease, _("← {count:,.0f} missed"), _("{count:,.0f} found →")),
        (bottom, 1, theme.healthy, _("← {count:,.0f} cleared"), _("{count:,.0f} false alarms →")),
    ):
        left = negative.format(count=counts.true_negative if down else counts.false_negative)
        right = positive.format(count=counts.false_positive if down else counts.true_positive)
        # Beside the line, unless that would run off the plot.
        at = float(np.clip(cutoff, 0.24 * highest, 0.72 * highest))
        for text, across in ((f"{left} ", 1), (f" {right}", 0)):
            plot.words([(at, height, text)], colour, (across, down), 12, bold=True, backed=True)
    if patient is not None:
        plot.marks([patient], [0], theme.accent, "star", 24, _("New patient"))
    plot.in_percent(x=True)
    plot.y_axis.wording = lambda value: f"{abs(value):,.0f}" if float(value).is_integer() else ""
    plot.set_axes(_("Predicted risk"), _("Patients, n"), (0, highest), (bottom, top), padding=0.015)


def _edges(cutoff: float, highest: float) -> Floats:
    """Equal bins with an edge at the cut-off, so that no bar holds both calls."""
    width = highest / BINS
    return np.unique(np.clip(cutoff + width * np.arange(-BINS - 1, BINS + 2), 0, highest))

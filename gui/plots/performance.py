"""ROC, calibration and decision curves, for one model or several."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import Floats, Indices
from engine.evaluation.calibration import RiskHistogram
from engine.evaluation.confusion import Confusion, wilson
from engine.evaluation.performance import THRESHOLDS, Assessment
from engine.formatting import with_interval
from engine.i18n import _
from gui.plots.items import DASHED, DOTTED, faded, pen, points
from gui.plots.plot import Plot
from gui.plots.series import brief, look

FIGURES_WIDTH = 200  # pixels that a legend entry keeps for its AUC
HISTOGRAM_SHARE = 0.14  # of the calibration plot's height


def draw_roc(
    plot: Plot, curves: Mapping[str, Assessment], confusion: Confusion | None = None, small: bool = False
) -> None:
    """`confusion` marks the cut-off. A `small` plot has a legend only if it has several curves, and no figures."""
    plot.set_axes(_("1 − specificity"), _("Sensitivity"), (0, 1), (0, 1), padding=0.03)
    plot.in_percent(x=True, y=True)
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, DOTTED)
    for index, (name, assessment) in enumerate(curves.items()):
        entry = _("{name}: AUC {auc}").format(
            name=brief(name, max(plot.key.width - FIGURES_WIDTH - 24, 120)),
            auc=with_interval(*assessment.performance.estimates["auc"]),
        )
        if small:
            entry = name if len(curves) > 1 else ""
        plot.line(1 - assessment.roc.specificity, assessment.roc.sensitivity, *look(plot, index), name=entry)
    if confusion:
        x, y = 1 - confusion.specificity.value, confusion.sensitivity.value
        plot.marks([x], [y], plot.theme.text, size=13, name=_("Cut-off"))


def draw_calibration(plot: Plot, curves: Mapping[str, Assessment], small: bool = False) -> None:
    """The first curve gets its band, its risk groups and, below zero, its histogram of risks.

    Both axes end where the risks do, so that a rare outcome fills the plot.
    """
    first = next(iter(curves.values()))
    lines = {name: each.performance for name, each in curves.items()}
    lead, groups = first.performance, None if small else first.groups
    shown = [values for line in lines.values() for values in (line.predicted, line.observed)]
    (low, high), known = lead.band, np.isfinite(lead.band[0])
    plot.band(lead.predicted[known], low[known], high[known], look(plot, 0)[0])
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, DOTTED)
    if groups:
        shares = [wilson(n * share, n * (1 - share)) for n, share in zip(groups.size, groups.observed, strict=True)]
        plot.shape(pen(plot.theme.disabled)).trace(
            np.array([[x, share.low], [x, share.high]]) for x, share in zip(groups.predicted, shares, strict=True)
        )
        shown.append(np.array([share.high for share in shares]))
    for index, (name, line) in enumerate(lines.items()):
        entry = "" if small and len(lines) == 1 else brief(name)
        plot.line(line.predicted, line.observed, *look(plot, index), name=entry)
    if groups:
        plot.marks(groups.predicted, groups.observed, plot.theme.muted, size=7, name=_("Risk groups (95% CI)"))
    top = min(1.05 * float(np.nanmax(np.concatenate([[1e-6], *shown]))), 1)
    floor = -HISTOGRAM_SHARE * top
    sizes = first.histogram.cases + first.histogram.controls
    _bars(plot, first.histogram.edges, floor - 0.85 * floor * _heights(sizes), plot.theme.disabled, floor)
    plot.set_axes(_("Predicted risk"), _("Observed share"), (0, top), (floor, top))
    plot.in_percent(x=True, y=True)


def draw_calls(plot: Plot, histogram: RiskHistogram, cutoff: float, event: str) -> None:
    """Predicted risks, upwards for the patients with the outcome and downwards for the others, and the cut-off."""
    right = max(float(histogram.edges[-1]), min(1.1 * cutoff, 1))
    plot.set_axes(_("Predicted risk"), _("Patients, n"), (0, right), (-1.2, 1.2))
    plot.in_percent(x=True)
    plot.y_axis.name_ticks([])
    _bars(plot, histogram.edges, _heights(histogram.cases), plot.theme.disease)
    _bars(plot, histogram.edges, -_heights(histogram.controls), plot.theme.healthy)
    plot.line([cutoff, cutoff], [-1, 1], plot.theme.text, 1.5, DASHED)
    plot.words([(0, 1.12, brief(event, 160))], plot.theme.disease, anchor=(0, 0.5))
    plot.words([(0, -1.12, _("Without"))], plot.theme.healthy, anchor=(0, 0.5))


def draw_sample_size(plot: Plot, patients: int, needed: int) -> None:
    plot.set_axes(" ", _("Patients, n"), (0, 2), (0, 1.12 * max(patients, needed)), padding=0)
    plot.x_axis.name_ticks([(0.5, _("This cohort")), (1.5, _("Needed"))])
    plot.y_axis.name_ticks([])
    for centre, count, colour in ((0.5, patients, plot.theme.accent), (1.5, needed, plot.theme.disabled)):
        _bars(plot, np.array([centre - 0.25, centre + 0.25]), np.array([count], float), colour)
        plot.words([(centre, count, f"{count:,}")], anchor=(0.5, 1.1), pixels=13, bold=True)


def _heights(counts: Indices) -> Floats:
    """From 0 to 1. A bar with anybody in it can be seen."""
    return np.where(counts > 0, np.maximum(counts / counts.max(), 0.03), 0)


def _bars(plot: Plot, edges: Floats, tops: Floats, colour: str, base: float = 0) -> None:
    outline = points(edges.repeat(2), np.concatenate([[base], tops.repeat(2), [base]]))
    plot.shape(fill=faded(colour, 0.8)).trace([outline])


def draw_decision(plot: Plot, curves: Mapping[str, Assessment]) -> None:
    """Cohorts of different prevalence each get their own line for treating everybody."""
    decisions = [assessment.decision for assessment in curves.values()]
    best = np.max([decision.model for decision in decisions], axis=0)
    top = max(float(best.max()), *(float(decision.treat_all.max()) for decision in decisions), 1e-3)
    last = float(THRESHOLDS[best > 0.02 * top].max(initial=0))
    plot.set_axes(_("Threshold risk"), _("Net benefit"), (0, min(1.2 * last + 0.05, 1)), (-0.2 * top, 1.05 * top))
    plot.in_percent(x=True)
    for index, (name, decision) in enumerate(zip(curves, decisions, strict=True)):
        plot.line(THRESHOLDS, decision.model, *look(plot, index), name=brief(name))
    for index, benefit in enumerate(everybody := [decision.treat_all for decision in decisions]):
        if all(abs(benefit[0] - earlier[0]) > 0.02 * top for earlier in everybody[:index]):
            plot.line(THRESHOLDS, benefit, plot.theme.muted, 1, name="" if index else _("Treat all"))
    plot.line([0, 1], [0, 0], plot.theme.text, 1, DOTTED, name=_("Treat none"))

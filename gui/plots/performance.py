"""ROC, calibration and decision curves, for one model or several."""

from collections.abc import Mapping

import numpy as np

from engine.evaluation.calibration import RiskGroups
from engine.evaluation.confusion import Confusion, wilson
from engine.evaluation.performance import THRESHOLDS, Assessment, Performance
from engine.formatting import with_interval
from engine.i18n import _
from gui.plots.items import DOTTED, pen
from gui.plots.plot import Plot
from gui.plots.series import brief, look

FIGURES_WIDTH = 200  # pixels that a legend entry keeps for its AUC


def draw_roc(plot: Plot, curves: Mapping[str, Assessment], confusion: Confusion | None = None) -> None:
    """`confusion` marks the cut-off on the first curve."""
    plot.set_axes(_("1 − specificity"), _("Sensitivity"), (0, 1), (0, 1), padding=0.03)
    plot.in_percent(x=True, y=True)
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, DOTTED)
    for index, (name, assessment) in enumerate(curves.items()):
        found, roc = assessment.performance, assessment.roc
        entry = _("{name}: AUC {auc}").format(
            name=brief(name, max(plot.key.width - FIGURES_WIDTH - 24, 120)),
            auc=with_interval(found.auc, found.auc_low, found.auc_high),
        )
        plot.line(1 - roc.specificity, roc.sensitivity, *look(plot, index), name=entry)
    if confusion:
        x, y = 1 - confusion.specificity.value, confusion.sensitivity.value
        plot.marks([x], [y], plot.theme.text, size=13, name=_("Cut-off"))


def draw_calibration(plot: Plot, curves: Mapping[str, Performance], groups: RiskGroups | None = None) -> None:
    """Both axes end where the risks do, so that a rare outcome fills the plot."""
    shown = [values for found in curves.values() for values in (found.predicted, found.observed)]
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, DOTTED, name=_("Ideal"))
    if groups:
        shares = [wilson(n * share, n * (1 - share)) for n, share in zip(groups.size, groups.observed, strict=True)]
        plot.shape(pen(plot.theme.disabled)).trace(
            np.array([[x, share.low], [x, share.high]]) for x, share in zip(groups.predicted, shares, strict=True)
        )
        shown.append(np.array([share.high for share in shares]))
    for index, (name, found) in enumerate(curves.items()):
        plot.line(found.predicted, found.observed, *look(plot, index), name=brief(name))
    if groups:
        plot.marks(groups.predicted, groups.observed, plot.theme.muted, size=7, name=_("Risk groups (95% CI)"))
    top = min(1.05 * float(np.nanmax(np.concatenate([[1e-6], *shown]))), 1)
    plot.set_axes(_("Predicted risk"), _("Observed share with the disease"), (0, top), (0, top))
    plot.in_percent(x=True, y=True)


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

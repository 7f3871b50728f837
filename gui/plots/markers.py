"""Markers' ROC curves, overlaid with the model's."""

from engine.formatting import fixed
from engine.i18n import _
from engine.study.markers import Markers
from gui.plots.items import DOTTED
from gui.plots.plot import Plot
from gui.plots.series import brief, look
from gui.widgets.basics import compact

MOST_CURVES = 5  # beside the model's; more could not be told apart


def draw_markers(plot: Plot, markers: Markers) -> None:
    """Of many markers, those with the largest AUC."""
    plot.set_axes(_("1 − specificity"), _("Sensitivity"), (0, 1), (0, 1), padding=0.03)
    plot.in_percent(x=True, y=True)
    plot.line([0, 1], [0, 1], plot.theme.muted, 1, DOTTED)
    best = sorted((each for each in markers.markers if each.roc), key=lambda each: -each.auc[0])[:MOST_CURVES]
    curves = [(_("Model"), markers.model_auc[0], markers.model_roc)]
    curves += [(brief(compact(each.variable.title), 190), each.auc[0], each.roc) for each in best if each.roc]
    for index, (name, auc, roc) in enumerate(curves):
        entry = _("{name}: AUC {auc}").format(name=name, auc=fixed(auc))
        plot.line(1 - roc.specificity, roc.sensitivity, *look(plot, index, 1.5 if index else 2.5), name=entry)

"""How far each patient's risk and call move across resamples."""

import numpy as np

from engine.arrays import Indices
from engine.design.matrix import spread_sample
from engine.i18n import _
from engine.study.stability import UNSETTLED, Stability
from gui.plots.items import DASHED, DOTTED, faded, pen
from gui.plots.plot import Plot

MOST_DRAWN = 1500


def drawn_patients(result: Stability) -> Indices:
    """Positions among the patients followed, spread evenly over their risks."""
    return spread_sample(np.argsort(result.risks, kind="stable"), MOST_DRAWN)


def draw_risk_ranges(plot: Plot, result: Stability) -> None:
    shown, top = drawn_patients(result), min(1.05 * float(result.high.max()), 1)
    plot.set_axes(_("Predicted risk"), _("Risk in 95% of resamples"), (0, top), (0, top))
    plot.in_percent(x=True, y=True)
    plot.shape(pen(faded(plot.theme.accent, 0.35))).trace(
        np.array([[result.risks[at], result.low[at]], [result.risks[at], result.high[at]]]) for at in shown
    )
    plot.line([0, 1], [0, 1], plot.theme.text, 1, DOTTED, name=_("No change"))


def draw_reversals(plot: Plot, result: Stability) -> None:
    shown, right = drawn_patients(result), min(1.05 * max(float(result.risks.max()), result.cutoff), 1)
    top = max(1.05 * float(result.reversed.max()), 2 * UNSETTLED)
    plot.set_axes(_("Predicted risk"), _("Resamples with the other call"), (0, right), (0, top))
    plot.in_percent(x=True, y=True)
    plot.line([result.cutoff] * 2, [0, 1], plot.theme.text, 1, DASHED, name=_("Cut-off"))
    plot.marks(result.risks[shown], result.reversed[shown], plot.theme.accent, size=6)

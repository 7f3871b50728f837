"""How λ was chosen for ridge or lasso."""

import math

import numpy as np

from engine.arrays import Floats
from engine.design.terms import SUPERSCRIPTS, term_name
from engine.formatting import number
from engine.i18n import _
from engine.model.fitting import Fit
from engine.solvers.path import LambdaSearch
from gui.plots.items import DASHED, pen, points
from gui.plots.plot import Plot
from gui.plots.series import brief, look

MOST_NAMED = 6
MOST_TICKS = 7


def draw_path(plot: Plot, fit: Fit) -> None:
    """For a fit whose λ was cross-validated. The terms that are largest at that λ are named."""
    search, model = fit.estimate.search, fit.model
    assert search is not None
    x, paths = np.log10(search.strengths), search.thetas[:, 1:].T
    order = np.lexsort((-np.abs(paths[:, -1]), -np.abs(paths[:, search.best])))
    for index, term in enumerate(order[:MOST_NAMED]):
        name = brief(term_name(model.design.terms[term + 1], model.variables), 170)
        plot.line(x, paths[term], *look(plot, index, 1.8), name=name)
    if len(order) > MOST_NAMED:
        # Hairlines are drawn far faster than wide ones, and there may be hundreds.
        others = plot.shape(pen(plot.theme.disabled, 0.5), name=_("Other terms"))
        others.trace(points(x, paths[term]) for term in order[MOST_NAMED:])
        others.setZValue(-1)
    name = _("Standardised coefficient") if model.recipe.standardize else _("Coefficient")
    # Nearly collinear terms grow huge as the penalty vanishes; they may run off, or the rest would lie flat.
    in_sight = np.append(paths[order[:MOST_NAMED]], paths[:, : search.best + 3])
    _against_lambda(plot, search, name, np.append(in_sight, 0))


def draw_lambda_search(plot: Plot, search: LambdaSearch) -> None:
    x, colour = np.log10(search.strengths), plot.theme.accent
    low, high = search.loss - search.error, search.loss + search.error
    plot.line(x, search.loss, colour, name=_("Mean of {folds} folds").format(folds=search.folds))
    plot.band(x, low, high, colour, name=_("± 1 standard error"))
    plot.marks([x[search.best]], [search.loss[search.best]], colour, size=9)
    _against_lambda(plot, search, _("Held-out log-loss"), np.append(low, high))


def _against_lambda(plot: Plot, search: LambdaSearch, name: str, shown: Floats) -> None:
    x, margin = np.log10(search.strengths), 0.04 * float(np.ptp(shown)) or 1
    y_range = float(shown.min()) - margin, float(shown.max()) + margin
    plot.set_axes(_("Penalty λ (log scale)"), name, (x.min(), x.max()), y_range)
    powers = range(math.ceil(x.min()), math.floor(x.max()) + 1)
    plot.x_axis.name_ticks([(power, _ten_to(power)) for power in powers[:: len(powers) // MOST_TICKS + 1]])
    chosen = _("Chosen: λ = {value}").format(value=number(float(search.strengths[search.best]), 3))
    plot.line([x[search.best]] * 2, y_range, plot.theme.text, 1, DASHED, name=chosen)


def _ten_to(power: int) -> str:
    return number(10.0**power) if abs(power) < 4 else "10" + str(power).translate(SUPERSCRIPTS).replace("-", "⁻")

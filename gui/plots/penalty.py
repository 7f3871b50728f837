"""How λ was chosen, for a ridge or lasso penalty and for selection by the lasso."""

import numpy as np

from engine.arrays import Floats
from engine.formatting import number
from engine.i18n import _
from engine.study.selection import PenaltyPath
from gui.plots.items import DASHED, DOTTED, pen, points
from gui.plots.plot import Plot
from gui.plots.series import brief, look

MOST_NAMED = 6
MOST_COUNTS = 10
HEADROOM = 0.1  # of the plot's height, for the counts of terms


def draw_path(plot: Plot, path: PenaltyPath) -> None:
    """The terms that are largest at the chosen λ are named."""
    x, paths = path.log_lambdas, path.search.thetas[:, 1:].T
    order = np.lexsort((-np.abs(paths[:, -1]), -np.abs(paths[:, path.chosen])))
    for index, term in enumerate(order[:MOST_NAMED]):
        plot.line(x, paths[term], *look(plot, index, 1.8), name=brief(path.terms[term], 170))
    if len(order) > MOST_NAMED:
        # Hairlines are drawn far faster than wide ones, and there may be hundreds.
        others = plot.shape(pen(plot.theme.disabled, 0.5), name=_("Other terms"))
        others.trace(points(x, paths[term]) for term in order[MOST_NAMED:])
        others.setZValue(-1)
    name = _("Standardised coefficient") if path.standardised else _("Coefficient")
    # Nearly collinear terms grow huge as the penalty vanishes; they may run off, or the rest would lie flat.
    in_sight = np.append(paths[order[:MOST_NAMED]], paths[:, : path.search.best + 3])
    _against_lambda(plot, path, name, np.append(in_sight, 0))


def draw_lambda_search(plot: Plot, path: PenaltyPath) -> None:
    search, x, theme = path.search, path.log_lambdas, plot.theme
    deviance, low, high = (2 * (search.loss + side * search.error) for side in (0, -1, 1))
    bars = (np.array([[at, bottom], [at, top]]) for at, bottom, top in zip(x, low, high, strict=True))
    plot.shape(pen(theme.disabled), name=_("± 1 standard error")).trace(bars)
    plot.marks(x, deviance, theme.accent, size=7, name=_("Mean of {folds} folds").format(folds=search.folds))
    _against_lambda(plot, path, _("Held-out binomial deviance"), np.append(low, high))


def _against_lambda(plot: Plot, path: PenaltyPath, name: str, shown: Floats) -> None:
    search, x, height = path.search, path.log_lambdas, float(np.ptp(shown)) or 1
    bottom, top = float(shown.min()) - 0.04 * height, float(shown.max()) + 0.04 * height
    ceiling = top + HEADROOM * height * path.lasso
    plot.set_axes(_("ln λ, on glmnet's scale"), name, (x.min(), x.max()), (bottom, ceiling), padding=0.03)
    for at, style, text in ((search.best, DASHED, "λmin = {}"), (search.within_one_error, DOTTED, "λ1se = {}")):
        plot.line([x[at]] * 2, (bottom, top), plot.theme.text, 1, style, name=text.format(number(np.exp(x[at]), 3)))
    if path.lasso:
        counts, every = np.count_nonzero(search.thetas[:, 1:], axis=1), len(x) // MOST_COUNTS + 1
        plot.words(
            [(at, ceiling, str(count)) for at, count in zip(x[::every], counts[::every], strict=True)], anchor=(0.5, 0)
        )

"""A category's univariable odds ratios, straight from its counts.

With one coefficient for each level, the likelihood splits by level, and Firth's penalty adds a half to each count.
So each level against the reference is a two-by-two table, however many levels there are.
"""

import math

import numpy as np

from ..arrays import Flags, Floats, Values
from ..model.inference import LogOdds, Z, two_sided_p
from ..progress import checkpoint

MARGINS_KEPT = np.array([[1, -1], [-1, 1]])


def level_odds(codes: Values, diseased: Flags, levels: int, firth: bool) -> tuple[list[LogOdds], bool]:
    """Each later level against the first, and whether they are Firth's, as they are if a level lacks an outcome."""
    counts = np.bincount(2 * codes + diseased, minlength=2 * levels).reshape(-1, 2).astype(float)
    firth = firth or not counts[counts.any(axis=1)].all()
    tables = (counts[[0, level]] for level in range(1, levels))
    solve = _firth if firth else _woolf
    return [solve(table) if table.any(axis=1).all() else LogOdds(math.nan) for table in tables], firth


def _log_ratio(table: Floats) -> float:
    return float((MARGINS_KEPT * np.log(table)).sum())


def _woolf(table: Floats) -> LogOdds:
    estimate, se = _log_ratio(table), math.sqrt((1 / table).sum())
    return LogOdds(estimate, se, two_sided_p(estimate / se), math.exp(estimate - Z * se), math.exp(estimate + Z * se))


def _firth(counts: Floats) -> LogOdds:
    """The best fit at any given odds ratio has the table's margins, so the profile runs along one shift."""
    from scipy.optimize import brentq

    checkpoint()
    table = counts + 0.5

    def deviance(fitted: Floats) -> float:
        return max(2 * float((table * np.log(table / fitted)).sum()), 0)

    def limit(furthest: float) -> float:
        shift = brentq(lambda shift: deviance(table + shift * MARGINS_KEPT) - Z * Z, 0, furthest * (1 - 1e-12))
        return math.exp(_log_ratio(table + shift * MARGINS_KEPT))

    risks = table[:, 1] / table.sum(axis=1)
    se = math.sqrt((1 / (counts.sum(axis=1) * risks * (1 - risks))).sum())
    p = two_sided_p(math.sqrt(deviance(np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum())))
    return LogOdds(_log_ratio(table), se, p, limit(-table.diagonal().min()), limit(np.fliplr(table).diagonal().min()))

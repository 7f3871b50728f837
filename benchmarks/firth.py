"""Firth's fit with profile intervals and p-values, beside R's logistf at its default tolerances.

With 120 levels logistf takes minutes, so it works out a few of the intervals and its time is scaled up.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import api

from ._r import has_package, run_r
from .cohorts import with_eventless_level
from .harness import OURS, Row, against_fastest, duration, timed

GOAL = 10
AGREEMENT = 1e-3  # of the limits, in log odds; logistf's own tolerance allows no closer
FEW = 4


def rows() -> Iterator[Row]:
    yield _row(30, 32)
    yield _row(120, FEW)


def _row(levels: int, intervals: int) -> Row:
    frame, work = with_eventless_level(3000, levels), f"Firth with intervals, 3,000 rows, {levels} levels"
    train = partial(api.train, frame, outcome="y", predictors=list(frame.columns.drop("y")))
    ours, model = timed(train, at_least=1)
    if not has_package("logistf"):
        return Row(work, duration(ours), "R with logistf is absent", f"{GOAL}×")

    # The intervals depend on the reference level, so R is given our order.
    order = ", ".join(f'"{level}"' for level in model.model.variables[-1].levels)
    in_r = partial(run_r, "logistf", frame, prepare=f"cohort$ward <- factor(cohort$ward, c({order}))")
    chosen, slopes, peer = f"2:{intervals + 1}", len(model.coefficients) - 1, "logistf"
    theirs, limits = in_r(f"logistf(y ~ ., cohort, plconf = {chosen})", f"confint(result)[{chosen}, ]")
    if intervals < slopes:
        fitting = in_r("logistf(y ~ ., cohort, pl = FALSE)", "NULL")[0]
        theirs = fitting + (theirs - fitting) * slopes / intervals
        peer = f"logistf, scaled up from {intervals} of {slopes} intervals"
    ours = min(ours, timed(train, at_least=1)[0])

    our_limits = np.log(model.coefficients[["low", "high"]].to_numpy()[1 : intervals + 1])
    np.testing.assert_allclose(our_limits.T.ravel(), limits, rtol=0, atol=AGREEMENT)
    return against_fastest(work, {OURS: ours, peer: theirs}, GOAL)

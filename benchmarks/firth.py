"""Firth's fit with profile intervals and p-values, beside R's logistf at its default tolerances."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import api

from ._r import has_package, run_r
from .cohorts import with_eventless_level
from .harness import OURS, Row, against_fastest, duration, timed

GOAL = 10
AGREEMENT = 1e-3  # of the limits, in log odds; logistf's own tolerance allows no closer
FIGURES = "result$ci.lower[-1], result$ci.upper[-1]"


def rows() -> Iterator[Row]:
    for levels in (30, 120):
        frame, work = with_eventless_level(3000, levels), f"Firth with intervals, 3,000 rows, {levels} levels"
        train = partial(api.train, frame, outcome="y", predictors=list(frame.columns.drop("y")))
        ours, model = timed(train, at_least=1)
        if not has_package("logistf"):
            yield Row(work, duration(ours), "R with logistf is absent", f"{GOAL}×")
            continue
        # The intervals depend on the reference level, so R is given ours.
        reference = model.model.variables[-1].levels[0]
        prepare = f'cohort$ward <- relevel(cohort$ward, "{reference}")'
        theirs, limits = run_r("logistf", frame, "logistf(y ~ ., cohort)", FIGURES, prepare)
        ours = min(ours, timed(train, at_least=1)[0])
        our_limits = np.log(model.coefficients[["low", "high"]].to_numpy()[1:].T)
        np.testing.assert_allclose(np.sort(our_limits), np.sort(limits.reshape(2, -1)), rtol=0, atol=AGREEMENT)
        yield against_fastest(work, {OURS: ours, "logistf": theirs}, GOAL)

"""Harrell's optimism bootstrap beside R's rms, whose start-up and file reading are left out of its time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import api

from ._r import has_package, race_r
from .cohorts import cohort
from .harness import OURS, Row, against_fastest, duration, timed
from .training import AGREEMENT

GOAL = 25
VALIDATE = "validate(lrm(y ~ ., cohort, x = TRUE, y = TRUE), B = 1000)"
FIGURES = 'result["B", "index.orig"], result["Dxy", "index.corrected"] / 2 + 0.5'


def rows() -> Iterator[Row]:
    work, frame = "Validate 768×8, 1,000 resamples", cohort(768, 8)
    validate = partial(api.validate, frame, outcome="y", bootstrap=1000)
    if not has_package("rms"):
        yield Row(work, duration(timed(validate)[0]), "R with rms is absent", f"{GOAL}×")
        return
    ours, theirs, (brier, corrected_auc) = race_r(validate, "rms", frame, VALIDATE, FIGURES)
    result = validate()
    np.testing.assert_allclose(result.apparent.brier, brier, rtol=0, atol=AGREEMENT)
    # The two draw different resamples.
    np.testing.assert_allclose(result.validated.auc, corrected_auc, rtol=0, atol=0.005)
    yield against_fastest(work, {OURS: ours, "rms::validate": theirs}, GOAL)

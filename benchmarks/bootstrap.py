"""Harrell's optimism bootstrap beside R's rms, whose start-up and file reading are left out of its time."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from engine import api

from ._r import has_package, race_r
from .cohorts import cohort
from .harness import OURS, Row, against_fastest, duration, timed
from .training import AGREEMENT

# With `bw`, rms prints its selection, and approximates each step by Wald's tests where we refit.
VALIDATE = "{{ capture.output(indexes <- validate(lrm(y ~ ., cohort, x = TRUE, y = TRUE), {})); indexes }}"
FIGURES = 'result["B", "index.orig"], result["Dxy", "index.corrected"] / 2 + 0.5'


def rows() -> Iterator[Row]:
    # The two draw different resamples, and with selection they can also choose different predictors.
    yield _row("Validate 768×8, 1,000 resamples", cohort(768, 8), 25, "B = 1000", (AGREEMENT, 0.005), bootstrap=1000)
    work, options = "Backward selection in 200 resamples, 1,000×20", {"bootstrap": 200, "select": "backward"}
    yield _row(work, cohort(1000, 20), 3, "B = 200, bw = TRUE", (0.015, 0.03), **options)


def _row(work: str, frame: pd.DataFrame, goal: float, arguments: str, within: tuple[float, float], **options) -> Row:
    """`within` is how closely the apparent Brier score and the corrected AUC must agree."""
    validate = partial(api.validate, frame, outcome="y", **options)
    if not has_package("rms"):
        return Row(work, duration(timed(validate)[0]), "R with rms is absent", f"{goal}×")
    ours, theirs, (brier, corrected_auc) = race_r(validate, "rms", frame, VALIDATE.format(arguments), FIGURES)
    result = validate()
    np.testing.assert_allclose(result.apparent.brier, brier, rtol=0, atol=within[0])
    np.testing.assert_allclose(result.validated.auc, corrected_auc, rtol=0, atol=within[1])
    return against_fastest(work, {OURS: ours, "rms::validate": theirs}, goal)

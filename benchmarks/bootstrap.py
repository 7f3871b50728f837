"""Harrell's optimism bootstrap beside R's rms, whose start-up and file reading are left out of its time."""

import shutil
import subprocess
from collections.abc import Iterator

import numpy as np

from engine import api

from .cohorts import cohort
from .harness import OURS, Row, against_fastest, duration, timed
from .training import AGREEMENT

GOAL = 25
ROUNDS = 2
RMS = """
library(rms)
cohort <- read.csv(file("stdin"))
seconds <- system.time({model <- lrm(y ~ ., cohort, x = TRUE, y = TRUE); found <- validate(model, B = 1000)})
cat(seconds[["elapsed"]], found["B", "index.orig"], found["Dxy", "index.corrected"] / 2 + 0.5)
"""


def rows() -> Iterator[Row]:
    work, frame, ours, theirs = "Validate 768×8, 1,000 resamples", cohort(768, 8), [], []
    for _round in range(ROUNDS):
        seconds, result = timed(lambda: api.validate(frame, outcome="y", bootstrap=1000), at_least=0.5)
        ours.append(seconds)
        if not _has_rms():
            yield Row(work, duration(seconds), "R with rms is absent", f"{GOAL}×")
            return
        run = subprocess.run(
            ["Rscript", "-e", RMS], input=frame.to_csv(index=False), capture_output=True, text=True, check=True
        )
        seconds, brier, corrected_auc = map(float, run.stdout.split())
        theirs.append(seconds)
        np.testing.assert_allclose(result.apparent.brier, brier, rtol=0, atol=AGREEMENT)
        # The two draw different resamples.
        np.testing.assert_allclose(result.validated.auc, corrected_auc, rtol=0, atol=0.005)
    yield against_fastest(work, {OURS: min(ours), "rms::validate": min(theirs)}, GOAL)


def _has_rms() -> bool:
    probe = ["Rscript", "-e", 'find.package("rms")']
    return bool(shutil.which("Rscript")) and subprocess.run(probe, capture_output=True).returncode == 0

"""Timing R beside us. Its start-up and its reading of the cohort are left out of its time."""

import os
import shutil
import subprocess
import time
from functools import cache

import numpy as np
import pandas as pd

from engine.arrays import Floats

from .harness import REST, Work, timed

RSCRIPT = os.environ.get("RSCRIPT", "Rscript")
ROUNDS = 2
# As `harness.timed`: the best time, with quick work repeated.
SCRIPT = """
suppressMessages(library({package}))
cohort <- read.csv(file("stdin"), stringsAsFactors = TRUE)
{prepare}
times <- c()
while (sum(times) < 0.5) {{
  start <- Sys.time()
  result <- {work}
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(sprintf("%.15g", c(min(times), {figures})))
"""


@cache
def has_package(package: str) -> bool:
    probe = [RSCRIPT, "-e", f'find.package("{package}")']
    return bool(shutil.which(RSCRIPT)) and subprocess.run(probe, capture_output=True).returncode == 0


def run_r(package: str, frame: pd.DataFrame, work: str, figures: str, prepare: str = "") -> tuple[float, Floats]:
    """The time of the R expression `work`, which may read `cohort`, and `figures`, which may read its `result`."""
    script = SCRIPT.format(package=package, prepare=prepare, work=work, figures=figures)
    run = subprocess.run(
        [RSCRIPT, "-e", script], input=frame.to_csv(index=False), capture_output=True, text=True, check=True
    )
    seconds, *numbers = map(float, run.stdout.split())
    return seconds, np.array(numbers)


def race_r(
    ours: Work, package: str, frame: pd.DataFrame, work: str, figures: str, prepare: str = ""
) -> tuple[float, float, Floats]:
    """Our best time and R's, taking turns, and R's figures."""
    our_times, their_times = [], []
    for _round in range(ROUNDS):
        time.sleep(REST)
        our_times.append(timed(ours, at_least=0.5)[0])
        seconds, numbers = run_r(package, frame, work, figures, prepare)
        their_times.append(seconds)
    return min(our_times), min(their_times), numbers

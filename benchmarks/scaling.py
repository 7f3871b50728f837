"""Growth of time and memory with the number of rows, and how soon Cancel takes effect."""

import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from engine import api
from engine.progress import Cancelled, listening

from .cohorts import cohort
from .harness import Row, Work, duration, timed

WIDTH = 20
MOST_MEMORY = 3  # times the numeric data, which is counted in
MOST_GROWTH = 1.5  # in time per row, from one size to the next; the slack is for caches and for sorting's logarithm
LONGEST_WAIT = 0.2
CANCELS = 16


def rows() -> Iterator[Row]:
    earlier: dict[str, float] = {}
    for count in (100_000, 1_000_000, 5_000_000):
        frame = cohort(count, WIDTH)
        data = frame.memory_usage().sum()
        for name, function in (("Train", api.train), ("Train and validate", api.validate)):
            work = partial(function, frame, outcome="y")
            memory, seconds = 1 + _allocated(work) / data, timed(work, at_least=1)[0]
            growth, earlier[name] = seconds / count / earlier.get(name, seconds / count), seconds / count
            yield Row(
                f"{name} {count:,}×{WIDTH}",
                duration(seconds),
                f"{seconds / count * 1e9:.0f} ns a row; peak memory {memory:.1f}× the data",
                f"linear; ≤{MOST_MEMORY}×",
                bool(memory <= MOST_MEMORY and growth <= MOST_GROWTH),
            )
    yield from _cancelling()


def _cancelling() -> Iterator[Row]:
    frame = cohort(1_000_000, WIDTH)
    model, narrow = api.train(frame, outcome="y"), ["x0", "x1", "x2"]
    works = {
        "train and validate": partial(api.validate, frame, outcome="y", cutoff="youden"),
        "bootstrap": partial(api.validate, frame, outcome="y", bootstrap=10),
        "λ search": partial(api.train, frame, outcome="y", penalty="lasso", predictors=narrow),
        "Firth with a spline": partial(api.train, frame, outcome="y", penalty="firth", spline="x0", predictors=narrow),
        "external validation": partial(model.evaluate, frame),
    }
    for name, work in works.items():
        wait = _longest_wait(work)
        yield Row(
            f"Longest wait for Cancel, 1,000,000 rows: {name}", duration(wait), "", "≤200 ms", wait <= LONGEST_WAIT
        )


def _allocated(work: Work) -> int:
    """The peak of what Python and numpy allocate."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _longest_wait(work: Work) -> float:
    """From Cancel until the work has ended, at the worst of moments spread over its length."""

    def wait(delay: float) -> float:
        pressed = time.perf_counter() + delay

        def listener(_fraction: float | None) -> None:
            if time.perf_counter() > pressed:
                raise Cancelled

        with suppress(Cancelled), listening(listener):
            work()
        return time.perf_counter() - pressed

    return max(map(wait, np.linspace(0, timed(work)[0], CANCELS, endpoint=False).tolist()))

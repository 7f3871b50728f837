"""Every feature at a usual size and at ten times the rows, columns and levels, with and without separation and gaps.

Each cell is the slowest of those four conditions: S marks separation, and G gaps. The window needs a screen or Xvfb.
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine import api
from engine.errors import Refusal
from engine.study import groups, missing, points, rivals, stability

from .cohorts import study
from .harness import Row, Work, command, duration

SIZES = ((1000, 10, 5), (10_000, 10, 5), (1000, 100, 5), (1000, 10, 50))  # rows, predictors, levels
CONDITIONS = {"": (False, False), "S": (True, False), "G": (False, True), "SG": (True, True)}  # separation, gaps
RECIPES = {
    "three splines": {"spline": "x0,x1,x2"},
    "an interaction with the category": {"interaction": "treated:ward"},
    "ridge": {"penalty": "ridge"},
    "the lasso": {"penalty": "lasso"},
    "a univariable screen": {"select": "univariable"},
    "backward elimination": {"select": "backward"},
}

Timings = Iterator[tuple[str, float]]
Face = Callable[[pd.DataFrame, Path], Timings]


def rows() -> Iterator[Row]:
    yield from _swept("Python", python)
    yield from _swept("Command line", command_line)
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield from _swept("Window", window)


def _swept(title: str, face: Face) -> Iterator[Row]:
    slowest: dict[str, dict[object, tuple[float, str]]] = defaultdict(lambda: dict.fromkeys(SIZES, (0.0, "")))
    for size, (mark, condition) in product(SIZES, CONDITIONS.items()):
        with TemporaryDirectory() as folder:
            for name, seconds in face(study(*size, *condition), Path(folder)):
                slowest[name][size] = max(slowest[name][size], (seconds, mark))
    for name, cells in slowest.items():
        texts = (f"{duration(seconds)} {mark}".strip() if seconds else "refused" for seconds, mark in cells.values())
        yield Row(f"{title}: {name}", " / ".join(texts))


def _in_turn(works: dict[str, Work]) -> Timings:
    """Once each, since later ones use what earlier ones worked out. A separated model is refused a points score."""
    for name, work in works.items():
        start = time.perf_counter()
        with suppress(Refusal):
            work()
            yield name, time.perf_counter() - start


def python(frame: pd.DataFrame, _folder: Path) -> Timings:
    sites = frame.assign(site=[f"site {row % 4}" for row in range(len(frame))])
    extras = {"centres": "site", "subgroup": "treated", "exposure": "x0", "against": "x0,x1"}
    start = time.perf_counter()
    model = api.train(sites, outcome="y", predictors=list(frame.columns[:-1]), **extras)
    yield "train", time.perf_counter() - start
    analysis = model.analysis
    assert analysis
    works: dict[str, Work] = {
        "odds ratios, with and without imputation": partial(missing.comparison_table.of, analysis),
        "Table 1": model.table_one,
        "default validation": lambda: analysis.validation,
        "markers": model.markers,
        "subgroups": lambda: (model.subgroup_effects(), groups.subgroups.of(analysis)),
        "centres": partial(groups.centres.of, analysis),
        "against a smaller model": partial(rivals.against.of, analysis),
        "stability": partial(stability.stability.of, analysis),
        "validated points score": partial(points.validated_score, analysis),
        "score the cohort": partial(model.predict, frame),
        "external validation, with every update": lambda: model.evaluate(frame).updates,
    }
    yield from _in_turn(works | {f"train with {name}": partial(api.train, frame, **RECIPES[name]) for name in RECIPES})


def command_line(frame: pd.DataFrame, folder: Path) -> Timings:
    data, model = folder / "cohort.csv", folder / "model.ldmodel"
    frame.to_csv(data, index=False, float_format="%.5g")
    commands = {
        "train": ("train", data),
        "validate and write a Word report": ("report", data, "--out", folder / "report.docx", "--save", model),
        "score into Excel": ("predict", model, "--file", data, "--out", folder / "scored.xlsx"),
        "write the calculator": ("calculator", model, "--out", folder / "calculator.html"),
    }
    yield from _in_turn({name: partial(command, *arguments) for name, arguments in commands.items()})


def window(frame: pd.DataFrame, folder: Path) -> Timings:
    from .driver import Driver

    driver, data = Driver(folder), folder / "cohort.csv"
    session = driver.session
    frame.to_csv(data, index=False, float_format="%.5g")
    yield "open", driver.time(partial(driver.window.documents.open, data), lambda: session.cohort, every_ms=10)
    shown = driver.time(driver.window.train, lambda: session.fit, every_ms=10)
    yield "Train to the model", shown
    start = time.perf_counter()
    for name, ready in (("first validated AUC", lambda: session.first_estimate), ("verdict", lambda: False)):
        driver.until(lambda ready=ready: ready() or session.validation, every_ms=20)
        yield f"Train to the {name}", shown + time.perf_counter() - start
    for page, section in driver.views():
        start = time.perf_counter()
        stall = driver.longest_stall(partial(driver.window.go_to, page, section))
        yield f"slowest section of {page.title()}", time.perf_counter() - start - driver.QUIET
        yield "longest stall in any section", stall
    driver.close()

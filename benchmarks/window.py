"""The real window: repainting, opening, panning, live training, stalls, Cancel and launch.

It needs a screen, or Xvfb. Set ORANGE_PYTHON to a Python that has Orange3 and Orange3-Educational to race them.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

from engine import ROOT
from engine.model.fitting import fit
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow

from .cohorts import cohort, rings
from .harness import OURS, Row, against_fastest, duration, timed

ROWS = 1_000_000
STEPS = 486_000
ORANGE = os.environ.get("ORANGE_PYTHON")
ORANGE_OFFLINE = "[startup]\ncheck-updates=false\n[notifications]\ncheck-notifications=false\n"
BUNDLE = ROOT / "dist" / "LogitDesk" / "LogitDesk"


def rows() -> Iterator[Row]:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        yield Row("The window", "not measured: there is no screen (try `xvfb-run`)")
        return
    from .driver import Driver

    with TemporaryDirectory() as name:
        folder, driver = Path(name), Driver(Path(name))
        small, large = folder / "rings.csv", folder / "registry.csv"
        rings().to_csv(small, index=False)
        cohort(ROWS, 20).to_csv(large, index=False, float_format="%.5g")
        yield from _degree(driver, small)
        yield _descent(driver)
        yield from _registry(driver, large)
        driver.close()
        yield _launch(folder)


def _versus_orange(work: str, ours: float, theirs: float | None, goal: float) -> Row:
    if theirs is None:
        return Row(work, duration(ours), "Orange is absent", f"{goal:g}×")
    return against_fastest(work, {OURS: ours, "Orange3": theirs}, goal)


def _degree(driver, path: Path) -> Iterator[Row]:
    driver.open(path)
    driver.train()

    def change(degree: int) -> float:
        return driver.time(partial(driver.change_recipe, degree=degree), driver.shows_model)

    times = {}
    for name, strength in (("λ chosen by cross-validation", None), ("λ fixed, as in Orange", 1.0)):
        driver.change_recipe(strength=strength)
        times[name] = median((change(4), change(5))[1] for _round in range(7))
    driver.session.close_document()
    theirs = None
    if ORANGE:
        script = Path(__file__).with_name("_orange.py")
        theirs = float(subprocess.run([ORANGE, script, path], capture_output=True, check=True).stdout.split()[-1])
    for name, ours in times.items():
        yield _versus_orange(f"Degree 5 on 118 rows, refit and repaint: {name}", ours, theirs, 15)


def _descent(driver) -> Row:
    driver.open(ROOT / "data" / "two-exams.txt")
    recipe = Recipe(solver="gd", standardize=False, alpha=1e-4, iterations=STEPS)
    alone = timed(partial(fit, driver.session.cohort, Workflow(recipe)))[0]
    driver.session.change(recipe=recipe)
    # Each look at the session takes the GIL from the solver, so look seldom.
    live = driver.time(driver.session.train, lambda: driver.session.fit, every_ms=50)
    driver.session.close_document()
    beside = f"**{live / alone:.2f}×** the time with no window ({duration(alone)})"
    return Row(f"{STEPS:,} descent steps with the live curve", duration(live), beside, "≤ 1.2×", live <= 1.2 * alone)


def _registry(driver, path: Path) -> Iterator[Row]:
    bare, ours = [], []
    for _round in range(3):
        driver.session.close_document()
        bare.append(timed(partial(pd.read_csv, path))[0])
        ours.append(driver.time(partial(driver.open_on_boundary, path), driver.shows_patients))
    ratio = min(ours) / min(bare)
    beside = f"**{ratio:.1f}×** the time of `pandas.read_csv` ({duration(min(bare))})"
    yield Row("Open 1,000,000×20 CSV: table and plot", duration(min(ours)), beside, "≤ 2.5×", ratio <= 2.5)

    driver.train()
    driver.settle()
    times = {OURS: driver.frame_time(), "plain pyqtgraph scatter": driver.plain_frame_time()}
    yield against_fastest("Pan and zoom with 1,000,000 patients, a frame", times, 12)

    stalls = {name: driver.longest_stall(action) for name, action in driver.heavy_actions(path).items()}
    pages = {name.removeprefix("page "): stalls.pop(name) for name in list(stalls) if name.startswith("page ")}
    for work, group in (("Longest stall at 1,000,000 rows", stalls), ("The same, on first opening a page", pages)):
        detail, worst = ", ".join(f"{name} {1000 * stall:.0f}" for name, stall in group.items()), max(group.values())
        yield Row(work, duration(worst), f"in ms: {detail}", "< 100 ms", worst < 0.1)

    session = driver.session
    slow = replace(session.spec.workflow.recipe, penalty="ridge")
    starts: dict[str, Callable[[], object]] = {
        "validate": session.validate,
        "open": partial(driver.window.documents.open, path),
        "train": partial(session.change, recipe=slow),
    }
    session.change(scheme=None)
    worst = max(driver.cancel_time(lane, start) for lane, start in starts.items())
    yield Row("Cancel of open, train or validate at 1,000,000 rows", duration(worst), "", "< 200 ms", worst < 0.2)


def _launch(folder: Path) -> Row:
    work = "Launch of the bundle to its window"
    if not (BUNDLE.exists() and shutil.which("xdotool")):
        return Row(work, "not measured: needs `dev.py bundle` and xdotool")

    def until_window(command: list[object], title: str) -> float:
        homes = {f"XDG_{kind}_HOME": str(folder / kind) for kind in ("CONFIG", "DATA", "CACHE")}
        start = time.perf_counter()
        with subprocess.Popen([*map(str, command)], env=os.environ | homes, stderr=subprocess.DEVNULL) as program:
            search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(program.pid), "--name", title]
            while subprocess.run(search, capture_output=True).returncode and program.poll() is None:
                time.sleep(0.005)
            elapsed, failed = time.perf_counter() - start, program.poll() is not None
            program.kill()
        if failed:
            raise RuntimeError(f"{command[0]} ended before it showed a window")
        return elapsed

    ours = min(until_window([BUNDLE], "LogitDesk") for _round in range(4))
    (settings := folder / "CONFIG" / "biolab.si" / "Orange.ini").parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(ORANGE_OFFLINE)
    orange = [ORANGE, "-m", "Orange.canvas", "--no-welcome", "--no-splash"]
    theirs = min(until_window(orange, "Untitled") for _round in range(3)) if ORANGE else None
    return _versus_orange(work, ours, theirs, 6)

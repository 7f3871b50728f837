"""Every other feature of the engine and the command line, on a clinic's cohort and on a registry's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from engine import api
from engine.project import Project
from engine.saving.project_file import load_project, save_project

from .cohorts import cohort
from .harness import Row, Work, command, duration, timed

SIZES = ((500, 8), (60_000, 20))


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        small, large = (_works(count, width, Path(folder, str(count))) for count, width in SIZES)
        for name in small:
            times = [duration(timed(works[name])[0]) for works in (small, large)]
            yield Row(f"{name}: 500×8 / 60,000×20", " / ".join(times))
    yield Row("Command line: start (`--version`)", duration(timed(partial(command, "--version"), at_least=0.5)[0]))


def _works(count: int, width: int, folder: Path) -> dict[str, Work]:
    frame = cohort(count, width)
    separated = frame.assign(x0=(frame.y.cumsum() <= 5) & (frame.y == 1))
    train, validate = (partial(function, frame, outcome="y") for function in (api.train, api.validate))
    model = train()
    folder.mkdir()
    data, saved = folder / "cohort.csv", folder / "model.ldmodel"
    frame.to_csv(data, index=False, float_format="%.5g")
    model.save(saved)
    project = folder / "cohort.ldproj"
    save_project(Project.of(model.analysis.table, model.analysis.spec, trained=True), project)
    return {
        "Firth after separation, with profiles": partial(api.train, separated, outcome="y"),
        "Three splines": partial(train, spline="x0,x1,x2"),
        "Ridge with λ tuned": partial(train, penalty="ridge"),
        "Lasso with λ tuned": partial(train, penalty="lasso"),
        "Train, and odds ratios alone and adjusted": lambda: train().odds_ratios(),
        "Default validation": validate,
        "Default validation after separation": partial(api.validate, separated, outcome="y"),
        "Default validation with λ tuned": partial(validate, penalty="ridge"),
        "External validation": partial(model.evaluate, frame),
        "Score a DataFrame": partial(model.predict, frame),
        "Open and save a model": lambda: api.load(saved).save(saved),
        "Open and save a project": lambda: save_project(load_project(project), project),
        "Command line: train from CSV": partial(command, "train", data),
        "Command line: one patient": partial(command, "predict", saved, *frame.iloc[0, :-1]),
        "Command line: score a CSV": partial(command, "predict", saved, "--file", data, "--out", folder / "out.csv"),
        "Command line: score into Excel": partial(
            command, "predict", saved, "--file", data, "--out", folder / "out.xlsx"
        ),
        "Command line: train from Excel": partial(
            command, "train", folder / "out.xlsx", "--outcome", "y", "--predictors", ",".join(frame.columns[:-1])
        ),
    }

"""From parsed arguments to the tables, models and values that they name."""

from argparse import Namespace
from pathlib import Path
from typing import cast

from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.evaluation.external import ExternalValidation, evaluate
from engine.formatting import listed
from engine.i18n import _
from engine.model.model import Model
from engine.options.applying import choices_of, with_options
from engine.options.declared import Options, declared
from engine.options.option import pairs
from engine.project import Project
from engine.saving.model_file import load_model
from engine.saving.project_file import is_project, load_project
from engine.table.names import name_key
from engine.table.table import ReadOptions, Table

READING = ("encoding", "separator", "header", "sheet", "decimal", "skip_rows", "hidden")


def options_of(given: Namespace) -> Options:
    return cast(Options, {name: value for name, value in vars(given).items() if name in declared()})


def project_of(given: Namespace) -> Project:
    """The file as a project, with the options applied to its chosen model."""
    project = _opened(given)
    return with_options(project.switched_to(given.name) if given.name else project, options_of(given))


def table_of(given: Namespace, as_typed: bool = False) -> Table:
    return _opened(given, as_typed).table


def _opened(given: Namespace, as_typed: bool = False) -> Project:
    reading = {name: value for name in READING if (value := getattr(given, name)) is not None}
    if is_project(given.file):
        if reading:
            message = _("{option} does not apply to a project, whose table has already been read.")
            raise Refusal(message.format(option="--" + next(iter(reading)).replace("_", "-")))
        return load_project(given.file)
    from engine.reading.opening import read_table

    if given.separator in ("tab", r"\t"):
        reading["separator"] = "\t"
    return Project.of(read_table(given.file, ReadOptions(**reading), as_typed))


def model_of(path: Path, name: str | None = None) -> Model:
    if is_project(path):
        return load_project(path).model(name)
    if name:
        raise Refusal(_("{option} applies only to a project.").format(option="--name"))
    return load_model(path)


def mapping_of(given: Namespace, table: Table, model: Model) -> dict[str, int | None]:
    from engine.cohort.matching import match_columns

    named = {name_key(name): table.find(column) for name, column in pairs(given.map or (), table)}
    matched = match_columns(table, model.variables, model.outcome)
    return {name: named.get(name_key(name), position) for name, position in matched.items()}


def evaluations_of(given: Namespace, *paths: Path) -> list[ExternalValidation]:
    from engine.cohort.matching import cohort_for

    models, table = [model_of(path, given.name) for path in paths], table_of(given)
    choices = choices_of(table, options_of(given))
    return [
        evaluate(model, cohort_for(table, model.variables, model.outcome, mapping_of(given, table, model), choices))
        for model in models
    ]


def values_of(texts: list[str], model: Model) -> list[float]:
    """Values in the model's order, or NAME=VALUE in any order. Names and categories may themselves hold a `=`."""
    variables = model.variables
    names = listed(variable.name for variable in variables)
    if len(texts) != len(variables):
        message = _("Give one value for each of the model's predictors: {names}. Values given: {count}.")
        raise Refusal(message.format(names=names, count=len(texts)))
    places = {name_key(name): i for i, variable in enumerate(variables) for name in (variable.title, variable.name)}
    places |= {variable.name: i for i, variable in enumerate(variables)}

    def named(text: str) -> tuple[int, str] | None:
        for cut in reversed(range(len(text))):
            if text[cut] in "=＝" and (place := places.get(text[:cut], places.get(name_key(text[:cut])))) is not None:
                return place, text[cut + 1 :]
        return None

    if any(entries := [named(text) for text in texts]):
        if None in entries:
            message = _("“{text}” does not name one of the model's predictors: {names}.")
            raise Refusal(message.format(text=texts[entries.index(None)], names=names))
        by_place = dict(filter(None, entries))
        texts = [by_place.get(place, "") for place in range(len(variables))]
    return [parse_value(variable, text) for variable, text in zip(variables, texts, strict=True)]


def check_targets(given: Namespace) -> None:
    """No command writes over a file that it reads."""
    paths = vars(given)
    named = filter(None, map(paths.get, ("file", "model", "other", "holdout_file")))
    sources = [path for path in map(Path, named) if path.exists()]
    for target in filter(None, map(paths.get, ("out", "save", "recalibrate", "report"))):
        if target.exists() and any(map(target.samefile, sources)):
            raise Refusal(_("{name} is also an input. Choose another name for the result.").format(name=target.name))

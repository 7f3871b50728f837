"""From parsed arguments to the tables, models and values that they name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import cast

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


def add_extrapolate(parser: ArgumentParser) -> None:
    help_text = _("accept values far outside the training range, which are otherwise taken for slips of unit")
    parser.add_argument("--extrapolate", action="store_true", help=help_text)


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


def mappings_of(given: Namespace, table: Table, *models: Model) -> list[dict[str, int | None]]:
    """For each model. A name that is given may be an input of only one of them."""
    from engine.model.new_patients import columns_for

    named = {name_key(name): table.find(column) for name, column in pairs(given.map or (), table)}
    if unknown := named.keys() - {name_key(field.name) for model in models for field in model.inputs_with_idle}:
        raise _not_an_input(min(unknown), *models)
    found = (columns_for(model, table) for model in models)
    return [{name: named.get(name_key(name), position) for name, position in each.items()} for each in found]


def evaluations_of(given: Namespace, models: list[Model], table: Table) -> list[ExternalValidation]:
    from engine.model.new_patients import external_cohort

    choices = choices_of(table, options_of(given))
    return [
        evaluate(model, external_cohort(model, table, mapping, choices, given.extrapolate))
        for model, mapping in zip(models, mappings_of(given, table, *models), strict=True)
    ]


def texts_of(arguments: list[str], model: Model) -> list[str]:
    """Values in the model's order, or NAME=VALUE in any order. Names and categories may themselves hold a `=`."""
    inputs = model.inputs_with_idle
    known = {name_key(name): field.name for field in inputs for name in (field.title, field.name)}
    known |= {field.name: field.name for field in inputs}

    def named(text: str) -> tuple[str, str] | None:
        for cut in reversed(range(len(text))):
            if text[cut] in "=＝" and (name := known.get(text[:cut], known.get(name_key(text[:cut])))) is not None:
                return name, text[cut + 1 :]
        return None

    if any(entries := [named(text) for text in arguments]):
        if None in entries:
            raise _not_an_input(arguments[entries.index(None)], model)
        by_name = dict(filter(None, entries))
    else:
        order = inputs if len(arguments) == len(inputs) else model.inputs
        by_name = {field.name: text for field, text in zip(order, arguments, strict=False)}
    if len(by_name) != len(arguments) or any(field.name not in by_name for field in model.inputs):
        message = _("Give one value for each of: {names}. Type ? for one that is not available. Values given: {count}.")
        raise Refusal(message.format(names=listed(field.name for field in model.inputs), count=len(arguments)))
    return [by_name[field.name] for field in model.inputs]


def _not_an_input(text: str, *models: Model) -> Refusal:
    names = dict.fromkeys(field.name for model in models for field in model.inputs)
    message = _("“{text}” does not name one of the model's predictors: {names}.")
    return Refusal(message.format(text=text, names=listed(names)))


def check_targets(given: Namespace) -> None:
    """No command writes over a file that it reads."""
    paths = vars(given)
    named = filter(None, map(paths.get, ("file", "model", "other", "holdout_file")))
    sources = [path for path in map(Path, named) if path.exists()]
    for target in filter(None, map(paths.get, ("out", "save", "recalibrate", "report"))):
        if target.exists() and any(map(target.samefile, sources)):
            raise Refusal(_("{name} is also an input. Choose another name for the result.").format(name=target.name))

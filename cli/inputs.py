"""From parsed arguments to the tables, models and values that they name."""

from argparse import Namespace
from pathlib import Path
from typing import cast

from engine import project
from engine.analysis import Settings
from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.formatting import listed
from engine.i18n import _
from engine.model.model import Model
from engine.model.storage import load_model
from engine.options import Options
from engine.table.names import name_key
from engine.table.numbers import parse_number
from engine.table.table import ReadOptions, Table


def options_of(given: Namespace) -> Options:
    options = {name: value for name, value in vars(given).items() if name in Options.__optional_keys__}
    options["reference"] = dict(options.get("reference") or ())
    options["step"] = {name: parse_number(size) for name, size in options.get("step") or ()}
    return cast(Options, options)


def data_of(given: Namespace, as_typed: bool = False) -> tuple[Table, Settings]:
    if _is_project(given.file):
        opened = project.load_project(given.file)
        return opened.table, opened.settings
    from engine.reading.opening import read_table

    separator = "\t" if given.separator in ("tab", r"\t") else given.separator
    options = ReadOptions(given.encoding, separator, given.header, given.sheet, given.decimal, given.skip_rows)
    return read_table(given.file, options, as_typed), Settings()


def model_of(path: Path) -> Model:
    model = project.load_project(path).model if _is_project(path) else load_model(path)
    if model is None:
        raise Refusal(_("{name} holds no trained model.").format(name=path.name))
    return model


def mapping_of(given: Namespace, table: Table, model: Model) -> dict[str, int | None]:
    from engine.cohort.matching import match_columns

    named = {name_key(name): table.find(column) for name, column in given.map or ()}
    matched = match_columns(table, model.variables, model.outcome)
    return {name: named.get(name_key(name), position) for name, position in matched.items()}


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

    if any(pairs := [named(text) for text in texts]):
        if None in pairs:
            message = _("“{text}” does not name one of the model's predictors: {names}.")
            raise Refusal(message.format(text=texts[pairs.index(None)], names=names))
        by_place = dict(filter(None, pairs))
        texts = [by_place.get(place, "") for place in range(len(variables))]
    return [parse_value(variable, text) for variable, text in zip(variables, texts, strict=True)]


def check_targets(given: Namespace) -> None:
    """No command writes over a file that it reads."""
    paths = vars(given)
    sources = [path for name in ("file", "model", "other") if (path := paths.get(name)) and path.exists()]
    for target in filter(None, map(paths.get, ("out", "save", "recalibrate"))):
        if target.exists() and any(map(target.samefile, sources)):
            raise Refusal(_("{name} is also an input. Choose another name for the result.").format(name=target.name))


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == project.SUFFIX

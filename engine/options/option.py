"""What an option is, and the readers that turn what was given, as text or as a Python value, into a setting."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..cohort.inputs import SecondUnit
from ..errors import Refusal
from ..i18n import _
from ..model.risk_groups import RiskGroup, checked_groups
from ..points.bands import read_edges
from ..table.numbers import parse_number
from ..table.table import Table

Several = str | int | Iterable[str | int]  # one, a list, or a text with commas
Pairs = Mapping[str, Any] | str | Iterable[str]  # a dictionary, or texts of the form NAME=VALUE
Reader = Callable[[Any, Table], Any]
Group = Literal["values", "outcome", "columns", "model", "validation", "words"]


def as_given(given: Any, _table: Table) -> Any:
    return given


@dataclass(frozen=True)
class Option:
    group: Group  # a command takes whole groups
    sets: str  # a part and its field, such as "recipe.degree"
    shape: str  # of its value, for the help
    help: str
    read: Reader = as_given
    form: Literal["single", "repeated", "negated"] = "single"  # on the command line; negated is a --no-NAME flag
    bare: Any = None  # what it means with no value, if that is allowed


def number(given: str | float, _table: Table) -> float:
    return parse_number(given) if isinstance(given, str) else float(given)


def whole(given: str | float, table: Table) -> int:
    if not (value := number(given, table)).is_integer():
        raise Refusal(_("“{text}” is not a whole number.").format(text=given))
    return int(value)


def texts(given: Several, _table: Table) -> tuple[str, ...]:
    if isinstance(given, str):
        return tuple(part.strip() for part in re.split("[,，]", given) if part.strip())
    return tuple(map(str, given)) if isinstance(given, Iterable) else (str(given),)


def lines(given: str | Iterable[str], _table: Table) -> tuple[str, ...]:
    """Texts that may hold commas."""
    return (given,) if isinstance(given, str) else tuple(given)


def columns(given: Several, table: Table) -> tuple[str, ...]:
    """A name that holds a comma is one column."""
    return (given,) if isinstance(given, str) and table.named(given) is not None else texts(given, table)


def column_name(given: str | int, table: Table) -> str:
    return table.columns[table.find(given)].name


def column_names(given: Several, table: Table) -> tuple[str, ...]:
    return tuple(column_name(column, table) for column in columns(given, table))


def predictor(given: str | int, table: Table) -> str:
    column = table.columns[table.find(given)]
    if column.role != "predictor":
        raise Refusal(_("“{column}” is not one of the predictors.").format(column=column.title))
    return column.name


def measurement(given: str | int, table: Table) -> str:
    column = table.columns[table.find(predictor(given, table))]
    if column.kind != "number":
        raise Refusal(_("“{column}” is a category, not a number.").format(column=column.title))
    return column.name


def predictors(given: Several, table: Table) -> tuple[str, ...]:
    return tuple(predictor(column, table) for column in columns(given, table))


def interactions(given: Several, table: Table) -> tuple[tuple[str, str], ...]:
    split = [re.split("[:：]", pair) for pair in texts(given, table)]
    if any(len(pair) != 2 for pair in split):
        raise Refusal(_("Give an interaction as two predictors with a colon between them, such as age:sex."))
    return tuple((predictor(first, table), predictor(second, table)) for first, second in split)


def pairs(given: Pairs, table: Table, at_first: bool = False) -> list[tuple[str, Any]]:
    """A text is cut at its last `=`, or with `at_first` at its first."""
    if isinstance(given, Mapping):
        return list(given.items())
    cut = [text.partition("=") if at_first else text.rpartition("=") for text in lines(given, table)]
    for parts in cut:
        if not parts[1]:
            raise Refusal(_("“{text}” needs the form NAME=VALUE.").format(text="".join(parts)))
    return [(name.strip(), value) for name, _equals, value in cut]


def formulas(given: Pairs, table: Table) -> list[tuple[str, str]]:
    return pairs(given, table, at_first=True)


def steps(given: Pairs, table: Table) -> dict[str, float]:
    return {measurement(column, table): number(size, table) for column, size in pairs(given, table)}


def bands(given: Pairs, table: Table) -> dict[str, tuple[float, ...]]:
    return {measurement(column, table): read_edges(edges) for column, edges in pairs(given, table)}


def risk_groups(given: Pairs, table: Table) -> tuple[RiskGroup, ...]:
    bands = pairs(given, table, at_first=True)
    return checked_groups(
        [RiskGroup(number(start, table), *map(str.strip, re.split("[:：]", text, maxsplit=1))) for start, text in bands]
    )


def second_units(given: Pairs, table: Table) -> tuple[SecondUnit, ...]:
    units = []
    for column, text in pairs(given, table):
        unit, _colon, factor = text.rpartition(":")
        if not (unit.strip() and number(factor, table) > 0):
            raise Refusal(_("Give a unit and a factor above zero, such as mg/dL:38.67."))
        units.append(SecondUnit(column_name(column, table), unit.strip(), number(factor, table)))
    return tuple(units)


def number_or(word: str) -> Reader:
    return lambda given, table: word if str(given).lower() == word else number(given, table)

"""The command line's and the Python API's choices of columns, applied to a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_TERMS
from .column import Column, Role
from .names import listing
from .numbers import Censoring, read_number
from .table import Table
from .vocabulary import fold, is_missing_mark


@dataclass(frozen=True)
class Choices:
    """A column is given by its name or its position from 1. What is left empty stays as the table has it."""

    outcome: str | int | None = None
    positive: Sequence[str] = ()
    predictors: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    missing: Sequence[str] = ()  # TEXT for every column, or COLUMN=TEXT for one
    censored: Censoring | None = None
    as_is: Sequence[str] = ()  # columns whose values are right as they stand, "rows" for repeated rows, or "all"
    count: str | int | None = None
    patient: str | int | None = None
    one_row: Literal["first", "last"] | None = None
    merge: Sequence[str] = ()  # each COLUMN:FROM=TO


def choose(table: Table, choices: Choices) -> Table:
    table = with_gaps_declared(table, choices)
    _check_one_role_each(table, choices)
    if choices.categorical:
        marked = map(table.find, choices.categorical)
        table = table.with_columns({index: _as_category(table.columns[index]) for index in marked})
    if choices.outcome is not None:
        table = with_outcome(table, table.find(choices.outcome))
    if choices.predictors:
        chosen = [table.find(column) for column in choices.predictors]
        if choices.outcome is not None and table.outcome in chosen:
            raise Refusal(
                _("“{column}” is the outcome, so it cannot also be a predictor.").format(
                    column=table.columns[table.find(choices.outcome)].title
                )
            )
        table = with_predictors(table, chosen)
    if choices.positive and (outcome := table.outcome) is not None:
        table = table.with_columns({outcome: with_positive(table.columns[outcome], choices.positive, strays=False)})
    return table


def _check_one_role_each(table: Table, choices: Choices) -> None:
    in_model = [table.find(column) for column in (choices.outcome, *choices.predictors) if column is not None]
    for name in (choices.count, choices.patient):
        if name is not None and (index := _column_in(table, str(name))) is not None and index in in_model:
            message = _("“{column}” counts or identifies patients, so it cannot also be in the model.")
            raise Refusal(message.format(column=table.columns[index].title))


def with_gaps_declared(table: Table, choices: Choices) -> Table:
    """Apply the choices that say what cells and rows mean, and not those of the outcome and the predictors."""
    table = _with_missing(table, choices)
    for entry in choices.merge:
        table = _with_merge(table, entry)
    for name in map(str, choices.as_is):
        table = _as_it_stands(table, name)
    if choices.count is not None:
        table = with_sole_role(table, table.find(choices.count), "count")
    if choices.patient is not None:
        nobody = choices.patient == "none" and table.named("none") is None
        table = with_sole_role(table, None if nobody else table.find(choices.patient), "patient")
    if choices.one_row is None:
        return table
    if choices.one_row not in ("first", "last"):
        raise Refusal(_("A patient's one row can be the “first” or the “last”, nothing else."))
    if table.in_role("patient") is None:
        raise Refusal(_("No column says which rows are of one patient. Name it with --patient."))
    return replace(table, one_row=choices.one_row)


def _column_in(table: Table, name: str) -> int | None:
    try:
        return table.find(name)
    except Refusal:
        return None


def _with_missing(table: Table, choices: Choices) -> Table:
    if not choices.missing and not choices.censored:
        return table
    if choices.censored not in (None, "limit", "half"):
        raise Refusal(_("Results such as <0.01 can be replaced by “limit” or “half”, nothing else."))
    declared = [list(column.missing) for column in table.columns]
    for entry in map(str, choices.missing):
        name, equals, value = entry.partition("=")
        index = _column_in(table, name) if equals and name else None
        for texts in declared if index is None else [declared[index]]:
            texts.append(entry if index is None else value)
    columns = (
        replace(column, missing=tuple(dict.fromkeys(texts)), censored=choices.censored or column.censored)
        for column, texts in zip(table.columns, declared, strict=True)
    )
    return replace(table, columns=tuple(columns))


def _with_merge(table: Table, entry: str) -> Table:
    """Names and values may themselves hold a colon, and values such as >=60 an equals sign."""
    for colon in re.finditer(":", entry):
        index = _column_in(table, entry[: colon.start()])
        if index is not None and (pair := re.fullmatch(r"(.*?)(?<![<>])=(.+)", entry[colon.end() :])):
            return table.with_columns({index: with_merged(table.columns[index], pair[1].strip(), pair[2].strip())})
    raise Refusal(_("“{entry}” must be COLUMN:FROM=TO, with one of the table's columns.").format(entry=entry))


def with_merged(column: Column, source: str, target: str) -> Column:
    """Count the level `source`, or blank cells if it is "", as `target`, which may be a new name."""
    if not source and column.kind == "number" and read_number(target) is not None:
        return replace(column, merged=((source, target),))
    _check_few_values(column)
    levels = column.levels
    if (position := levels.find(source)) is not None:
        source = levels.names[position]
    elif not is_missing_mark(source) and fold(source) not in (fold(earlier) for earlier, _target in column.merged):
        raise _absent(column, source)
    if (position := levels.find(target)) is not None:
        target = levels.names[position]
    merged = {earlier: target if fold(level) == fold(source) else level for earlier, level in column.merged}
    return replace(column, kind="category", merged=tuple((merged | {source: target}).items()))


def _check_few_values(column: Column) -> None:
    if not column.has_at_most(MAX_TERMS):
        raise Refusal(_("“{column}” has too many different values to be categories.").format(column=column.title))


def _absent(column: Column, value: str) -> Refusal:
    message = _("“{value}” does not occur in “{column}”. Its values are: {values}.")
    return Refusal(message.format(value=value, column=column.title, values=listing(column.levels.names)))


def _as_it_stands(table: Table, name: str) -> Table:
    if name in ("all", "rows"):
        table = replace(table, accepted=("rows",))
    if name == "rows" and table.named(name) is None:
        return table
    indices = range(len(table.columns)) if name == "all" else [table.find(name)]
    return table.with_columns({index: replace(table.columns[index], accepted=("all",)) for index in indices})


def with_sole_role(table: Table, index: int | None, role: Literal["patient", "count"]) -> Table:
    """The column that had the role is no longer used."""
    changed = {} if index is None else {index: with_role(table.columns[index], role)}
    if (former := table.in_role(role)) is not None and former != index:
        changed[former] = with_role(table.columns[former], "unused")
    return table.with_columns(changed)


def _as_category(column: Column) -> Column:
    return replace(column, kind="category", role="predictor" if column.aside else column.role, aside=None)


def with_role(column: Column, role: Role) -> Column:
    if column.role == role:
        return column
    kind = "category" if role == "predictor" and column.kind == "text" else column.kind
    return replace(column, role=role, kind=kind, aside=None)


def with_outcome(table: Table, index: int) -> Table:
    """The column that was the outcome becomes a predictor like any other."""
    former = table.outcome
    if former == index:
        return table
    changed = {index: with_role(table.columns[index], "outcome")}
    if former is not None:
        changed[former] = with_role(table.columns[former], "predictor")
    return table.with_columns(changed)


def with_predictors(table: Table, indices: Sequence[int]) -> Table:
    """Exactly these predictors, in this order."""
    chosen = dict.fromkeys(indices)
    columns = tuple(
        with_role(column, "predictor" if index in chosen else "unused" if column.role == "predictor" else column.role)
        for index, column in enumerate(table.columns)
    )
    return replace(table, columns=columns, order=tuple(columns[index].name for index in chosen))


def with_positive(column: Column, values: Sequence[str], strays: bool = True) -> Column:
    """`values` mean disease and the column's other values do not. Without `strays`, text among numbers stays open."""
    if not column.has_at_most(MAX_TERMS):
        return column
    levels = column.levels
    found = [levels.find(str(value)) for value in values]
    if None in found:
        raise _absent(column, values[found.index(None)])
    positive = tuple(name for position, name in enumerate(levels.names) if position in found)
    negative = [name for name in levels.names if name not in positive]
    if not strays and column.kind == "number" and len(negative) > 1:
        negative = [name for name in negative if read_number(name) is not None]
    return replace(column, positive=positive, negative=tuple(negative))

"""The command line's and the Python API's choices of columns, applied to a table."""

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


def with_gaps_declared(table: Table, choices: Choices) -> Table:
    """Apply `choices.missing` and `choices.censored` alone."""
    if not choices.missing and not choices.censored:
        return table
    if choices.censored not in (None, "limit", "half"):
        raise Refusal(_("Results such as <0.01 can be replaced by “limit” or “half”, nothing else."))
    declared = [list(column.missing) for column in table.columns]
    for entry in map(str, choices.missing):
        name, equals, value = entry.partition("=")
        index = table.named(name) if equals else None
        for texts in declared if index is None else [declared[index]]:
            texts.append(entry if index is None else value)
    columns = (
        replace(column, missing=tuple(dict.fromkeys(texts)), censored=choices.censored or column.censored)
        for column, texts in zip(table.columns, declared, strict=True)
    )
    return replace(table, columns=tuple(columns))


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
        with_role(column, "predictor" if index in chosen else "outcome" if column.role == "outcome" else "unused")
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
        raise Refusal(
            _("“{value}” does not occur in “{column}”. Its values are: {values}.").format(
                value=values[found.index(None)], column=column.title, values=listing(levels.names)
            )
        )
    positive = tuple(name for position, name in enumerate(levels.names) if position in found)
    negative = [name for name in levels.names if name not in positive]
    if not strays and column.kind == "number" and len(negative) > 1:
        negative = [name for name in negative if read_number(name) is not None]
    return replace(column, positive=positive, negative=tuple(negative))

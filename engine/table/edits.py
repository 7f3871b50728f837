"""Changes to a table. Each returns a new table, so undoing one is keeping the old."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypedDict, Unpack

import numpy as np

from ..arrays import Indices
from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from .cells import NO_ROWS, Cells, Coded, Numbers
from .choices import with_merged, with_outcome, with_positive, with_predictors, with_role, with_sole_role
from .column import Column, Kind, Role
from .guessing import guess_kind
from .names import distinct_names
from .numbers import Censoring, read_number
from .table import Table, check_size
from .vocabulary import fold

__all__ = [
    "accept",
    "add_column",
    "add_rows",
    "change_column",
    "declare_missing",
    "delete_column",
    "delete_rows",
    "exclude_rows",
    "merge_levels",
    "name_level",
    "paste",
    "set_cell",
    "set_cells",
    "set_positive",
    "with_outcome",
    "with_predictors",
]

Rows = Sequence[int] | Indices


class Settings(TypedDict, total=False):
    label: str
    unit: str
    kind: Kind
    role: Role
    reference: str | None
    missing: tuple[str, ...]
    censored: Censoring | None


def set_cell(table: Table, row: int, column: int, text: str) -> Table:
    return set_cells(table, [row], column, text)


def set_cells(table: Table, rows: Rows, column: int, texts: str | Sequence[str]) -> Table:
    """Type into one column: the same text for every row, or one each. Text among numbers becomes a question."""
    places, first = np.unique(np.asarray(rows, np.intp), return_index=True)
    if isinstance(texts, str):
        typed = Coded.of([texts.strip()]).take(np.zeros(len(places), np.intp))
    else:
        typed = Coded.of(text.strip() for text in texts).take(first)
    old = table.columns[column]
    if old.shows_labels:  # a label stands for its code, or the column would gain a second category of that name
        codes = {fold(label): code for code, label in old.value_labels}
        typed = replace(typed, texts=tuple(codes.get(fold(text), text) for text in typed.texts))
    new = replace(old, cells=_overwritten(old.cells, places, typed))
    # The first words typed into an empty column say what it is; a slip such as 6O does not.
    if (
        old.kind == "number"
        and any(not any(map(str.isdigit, text)) for text in typed.texts)
        and old.cells.empty().all()
    ):
        new = replace(new, kind="number" if guess_kind(typed) == "number" else "category")
    return table.with_columns({column: new})


def _overwritten(cells: Cells, rows: Indices, typed: Coded) -> Cells:
    if isinstance(cells, Coded):
        codes = cells.codes.astype(np.int32)
        codes[rows] = np.where(typed.codes < 0, -1, typed.codes + len(cells.texts))
        return Coded(codes, cells.texts + typed.texts, cells.decimal)
    fresh = typed.as_numbers
    values = cells.values.copy()
    values[rows] = fresh.values
    kept = ~np.isin(cells.word_rows, rows)
    word_rows = np.concatenate([cells.word_rows[kept], rows[fresh.word_rows]])
    codes = np.concatenate([cells.words.codes[kept], fresh.words.codes + len(cells.words.texts)])
    order = word_rows.argsort(kind="stable")
    words = Coded(codes[order], cells.words.texts + fresh.words.texts, cells.words.decimal)
    return Numbers(values, word_rows[order], words)


def paste(table: Table, row: int, column: int, text: str, order: Indices = NO_ROWS) -> Table:
    """Paste a range copied from a spreadsheet with its corner at a cell. The table grows to hold it.

    In a sorted view, `order` lists the rows as they are shown, and `row` is a place in it.
    """
    try:
        block = [line or [""] for line in csv.reader(io.StringIO(text, newline=None), delimiter="\t")]
    except csv.Error:
        raise Refusal(_("The copied text is not a range of cells.")) from None
    width = max(map(len, block), default=0)
    check_size(row + len(block), column + width)
    table = add_rows(table, max(0, row + len(block) - len(table)))
    rows = np.concatenate([order, np.arange(len(order), len(table))])[row : row + len(block)]
    for offset in range(width):
        checkpoint(offset / width)
        if column + offset == len(table.columns):
            table = add_column(table)
        texts = [line[offset] if offset < len(line) else "" for line in block]
        table = set_cells(table, rows, column + offset, texts)
    return table


def add_rows(table: Table, count: int = 1, before: int | None = None) -> Table:
    """Empty rows, at the end unless `before` names a row."""
    if not count:
        return table
    check_size(rows=len(table) + count)
    at = len(table) if before is None else before

    def shifted(rows: Indices) -> Indices:
        return rows + count * (rows >= at)

    def widened(cells: Cells) -> Cells:
        checkpoint()
        if isinstance(cells, Coded):
            codes = np.concatenate([cells.codes[:at], np.full(count, -1, np.int32), cells.codes[at:]])
            return replace(cells, codes=codes)
        values = np.concatenate([cells.values[:at], np.full(count, np.nan), cells.values[at:]])
        return Numbers(values, shifted(cells.word_rows), cells.words)

    columns = tuple(replace(column, cells=widened(column.cells)) for column in table.columns)
    return replace(table, columns=columns, excluded=shifted(table.excluded))


def delete_rows(table: Table, rows: Rows) -> Table:
    wanted = np.ones(len(table), bool)
    wanted[np.asarray(rows, np.intp)] = False
    kept = np.flatnonzero(wanted)
    columns = []
    for column in table.columns:
        checkpoint()
        columns.append(replace(column, cells=column.cells.take(kept)))
    return replace(table, columns=tuple(columns), excluded=kept.searchsorted(table.excluded[wanted[table.excluded]]))


def exclude_rows(table: Table, rows: Rows, excluded: bool = True) -> Table:
    """Leave rows out of the cohort, or bring them back."""
    flags = np.zeros(len(table), bool)
    flags[table.excluded] = True
    flags[np.asarray(rows, np.intp)] = excluded
    return replace(table, excluded=np.flatnonzero(flags))


def add_column(table: Table, name: str = "", kind: Kind = "number") -> Table:
    """An empty column at the end. A name that is taken gains a number."""
    check_size(columns=len(table.columns) + 1)
    name = distinct_names([*(column.name for column in table.columns), name.strip()])[-1]
    role: Role = "predictor" if kind in ("number", "category") else "unused"
    return replace(table, columns=(*table.columns, Column(name, Numbers(np.full(len(table), np.nan)), kind, role)))


def delete_column(table: Table, column: int) -> Table:
    if len(table.columns) == 1:
        raise Refusal(_("A table needs at least one column."))
    return replace(table, columns=table.columns[:column] + table.columns[column + 1 :])


def change_column(table: Table, column: int, **settings: Unpack[Settings]) -> Table:
    role = settings.pop("role", None)
    changed = table.columns[column]
    changed = replace(_with_meanings_fixed(changed) if "label" in settings else changed, **settings)
    if role is None and changed.kind in ("text", "date") and changed.role == "predictor":
        role = "unused"
    if role == "outcome":
        return with_outcome(table.with_columns({column: changed}), column)
    if role == "patient" or role == "count":
        return with_sole_role(table.with_columns({column: changed}), column, role)
    table = table.with_columns({column: with_role(changed, role or changed.role)})
    return replace(table, one_row=None) if table.one_row and table.in_role("patient") is None else table


def declare_missing(table: Table, column: int, texts: Iterable[str]) -> Table:
    """Add to the values that mean "not measured" in one column."""
    return change_column(table, column, missing=tuple(dict.fromkeys([*table.columns[column].missing, *texts])))


def set_positive(table: Table, column: int, values: Sequence[str]) -> Table:
    """Make a column the outcome, with `values` meaning disease and its other present values not."""
    table = with_outcome(table, column)
    return table.with_columns({column: with_positive(table.columns[column], values)})


def accept(table: Table, topic: str, column: int | None = None) -> Table:
    """Answer a doubt about a column, or about the rows, with "it is right as it stands"."""
    if column is None:
        return replace(table, accepted=(*table.accepted, topic))
    doubted = table.columns[column]
    return table.with_columns({column: replace(doubted, accepted=(*doubted.accepted, topic))})


def merge_levels(table: Table, column: int, pairs: Iterable[tuple[str, str]]) -> Table:
    """Count the first level of each pair as the second. The cells stay as they are."""
    changed = table.columns[column]
    for source, target in pairs:
        changed = with_merged(changed, source, target)
    return table.with_columns({column: changed})


def name_level(table: Table, column: int, value: str, name: str) -> Table:
    """Give a value, as it is in the cells, a name. Another level's name merges the two, and "" undoes either."""
    old = _with_meanings_fixed(table.columns[column])
    key, name = fold(value), name.strip()
    former = old.labels.get(key, value)
    new = replace(old, merged=tuple(pair for pair in old.merged if fold(pair[0]) != fold(former)))
    taken = {fold(level) for level, other in zip(new.levels.names, new.levels.keys, strict=True) if other != key}
    if fold(name) in taken:
        return table.with_columns({column: with_merged(new, former, name)})
    if read_number(key) is not None or key in old.labels:
        labels = {code: label for code, label in (old.labels | {key: name}).items() if label}
        new = replace(new, value_labels=tuple(labels.items()), kind="category" if labels else new.kind)
    elif name:
        new = with_merged(new, former, name)
    # Settings that name the level follow it, unless it has just left a level that lives on.
    shown = old.level_of(value)
    if fold(former) in (fold(source) for source, _target in old.merged) and new.levels.find(shown) is not None:
        return table.with_columns({column: new})
    return table.with_columns({column: _with_level_renamed(new, shown, name or value)})


def _with_level_renamed(column: Column, former: str, name: str) -> Column:
    def renamed(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(name if fold(text) == fold(former) else text for text in texts)

    return replace(
        column,
        reference=column.reference and renamed([column.reference])[0],
        positive=renamed(column.positive),
        negative=renamed(column.negative),
        level_order=renamed(column.level_order),
        merged=tuple((source, renamed([target])[0]) for source, target in column.merged),
    )


def _with_meanings_fixed(column: Column) -> Column:
    """New words for an outcome must not change which of its values is the disease."""
    if column.role != "outcome" or column.positive or not column.has_at_most(2) or not any(column.meanings):
        return column
    return with_positive(column, list(compress(column.levels.names, column.meanings)))

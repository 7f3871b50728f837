"""What the import preview shows of a table, worked out off the window's thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace

import numpy as np

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.formulas.columns import indirect_inputs
from engine.formulas.rules import with_rules_applied
from engine.limits import MAX_TERMS
from engine.progress import checkpoint, subtask
from engine.spec import Spec
from engine.table import edits
from engine.table.asking import Change as Change
from engine.table.cells import Cells, Coded, Numbers
from engine.table.column import Column
from engine.table.notes import table_notes
from engine.table.questions import Question, open_questions
from engine.table.table import ReadOptions, Table
from gui.table.marks import Marks, marks_of

Reread = Callable[[ReadOptions], Table]
_CHOICES = [field.name for field in fields(Column) if field.name not in ("name", "cells", "aside")]


@dataclass(frozen=True, eq=False)
class Preview:
    table: Table
    questions: list[Question]
    notes: list[tuple[str, str]]
    marks: Marks
    missing: list[int]  # for each column
    listed: list[bool]  # whether a column's `levels` are few, and ready to be shown


@dataclass(frozen=True, eq=False)
class Original:
    """The file as it reads with the options in force, before any edit or choice."""

    table: Table | None  # None if it no longer does
    options: ReadOptions


def preview_of(table: Table) -> Preview:
    missing, listed = [], []
    for position, column in enumerate(table.columns):
        checkpoint(position / len(table.columns))
        listed.append((column.kind == "category" or column.role == "outcome") and column.has_at_most(MAX_TERMS))
        if listed[-1]:
            missing.append(len(table) - sum(column.levels.counts))
        elif column.kind == "number":
            missing.append(int(np.isnan(column.measurements.values).sum()) - len(column.measurements.stray_rows))
        else:
            missing.append(int(column.cells.empty().sum()))
    questions, cohort = open_questions(with_rules_applied(table), indirect_inputs(table)), None
    if not questions:
        with suppress(Refusal):
            cohort = Analysis(table, Spec()).everyone
    return Preview(table, questions, table_notes(table), marks_of(table, cohort), missing, listed)


def options_in_force(table: Table) -> ReadOptions:
    """To name the sheet would be to choose it."""
    source = table.source
    return replace(source.options, sheet=None) if source.rival_sheets else source.options


def original_of(table: Table, reread: Reread) -> Original:
    """A decimal mark that was only detected is not imposed, since each column may have gone by its own evidence."""
    understood = options_in_force(table)
    for options in dict.fromkeys((replace(understood, decimal=None), understood)):
        try:
            with subtask():
                found = reread(options)
        except Refusal:
            continue
        if found.source.options == table.source.options:
            return Original(found, options)
    return Original(None, understood)


def was_edited(table: Table, original: Table | None) -> bool:
    if original is None or len(table.excluded) or table.rules or len(table.columns) != len(original.columns):
        return True
    return not all(
        _same(ours.cells, theirs.cells) for ours, theirs in zip(table.columns, original.columns, strict=True)
    )


def _same(ours: Cells, theirs: Cells) -> bool:
    checkpoint()
    if isinstance(ours, Coded) and isinstance(theirs, Coded):
        return ours.texts == theirs.texts and np.array_equal(ours.codes, theirs.codes)
    if isinstance(ours, Numbers) and isinstance(theirs, Numbers):
        return np.array_equal(ours.values, theirs.values, equal_nan=True) and _same(ours.words, theirs.words)
    return False


def with_choices_of(table: Table, original: Table | None, fresh: Table) -> Table:
    """`fresh`, with what the user chose for the columns of `table`, if it has the same columns."""
    names = [[column.name for column in each.columns] for each in (table, original or table, fresh)]
    if original is None or not names[0] == names[1] == names[2]:
        return fresh

    def carried(chosen: Column, before: Column, new: Column) -> Column:
        changed = {name: value for name in _CHOICES if (value := getattr(chosen, name)) != getattr(before, name)}
        if table.outcome is not None and "outcome" in (chosen.role, new.role):
            changed["role"] = chosen.role
        return replace(new, **changed, aside=None if "role" in changed else new.aside) if changed else new

    columns = tuple(map(carried, table.columns, original.columns, fresh.columns, strict=True))
    return replace(fresh, columns=columns, order=table.order, one_row=table.one_row, accepted=table.accepted)


def changed(table: Table, changes: tuple[Change, ...]) -> Preview:
    for change in changes:
        table = change(table)
    return preview_of(table)


def with_used(positions: list[int], used: bool, table: Table) -> Table:
    """The outcome, the patient and the count stay as they are, and a date cannot predict."""
    for position in positions:
        column = table.columns[position]
        if column.role in ("predictor", "unused") and column.kind != "date":
            table = edits.change_column(table, position, role="predictor" if used else "unused")
    return table


def compared(
    table: Table, changes: tuple[Change, ...], original: Original | None, reread: Reread
) -> tuple[Preview, Original, bool]:
    preview, original = changed(table, changes), original or original_of(table, reread)
    return preview, original, was_edited(preview.table, original.table)


def read_again(
    reread: Reread, options: ReadOptions, table: Table | None, before: Original | None
) -> tuple[Preview, Original]:
    fresh = reread(options)
    chosen = with_choices_of(table, before.table, fresh) if table is not None and before else fresh
    return preview_of(chosen), Original(fresh, options)

"""Doubts about what a table's rows are: the right sheet, hidden, pasted twice, or counts and not patients."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..i18n import _, ngettext
from ..progress import checkpoint
from . import edits
from .asking import Answer, Doubt, Reading
from .cells import NO_ROWS, Coded
from .column import Column
from .names import listing, quoted, shortened
from .table import Table
from .value_doubts import Inquiry, in_rows
from .vocabulary import name_words

_MOST_TALLY_ROWS = 5000
_MIXED_TOGETHER = 2**15  # rows; so few stay in the cache
_COUNT_NAME = re.compile(
    r"n|counts?|freq|frequency|number|num|cases|patients|total|weights?|wt|[例人频頻次][数數]|[权權]重"
)


def reading_doubts(table: Table) -> Iterator[Doubt]:
    source = table.source
    if source.rival_sheets:
        sheets = (source.options.sheet or "", *source.rival_sheets)
        message = _("More than one sheet holds data: {sheets}. Which has the patients to use?")
        this = Answer(shortened(sheets[0]), lambda table: replace(table, source=replace(table.source, rival_sheets=())))
        others = (Answer(shortened(sheet), Reading("sheet", sheet)) for sheet in sheets[1:5])
        yield Doubt("sheet", message.format(sheets=listing(sheets)), _("Name it with --sheet."), (this, *others))
    if source.hidden_rows and source.options.hidden is None:
        message = ngettext(
            "{count:,} row of the sheet is hidden or filtered out. Is it part of the study?",
            "{count:,} rows of the sheet are hidden or filtered out. Are they part of the study?",
            source.hidden_rows,
        )
        answers = (
            Answer(_("Use all rows"), _with_hidden_rows),
            Answer(_("Only the visible rows"), Reading("hidden", "skip")),
        )
        yield Doubt(
            "hidden", message.format(count=source.hidden_rows), _("Use --hidden use or --hidden skip."), answers
        )


def _with_hidden_rows(table: Table) -> Table:
    return replace(table, source=replace(table.source, options=replace(table.source.options, hidden="use")))


def copied_rows(table: Table, used: Flags | None) -> Iterator[Doubt]:
    if table.in_role("count") is not None or len(table) < 20:
        return
    columns = [column for column in table.columns if column.aside != "row numbers" and not column.formula]
    if len(columns) > 1 and len(rows := _copies(columns, used, table.in_role("patient") is not None)):
        message = _("{rows} repeat earlier rows exactly, starting at row {row}. Were they pasted twice?")
        hint = _("If so, delete them from the file. If they are different patients, use --as-is rows.")
        answers = (
            Answer(_("Leave out the copies"), partial(edits.exclude_rows, rows=rows)),
            Answer(_("They are different patients"), partial(edits.accept, topic="rows")),
        )
        yield Doubt("rows", message.format(row=rows[0] + 1, rows=in_rows(rows)), hint, answers, rows=rows)


def _as_numbers(column: Column) -> Floats:
    cells = column.cells
    if isinstance(cells, Coded):
        return cells.codes.astype(float)
    return cells.values if cells.complete else np.where(np.isnan(cells.values), -np.pi, cells.values)


def _fingerprints(columns: Sequence[Column]) -> Indices:
    """A number for each row, which only equal rows share."""
    prints = np.zeros(len(columns[0].cells), np.uint64)
    for column in columns:
        checkpoint()
        bits = _as_numbers(column).view(np.uint64)
        for start in range(0, len(prints), _MIXED_TOGETHER):
            mixed = prints[start : start + _MIXED_TOGETHER]
            mixed ^= bits[start : start + _MIXED_TOGETHER]
            mixed ^= mixed >> np.uint64(32)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
    return prints.view(np.intp)


def _repeats(prints: Indices) -> int:
    ordered = np.sort(prints)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def _copies(columns: Sequence[Column], used: Flags | None, has_visits: bool) -> Indices:
    """The rows that repeat an earlier one, if there are more than chance explains."""
    for size in sorted({2, min(8, len(columns)), len(columns)}):  # a few columns tell most tables' rows apart
        if _repeats(prints := _fingerprints(columns[:size])) < 3:
            return NO_ROWS
    rows = np.arange(len(prints)) if used is None else np.flatnonzero(used)
    _distinct, firsts, kinds, counts = np.unique(prints[rows], True, True, True)
    originals = firsts[kinds]
    copies = np.flatnonzero(originals != np.arange(len(rows)))
    if len(copies) < 3 or len(firsts) < 10:
        return NO_ROWS
    sample = rows[firsts[:: len(firsts) // 2000 + 1]]
    by_chance = len(firsts) ** 2 / 2 * prod(_chance_of_a_tie(_as_numbers(column)[sample]) for column in columns)
    if by_chance > len(firsts) / 10:
        return NO_ROWS
    follows = (np.diff(copies) == 1) & (np.diff(originals[copies]) == 1)
    in_a_block = bytes([True] * (4 if by_chance < 5 else 19)) in follows.tobytes()
    throughout = np.mean(counts > 1) > 0.95
    scattered = len(copies) > max(0.15 * len(rows), 100 * by_chance)
    # A patient's visits may well be alike.
    return rows[copies] if in_a_block or (not has_visits and (throughout or scattered)) else NO_ROWS


def _chance_of_a_tie(values: Floats) -> float:
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ counts) / len(values) ** 2


def count_column(table: Table, inquiry: Inquiry) -> Iterator[Doubt]:
    """In a table of counts, the other columns hold each combination of a few values once."""
    column = inquiry.column
    if column.kind != "number" or not _COUNT_NAME.fullmatch(name_words(column.title)):
        return
    if (
        not 4 <= len(table) <= _MOST_TALLY_ROWS
        or table.in_role("count") is not None
        or not column.measurements.complete
    ):
        return
    values = column.measurements.values
    others = [other for other in table.columns if other is not column and not other.aside]
    if values.min() < 0 or values.max() < 2 or (values % 1).any() or not others:
        return
    if all(other.has_at_most(len(table) // 2) for other in others) and not _repeats(_fingerprints(others)):
        combinations = prod(len(other.levels.names) for other in others)
        if combinations <= 4 * len(table):
            message = _("Does “{column}” count the patients that each row stands for ({total:,.0f} in all)?")
            hint = _("If so, use {options}.").format(options=f"--count {quoted(column.name)}")
            counts = Answer(_("It counts patients"), partial(edits.change_column, column=inquiry.index, role="count"))
            message = message.format(column=column.title, total=values.sum())
            yield inquiry.doubt("counts", message, hint, NO_ROWS, counts, as_is=_("It is a predictor"))


def outcome_twin(table: Table, inquiry: Inquiry) -> Iterator[Doubt]:
    """A column of a few values, each of which occurs with one outcome only."""
    column = inquiry.column
    if column.kind == "number" and len({value for value in column.measurements.values[:8].tolist() if value >= 0}) > 6:
        return
    if table.outcome is None or column.name in table.order or inquiry.size < 30 or column.kind == "text":
        return
    outcome = table.columns[table.outcome]
    if not outcome.has_at_most(20) or None in outcome.meanings:
        return
    # The first rows clear nearly every column, by holding many values or one value with both outcomes.
    head = column.measurements.values[:40] if column.kind == "number" else column.levels.codes[:40]
    pairs = zip(head.tolist(), outcome.levels.codes[:40].tolist(), strict=True)
    seen = {(value, outcome.meanings[code]) for value, code in pairs if value >= 0 and code >= 0}
    if len(seen) > 6 or len(dict(seen)) < len(seen) or not column.has_at_most(6):
        return
    codes, outcomes = column.levels.codes.astype(np.intp), outcome.levels.codes
    known = (codes >= 0) & (outcomes >= 0)
    tally = np.bincount(2 * codes[known] + np.array(outcome.meanings)[outcomes[known]], minlength=12).reshape(-1, 2)
    if not tally.all(axis=1).any() and tally.sum(axis=0).min() >= 5:
        message = _("“{column}” gives the outcome, “{outcome}”, without fail. Is it the outcome under another name?")
        hint, unused = inquiry.as_unused()
        message = message.format(column=column.title, outcome=outcome.title)
        yield inquiry.doubt("twin", message, hint, NO_ROWS, unused, as_is=_("It is a predictor"))

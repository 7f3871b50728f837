"""What only the user can decide about a table."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from ..arrays import Flags
from ..i18n import _, ngettext
from ..limits import MAX_TERMS
from ..progress import checkpoint
from .asking import Doubt, Question, StrayCells, Unanswered, WhichOutcome, WhichPositive
from .column import Column
from .names import listing, sentences
from .notes import set_aside_columns, table_notes
from .numbers import is_ambiguous, read_censored
from .outcomes import outcome_likeness
from .row_doubts import copied_rows, count_column, outcome_twin, reading_doubts
from .table import Table
from .value_doubts import Inquiry, gap_doubts, measurement_doubts, predictor_doubts, unknown_outcomes
from .vocabulary import plain_meanings

__all__ = [
    "Question",
    "Unanswered",
    "is_plain",
    "open_questions",
    "set_aside_columns",
    "stray_cells",
    "which_positive",
]

_MOST_CANDIDATE_VALUES = 6


def is_plain(table: Table) -> bool:
    """Whether the table can open with no preview: nothing to ask, and nothing skipped or set aside."""
    source = table.source
    chosen_for_user = source.options.skip_rows or len(source.sheets) > 1 or table_notes(table)
    return not chosen_for_user and table.in_role("patient") is None and not open_questions(table)


def open_questions(table: Table, also: Sequence[int] = ()) -> list[Question]:
    """At most one for each column. Rows excluded by hand or without an outcome raise none.

    `also` are columns that reach the model only through a formula, where a 999 would be past recognising.
    """
    outcome, used = table.outcome, _used_rows(table)
    questions: list[Question | None] = [*reading_doubts(table)]
    questions.append(_which_outcome(table) if outcome is None else which_positive(table, outcome))
    if "rows" not in table.accepted:
        questions += copied_rows(table, used)
    for index in table.predictors:
        checkpoint()
        column, inquiry = table.columns[index], Inquiry(table, index, used)
        doubts = chain(count_column(table, inquiry), outcome_twin(table, inquiry), predictor_doubts(inquiry))
        strays = stray_cells(table, index) if column.kind == "number" else None
        questions.append(strays or first_open(column, doubts))
    for index in (index for index in also if table.columns[index].role == "unused"):
        questions.append(first_open(table.columns[index], measurement_doubts(Inquiry(table, index, used))))
    return [question for question in questions if question]


def first_open(column: Column, doubts: Iterable[Doubt]) -> Doubt | None:
    if "all" in column.accepted or column.formula:
        return None
    return next((doubt for doubt in doubts if doubt.topic not in column.accepted), None)


def _used_rows(table: Table, with_outcome: bool = True) -> Flags | None:
    """None if all are."""
    outcome = table.columns[table.outcome] if with_outcome and table.outcome is not None else None
    if outcome and outcome.has_at_most(MAX_TERMS) and sum(outcome.levels.counts) < len(table):
        used = outcome.levels.codes >= 0
    elif len(table.excluded):
        used = np.ones(len(table), bool)
    else:
        return None
    used[table.excluded] = False
    return used


def _values(column: Column) -> str:
    return listing([f"{name} ({count})" for name, count in zip(column.levels.names, column.levels.counts, strict=True)])


def _likeness(column: Column, last: Column) -> int:
    """By its name, or because it comes last and has a value such as 0 or "no"."""
    has_healthy = any(plain_meanings([name]) == [False] for name in column.levels.names)
    return max(outcome_likeness(column.title), 0) or (column is last and has_healthy)


def _which_outcome(table: Table) -> WhichOutcome:
    columns, last = table.columns, table.columns[-1]
    few = [
        index
        for index, column in enumerate(columns)
        if not column.aside
        and column.has_at_most(_MOST_CANDIDATE_VALUES)
        and (len(column.levels.names) > 1 or (column.is_ticked and column.levels.counts[0] < len(table)))
    ]
    few.sort(key=lambda index: (-_likeness(columns[index], last), len(columns[index].levels.names), -index))
    parts = [_("Which column is the outcome?")]
    if not last.has_at_most(_MOST_CANDIDATE_VALUES):
        parts.append(_("The last column, “{column}”, has many different values.").format(column=last.title))
    elif len(last.levels.names) > 2:
        parts.append(
            _("The last column, “{column}”, has more than two values: {values}.").format(
                column=last.title, values=_values(last)
            )
        )
    elif last.levels.counts == (len(table),):
        parts.append(
            _(
                "The last column, “{column}”, is “{value}” for everyone, and a model needs patients with and "
                "without the event."
            ).format(column=last.title, value=last.levels.names[0])
        )
    if few:
        parts.append(_("It could be: {columns}.").format(columns=listing([columns[index].title for index in few])))
    return WhichOutcome(tuple(few), sentences(*parts), _("Name it with --outcome."))


def which_positive(table: Table, index: int) -> Question | None:
    column = table.columns[index]
    if not column.has_at_most(MAX_TERMS):
        message = _("“{column}” has too many different values to be the outcome.").format(column=column.title)
        return WhichOutcome(_which_outcome(table).candidates, message, _("Name another column with --outcome."))
    inquiry = Inquiry(table, index, _used_rows(table, with_outcome=False))
    if column.is_ticked and (ticks := first_open(column, gap_doubts(inquiry))):
        return ticks
    if None not in column.meanings:
        return first_open(column, unknown_outcomes(inquiry))
    levels = column.levels
    if column.positive:
        position = column.meanings.index(None)
        message = _("Row {row} of “{column}” holds “{value}”. Is that the event to predict, or not?").format(
            row=int(np.argmax(levels.codes == position)) + 1, column=column.title, value=levels.names[position]
        )
        hint = _("Correct it, list every value that is the event with --positive, or leave it out with --missing.")
    else:
        message = _("Which value of “{column}” is the event to predict? Its values (and rows) are: {values}.").format(
            column=column.title, values=_values(column)
        )
        hint = _("Name it with --positive.")
    return WhichPositive(index, tuple(zip(levels.names, levels.counts, strict=True)), message, hint)


def stray_cells(table: Table, index: int) -> StrayCells | None:
    column = table.columns[index]
    rows = column.measurements.stray_rows
    if len(rows) and (used := _used_rows(table)) is not None:
        rows = rows[used[rows]]
    if not len(rows):
        return None
    texts = tuple(islice(dict.fromkeys(column.text(row) for row in rows[:2000].tolist()), 100))
    censored = any(read_censored(text, "limit") is not None for text in texts)
    if is_ambiguous(texts[0]):
        message = _("Row {row} of “{column}” holds “{text}”, where the mark could separate thousands or decimals.")
        hint = _("Say which mark is the decimal one with --decimal.")
    else:
        message = _("Row {row} of “{column}” holds “{text}”, which is not a number.")
        hint = (
            _("Correct it, treat it as missing with --missing, or use its limit with --censored limit or half.")
            if censored
            else _("Correct it, treat it as missing with --missing, or mark the column with --categorical.")
        )
    message = message.format(row=rows[0] + 1, column=column.title, text=texts[0])
    if len(rows) > 1:
        others = ngettext(
            "The column has {count:,} such cell: {texts}.", "The column has {count:,} such cells: {texts}.", len(rows)
        ).format(count=len(rows), texts=listing([f"“{text}”" for text in texts], 5))
        message = sentences(message, others)
    return StrayCells(index, rows, texts, censored, any(map(is_ambiguous, texts)), message, hint)

"""What only the user can decide about a table."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Indices
from ..errors import Refusal
from ..i18n import _, ngettext
from ..limits import MAX_TERMS
from .column import Aside, Column
from .names import listing
from .numbers import is_ambiguous, read_censored
from .table import Table
from .vocabulary import plain_meanings

_MOST_CANDIDATE_VALUES = 6
_OUTCOME_NAME = re.compile(r"outcome|diagnosis|disease|target|label|^y$|结局|結局|诊断|診斷|患病", re.IGNORECASE)


@dataclass(frozen=True)
class WhichOutcome:
    candidates: tuple[int, ...]  # columns, likeliest first
    message: str
    hint: str  # how to answer on the command line


@dataclass(frozen=True)
class WhichPositive:
    column: int
    values: tuple[tuple[str, int], ...]  # each value and its number of rows
    message: str
    hint: str


@dataclass(frozen=True, eq=False)
class StrayCells:
    """Text in a column of numbers. `Table.text(row, column)` gives each cell's."""

    column: int
    rows: Indices
    texts: tuple[str, ...]  # the different texts, or the first hundred of them
    censored: bool  # some are results such as <0.01
    ambiguous: bool  # some are numbers such as 1,234, which `ReadOptions.decimal` settles
    message: str
    hint: str


Question = WhichOutcome | WhichPositive | StrayCells


class Unanswered(Refusal):
    """Its text ends with the command line's hint; a window shows `question.message` instead."""

    def __init__(self, question: Question) -> None:
        super().__init__(f"{question.message} {question.hint}")
        self.question = question


@dataclass(frozen=True)
class SetAside:
    column: int
    title: str
    reason: Aside

    @property
    def message(self) -> str:
        messages = {
            "row numbers": _("“{column}” is not used as a predictor: it numbers the rows."),
            "identifier": _("“{column}” is not used as a predictor: it looks like an ID."),
            "date": _("“{column}” is not used as a predictor: it holds dates or times."),
            "text": _("“{column}” is not used as a predictor: it holds names or free text."),
            "empty": _("“{column}” is not used as a predictor: it is empty."),
        }
        return messages[self.reason].format(column=self.title)


def set_aside_columns(table: Table) -> list[SetAside]:
    """The columns that the program, not the user, left out of the predictors."""
    if table.order:
        return []
    return [
        SetAside(index, column.title, column.aside)
        for index, column in enumerate(table.columns)
        if column.aside and column.role == "unused"
    ]


def is_plain(table: Table) -> bool:
    """Whether the table can open with no preview: nothing to ask, and nothing skipped or set aside."""
    source = table.source
    chosen_for_user = source.options.skip_rows or len(source.sheets) > 1 or set_aside_columns(table)
    return not chosen_for_user and not open_questions(table)


def open_questions(table: Table) -> list[Question]:
    outcome = table.outcome
    first = _which_outcome(table) if outcome is None else which_positive(table, outcome)
    strays = (stray_cells(table, index) for index in table.predictors if table.columns[index].kind == "number")
    return [question for question in (first, *strays) if question]


def _values(column: Column) -> str:
    return listing([f"{name} ({count})" for name, count in zip(column.levels.names, column.levels.counts, strict=True)])


def _suggests_outcome(column: Column, last: Column) -> bool:
    """It is named like one, or it comes last and has a value such as 0 or "no"."""
    has_healthy = any(plain_meanings([name]) == [False] for name in column.levels.names)
    return bool(_OUTCOME_NAME.search(column.title)) or (column is last and has_healthy)


def _which_outcome(table: Table) -> WhichOutcome:
    columns, last = table.columns, table.columns[-1]
    few = [
        index
        for index, column in enumerate(columns)
        if column.has_at_most(_MOST_CANDIDATE_VALUES) and len(column.levels.names) > 1
    ]
    few.sort(key=lambda index: (not _suggests_outcome(columns[index], last), len(columns[index].levels.names), -index))
    sentences = [_("Which column is the outcome?")]
    if not last.has_at_most(_MOST_CANDIDATE_VALUES):
        sentences.append(_("The last column, “{column}”, has many different values.").format(column=last.title))
    elif len(last.levels.names) > 2:
        sentences.append(
            _("The last column, “{column}”, has more than two values: {values}.").format(
                column=last.title, values=_values(last)
            )
        )
    elif len(last.levels.names) == 1:
        sentences.append(
            _(
                "The last column, “{column}”, is “{value}” for everyone, and a model needs patients with and "
                "without the disease."
            ).format(column=last.title, value=last.levels.names[0])
        )
    if few:
        sentences.append(_("It could be: {columns}.").format(columns=listing([columns[index].title for index in few])))
    return WhichOutcome(tuple(few), " ".join(sentences), _("Name it with --outcome."))


def which_positive(table: Table, index: int) -> WhichOutcome | WhichPositive | None:
    column = table.columns[index]
    if not column.has_at_most(MAX_TERMS):
        message = _("“{column}” has too many different values to be the outcome.").format(column=column.title)
        return WhichOutcome(_which_outcome(table).candidates, message, _("Name another column with --outcome."))
    if None not in column.meanings:
        return None
    levels = column.levels
    if column.positive:
        position = column.meanings.index(None)
        message = _("Row {row} of “{column}” holds “{value}”. Does that mean disease or not?").format(
            row=int(np.argmax(levels.codes == position)) + 1, column=column.title, value=levels.names[position]
        )
        hint = _("Correct it, list every value that means disease with --positive, or leave it out with --missing.")
    else:
        message = _("Which value of “{column}” means disease? Its values (and rows) are: {values}.").format(
            column=column.title, values=_values(column)
        )
        hint = _("Name it with --positive.")
    return WhichPositive(index, tuple(zip(levels.names, levels.counts, strict=True)), message, hint)


def stray_cells(table: Table, index: int) -> StrayCells | None:
    """Rows excluded by hand or without an outcome, such as a footnote, need no decision."""
    column = table.columns[index]
    rows = column.measurements.stray_rows
    if len(rows):
        rows = np.setdiff1d(rows, table.excluded, assume_unique=True)
        if (outcome := table.outcome) is not None and table.columns[outcome].has_at_most(MAX_TERMS):
            rows = rows[table.columns[outcome].levels.codes[rows] >= 0]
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
        message += " " + ngettext(
            "The column has {count:,} such cell: {texts}.", "The column has {count:,} such cells: {texts}.", len(rows)
        ).format(count=len(rows), texts=listing([f"“{text}”" for text in texts], 5))
    return StrayCells(index, rows, texts, censored, any(map(is_ambiguous, texts)), message, hint)

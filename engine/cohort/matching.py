"""A saved model's variables, found in another table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Values, any_of
from ..errors import Refusal
from ..formulas.inputs import column_values
from ..i18n import _
from ..limits import MAX_TERMS
from ..progress import checkpoint
from ..table.asking import Hinted
from ..table.cells import paced, per_row
from ..table.choices import Choices, with_gaps_declared, with_positive
from ..table.column import Column
from ..table.names import is_made_up, listing, sentences
from ..table.numbers import read_number
from ..table.questions import Unanswered, stray_cells, which_positive
from ..table.row_doubts import reading_doubts
from ..table.table import Table
from ..table.vocabulary import fold, plain_meanings, tidy
from .cohort import Outcome, Variable
from .inputs import Input, name_and_unit
from .typed import Entry, parse_entry

ColumnMap = Mapping[str, int | None]

_NO_CHOICES = Choices()


@dataclass(frozen=True, eq=False)
class Patients:
    """Every row of a table, read as `typed.parse_entry` reads one patient. A cell with a fault is also a gap."""

    inputs: tuple[Input, ...]
    columns: tuple[Values, ...]
    sources: tuple[Column, ...]
    faults: tuple[Flags, ...]  # stray text, or a category that the model does not know

    @property
    def faulty(self) -> Flags:
        return any_of(self.faults, len(self.columns[0]))

    def reason(self, row: int) -> str:
        """What is wrong with a row's cells, or "" if nothing is."""
        parts = zip(self.inputs, self.sources, self.faults, strict=True)
        return sentences(*(_fault(field, source.text(row)) for field, source, faults in parts if faults[row]))


def _fault(field: Input, text: str) -> str:
    try:
        parse_entry(field, text)
    except Refusal as refusal:
        return str(refusal)
    # It can be read alone, but not by this file's way of writing numbers or dates.
    return _("{field}: “{text}” is not written like the rest of its column.").format(field=field.title, text=text)


def match_columns(table: Table, variables: Sequence[Variable], outcome: Outcome) -> dict[str, int | None]:
    """Each variable's column, or None where the table has none that is plainly it."""
    by_name = {variable.name: _find(table, variable.name, variable.title, variable.caption) for variable in variables}
    taken = [index for index in by_name.values() if index is not None]
    for name, index in by_name.items():
        if index is not None and (taken.count(index) > 1 or _twin(table, index) not in (None, *taken)):
            by_name[name] = None
    if table.source.options.header is not False:
        return by_name
    positions = _by_position(table, len(variables), None if None in by_name.values() else taken, outcome)
    if not positions or (0 in positions and _counts_from_one(table.columns[0])):
        return dict.fromkeys(by_name)
    return dict(zip(by_name, positions, strict=True))


def _by_position(table: Table, count: int, named: list[int] | None, outcome: Outcome) -> list[int] | None:
    """The predictors in a file with no header. `named` is where the model's own made-up names point."""
    every = list(range(len(table.columns)))
    measured = [index for index in every if table.columns[index].aside is None]
    without_outcome = measured[:-1] if _could_be_outcome(table.columns[-1]) else measured
    for positions in (every, measured, without_outcome):
        if len(positions) == count:
            # Made-up names are only positions. Where the two readings disagree, neither can be trusted.
            return positions if named is None else named if set(positions) == set(named) else None
    # Unless the outcome is where it was in training, the spare columns may have pushed the predictors along.
    index = table.named(outcome.name)
    return named if index is not None and _could_be_outcome(table.columns[index]) else None


def _could_be_outcome(column: Column) -> bool:
    return column.has_at_most(6) and all(read_number(key) in (None, *range(-1, 6)) for key in column.levels.keys)


def _counts_from_one(column: Column) -> bool:
    """Too few rows to be set aside as row numbers are still too like them to be scored unasked."""
    head = column.cells.take(slice(20)).as_numbers.values
    return len(head) > 1 and bool((head == np.arange(1, len(head) + 1)).all())


def _twin(table: Table, index: int) -> int | None:
    """The next column that had the same name in the file."""
    return table.named(f"{table.columns[index].name} (2)")


def _find(table: Table, *names: str) -> int | None:
    return next((index for name in names if (index := table.named(name)) is not None), None)


def _matched(table: Table, variables: Sequence[Variable], mapping: ColumnMap) -> list[tuple[int, Column]]:
    """Each variable's column, set to be read as the model's own data was."""
    absent = [variable.title for variable in variables if mapping.get(variable.name) is None]
    for title in absent:
        if (index := table.named(title)) is not None and _twin(table, index) is not None:
            message = _("The file has more than one column called “{column}”. Rename one.")
            raise Hinted((message.format(column=title), _("Or choose with --map.")))
    if absent and table.source.options.header is False:
        message = _(
            "The file has no column names, and it is not plain which columns hold {absent}. Add a row of names."
        )
        raise Hinted((message.format(absent=listing(absent, 40)), _("Or choose with --map.")))
    if absent:
        raise Refusal(
            _("The file has no column for {absent}. Its columns are: {names}.").format(
                absent=listing(absent, 40), names=listing([column.title for column in table.columns], 40)
            )
        )
    matched = []
    for variable in variables:
        index = mapping[variable.name] or 0
        column = table.columns[index]
        missing, censored = (*column.missing, *variable.missing), column.censored or variable.censored
        kind = variable.kind if isinstance(variable, Input) else Input.of(variable).kind
        merged = (*variable.aliases, *column.merged)
        matched.append((index, replace(column, kind=kind, missing=missing, censored=censored, merged=merged)))
    return matched


def _read(field: Input, column: Column) -> tuple[Values, Flags]:
    """The values and the faults."""
    checkpoint()
    if field.kind == "category":
        return _categories(field, column)
    values, unreadable = column_values(column, field.use)
    if field.kind == "number":
        if field.second_unit and tidy(name_and_unit(column.title, column.unit)[1]) == tidy(field.second_unit.unit):
            values = values / field.second_unit.factor
        if len(unreadable):
            values = values.copy()
            words = column.cells.take(unreadable).as_coded.compact()
            spelt = [_with_unit(field, text) for text in paced(words.texts)]
            values[unreadable] = per_row(spelt, words.codes, np.nan, float)
            unreadable = unreadable[np.isnan(values[unreadable])]
    faults = np.zeros(len(values), bool)
    faults[unreadable] = True
    return values, faults


def _with_unit(field: Input, text: str) -> Entry:
    """A cell such as "5.5 mmol/L" or "yes". A bare number that the file's decimal mark rules out stays unread."""
    try:
        return parse_entry(field, text) if read_number(text) is None else np.nan
    except Refusal:
        return np.nan


def _categories(field: Input, column: Column) -> tuple[Values, Flags]:
    levels = column.levels
    known = {fold(level): position for position, level in enumerate(field.levels)}
    places = [
        known.get(fold(name), known.get(key, -1)) for name, key in paced(zip(levels.names, levels.keys, strict=True))
    ]
    positions, gaps = per_row(places, levels.codes, -1, np.intp), levels.codes < 0
    if "-" in known:  # a result to this model, even if this file has no + beside it
        coded = column.cells.as_coded
        dashes = per_row([fold(text) == "-" for text in paced(coded.texts)], coded.codes, False, bool)
        positions[dashes], gaps[dashes] = known["-"], False
    return positions, (positions < 0) & ~gaps


def _ask_about_rows(table: Table) -> None:
    if doubts := list(reading_doubts(table)):
        raise Unanswered(*doubts)


def patients_in(table: Table, variables: Sequence[Variable], mapping: ColumnMap) -> Patients:
    _ask_about_rows(table)
    inputs = tuple(each if isinstance(each, Input) else Input.of(each) for each in variables)
    sources = tuple(column for _index, column in _matched(table, inputs, mapping))
    columns, faults = zip(*map(_read, inputs, sources, strict=True), strict=True)
    return Patients(inputs, columns, sources, faults)


def patients_with_outcomes(
    table: Table, inputs: Sequence[Variable], outcome: Outcome, mapping: ColumnMap, choices: Choices
) -> tuple[Patients, Column]:
    """And the outcome's column, coded as the model's own was. Whatever is unclear about them is asked."""
    _ask_about_rows(table)
    table = with_gaps_declared(table, choices)
    index = outcome_position(table, outcome, mapping, choices)
    if index is None:
        message = _("The file has no column for the outcome, “{outcome}”.")
        raise Hinted((message.format(outcome=outcome.title), _("Name it with --outcome.")))
    target = replace(outcome_as_meant(table.columns[index], outcome, choices), role="outcome")
    patients, matched = patients_in(table, inputs, mapping), dict(_matched(table, inputs, mapping))
    others = {i: replace(column, role="unused") for i, column in (dict(enumerate(table.columns)) | matched).items()}
    prepared = table.with_columns(others | {index: target})
    with_strays = [
        mapping[field.name] or 0
        for field, faults in zip(patients.inputs, patients.faults, strict=True)
        if field.kind == "number" and faults.any()
    ]
    for question in (which_positive(prepared, index), *(stray_cells(prepared, position) for position in with_strays)):
        if question:
            raise Unanswered(question)
    return patients, target


def outcome_position(table: Table, outcome: Outcome, mapping: ColumnMap, choices: Choices = _NO_CHOICES) -> int | None:
    index: int | None
    if choices.outcome is not None:
        index = table.find(choices.outcome)
    else:
        index = _find(table, outcome.name, outcome.title)
        if index is None and (table.source.options.header is False or not outcome.name or is_made_up(outcome.name)):
            index = table.outcome
    return None if index in mapping.values() else index


def outcome_as_meant(column: Column, outcome: Outcome, choices: Choices) -> Column:
    if choices.positive:
        return with_positive(column, choices.positive, strays=False)
    as_saved = replace(column, positive=outcome.positive, negative=outcome.negative)
    if not column.has_at_most(MAX_TERMS):
        return as_saved
    # Yes and no may stand in for 1 and 0, and a label outranks its code, unless the model went against plain meaning.
    expected = [True] * len(outcome.positive) + [False] * len(outcome.negative)
    plain = replace(column, positive=(), negative=())
    agrees = plain_meanings([*outcome.positive, *outcome.negative]) == expected
    return plain if agrees and None not in plain.meanings else as_saved

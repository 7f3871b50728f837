"""From a table to the cohort of its complete rows."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Indices, Values
from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_TERMS
from ..progress import checkpoint
from ..table.cells import Codes, per_row, tally
from ..table.column import Column
from ..table.names import listing
from ..table.questions import Unanswered, open_questions
from ..table.table import Table
from .cohort import Cohort, Exclusions, Outcome, Variable


def build_cohort(table: Table) -> Cohort:
    if not len(table):
        raise Refusal(_("The table has no patients yet."))
    if questions := open_questions(table):
        raise Unanswered(questions[0])
    assert table.outcome is not None  # or it would be an open question
    target = table.columns[table.outcome]
    predictors = [table.columns[index] for index in table.predictors]
    if not predictors:
        raise Refusal(_("There is no predictor. Choose at least one column besides the outcome."))
    for column in predictors:
        _check_usable(column)

    rows, exclusions = complete_rows(table, [(column.title, gaps_in(column)) for column in (*predictors, target)])
    outcome, diseased = outcome_in(target, rows)
    variables, columns = zip(*(_predictor(column, rows) for column in predictors), strict=True)
    return Cohort(variables, columns, outcome, diseased, rows, exclusions)


def exclusion_reason(table: Table, row: int) -> str:
    """Why a row is left out, or "" if it is not. Quick enough to ask for each row on screen."""
    place = table.excluded.searchsorted(row)
    if place < len(table.excluded) and table.excluded[place] == row:
        return _("Excluded by hand")
    lacking = [column.title for column in table.columns if column.role != "unused" and _lacks(column, row)]
    return _("No value for {columns}").format(columns=listing(lacking)) if lacking else ""


def _is_measured(column: Column) -> bool:
    return column.kind == "number" and column.role != "outcome"


def _lacks(column: Column, row: int) -> bool:
    return bool(np.isnan(column.measurements.values[row]) if _is_measured(column) else column.levels.codes[row] < 0)


def gaps_in(column: Column) -> Flags | None:
    if _is_measured(column):
        return None if column.measurements.complete else np.isnan(column.measurements.values)
    return None if sum(column.levels.counts) == len(column.cells) else column.levels.codes < 0


def _check_usable(column: Column) -> None:
    if column.kind == "date":
        raise Refusal(
            _("“{column}” holds dates, which cannot be a predictor. Use a number, such as age in years.").format(
                column=column.title
            )
        )
    if column.kind != "number" and not column.has_at_most(MAX_TERMS):
        raise Refusal(
            _("“{column}” has more than {limit:,} categories, which is the limit on a model's terms.").format(
                column=column.title, limit=MAX_TERMS
            )
        )


def complete_rows(table: Table, gaps: Sequence[tuple[str, Flags | None]]) -> tuple[Indices, Exclusions]:
    """The rows that are neither excluded by hand nor flagged in any titled column of `gaps`."""
    flagged = [(title, flags) for title, flags in gaps if flags is not None]
    if not flagged and not len(table.excluded):
        return np.arange(len(table)), Exclusions()
    wanted = np.ones(len(table), bool)
    wanted[table.excluded] = False
    costs = [(title, count) for title, flags in flagged if (count := int(np.count_nonzero(flags & wanted)))]
    costs.sort(key=lambda cost: -cost[1])
    for _title, flags in flagged:
        wanted &= ~flags
    rows = np.flatnonzero(wanted)
    if not len(rows) and costs:
        raise Refusal(
            _("No row is complete. “{column}” lacks the most values ({count:,}).").format(
                column=costs[0][0], count=costs[0][1]
            )
        )
    if not len(rows):
        raise Refusal(_("Every row is excluded."))
    return rows, Exclusions(len(table) - len(rows), len(table.excluded), tuple(costs))


def at_rows(values: Values, rows: Indices) -> Values:
    """`values` itself when no row is left out."""
    if len(rows) == len(values):
        return values
    checkpoint()
    return values.take(rows)


def outcome_in(column: Column, rows: Indices) -> tuple[Outcome, Flags]:
    codes: Codes = at_rows(column.levels.codes, rows)
    positions = [position for position, meaning in enumerate(column.meanings) if meaning]
    diseased: Flags = codes == positions[0] if len(positions) == 1 else np.isin(codes, positions)
    events = np.count_nonzero(diseased)
    if events in (0, len(rows)):
        message = (
            _("Every usable row has the disease, going by “{column}”. Patients with and without it are needed.")
            if events
            else _("No usable row has the disease, going by “{column}”. Patients with and without it are needed.")
        )
        raise Refusal(message.format(column=column.title))
    names = column.levels.names
    positive = tuple(names[position] for position in positions)
    return Outcome(column.name, positive, tuple(name for name in names if name not in positive), column.label), diseased


def _predictor(column: Column, rows: Indices) -> tuple[Variable, Values]:
    if column.kind == "number":
        variable = Variable(column.name, (), column.label, column.unit, column.missing, column.censored)
        return variable, at_rows(column.measurements.values, rows)
    levels = column.levels
    codes = at_rows(levels.codes, rows)
    present = [position for position, count in enumerate(tally(codes, len(levels.names))) if count]
    reference = None if column.reference is None else levels.find(column.reference)
    present.sort(key=lambda position: position != reference)
    places = np.zeros(len(levels.names), np.intp)
    places[present] = range(len(present))
    names = tuple(levels.names[position] for position in present)
    return Variable(column.name, names, column.label, column.unit, column.missing), per_row(places, codes, 0, np.intp)

"""Any columns of the table, as they were recorded, for the patients of the study."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..cohort.building import gaps_in, outcome_in, variable_at, with_patients
from ..cohort.cohort import Cohort
from ..cohort.gaps import gaps_of
from ..cohort.rows import Flow
from ..errors import Refusal
from ..formulas.rules import with_rules_applied
from ..i18n import _
from ..limits import MAX_TERMS
from ..table.column import Column
from ..table.questions import Unanswered, open_questions, stray_cells
from ..table.table import Table


def describable(column: Column) -> bool:
    """Free text, dates and identifiers never reach a table or a figure."""
    is_data = column.kind in ("number", "category") and column.aside is None
    return column.role == "predictor" or (column.role == "unused" and is_data)


def chosen_columns(table: Table, names: Iterable[str]) -> list[int]:
    """Those that still exist or, if there are none, the candidate predictors."""
    position_of = {column.name: position for position, column in enumerate(table.columns)}
    return [position_of[name] for name in names if name in position_of] or table.predictors


def eligible(table: Table) -> Cohort:
    """Everyone who meets the rules and has an outcome, with no columns yet."""
    assert table.outcome is not None
    flow, target = Flow(table), table.columns[table.outcome]
    flow.remove_incomplete(_("Outcome missing"), [(target.title, gaps_in(target))])
    rows, exclusions = flow.finish()
    return with_patients(Cohort((), (), *outcome_in(target, rows), rows, exclusions), table)


def observed(table: Table, positions: Sequence[int], patients: Cohort) -> Cohort:
    """The same patients with these columns, gaps and all."""
    _check_usable(table, [position for position in positions if table.columns[position].role != "predictor"])
    variables, columns, incomplete = [], [], np.zeros(len(patients), dtype=bool)
    for position in positions:
        variable, values = variable_at(table, position, patients.rows)
        if table.columns[position].kind != "number" and not variable.levels:
            values = np.full(len(patients), np.nan)
        incomplete |= gaps_of(values)
        variables.append(variable)
        columns.append(values)
    gaps = incomplete if incomplete.any() else None
    return replace(patients, variables=tuple(variables), columns=tuple(columns), incomplete=gaps)


def _check_usable(table: Table, positions: Sequence[int]) -> None:
    """Each column is questioned as a predictor would be, so that a code such as 999 is never averaged."""
    if not positions:
        return
    for column in (table.columns[position] for position in positions):
        if not describable(column) or (column.kind != "number" and not column.has_at_most(MAX_TERMS)):
            message = _("“{column}” cannot be used here. Choose a column of measurements or categories.")
            raise Refusal(message.format(column=column.title))
    table = with_rules_applied(table)
    strays = (stray_cells(table, position) for position in positions if table.columns[position].kind == "number")
    if questions := [*filter(None, strays), *open_questions(table, positions)]:
        raise Unanswered(*questions)

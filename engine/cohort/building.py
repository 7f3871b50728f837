"""From a table to its cohort."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Flags, Indices, Values
from ..errors import Refusal
from ..formulas.columns import bands_of, bound_column, check_outcome_is_hidden, indirect_inputs, standalone
from ..formulas.rules import with_rules_applied
from ..i18n import _
from ..limits import MAX_TERMS
from ..progress import checkpoint
from ..table.cells import Codes, per_row, tally
from ..table.column import Column
from ..table.names import listing
from ..table.questions import Unanswered, open_questions
from ..table.table import Table
from .cohort import Cohort, Outcome, Variable
from .rows import Flow, Gaps, any_gap, patient_numbers


def build_cohort(table: Table, most_dropped: float = 1.0) -> Cohort:
    """Rows that lack a predictor are left out if they are at most this share. Otherwise they stay, with their gaps."""
    if not len(table):
        raise Refusal(_("The table has no patients yet."))
    if questions := open_questions(with_rules_applied(table), indirect_inputs(table)):
        raise Unanswered(*questions)
    assert table.outcome is not None  # or it would be an open question
    target = table.columns[table.outcome]
    predictors = [table.columns[index] for index in table.predictors]
    if not predictors:
        raise Refusal(_("There is no predictor. Choose at least one column besides the outcome."))
    for column in predictors:
        _check_usable(column)

    check_outcome_is_hidden(table)

    flow, gaps = Flow(table), [(column.title, gaps_in(column)) for column in predictors]
    flow.remove_incomplete(_("Outcome missing"), [(target.title, gaps_in(target))])
    for position in table.predictors:
        # The logarithm of zero is not a missing value, and must not be imputed.
        if (
            table.columns[position].formula
            and ((undefined := bound_column(table, position).undefined) & flow.remaining).any()
        ):
            flow.remove(_("No result for “{column}”").format(column=table.columns[position].title), undefined)
    lacking = any_gap(gaps)
    if lacking is not None and flow.size(lacking & flow.remaining) <= most_dropped * flow.size(flow.remaining):
        _refuse_losing_an_outcome(target, flow.remaining, lacking, gaps)
        flow.remove_incomplete(_("A predictor missing"), gaps)
        lacking = None
    rows, exclusions = flow.finish()
    outcome, diseased = outcome_in(target, rows)
    variables, columns = zip(*(variable_at(table, position, rows) for position in table.predictors), strict=True)
    cohort = Cohort(variables, columns, outcome, diseased, rows, exclusions)
    return with_patients(replace(cohort, incomplete=None if lacking is None else lacking[rows]), table)


def with_patients(cohort: Cohort, table: Table) -> Cohort:
    """The cohort, knowing which of its rows are of one patient."""
    if table.in_role("count") is not None:
        return replace(cohort, patients=np.arange(len(cohort)))
    if table.in_role("patient") is None:
        return cohort
    patients = patient_numbers(table)[cohort.rows]
    return replace(cohort, patients=patients, clustered=True) if np.bincount(patients).max() > 1 else cohort


def _refuse_losing_an_outcome(target: Column, eligible: Flags, lacking: Flags, gaps: Gaps) -> None:
    """Name the column that was measured in one outcome group only, rather than blame the outcome."""
    diseased = np.isin(target.levels.codes, [code for code, meaning in enumerate(target.meanings) if meaning])
    groups = eligible & diseased, eligible & ~diseased
    emptied = [group for group in groups if group.any() and not (group & ~lacking).any()]
    if len(emptied) == 1:
        counts = {title: int((flags & emptied[0]).sum()) for title, flags in gaps if flags is not None}
        title = max(counts, key=counts.__getitem__)
        message = _(
            "Leaving out incomplete rows removes everyone whose “{outcome}” is “{value}”: {count:,} of those {total:,} "
            "lack “{column}”. Do not use that column as a predictor."
        )
        value = target.text(int(emptied[0].argmax()))
        raise Refusal(
            message.format(outcome=target.title, value=value, count=counts[title], total=emptied[0].sum(), column=title)
        )


def exclusion_reason(table: Table, row: int) -> str:
    """Why a row is left out, or "" if it is not. Quick enough to ask for each row on screen."""
    place = table.excluded.searchsorted(row)
    if place < len(table.excluded) and table.excluded[place] == row:
        return _("Excluded by hand")
    lacking = [
        column.title for column in table.columns if column.role in ("predictor", "outcome") and _lacks(column, row)
    ]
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


def at_rows(values: Values, rows: Indices) -> Values:
    """`values` itself when no row is left out."""
    if len(rows) == len(values) and (rows[1:] > rows[:-1]).all():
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
            _("Every usable row has the event, going by “{column}”. Patients with and without it are needed.")
            if events
            else _("No usable row has the event, going by “{column}”. Patients with and without it are needed.")
        )
        raise Refusal(message.format(column=column.title))
    names = column.levels.names
    positive = tuple(names[position] for position in positions)
    return Outcome(column.name, positive, tuple(name for name in names if name not in positive), column.label), diseased


def variable_at(table: Table, position: int, rows: Indices) -> tuple[Variable, Values]:
    column = table.columns[position]
    formula = standalone(table, position) if column.formula else ""
    variable = partial(
        Variable,
        column.name,
        label=column.label,
        unit=column.unit,
        missing=column.missing_codes,
        formula=formula,
    )
    if column.kind == "number":
        return variable(censored=column.censored, aliases=column.aliases), at_rows(column.measurements.values, rows)
    levels = column.levels
    codes = at_rows(levels.codes, rows)
    present = [position for position, count in enumerate(tally(codes, len(levels.names))) if count]
    reference = None if column.reference is None else levels.find(column.reference)
    present.sort(key=lambda position: position != reference)
    places = np.zeros(len(levels.names), np.intp)
    places[present] = range(len(present))
    names = tuple(levels.names[position] for position in present)
    # At the bedside the formula gives a band's own name, whatever the user has called it.
    bands = ((band, column.level_of(str(code))) for code, band in enumerate(bands_of(formula) if formula else (), 1))
    spellings = dict(column.aliases) | {band: level for band, level in bands if band != level}
    aliases = tuple(alias for alias in spellings.items() if alias[1] in names)
    return variable(levels=names, aliases=aliases), per_row(places, codes, -1, np.intp)

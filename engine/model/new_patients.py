"""A model applied to another table: finding its columns, checking their units, and the cohort for validation."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..cohort.building import at_rows, outcome_in, with_patients
from ..cohort.cohort import Cohort
from ..cohort.inputs import FEWEST_TO_JUDGE, Input
from ..cohort.matching import ColumnMap, Patients, match_columns, patients_with_outcomes
from ..cohort.rows import Flow
from ..errors import Refusal
from ..formatting import listed, number
from ..i18n import _
from ..table.choices import Choices, with_gaps_declared
from ..table.names import sentences
from ..table.questions import Unanswered, first_open
from ..table.row_doubts import count_column
from ..table.table import Table
from ..table.value_doubts import Inquiry
from ..table.vocabulary import fold
from .derived import gaps_in
from .model import Model
from .prediction import span_text
from .results import imputes_by_default, results

_NO_CHOICES = Choices()


class OtherUnit(Refusal):
    """Its text ends with the command line's hint; a window shows `message` and asks."""

    def __init__(self, message: str) -> None:
        super().__init__(sentences(message, _("If it is right as it stands, use --extrapolate.")))
        self.message = message


def columns_for(model: Model, table: Table) -> dict[str, int | None]:
    """Each input's column, or None. A file without names is taken to hold the idle predictors too."""
    inputs = model.inputs_with_idle if table.source.options.header is False else model.inputs
    matched = match_columns(table, inputs, model.outcome)
    return {field.name: matched[field.name] for field in model.inputs}


def external_cohort(
    model: Model, table: Table, mapping: ColumnMap, choices: Choices = _NO_CHOICES, extrapolate: bool = False
) -> Cohort:
    """The patients with a known outcome who would get a number in a scored file, with the model's variables."""
    patients, target = patients_with_outcomes(table, model.inputs, model.outcome, mapping, choices)
    table = _with_rows_understood(table, mapping, choices)
    flow = Flow(table)
    flow.remove_incomplete(_("Outcome missing"), [(target.title, target.levels.codes < 0)])
    if len(faulty := np.flatnonzero(patients.faulty & flow.remaining)):
        raise Refusal(_("Row {row}: {problem}").format(row=faulty[0] + 1, problem=patients.reason(faulty[0])))
    if not extrapolate:
        refuse_other_units(patients)
    scores = results(model, patients.columns, extrapolate, imputes_by_default(model))
    gaps = [each for each in scores.obstacles if each.finding.code == "missing_value"]
    flow.remove_incomplete(_("A predictor missing"), [(model.inputs[each.inputs[0]].title, each.rows) for each in gaps])
    for obstacle in scores.obstacles:
        if (obstacle.rows & flow.remaining).any():
            flow.remove(obstacle.finding.message, obstacle.rows)
    rows, exclusions = flow.finish()
    outcome, diseased = outcome_in(target, rows)
    columns = tuple(at_rows(values, rows) for values in scores.columns)
    incomplete = np.logical_or.reduce(list(map(gaps_in, model.variables, columns)))
    outcome = replace(outcome, event_name=model.outcome.event_name)
    cohort = Cohort(model.variables, columns, outcome, diseased, rows, exclusions)
    return with_patients(replace(cohort, incomplete=incomplete if incomplete.any() else None), table)


def _with_rows_understood(table: Table, mapping: ColumnMap, choices: Choices) -> Table:
    """Rows that are counts, or visits of one patient, must not pass for one patient each."""
    rows = Choices(as_is=choices.as_is, count=choices.count, patient=choices.patient, one_row=choices.one_row)
    table = with_gaps_declared(table, rows)
    for position in set(table.predictors).difference(mapping.values()):
        if question := first_open(table.columns[position], count_column(table, Inquiry(table, position, None))):
            raise Unanswered(question)
    return table


def refuse_other_units(patients: Patients) -> None:
    """Recalibrating on a column in another unit, or otherwise coded, would give a model that is wrong for everyone."""
    for field, source, values in zip(patients.inputs, patients.sources, patients.columns, strict=True):
        known = values[~field.lacking(values)]
        if field.span and len(known) and field.span.is_elsewhere(known):
            message = _(
                "“{column}” seems to be in another unit or coding: its median here is {median}, and the model knows "
                "{span}. Convert it first."
            )
            median, span = number(float(np.median(known))), span_text(field, field.span)
            raise OtherUnit(message.format(column=source.title, median=median, span=span))
        if field.kind == "text" and field.levels and len(known) >= FEWEST_TO_JUDGE and _never_occur(field, known):
            message = _("“{column}” never holds what the model looks for ({levels}). Check how it is coded.")
            raise OtherUnit(message.format(column=source.title, levels=listed(field.levels)))


def _never_occur(field: Input, texts: Floats) -> bool:
    return set(map(fold, field.levels)).isdisjoint(map(fold, set(texts.tolist())))

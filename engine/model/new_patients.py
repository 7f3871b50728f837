"""A model applied to another table: finding its columns, checking their units, and the cohort for validation."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Flags, Floats, any_of
from ..cohort.building import at_rows, outcome_in, with_patients
from ..cohort.cohort import Cohort
from ..cohort.inputs import FEWEST_TO_JUDGE, Input, Span
from ..cohort.matching import ColumnMap, Patients, match_columns, patients_with_outcomes
from ..cohort.rows import Flow
from ..errors import Refusal
from ..formatting import listed, number
from ..i18n import _
from ..table.asking import Hinted
from ..table.choices import Choices, with_gaps_declared
from ..table.names import sentences
from ..table.questions import Unanswered, first_open
from ..table.row_doubts import count_column
from ..table.table import Table
from ..table.value_doubts import Inquiry, in_rows, measurement_doubts
from ..table.vocabulary import fold
from .derived import gaps_in
from .model import Model
from .prediction import span_text
from .results import Results, imputes_by_default, results
from .unranged import ABSURD, suspects

_NO_CHOICES = Choices()


class OtherUnit(Hinted):
    """A window asks whether to go on."""

    def __init__(self, message: str) -> None:
        super().__init__((message, _("If it is right as it stands, use --extrapolate.")))


@dataclass(frozen=True, eq=False, kw_only=True)
class ExternalCohort(Cohort):
    spans: Mapping[str, Span | None]  # of the model's numbers that have no range, among these patients


def columns_for(model: Model, table: Table) -> dict[str, int | None]:
    """Each input's column, or None. A file without names is taken to hold the idle predictors too."""
    inputs = model.inputs_with_idle if table.source.options.header is False else model.inputs
    matched = match_columns(table, inputs, model.outcome)
    return {field.name: matched[field.name] for field in model.inputs}


def external_cohort(
    model: Model, table: Table, mapping: ColumnMap, choices: Choices = _NO_CHOICES, extrapolate: bool = False
) -> ExternalCohort:
    """The patients with a known outcome and usable values, with the model's variables."""
    patients, target = patients_with_outcomes(table, model.inputs, model.outcome, mapping, choices)
    table = _with_rows_understood(table, mapping, choices)
    flow = Flow(table)
    flow.remove_incomplete(_("Outcome missing"), [(target.title, target.levels.codes < 0)])
    if len(faulty := np.flatnonzero(patients.faulty & flow.remaining)):
        raise _faulty_row(patients, int(faulty[0]))
    _ask_about_unranged(model, table, mapping, patients, flow.remaining)
    if not extrapolate:
        refuse_other_units(patients)
    scores = results(model, patients.columns, extrapolate, imputes_by_default(model))
    refuse_mostly_absurd(patients, scores, flow.remaining)
    _refuse_absurd_outliers(patients, scores, flow.remaining)
    gaps = [each for each in scores.obstacles if each.finding.code == "missing_value"]
    flow.remove_incomplete(_("A predictor missing"), [(model.inputs[each.inputs[0]].title, each.rows) for each in gaps])
    for obstacle in scores.obstacles:
        # An absurd logit that was not refused is an extreme patient, and leaving those out would bias the figures.
        if obstacle.finding.code != ABSURD and (obstacle.rows & flow.remaining).any():
            flow.remove(obstacle.finding.message, obstacle.rows)
    rows, exclusions = flow.finish()
    outcome, diseased = outcome_in(target, rows)
    columns = tuple(at_rows(values, rows) for values in scores.columns)
    incomplete = any_of(map(gaps_in, model.variables, columns, strict=True), len(diseased))
    outcome = replace(outcome, event_name=model.outcome.event_name)
    cohort = Cohort(model.variables, columns, outcome, diseased, rows, exclusions)
    cohort = with_patients(replace(cohort, incomplete=incomplete if incomplete.any() else None), table)
    spans = {
        field.name: Span.of(at_rows(values, rows))
        for field, values in zip(model.inputs, patients.columns, strict=True)
        if field.kind == "number" and field.span is None
    }
    return ExternalCohort(**{part.name: getattr(cohort, part.name) for part in fields(cohort)}, spans=spans)


def _faulty_row(patients: Patients, row: int) -> Refusal:
    problem = _("Row {row}: {problem}").format(row=row + 1, problem=patients.reason(row))
    remedy = _(
        "Recode the column in the file. For the open table, you can instead click the variable on the Data page and "
        "type the model's categories under “Names of the values”."
    )
    faulty = (field for field, faults in zip(patients.inputs, patients.faults, strict=True) if faults[row])
    return Refusal(sentences(problem, remedy if any(field.kind == "category" for field in faulty) else ""))


def _with_rows_understood(table: Table, mapping: ColumnMap, choices: Choices) -> Table:
    """Rows that are counts, or visits of one patient, must not pass for one patient each."""
    rows = Choices(as_is=choices.as_is, count=choices.count, patient=choices.patient, one_row=choices.one_row)
    table = with_gaps_declared(table, rows)
    for position in set(table.predictors).difference(mapping.values()):
        if question := first_open(table.columns[position], count_column(table, Inquiry(table, position, None))):
            raise Unanswered(question)
    return table


def _ask_about_unranged(model: Model, table: Table, mapping: ColumnMap, patients: Patients, used: Flags) -> None:
    """With no range to hold a 999 against, the column is asked about as it would be for training."""
    for position in sorted({at for suspect in suspects(model) for at in suspect.inputs}):
        index, source = mapping[model.inputs[position].name] or 0, patients.sources[position]
        inquiry = Inquiry(table.with_columns({index: source}), index, used)
        if question := first_open(source, measurement_doubts(inquiry)):
            raise Unanswered(question)


def refuse_mostly_absurd(patients: Patients, scores: Results, used: Flags) -> None:
    """If most logits are absurd, the others come from the same wrong unit."""
    absurd = [obstacle for obstacle in scores.obstacles if obstacle.finding.code == ABSURD]
    counts = [int((obstacle.rows & used).sum()) for obstacle in absurd]
    if sum(counts) > (scores.scored & used).sum():
        commonest = absurd[int(np.argmax(counts))]
        raise _absurd_column(patients, commonest.inputs, commonest.rows & used)


def _refuse_absurd_outliers(patients: Patients, scores: Results, used: Flags) -> None:
    """A few rows in another unit: their logits are absurd, and their values far from the other patients'."""
    for obstacle in scores.obstacles:
        for position in obstacle.inputs if obstacle.finding.code == ABSURD else ():
            values = patients.columns[position]
            span = Span.of(values[scores.scored & used])
            if span and (far := span.far_outside(values) & obstacle.rows & used).any():
                raise _absurd_column(patients, (position,), far)


def _absurd_column(patients: Patients, inputs: tuple[int, ...], rows: Flags) -> OtherUnit:
    message = _(
        "“{column}” may be in another unit or coding: the model gives a risk of practically 0 or 100% in {rows}, "
        "such as row {row}, where it is {value}. Check it, then the other columns."
    )
    sources, affected = [patients.sources[at] for at in inputs], np.flatnonzero(rows)
    titles, values = listed(each.title for each in sources), listed(each.text(int(affected[0])) for each in sources)
    return OtherUnit(message.format(column=titles, rows=in_rows(affected), row=affected[0] + 1, value=values))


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

"""External validations from tables: of a model, or of a column of ready-made risks."""

from dataclasses import replace

import numpy as np

from ..cohort.building import outcome_in
from ..cohort.cohort import Variable
from ..cohort.inputs import Input
from ..cohort.matching import ColumnMap, outcome_as_meant, outcome_position
from ..errors import Refusal
from ..evaluation.external import ExternalValidation, evaluate
from ..evaluation.external_set import ExternalSet, Reading
from ..explain import performance_tables
from ..explain.readouts import Readout, cohort_text
from ..formatting import listed
from ..formulas.syntax import quote_name
from ..i18n import _
from ..model.assembly import published_model
from ..model.model import Model
from ..model.new_patients import columns_for, external_cohort
from ..model.origin import Publication
from ..project import Project
from ..table.asking import Hinted
from ..table.choices import Choices, choose, with_outcome, with_predictors
from ..table.questions import Unanswered, which_positive
from ..table.table import Table
from ..workflow.cutoff import CutoffRule

LARGEST_ROUNDING = 0.005  # the most that a risk written as 0 can have been


def reading_of(model: Model, table: Table, mapping: ColumnMap, choices: Choices, confirmed: bool = False) -> Reading:
    columns = tuple((name, table.columns[at].name) for name, at in mapping.items() if at is not None)
    return Reading(model.outcome, columns, choices, confirmed)


def validate_on(model: Model, table: Table, reading: Reading) -> ExternalValidation:
    """The model may have changed since the answers were given. Those that no longer apply are not used."""
    mapping, answered = columns_for(model, table), dict(reading.columns)
    mapping |= {name: table.named(answered[name]) for name in mapping if name in answered}
    choices, now, then = reading.choices, model.outcome, reading.outcome
    if (now.name, now.positive) != (then.name, then.positive) and (choices.outcome is not None or choices.positive):
        raise Refusal(_("This validation was set up for another outcome. Remove it, and add its file again."))
    confirmed = reading.units_confirmed and mapping.keys() <= answered.keys()
    return evaluate(model, external_cohort(model, table, mapping, choices, confirmed))


def run_external(project: Project, external: ExternalSet, model: Model | None = None) -> ExternalValidation:
    """`model` is the project's current one, if that is at hand."""
    table = project.table if external.table is None else external.table
    return validate_on(external.model or model or project.model(), table, external.reading)


def project_around(model: Model, name: str, table: Table, reading: Reading) -> Project:
    """A new project of local patients, which holds the validation of a model from elsewhere."""
    mapping = {input_name: table.find(column) for input_name, column in reading.columns}
    if (outcome := outcome_position(table, model.outcome, mapping, reading.choices)) is not None:
        meant = outcome_as_meant(table.columns[outcome], model.outcome, reading.choices)
        table = with_outcome(table.with_columns({outcome: meant}), outcome)
    table = with_predictors(table, [at for at in mapping.values() if table.columns[at].kind != "date"])
    return Project.of(table).with_external(ExternalSet(name, reading, model=model))


def ready_made_risks(table: Table, name: str | int, choices: Choices, percent: bool = False) -> tuple[Model, Reading]:
    """A model whose one input is the column, and whose risk is that column's value."""
    table = choose(table, choices)
    column = table.columns[position := table.find(name)]
    if table.outcome in (None, position):
        raise Refusal(_("The outcome must be known, and must be another column than the risks."))
    assert table.outcome is not None
    if question := which_positive(table, table.outcome):
        raise Unanswered(question)
    target, scale = table.columns[table.outcome], 100 if percent or column.unit == "%" else 1
    outcome, diseased = outcome_in(target, np.flatnonzero(target.levels.codes >= 0))
    values = replace(column, kind="number").measurements.values
    risks = values[~np.isnan(values)] / scale
    inside = risks[(risks > 0) & (risks < 1)]
    if not len(inside) or risks.min() < 0 or risks.max() > 1:
        message = _("“{column}” does not hold risks from 0 to {top}.").format(column=column.title, top=scale)
        raise Refusal(message) if scale > 1 else Hinted((message, _("If they are percentages, use --percent.")))
    # A risk written as 0 or 1 has no logit, and to leave such patients out would flatter the risks.
    floor, ceiling = min(inside.min() / 2, LARGEST_ROUNDING), max((1 + inside.max()) / 2, 1 - LARGEST_ROUNDING)
    given = quote_name(column.name) + (" / 100" if scale > 1 else "")
    formula = f"logit(min(max({given}, {_decimal(floor)}), {_decimal(ceiling)}))"
    risk = Input(column.name, label=column.label, unit="%" if scale > 1 else "")
    summand = Variable(f"logit({column.name})", formula=formula)
    model = published_model(outcome, [risk], 0, [(summand, 1.0)], Publication(formula))
    cutoff = CutoffRule().for_prevalence(float(diseased.mean()))
    model = replace(model, cutoff=cutoff, cutoff_rule=CutoffRule(), title=column.title)
    return model, Reading(outcome, ((column.name, column.name),), choices)


def _decimal(value: float) -> str:
    return np.format_float_positional(min(max(value, 1e-15), 1 - 1e-15))


def source_text(external: ExternalValidation) -> str:
    cohort = external.cohort
    return _("{patients} ({outcome} = {values}). The model was applied as it is, with no refitting.").format(
        patients=cohort_text(len(cohort), cohort.events, cohort.patient_count),
        outcome=cohort.outcome.title,
        values=listed(cohort.outcome.positive),
    )


def external_tables(external: ExternalValidation) -> tuple[Readout, Readout, Readout]:
    """Performance, the figures at the cut-off, and calls against outcomes."""
    assessment, name = external.assessment, _("External")
    confusion, test = assessment.performance.confusion, assessment.groups.hosmer_lemeshow
    return (
        performance_tables.performance_table(
            {name: assessment.performance}, performance_tables.hosmer_lemeshow_text(test)
        ),
        performance_tables.cutoff_table(external.model, {name: confusion}),
        performance_tables.confusion_table(confusion, event=external.cohort.outcome.event),
    )

"""The one way from patients' raw inputs to their risks, cautions and refusals. results.js follows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Values, any_of
from ..cohort.cohort import Variable
from ..cohort.inputs import Input, Span
from ..cohort.typed import parse_entry
from ..errors import Refusal
from ..formatting import listed
from ..i18n import _
from ..solvers.objective import sigmoid
from ..table.names import sentences
from ..table.vocabulary import fold
from .derived import UNKNOWN_LEVEL, gaps_in, variable_columns
from .findings import Finding
from .lacking import most_useful
from .model import Model
from .prediction import (
    Caution,
    Prediction,
    Risks,
    cautions,
    close_calls,
    logit_limits,
    out_of_range,
    prediction_for,
    span_text,
    too_large,
)
from .unranged import ABSURD, absurd_rows

MATTERS = 0.1  # a change in the logit, which is about a tenth of a small risk


@dataclass(frozen=True, eq=False)
class Obstacle:
    """Why some patients get no number."""

    finding: Finding
    rows: Flags
    inputs: tuple[int, ...]  # the positions of the inputs to look at


@dataclass(frozen=True, eq=False)
class Results:
    model: Model
    columns: list[Values]  # of the model's variables
    risks: Risks  # NaN where there is an obstacle
    cautions: list[Caution]
    obstacles: list[Obstacle]

    @cached_property
    def scored(self) -> Flags:
        return ~np.isnan(self.risks.probability)

    def prediction(self, row: int) -> Prediction:
        return prediction_for(self.model, self.columns, self.risks, self.cautions, row)


class RefusedPatient(Refusal):
    def __init__(self, problems: Sequence[tuple[tuple[int, ...], str]], confirmable: bool = False) -> None:
        super().__init__(sentences(*(message for _inputs, message in problems)))
        self.problems = problems  # the positions of some inputs, and what is wrong with them
        self.confirmable = confirmable  # only far values stand in the way, and the user may vouch for them


def predict_typed(model: Model, texts: Sequence[str], extrapolate: bool = False) -> Prediction:
    """One patient, with a text for each of `model.inputs`."""
    entries: list[Values] = []
    problems: list[tuple[tuple[int, ...], str]] = []
    for position, (field, text) in enumerate(zip(model.inputs, texts, strict=True)):
        try:
            entries.append(np.array([parse_entry(field, text)], object if field.kind == "text" else None))
        except Refusal as refusal:
            problems.append(((position,), str(refusal)))
    if problems:
        raise RefusedPatient(problems)
    outcome = results(model, entries, extrapolate, impute=True)
    if obstacles := outcome.obstacles:
        confirmable = all(obstacle.finding.code in ("far_out_of_range", ABSURD) for obstacle in obstacles)
        raise RefusedPatient([(obstacle.inputs, obstacle.finding.message) for obstacle in obstacles], confirmable)
    prediction = outcome.prediction(0)
    if np.isnan(prediction.values).sum() > 1:
        advice = most_useful_text(model.variables[most_useful(model, prediction.values)])
        return replace(prediction, findings=(*prediction.findings, Finding("most_useful", advice)))
    return prediction


def results(model: Model, entries: Sequence[Values], extrapolate: bool = False, impute: bool = False) -> Results:
    """`entries` has a column for each of `model.inputs`. Without `impute`, a patient with a gap gets no number."""
    lacking = list(map(Input.lacking, model.inputs, entries, strict=True))
    columns = variable_columns(model, entries)
    obstacles, needed = _underivable(model, columns, lacking)
    if not (impute and can_impute(model)):
        obstacles += [
            Obstacle(Finding("missing_value", missing_text(model, field)), flags, (position,))
            for position, (field, flags) in enumerate(zip(model.inputs, needed, strict=True))
        ]
    blocked = _obstructed(obstacles, len(entries[0]))
    limits = _limits(model, columns, ~blocked)
    absurd = absurd_rows(model, columns, limits[0])
    if not extrapolate:
        obstacles += _slips(model, entries, columns, limits[0], ~blocked)
        blocked = _obstructed(obstacles, len(blocked))
        obstacles += [Obstacle(suspect.finding, rows & ~blocked, suspect.inputs) for suspect, rows in absurd]
        blocked = _obstructed(obstacles, len(blocked))
    obstacles.append(Obstacle(Finding("too_large", too_large()), np.isnan(limits[0]) & ~blocked, ()))
    limits[:, blocked] = np.nan
    risks = Risks(*map(sigmoid, limits))
    notes = [
        *cautions(model, columns, list(_outside(model, entries, columns))),
        *((suspect.finding, rows) for suspect, rows in absurd),
        *_other_texts(model, entries),
        *(
            (Finding("missing_value", imputed_text(field)), flags)
            for field, flags in zip(model.inputs, needed, strict=True)
        ),
        close_calls(model, risks),
    ]
    return Results(model, columns, risks, notes, [obstacle for obstacle in obstacles if obstacle.rows.any()])


def can_impute(model: Model) -> bool:
    return model.joint is not None and model.covariance is not None


def imputes_by_default(model: Model) -> bool:
    """A model that was trained with imputation scores a file's incomplete rows."""
    return model.fitted is not None and model.fitted.pooling is not None and can_impute(model)


def positions_of_inputs(model: Model, variable: Variable) -> tuple[int, ...]:
    names = model.input_names(variable)
    return tuple(position for position, field in enumerate(model.inputs) if field.name in names)


def derived_spans(model: Model) -> Iterator[tuple[int, Variable, Span]]:
    """The derived numbers whose own range is known from patients, such as an age that comes from two dates."""
    for position, variable in enumerate(model.variables):
        if (
            model.fitted
            and model.is_derived(variable)
            and position not in model.idle
            and (span := model.span(position))
        ):
            yield position, variable, span


def _obstructed(obstacles: Sequence[Obstacle], rows: int) -> Flags:
    return any_of([obstacle.rows for obstacle in obstacles], rows)


def _underivable(model: Model, columns: list[Values], lacking: list[Flags]) -> tuple[list[Obstacle], list[Flags]]:
    """Formulas that have their inputs and still no usable result; and for each input, the rows that it is missed in."""
    rows = len(lacking[0])
    obstacles, needed = [], [np.zeros(rows, bool) for _input in lacking]
    for position, (variable, values) in enumerate(zip(model.variables, columns, strict=True)):
        if position in model.idle or not (gaps := gaps_in(variable, values)).any():
            continue
        inputs = positions_of_inputs(model, variable)
        unknown = values == UNKNOWN_LEVEL if variable.levels else np.zeros(rows, bool)
        undefined = gaps & ~unknown & ~any_of([lacking[at] for at in inputs], rows)
        obstacles.append(Obstacle(Finding("undefined", undefined_text(model, variable)), undefined, inputs))
        obstacles.append(Obstacle(Finding("undefined", unseen_text(model, variable)), unknown, inputs))
        for at in inputs:
            needed[at] |= gaps & lacking[at]
    return obstacles, needed


def _limits(model: Model, columns: Sequence[Values], wanted: Flags) -> Floats:
    if wanted.all():
        return logit_limits(model, columns)
    limits = np.full((3, len(wanted)), np.nan)
    if wanted.any():
        limits[:, wanted] = logit_limits(model, [column[wanted] for column in columns])
    return limits


def _slips(
    model: Model, entries: Sequence[Values], columns: Sequence[Values], logits: Floats, open_rows: Flags
) -> list[Obstacle]:
    """Values so far out that they are probably slips, where a value within the range would give another risk."""

    def matters(far: Flags, span: Span, position: int, is_input: bool) -> Flags:
        changes = np.zeros(len(far), bool)
        for edge in (span.low, span.high) if far.any() else ():
            moved = [values[far] for values in (entries if is_input else columns)]
            moved[position] = np.full(len(moved[position]), edge)
            moved = variable_columns(model, moved) if is_input else moved
            gaps = any_of(map(gaps_in, model.variables, moved, strict=True), len(moved[0]))
            other = _limits(model, moved, ~gaps | can_impute(model))[0]
            changes[far] |= ~(np.abs(other - logits[far]) <= MATTERS)
        return changes

    slips = {
        position: Obstacle(
            far_out(field, span), matters(span.far_outside(values) & open_rows, span, position, True), (position,)
        )
        for position, (field, values) in enumerate(zip(model.inputs, entries, strict=True))
        if (span := field.span)
    }
    obstacles = list(slips.values())
    for position, variable, span in derived_spans(model):
        inputs = positions_of_inputs(model, variable)
        explained = _obstructed([slips[at] for at in inputs if at in slips], len(logits))
        far = span.far_outside(columns[position]) & open_rows & ~explained
        obstacles.append(Obstacle(far_out(variable, span), matters(far, span, position, False), inputs))
    return obstacles


def _outside(model: Model, entries: Sequence[Values], columns: Sequence[Values]) -> Iterator[Caution]:
    outside = {}
    for position, (field, values) in enumerate(zip(model.inputs, entries, strict=True)):
        if field.span:
            outside[position] = field.span.outside(values)
            yield out_of_range(field, field.span), outside[position]
    for position, variable, span in derived_spans(model):
        explained = [outside[at] for at in positions_of_inputs(model, variable) if at in outside]
        yield out_of_range(variable, span), span.outside(columns[position]) & ~any_of(explained, len(entries[0]))


def _other_texts(model: Model, entries: Sequence[Values]) -> Iterator[Caution]:
    """A model that only asks whether a text is "Present" would silently take "Presnt" or "yes" for absent."""
    for field, values in zip(model.inputs, entries, strict=True):
        if field.kind == "text" and field.levels:
            known = set(map(fold, (*field.levels, other())))
            others = {text for text in set(values.tolist()) if text is not None and fold(text) not in known}
            yield Finding("other_text", other_text(field)), np.array([text in others for text in values.tolist()], bool)


def other() -> str:
    """The choice that stands for any text that a model's formulas do not look for."""
    return _("Other")


def other_text(field: Input) -> str:
    return _("{field} is counted as other than: {levels}.").format(field=field.title, levels=listed(field.levels))


def far_out(variable: Variable, span: Span) -> Finding:
    message = _("{name} is far outside the training range ({span}). Check the value and its unit.")
    if span.stated:
        message = _("{name} is far outside the stated range ({span}). Check the value and its unit.")
    return Finding("far_out_of_range", message.format(name=variable.title, span=span_text(variable, span)))


def missing_text(model: Model, field: Input) -> str:
    message = (
        _("{field} is missing.") if can_impute(model) else _("{field} is missing, and this model cannot do without it.")
    )
    return message.format(field=field.title)


def imputed_text(field: Input) -> str:
    message = _("{field} is missing. The result allows for its likely values, so it is less certain.")
    return message.format(field=field.title)


def most_useful_text(variable: Variable) -> str:
    return _("Of the missing values, {name} would narrow the interval most.").format(name=variable.title)


def undefined_text(model: Model, variable: Variable) -> str:
    return _("{name} cannot be worked out from this value of {fields}.").format(
        name=variable.title, fields=_titles(model, variable)
    )


def unseen_text(model: Model, variable: Variable) -> str:
    return _("This value of {fields} gives a category of {name} that the model does not know.").format(
        name=variable.title, fields=_titles(model, variable)
    )


def _titles(model: Model, variable: Variable) -> str:
    return listed(model.inputs[position].title for position in positions_of_inputs(model, variable))

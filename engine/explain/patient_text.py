"""One patient's result in words."""

from math import isnan

from ..cohort.inputs import Input
from ..cohort.typed import NOT_AVAILABLE
from ..formatting import number, risk, span, threshold
from ..i18n import _
from ..model.model import Model
from ..model.origin import PointsScore
from ..model.prediction import Prediction
from ..model.results import other
from ..model.risk_groups import RiskGroup
from ..table.numbers import read_number
from ..table.vocabulary import tidy

BAR_ENDS = (0.1, 0.2, 0.5)
POINTS_ITEM = "{title}: {band} → {points}"


def risk_heading(model: Model) -> str:
    return _("Probability of {event}").format(event=model.outcome.event)


def headline(model: Model, prediction: Prediction) -> str:
    return _("Probability of {event}: {risk}").format(event=model.outcome.event, risk=risk(prediction.probability))


def answer_lines(prediction: Prediction) -> list[str]:
    """What stands under the probability."""
    group = (group_text(prediction.group), prediction.group.advice) if prediction.group else ()
    return list(filter(None, (interval_text(prediction), points_text(prediction), call_text(prediction), *group)))


def interval_text(prediction: Prediction) -> str:
    if prediction.low is None or prediction.high is None:
        return _("This model gives no interval.")
    return _("95% interval: {span}").format(span=span(prediction.low, prediction.high, risk))


def points_text(prediction: Prediction) -> str:
    return "" if prediction.points is None else _("Total points: {points}").format(points=prediction.points)


def call_text(prediction: Prediction) -> str:
    text = (
        _("Positive: at or above the cut-off of {cutoff}")
        if prediction.positive
        else _("Negative: below the cut-off of {cutoff}")
    )
    return text.format(cutoff=threshold(prediction.cutoff))


def group_text(group: RiskGroup) -> str:
    return _("Risk group: {name}").format(name=group.name)


def points_by_item(model: Model, prediction: Prediction) -> list[str]:
    if not isinstance(model.origin, PointsScore):
        return []
    items = enumerate(zip(model.variables, model.origin.points, prediction.values, strict=True))
    return [
        POINTS_ITEM.format(title=variable.title, band=variable.levels[int(level)], points=points[int(level)])
        for position, (variable, points, level) in items
        if position not in model.idle and not isnan(level)
    ]


def choices_for(field: Input) -> list[tuple[str, str]]:
    """What a form offers, as the engine reads it and as it is shown. Nothing for a value that is typed."""
    if field.is_yes_or_no:
        return [("0", _("No (0)")), ("1", _("Yes (1)"))]
    levels = (*field.levels, other()) if field.kind == "text" and field.levels else field.levels
    return [(level, level) for level in levels]


def hint(field: Input, second_unit: bool = False) -> str:
    """What stands in an empty field."""
    if field.kind == "date" or field.span is None:
        return _("year-month-day") if field.kind == "date" else ""
    factor = field.second_unit.factor if second_unit and field.second_unit else 1
    low, high = (number(factor * edge) for edge in (field.span.low, field.span.high))
    if field.span.two_valued:
        return _("{first} or {second}").format(first=low, second=high)
    return _("{low} to {high}").format(low=low, high=high)


def entry_text(field: Input, text: str) -> str:
    """A value as it was typed, with the unit that a bare number was taken to be in."""
    if tidy(text) == NOT_AVAILABLE:
        return _("Not available")
    if field.is_yes_or_no:
        return dict(choices_for(field)).get(text, text)
    return f"{text} {field.unit}".strip() if field.kind == "number" and read_number(text) is not None else text.strip()


def out_of_hundred(probability: float, event: str) -> str:
    if probability < 0.01:
        text = _("{event}: fewer than 1 in 100 patients like this.")
    elif probability > 0.99:
        text = _("{event}: more than 99 in 100 patients like this.")
    else:
        text = _("{event}: about {count} in 100 patients like this.")
    return text.format(event=event, count=round(100 * probability))


def bar_end(largest: float) -> float:
    """Where the bar of risk ends, so that small risks and a low cut-off can be told apart."""
    return next((end for end in BAR_ENDS if largest <= 0.8 * end), 1.0)

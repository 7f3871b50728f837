"""Entering a published model: its equation or table, what the paper says around it, and its worked example."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np

from ..cohort.cohort import Outcome
from ..errors import Refusal
from ..formatting import listed, percent, risk
from ..i18n import _
from ..model.model import Model
from ..model.origin import Publication, WorkedExample
from ..model.results import predict_typed
from ..solvers.objective import logit, sigmoid
from ..table.names import name_key
from ..table.numbers import NARROW, parse_number
from ..workflow.cutoff import CutoffRule
from .building import build
from .coefficients import Scale, half_digit, is_table, read_coefficients
from .equation import Equation, read_equation
from .fields import implied_values, input_of

MOST_CHARACTERS = 20_000
EXAMPLE_SLACK = 0.05  # in the logit, since a paper may work its example with unrounded coefficients


class Details(TypedDict, total=False):
    """All optional. Mappings are by the inputs' names. A risk is a probability, or a text such as "12%"."""

    figures: Scale | None  # what a table without headings holds
    units: Mapping[str, str]
    values: Mapping[str, str]  # see `fields.input_of`
    example: Mapping[str, str | float]
    example_risk: str | float | None
    cutoff: str | float | None
    outcome: str  # the outcome's column in local files; by default each file's own outcome
    event_name: str
    citation: str
    title: str
    note: str


def read(text: str, figures: Scale | None = None) -> Equation:
    if len(text) > MOST_CHARACTERS:
        raise Refusal(_("A published model may have at most {limit:,} characters.").format(limit=MOST_CHARACTERS))
    if figures not in (None, "coefficients", "odds-ratios"):
        raise Refusal(_("Are the figures coefficients or odds ratios? Give their column the heading B or OR."))
    if is_table(text):
        return read_coefficients(text, figures)
    if figures == "odds-ratios":
        raise Refusal(_("An equation holds coefficients. Give odds ratios as a table, one to a line."))
    return read_equation(text)


def entered_model(text: str, **details: Unpack[Details]) -> Model:
    if unknown := details.keys() - Details.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    equation = read(text, details.get("figures"))
    units, values = (_by_input(equation, given) for given in (details.get("units", {}), details.get("values", {})))
    inputs = []
    for name in equation.names:
        unit = units.get(name, equation.notes.units.get(name, ""))
        try:
            inputs.append(input_of(equation, name, unit, values.get(name) or implied_values(equation, name)))
        except Refusal as refusal:
            raise Refusal(_("{field}: {problem}").format(field=name, problem=refusal)) from None
    column, event = details.get("outcome", ""), details.get("event_name", "")
    outcome = Outcome(column, ("1",), ("0",), "" if column else event or _("Outcome"), event)
    publication = Publication(equation.text, details.get("citation", ""))
    model = build(equation, inputs, outcome, publication)
    rule = (
        CutoffRule() if (cutoff := details.get("cutoff")) in (None, "") else CutoffRule("fixed", _risk(str(cutoff))[0])
    )
    example = _example(model, _by_input(equation, details.get("example", {})), details.get("example_risk"))
    model = replace(model, origin=replace(publication, example=example), cutoff=rule.value, cutoff_rule=rule)
    return replace(model, title=details.get("title", ""), note=details.get("note", ""))


def example_text(model: Model) -> str:
    """Whether the entry was checked against the paper."""
    if not isinstance(model.origin, Publication) or (example := model.origin.example) is None:
        return _("Not checked against a worked example.")
    message = _("The worked example agrees: {ours} here, {theirs} in the paper.")
    return message.format(ours=risk(_example_risk(model, dict(example.values))), theirs=risk(example.probability))


def _by_input(equation: Equation, given: Mapping[str, object]) -> dict[str, str]:
    names = {name_key(name): name for name in equation.names}
    for name in given:
        if name_key(name) not in names:
            message = _("“{name}” is not in the equation. Its inputs are: {names}.")
            raise Refusal(message.format(name=name, names=listed(equation.names)))
    return {names[name_key(name)]: str(value).strip() for name, value in given.items()}


def _risk(text: str) -> tuple[float, float]:
    """The probability, and how far rounding can have moved it."""
    plain = text.translate(NARROW).strip()
    digits, scale = (plain[:-1], 100) if plain.endswith("%") else (plain, 1)
    if not 0 < (probability := parse_number(digits) / scale) < 1:
        raise Refusal(_("“{text}” is not a risk. Write it as 12% or as 0.12.").format(text=text))
    return probability, half_digit(digits) / scale


def _example_risk(model: Model, values: Mapping[str, str]) -> float:
    return predict_typed(model, [values.get(field.name, "") for field in model.inputs]).probability


def _example(model: Model, values: Mapping[str, str], stated: str | float | None) -> WorkedExample | None:
    if stated in (None, ""):
        if any(values.values()):
            raise Refusal(_("Give the risk that the paper reports for its worked example."))
        return None
    try:
        (theirs, slack), ours = _risk(str(stated)), _example_risk(model, values)
    except Refusal as refusal:
        raise Refusal(_("{field}: {problem}").format(field=_("Worked example"), problem=refusal)) from None
    least, most = sigmoid(logit(theirs) + np.array([-EXAMPLE_SLACK, EXAMPLE_SLACK]))
    if not min(least, theirs - slack) <= ours <= max(most, theirs + slack):
        message = _(
            "The worked example gives {ours} here, but {theirs} in the paper. "
            "Check the signs, the units and the coding of categories."
        )
        raise Refusal(message.format(ours=risk(ours), theirs=percent(theirs)))
    return WorkedExample(tuple((field.name, values[field.name]) for field in model.inputs), theirs)

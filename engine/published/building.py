"""From an equation and its inputs to a model."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Outcome, Variable
from ..cohort.inputs import Input
from ..errors import Refusal
from ..formulas.interpreter import evaluate
from ..formulas.kinds import result_kind, uses
from ..formulas.parsing import parse
from ..formulas.syntax import Formula, Name, Node, names_in, unparse
from ..i18n import _
from ..model.assembly import Weight, published_model
from ..model.derived import variable_columns
from ..model.model import Model
from ..model.origin import Publication
from ..model.prediction import logits_of
from .equation import Equation

WILD_LOGIT = 12  # a risk of 1 in 160,000


def build(equation: Equation, inputs: Sequence[Input], outcome: Outcome, publication: Publication) -> Model:
    """The terms of one category become one variable. Any other term that is more than a name is a derived variable."""
    fields = {field.name: field for field in inputs}
    weights: dict[Variable, Weight] = {}
    for coefficient, node in equation.terms:
        formula, first = _checked(node, fields), fields[names_in(node)[0]]
        if len(formula.names) == 1 and first.levels:
            variable, added = Variable(first.name, first.levels, unit=first.unit), _per_level(formula, first)
            weights[variable] = (np.add(weights.get(variable, 0.0), coefficient * added)).tolist()
        elif isinstance(node, Name):
            weights[Variable(first.name, unit=first.unit)] = coefficient
        else:
            weights[Variable(formula.text, formula=formula.text)] = coefficient
    model = published_model(outcome, inputs, equation.intercept, list(weights.items()), publication)
    _check_middle(model)
    return model


def _checked(node: Node, fields: Mapping[str, Input]) -> Formula:
    formula = parse(unparse(node))
    if result_kind(formula) != "number":
        raise Refusal(_("“{term}” is not a number. Give each band a term of its own.").format(term=formula.text))
    for name, use in uses(formula, {name: fields[name].use for name in formula.names}, "number").items():
        if use == "date" or (use == "text" and not fields[name].levels):
            raise Refusal(_("“{name}” must be a number or a category.").format(name=name))
        if use == "number" and fields[name].levels and not fields[name].codes:
            problem = _("Give every category its number, such as female=0, male=1.")
            raise Refusal(_("{field}: {problem}").format(field=name, problem=problem))
    return formula


def _per_level(formula: Formula, field: Input) -> Floats:
    """A term that reads just one category."""
    as_text = uses(formula, {field.name: field.use}, "number")[field.name] == "text"
    values = evaluate(
        formula, {field.name: np.array(field.levels, object) if as_text else np.array(field.codes, float)}
    )
    if np.isnan(values).any():
        raise Refusal(_("“{term}” cannot be worked out for every category.").format(term=formula.text))
    return values


def _check_middle(model: Model) -> None:
    """Where ranges are given, this catches odds ratios that were typed as an equation."""
    if not all(field.span or field.levels for field in model.inputs):
        return
    entries = [
        np.array([(span.low if span.two_valued else (span.low + span.high) / 2) if (span := field.span) else 0])
        for field in model.inputs
    ]
    if abs(logits_of(model.design, model.theta, variable_columns(model, entries))[0]) > WILD_LOGIT:
        message = _(
            "A patient in the middle of every range would have a risk of practically 0 or 100%. "
            "Check the signs and the units, and that no odds ratio stands for a coefficient."
        )
        raise Refusal(message)

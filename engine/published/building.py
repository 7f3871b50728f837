"""From an equation and its inputs to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Outcome, Variable
from ..cohort.inputs import Input
from ..errors import Refusal
from ..formulas.interpreter import evaluate
from ..formulas.parsing import parse
from ..formulas.syntax import Formula, Name, Node, unparse
from ..i18n import _
from ..model.assembly import Weight, published_model
from ..model.derived import formula_uses
from ..model.model import Model
from ..model.origin import Publication
from ..model.prediction import logits_of
from ..model.training_range import TrainingRange
from .equation import Equation, names_in

GRID_POINTS = 20_000  # at which a term is worked out to find its range
MOST_GRID_INPUTS = 6
WILD_LOGIT = 12  # a risk of 1 in 160,000


def build(equation: Equation, inputs: Sequence[Input], outcome: Outcome, publication: Publication) -> Model:
    """The terms of one category become one variable. Any other term that is more than a name is a derived variable."""
    fields = {field.name: field for field in inputs}
    weights: dict[Variable, Weight] = {}
    for coefficient, node in equation.terms:
        formula, first = _checked(node, fields), fields[names_in(node)[0]]
        if len(formula.names) == 1 and first.levels:
            variable, added = Variable(first.name, first.levels, unit=first.unit), _over_grid(formula, fields)
            if np.isnan(added).any():
                raise Refusal(_("“{term}” cannot be worked out for every category.").format(term=formula.text))
            weights[variable] = (np.add(weights.get(variable, 0.0), coefficient * added)).tolist()
        elif isinstance(node, Name):
            weights[Variable(first.name, unit=first.unit)] = coefficient
        else:
            weights[Variable(formula.text, formula=formula.text)] = coefficient
    model = published_model(outcome, inputs, equation.intercept, list(weights.items()), publication)
    model = replace(model, ranges=_ranges(model.variables, fields))
    if model.ranges and not abs(logits_of(model.design, model.theta, list(model.ranges.typical[:, None]))[0]) < WILD_LOGIT:
        message = _(
            "A patient in the middle of every range would have a risk of practically 0 or 100%. "
            "Check the signs and the units, and that no odds ratio stands for a coefficient."
        )
        raise Refusal(message)
    return model


def _checked(node: Node, fields: Mapping[str, Input]) -> Formula:
    formula = parse(unparse(node))
    for name, use in formula_uses(formula, [fields[name] for name in formula.names]).items():
        if use == "date" or (use == "text" and not fields[name].levels):
            raise Refusal(_("“{name}” must be a number or a category.").format(name=name))
        if use == "number" and fields[name].levels and not fields[name].codes:
            problem = _("Give every category its number, such as female=0, male=1.")
            raise Refusal(_("{field}: {problem}").format(field=name, problem=problem))
    return formula


def _over_grid(formula: Formula, fields: Mapping[str, Input]) -> Floats:
    """At every combination of its inputs' levels, and of even steps through their ranges."""
    own = [fields[name] for name in formula.names]
    uses, steps = formula_uses(formula, own), min(int(GRID_POINTS ** (1 / len(own))), 201)

    def axis(field: Input) -> Values:
        if field.span:
            return np.linspace(field.span.low, field.span.high, 2 if field.span.two_valued else steps)
        return np.array(field.levels, object) if uses[field.name] == "text" else np.array(field.codes, float)

    grids = np.meshgrid(*map(axis, own))
    values = evaluate(formula, {field.name: grid.ravel() for field, grid in zip(own, grids, strict=True)})
    if values.dtype == object:
        raise Refusal(_("“{term}” is not a number. Give each band a term of its own.").format(term=formula.text))
    return values


def _ranges(variables: Sequence[Variable], fields: Mapping[str, Input]) -> TrainingRange | None:
    """None unless every number has a range. A paper gives no quartiles, so these divide the range evenly."""
    if not all(field.span or field.levels for field in fields.values()):
        return None
    rows, two_valued = [], []
    for variable in variables:
        if variable.levels:
            rows.append([0.0, 0, 0, 0, len(variable.levels) - 1])
            two_valued.append(len(variable.levels) == 2)
            continue
        formula = parse(variable.formula or unparse(Name(variable.name)))
        values = np.unique(_over_grid(formula, fields)) if len(formula.names) <= MOST_GRID_INPUTS else np.zeros(0)
        if len(values := values[np.isfinite(values)]) < 2:
            return None
        two_valued.append(len(values) == 2)
        rows.append([values[0]] * 4 + [values[1]] if len(values) == 2 else np.quantile(values, np.linspace(0, 1, 5)).tolist())
    low, lower, typical, upper, high = np.array(rows).T
    return TrainingRange(low, lower, typical, upper, high, tuple(two_valued), (), np.zeros(0), np.zeros(0), 0.0)

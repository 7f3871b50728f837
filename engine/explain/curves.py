"""What one predictor does along its range, as risk and as an odds ratio, with the others held typical."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Variable
from ..cohort.inputs import Input, Span
from ..errors import Refusal
from ..formatting import listed
from ..i18n import _
from ..model.derived import variable_columns
from ..model.fitting import Fit
from ..model.inference import ChiSquare, joint_test, log_odds
from ..model.model import Model
from ..model.prediction import Risks, risks
from .surface import Surface, varying

CURVE_POINTS = 200
MOST_GRADES = 12
TAIL = 0.01  # of the patients at each end, whom the central range leaves out
FENCE = 3  # interquartile ranges beyond the quartiles, where the patients are not at hand
RUG_MARKS = 400
FORMULA_TRIALS = 5000


@dataclass(frozen=True)
class Axis:
    """The values of a predictor that a drawing shows."""

    low: float
    high: float
    discrete: bool = False  # a category, or a number with two values
    whole: bool = False  # it takes only whole numbers
    trimmed: bool = False  # some patients lie beyond it

    @classmethod
    def of(cls, model: Model, position: int, column: Values | None = None, central: bool = True) -> Self:
        """`column` holds the training patients' values, if they are at hand."""
        if levels := model.variables[position].levels:
            return cls(0, len(levels) - 1, discrete=True, whole=True)
        span = model.span(position) or _span_from_inputs(model, model.variables[position])
        low, high = span.low, span.high
        if span.two_valued:
            return cls(low, high, discrete=True)
        if column is None:
            lower, upper = span.quartiles or (low, high)
            whole = bool(span.quartiles) and all(value % 1 == 0 for value in (low, lower, upper, high))
            inner = lower - FENCE * (upper - lower), upper + FENCE * (upper - lower)
        else:
            values = column[~np.isnan(column)]
            whole, beyond = not (values % 1).any(), math.ceil(TAIL * len(values))
            inner = tuple(np.partition(values, [beyond, -1 - beyond])[[beyond, -1 - beyond]].tolist())
        if not central or inner[0] >= inner[1] or (whole and high - low <= MOST_GRADES):
            return cls(low, high, whole=whole)
        # Outwards to a round number, which is easier to read and is no patient's own value.
        unit = max(10.0 ** math.floor(math.log10((inner[1] - inner[0]) / 10)), float(whole))
        start, end = max(math.floor(inner[0] / unit) * unit, low), min(math.ceil(inner[1] / unit) * unit, high)
        return cls(start, end, whole=whole, trimmed=(start, end) != (low, high))

    @property
    def values(self) -> Floats:
        count = CURVE_POINTS if not self.discrete else round(self.high - self.low) + 1 if self.whole else 2
        return np.linspace(self.low, self.high, count)


def _span_from_inputs(model: Model, variable: Variable) -> Span:
    """For a model with no training range: the stated range, or what a formula makes of its inputs' ranges."""
    inputs = [each for each in model.inputs if each.name in model.input_names(variable)]
    if lacking := [each.title for each in inputs if not (each.levels or each.span)]:
        raise Refusal(_("To draw this, give the model a range for: {names}.").format(names=listed(lacking)))
    if not model.is_derived(variable) and inputs[0].span:
        return inputs[0].span
    random = np.random.default_rng(0)

    def drawn(field: Input) -> Values:
        if field.levels:
            return random.integers(len(field.levels), size=FORMULA_TRIALS)
        span = field.span or Span(0, 0)
        return random.choice(np.linspace(span.low, span.high, 2 if span.two_valued else 9), FORMULA_TRIALS)

    results = variable_columns(model, [drawn(field) for field in model.inputs])[model.variables.index(variable)]
    results = np.unique(results[np.isfinite(results)])
    if len(results) < 2:
        raise Refusal(_("“{name}” does not vary within the ranges that the model gives.").format(name=variable.title))
    return Span(float(results[0]), float(results[-1]), two_valued=len(results) == 2)


def risk_curve(model: Model, position: int, axis: Axis) -> Risks:
    return risks(model, varying(model.variables, model.training_range.typical, {position: axis.values}))


@dataclass(frozen=True, eq=False)
class Curve:
    variable: Variable
    axis: Axis
    reference: float
    ratios: Floats  # three rows: the odds ratio against the reference, and its limits, which may be NaN
    rug: Floats  # patients' values within the axis; of many, evenly spaced quantiles
    overall: ChiSquare | None
    non_linearity: ChiSquare | None


def curve(fit: Fit, position: int, reference: float | None = None, central: bool = True) -> Curve:
    """The reference is the typical value unless it is given."""
    model, column, surface = fit.model, fit.cohort.columns[position], Surface(fit.model)
    axis = Axis.of(model, position, column, central)
    reference = float(surface.held[position]) if reference is None else reference
    with np.errstate(over="ignore", invalid="ignore"):
        odds = [log_odds(model, contrast) for contrast in surface.contrasts(position, reference, axis.values)]
    inside = np.sort(column[(column >= axis.low) & (column <= axis.high)])
    terms = model.design.terms
    return Curve(
        model.variables[position],
        axis,
        reference,
        np.array([(each.odds_ratio, each.low, each.high) for each in odds]).T,
        np.unique(inside[:: len(inside) // RUG_MARKS + 1]).astype(float),
        joint_test(model, [terms[row] for row in surface.rows[position]]),
        joint_test(model, [terms[row] for row in surface.curved_rows(position)]),
    )

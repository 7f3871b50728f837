"""Risk as one or two predictors vary and the others are held still."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Variable
from ..model.model import Model
from ..model.prediction import Risks, risks

CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class RiskCurve:
    values: Floats  # for a category, the positions of its levels
    risks: Risks


def varying(variables: tuple[Variable, ...], held: Floats, changes: Mapping[int, Floats]) -> list[Values]:
    """Columns for patients who have the `held` values but for `changes`. A category takes its nearest level."""
    size = len(next(iter(changes.values())))
    columns = [np.broadcast_to(value, size) for value in held]
    for position, values in changes.items():
        levels = len(variables[position].levels)
        columns[position] = np.clip(np.rint(values), 0, levels - 1) if levels else values
    return columns


def span_of(model: Model, position: int, points: int = CURVE_POINTS) -> Floats:
    """The values that a predictor took in training: its levels, its two values, or its range in even steps."""
    if levels := model.variables[position].levels:
        return np.arange(len(levels), dtype=float)
    training_range = model.training_range
    return np.linspace(
        training_range.low[position],
        training_range.high[position],
        2 if training_range.two_valued[position] else points,
    )


def risk_curve(model: Model, position: int) -> RiskCurve:
    """With the other predictors at their typical values."""
    values = span_of(model, position)
    return RiskCurve(values, risks(model, varying(model.variables, model.training_range.typical, {position: values})))

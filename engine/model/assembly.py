"""Models that are put together from stated numbers: a published equation, or a card of points."""

from collections.abc import Sequence

import numpy as np

from ..cohort.cohort import Outcome, Variable
from ..cohort.inputs import Input
from ..design.design import Design
from ..design.terms import Factor
from .model import Model
from .origin import PointsScore, Publication

Weight = float | Sequence[float]  # a number's coefficient, or what each level of a category adds to the logit


def published_model(
    outcome: Outcome,
    inputs: Sequence[Input],
    intercept: float,
    summands: Sequence[tuple[Variable, Weight]],
    publication: Publication,
) -> Model:
    """A summand's variable has the name of an input, or a `formula` over inputs."""
    return _assembled(outcome, inputs, intercept, summands, publication)


def points_model(outcome: Outcome, inputs: Sequence[Input], items: Sequence[Variable], score: PointsScore) -> Model:
    """Each item is a category: an input, or a `formula` over inputs whose results are its `levels`."""
    weights = [[score.slope * points for points in row] for row in score.points]
    return _assembled(outcome, inputs, score.intercept, list(zip(items, weights, strict=True)), score)


def _assembled(
    outcome: Outcome,
    inputs: Sequence[Input],
    intercept: float,
    summands: Sequence[tuple[Variable, Weight]],
    origin: Publication | PointsScore,
) -> Model:
    coefficients: dict[tuple[Factor, ...], float] = {(): intercept}
    for position, (_variable, weight) in enumerate(summands):
        if isinstance(weight, Sequence):
            coefficients[()] += weight[0]
            for level in range(1, len(weight)):
                coefficients[Factor(position, "level", level),] = weight[level] - weight[0]
        else:
            coefficients[Factor(position, "power", 1),] = weight
    variables = tuple(variable for variable, _weight in summands)
    design = Design.unscaled(tuple(coefficients), ((),) * len(variables))
    theta = np.array(list(coefficients.values()), float)
    return Model(outcome, variables, origin, design, theta, None, None, raw_inputs=tuple(inputs))

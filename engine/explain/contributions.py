"""What raised or lowered one patient's risk, against a typical patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import formatting
from ..arrays import Floats
from ..model.model import Model
from ..model.prediction import logits_of
from ..solvers.objective import sigmoid
from ..tables.cohort import Variable


@dataclass(frozen=True, eq=False)
class Contributions:
    """`changes` has one entry per predictor; they add up to the patient's logit minus the typical patient's."""

    typical_risk: float
    changes: Floats


def contributions(model: Model, values: Sequence[float]) -> Contributions:
    """Walk from the typical patient to this one a predictor at a time, forwards and backwards, and average.

    That is exact without cross terms, and splits a two-way term equally between its predictors.
    """
    patient, typical = np.array(values, dtype=float)[:, None], model.domain.typical[:, None]
    switched = np.arange(len(values))[:, None] < np.arange(len(values) + 1)
    forwards = logits_of(model.design, model.theta, list(np.where(switched, patient, typical)))
    backwards = logits_of(model.design, model.theta, list(np.where(switched, typical, patient)))
    return Contributions(float(sigmoid(forwards[0])), (np.diff(forwards) - np.diff(backwards)) / 2)


def value_text(variable: Variable, value: float) -> str:
    """A predictor's value as a person would write it."""
    if variable.levels:
        return variable.levels[int(value)]
    return f"{formatting.number(value, 6)} {variable.unit}".strip()

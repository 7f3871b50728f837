"""What raised or lowered one patient's risk, against a typical patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import formatting
from ..arrays import Floats
from ..cohort.cohort import Variable
from ..i18n import _
from ..model.model import Model
from ..model.prediction import logits_of
from ..solvers.objective import sigmoid

NO_CHANGE = 0.005  # in the logit
MOST_SHOWN = 6


def contributions(model: Model, values: Sequence[float]) -> Floats:
    """One for each predictor. They add up to the patient's logit minus the typical patient's.

    Walk from the typical patient to this one a predictor at a time, forwards and backwards, and average.
    That is exact without cross terms, and splits a two-way term equally between its predictors.
    """
    patient, typical = np.array(values, dtype=float)[:, None], model.training_range.typical[:, None]
    patient = np.where(np.isnan(patient), typical, patient)
    switched = np.arange(len(values))[:, None] < np.arange(len(values) + 1)
    forwards = logits_of(model.design, model.theta, list(np.where(switched, patient, typical)))
    backwards = logits_of(model.design, model.theta, list(np.where(switched, typical, patient)))
    return np.diff(forwards - backwards) / 2


@dataclass(frozen=True)
class Influence:
    text: str  # the predictor and its value
    change: float

    @property
    def direction(self) -> str:
        if abs(self.change) < NO_CHANGE:
            return _("no effect")
        return _("raises risk") if self.change > 0 else _("lowers risk")


def influences(model: Model, values: Sequence[float]) -> list[Influence]:
    """The largest contributions in words, largest first."""
    rows = enumerate(zip(model.variables, values, contributions(model, values).tolist(), strict=True))
    worded = [
        Influence(f"{variable.title} = {value_text(variable, value)}", change)
        for position, (variable, value, change) in rows
        if position not in model.idle and not np.isnan(value)
    ]
    return sorted(worded, key=lambda influence: -abs(influence.change))[:MOST_SHOWN]


def typical_patient_text(model: Model) -> str:
    logit = logits_of(model.design, model.theta, list(model.training_range.typical[:, None]))
    return _("Against a typical patient, whose risk is {risk}").format(risk=formatting.risk(float(sigmoid(logit)[0])))


def value_text(variable: Variable, value: float) -> str:
    """A predictor's value as a person would write it."""
    if variable.levels:
        return variable.levels[int(value)]
    return f"{formatting.number(value, 6)} {variable.unit}".strip()

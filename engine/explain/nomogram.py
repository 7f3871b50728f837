"""A nomogram as data: each predictor's value is worth points, and total points give the risk."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import Refusal
from ..i18n import _
from ..model.model import Model
from ..model.prediction import logits_of
from ..solvers.objective import logit, sigmoid
from .surface import span_of, varying

POINTS = 100.0  # the range of the strongest predictor


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a predictor's axis, along which points only rise or only fall. A category has one, in level order."""

    values: Floats
    points: Floats


@dataclass(frozen=True, eq=False)
class Nomogram:
    model: Model
    lowest: Floats  # per predictor, the logit that is worth no points, the others being typical
    per_point: float  # logit
    base: float  # the logit at no points at all

    def points(self, position: int, values: Floats) -> Floats:
        return np.asarray((_logits(self.model, position, values) - self.lowest[position]) / self.per_point)

    def stretches(self, position: int) -> list[Stretch]:
        values = span_of(self.model, position)
        points = self.points(position, values)
        rising = np.diff(np.round(points, 9)) >= 0
        turns = [] if self.model.variables[position].levels else (np.flatnonzero(np.diff(rising)) + 1).tolist()
        ends = zip([0, *turns], [*turns, len(values) - 1], strict=True)
        return [Stretch(values[start : end + 1], points[start : end + 1]) for start, end in ends]

    @property
    def most_points(self) -> float:
        return sum(float(self.points(j, span_of(self.model, j)).max()) for j in range(len(self.model.variables)))

    def risk(self, total: float) -> float:
        return float(sigmoid(self.base + self.per_point * total))

    def total_for(self, risks: Floats) -> Floats:
        return (logit(risks) - self.base) / self.per_point


def nomogram(model: Model) -> Nomogram:
    model.require_converged()
    if any(len(term) > 1 for term in model.design.terms):
        raise Refusal(
            _("This model has cross terms: a predictor's effect depends on the others, so no nomogram can show it.")
        )
    curves = [_logits(model, position, span_of(model, position)) for position in range(len(model.variables))]
    widest = max(float(np.ptp(curve)) for curve in curves)
    if widest < 1e-9:
        raise Refusal(_("This model gives every patient the same risk, so it has no nomogram."))
    lowest, typical = (
        np.array([curve.min() for curve in curves]),
        _logits(model, 0, model.training_range.typical[:1])[0],
    )
    return Nomogram(model, lowest, widest / POINTS, float(typical + (lowest - typical).sum()))


def _logits(model: Model, position: int, values: Floats) -> Floats:
    return logits_of(
        model.design, model.theta, varying(model.variables, model.training_range.typical, {position: values})
    )

"""A nomogram as data: each predictor's value is worth points, and total points give the risk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.model import Model
from ..model.prediction import logits_of
from ..progress import checkpoint
from ..solvers.objective import logit, sigmoid
from .curves import Axis
from .surface import Surface

POINTS = 100.0  # the range of the strongest predictor


@dataclass(frozen=True, eq=False)
class Stretch:
    """Part of a predictor's axis, along which points only rise or only fall. A category has one, in level order."""

    values: Floats
    points: Floats


@dataclass(frozen=True, eq=False)
class Nomogram:
    """Predictors are given by their positions in the model."""

    surface: Surface
    axes: dict[int, Axis]  # a predictor whose coefficients are all zero has none
    lowest: dict[int, float]  # the share of the logit that is worth no points
    per_point: float  # logit
    base: float  # the logit at no points at all

    @property
    def model(self) -> Model:
        return self.surface.model

    @property
    def trimmed(self) -> bool:
        return any(axis.trimmed for axis in self.axes.values())

    def points(self, position: int, values: Floats) -> Floats:
        """A value beyond its axis can be worth less than none, or more than 100."""
        return (self.surface.logits(position, values) - self.lowest.get(position, 0)) / self.per_point

    @cached_property
    def stretches(self) -> dict[int, list[Stretch]]:
        return {position: self._stretches(position, axis) for position, axis in self.axes.items()}

    @property
    def most_points(self) -> float:
        return sum(max(float(each.points.max()) for each in stretches) for stretches in self.stretches.values())

    def risk(self, total: float) -> float:
        return float(sigmoid(self.base + self.per_point * total))

    def total_for(self, risks: Floats) -> Floats:
        return (logit(risks) - self.base) / self.per_point

    def _stretches(self, position: int, axis: Axis) -> list[Stretch]:
        checkpoint()
        values = axis.values
        points = self.points(position, values)
        rising = np.diff(np.round(points, 9)) >= 0
        turns = [] if axis.discrete else (np.flatnonzero(np.diff(rising)) + 1).tolist()
        ends = zip([0, *turns], [*turns, len(values) - 1], strict=True)
        return [Stretch(values[start : end + 1], points[start : end + 1]) for start, end in ends]


def nomogram(model: Model, cohort: Cohort | None = None, central: bool = True) -> Nomogram:
    """`cohort`, the fit's own, tells where its patients lie. Without it the model's quartiles do."""
    model.require_converged()
    if any(len(term) > 1 and value for term, value in zip(model.design.terms, model.theta, strict=True)):
        raise Refusal(
            _("This model has cross terms: a predictor's effect depends on the others, so no nomogram can show it.")
        )
    surface, axes, lowest, widest = Surface(model), {}, {}, 0.0
    base = float(logits_of(model.design, model.theta, list(surface.held[:, None]))[0])
    for position, rows in enumerate(surface.rows):
        checkpoint(position / len(surface.rows))
        if model.theta[rows].any():
            axes[position] = Axis.of(model, position, None if cohort is None else cohort.columns[position], central)
            logits = surface.logits(position, np.append(surface.held[position], axes[position].values))
            lowest[position], widest = float(logits[1:].min()), max(widest, float(np.ptp(logits[1:])))
            base += lowest[position] - float(logits[0])
    if widest < 1e-9:
        raise Refusal(_("This model gives every patient the same risk, so it has no nomogram."))
    return Nomogram(surface, axes, lowest, widest / POINTS, base)

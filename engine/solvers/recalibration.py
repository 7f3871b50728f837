"""Regressing the outcome on a model's own logits: calibration slope and intercept, and Firth's FLIC intercept."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Values
from .newton import ROUGH_TOLERANCE, Solution, newton
from .objective import Point, log_loss, signs_of
from .steps import newton_step

WILD_LOGIT = 50


@dataclass(frozen=True, eq=False)
class _Line:
    """θ is (a, b) in a + b·logit, or just (a,) with the slope fixed at 1. Each member has logits of its own."""

    logits: Floats
    signs: Floats
    weights: Values | None
    costly: bool = False

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        sloped = theta.shape[1] == 2
        line = (theta[:, 1:] * self.logits if sloped else self.logits) + theta[:, :1]
        loss, first, second = log_loss(line, self.signs, self.weights, curvature=True)
        gradient, hessian = [first.sum(axis=1)], [second.sum(axis=1)]
        if sloped:
            second *= self.logits
            gradient.append(np.vecdot(first, self.logits))
            hessian += [second.sum(axis=1)] * 2 + [np.vecdot(second, self.logits)]
        size = len(self.signs)
        square = np.array(hessian).T.reshape(*theta.shape, -1)
        return Point(loss / size, np.array(gradient).T / size, square / size)

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        step, gain = newton_step(gradient, hessian)
        # Where every risk is near 0 or 1 the cost is almost straight, and the full step is astronomically long.
        reach = 50 + np.abs(theta).max(axis=1, keepdims=True)
        return step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / reach, 1), gain

    def take(self, members: Flags) -> Self:
        weights = None if self.weights is None else self.weights[members]
        return replace(self, logits=self.logits[members], weights=weights)


def fit_intercept(logits: Floats, diseased: Flags, weights: Values | None = None, rough: bool = False) -> Floats:
    """Per row of logits, the shift that makes the mean risk equal the prevalence."""
    solution = _fit(logits, diseased, weights, np.zeros((len(logits), 1)), rough)
    return np.where(solution.converged, solution.theta[:, 0], np.nan)


def fit_line(logits: Floats, diseased: Flags, weights: Values | None = None, rough: bool = False) -> Solution:
    """Per row of logits, the best intercept and slope. They exist only where the two outcomes' logits overlap."""
    # A slope of 1 is nearly right as a rule, but with wild logits it leaves Newton's method no curvature to go by.
    start = np.zeros((len(logits), 2))
    start[:, 1] = np.maximum(logits.max(axis=1), -logits.min(axis=1)) < WILD_LOGIT
    return _fit(logits, diseased, weights, start, rough)


def _fit(logits: Floats, diseased: Flags, weights: Values | None, start: Floats, rough: bool) -> Solution:
    problem = _Line(logits, signs_of(diseased), weights)
    return newton(problem, start, tolerance=ROUGH_TOLERANCE if rough else 1e-15)

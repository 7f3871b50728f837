"""Newton's method on a batch of problems at once. It serves single fits, folds, λ paths and the bootstrap."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ..arrays import Flags, Floats
from ..progress import checkpoint
from .objective import Point

Watch = Callable[[int, float, Floats], None]  # told each step's number, cost and coefficients

TOLERANCE = 1e-12  # on the gain; the step that promises so little is still taken
ROUGH_TOLERANCE = 1e-8
MOST_STEPS = 200
MOST_HALVINGS = 60


class Problem(Protocol):
    @property
    def costly(self) -> bool: ...
    def evaluate(self, theta: Floats, curvature: bool = False) -> Point: ...
    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]: ...
    def take(self, members: Flags) -> Self: ...


@dataclass(frozen=True, eq=False)
class Solution:
    """One row per member. `last_step` is the Newton step from the point where `hessian` was measured."""

    theta: Floats
    cost: Floats
    converged: Flags
    hessian: Floats
    last_step: Floats
    iterations: int


def newton(
    problem: Problem,
    start: Floats,
    hessian: Floats | None = None,
    *,
    tolerance: float = TOLERANCE,
    rough: bool = False,
    most_steps: int = MOST_STEPS,
    watch: Watch | None = None,
) -> Solution:
    """Minimise from `start`. Where Hessians are costly, one (at first the one given) is kept while it serves well.

    A member finishes on a newly measured Hessian, unless `rough` says that only its coefficients matter.
    """
    count, width = start.shape
    final, last_step, costs = np.empty_like(start), np.empty_like(start), np.empty(count)
    hessians, converged = np.empty((count, width, width)), np.zeros(count, dtype=bool)
    members, stuck = np.arange(count), np.zeros(count, dtype=bool)
    theta, iteration, earlier_gain = start, 0, np.inf
    point = problem.evaluate(theta, curvature=hessian is None or not problem.costly)
    while True:
        checkpoint()
        if watch:
            watch(iteration, float(point.cost[0]), theta[0])
        hessian = hessian if point.hessian is None else point.hessian
        assert hessian is not None
        step, gain = problem.direction(theta, point.gradient, hessian)
        trusted, cost = rough or point.hessian is not None, point.cost
        done = ((gain <= tolerance) | stuck) & trusted | (iteration >= most_steps)
        if done.any():
            ended, settled = members[done], (gain <= tolerance) & trusted
            final[ended] = np.where(settled[:, None], theta + step, theta)[done]
            costs[ended], converged[ended] = cost[done], (settled | stuck & (gain <= ROUGH_TOLERANCE))[done]
            hessians[ended], last_step[ended] = hessian[done], step[done]
            if done.all():
                return Solution(final, costs, converged, hessians, last_step, iteration)
            going = ~done
            problem, members, hessian = problem.take(going), members[going], hessian[going]
            theta, step, gain, cost = theta[going], step[going], gain[going], cost[going]
        measure = True
        if problem.costly:
            worst = float(gain.max())
            pace, earlier_gain = worst / earlier_gain, max(worst, 1e-300)
            finishing = not rough and worst * max(4 * pace, worst) <= tolerance
            measure = worst > 0.02 or pace > 0.05 or finishing
        theta, point, stuck = descend(problem, theta, step, cost, measure)
        iteration += 1


def descend(
    problem: Problem, theta: Floats, step: Floats, cost: Floats, curvature: bool
) -> tuple[Floats, Point, Flags]:
    """Take the step, halving it for the members whose cost it would raise.

    Also says who is stuck: had to shorten the step, and still gained no more than rounding error.
    """
    noise, shortened = 1e-14 * (1 + np.abs(cost)), np.zeros(len(cost), dtype=bool)
    for halvings in range(MOST_HALVINGS):
        moved = theta + step
        point = problem.evaluate(moved, curvature)
        better = point.cost <= cost + noise
        if better.all():
            return moved, point, shortened & (point.cost >= cost - noise) if halvings else shortened
        checkpoint()
        shortened |= ~better
        step = np.where(better[:, None], step, step / 2)
    moved = np.where(better[:, None], moved, theta)
    return moved, problem.evaluate(moved, curvature), ~better

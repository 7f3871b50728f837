"""Newton's method on a batch of problems at once. It serves single fits, folds, λ paths and the bootstrap.

Each problem of a batch is a member. Coefficients, gradients and steps are (members, terms), Hessians
(members, terms, terms), and costs and gains (members,). A step's gain is twice the fall in cost that it promises.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Protocol, Self

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..progress import checkpoint
from .objective import MANY_TERMS, Objective, Point

Watch = Callable[[int, float, Floats], None]  # told each step's number, cost and coefficients

TOLERANCE = 1e-12  # on the gain; the step that promises so little is still taken
ROUGH_TOLERANCE = 1e-8
MOST_STEPS = 200
MOST_HALVINGS = 60
COST_ROUNDING = 1e-14  # relative
FAR_GAIN = 0.02  # a step that gains more changes the Hessian too much for the old one to serve
SLOW_PACE = 0.05  # a gain that is over this share of the last one shows that the Hessian is stale
SLOW_PACE_WITH_MANY_TERMS = 0.2  # a new Hessian then costs as much as ten steps
PACE_MARGIN = 4  # the next gain may shrink this much less than the last one did
SQUARING_MARGIN = 30  # a step on a new Hessian leaves a gain of about gain²/cost; allow this many times as much


class Problem(Protocol):
    @property
    def costly(self) -> bool:
        """Whether a Hessian takes so long that an old one is worth reusing."""

    def evaluate(self, theta: Floats, curvature: bool = False) -> Point:
        """The cost and gradient, and with `curvature` the Hessian."""

    def direction(self, theta: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
        """The step and its gain."""

    def take(self, members: Flags) -> Self:
        """The same problem with only these members."""


@dataclass(frozen=True, eq=False)
class Solution:
    """One row per member. `cost` and `hessian` were measured at the point from which `last_step` leads."""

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
    """Minimise from `start`. A `hessian` serves for the first step; a costly one is updated while it serves well.

    A member finishes on a newly measured Hessian, unless `rough` says that only its coefficients matter.
    """
    finished: list[tuple[Indices, Solution]] = []
    members, stuck = np.arange(len(start)), np.zeros(len(start), dtype=bool)
    theta, iteration, schedule = start, 0, _HessianSchedule(tolerance, rough, start.shape[1] >= MANY_TERMS)
    point = problem.evaluate(theta, curvature=hessian is None)
    while True:
        checkpoint()
        if watch:
            watch(iteration, float(point.cost[0]), theta[0])

        # Propose a step.
        cost, gradient, fresh = point.cost, point.gradient, point.hessian is not None
        hessian = point.hessian if fresh else hessian
        assert hessian is not None
        step, gain = problem.direction(theta, gradient, hessian)

        # Retire the members that are done.
        settled = _settled(gain, cost, tolerance, rough, fresh)
        done = settled | (stuck & (rough or fresh)) | (iteration >= most_steps)
        if done.any():
            reached = np.where(settled[:, None], theta + step, theta)
            converged = settled | stuck & (gain <= ROUGH_TOLERANCE)
            if done.all():
                return _reunited([*finished, (members, Solution(reached, cost, converged, hessian, step, iteration))])
            results = reached[done], cost[done], converged[done], hessian[done], step[done]
            finished.append((members[done], Solution(*results, iteration)))
            going = ~done
            problem, members, hessian = problem.take(going), members[going], hessian[going]
            theta, step, gain, cost, gradient = (part[going] for part in (theta, step, gain, cost, gradient))

        # Move the others.
        measure = not problem.costly or schedule.is_due(float(gain.max()))
        moved, point, stuck = descend(problem, theta, step, cost, measure)
        if not measure and isinstance(problem, Objective):
            hessian = problem.updated(hessian, moved - theta, point.gradient - gradient)
        theta = moved
        iteration += 1


def descend(
    problem: Problem, theta: Floats, step: Floats, cost: Floats, curvature: bool
) -> tuple[Floats, Point, Flags]:
    """Take the step, halving it for the members whose cost it would raise.

    Also says who is stuck: had to shorten the step, and still gained no more than rounding error.
    """
    noise, shortened = COST_ROUNDING * (1 + np.abs(cost)), np.zeros(len(cost), dtype=bool)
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


def _settled(gain: Floats, cost: Floats, tolerance: float, rough: bool, fresh: bool) -> Flags:
    """Whose next step is their last. A rough fit only needs the gain after that step to be within the tolerance."""
    if rough and fresh:
        return (gain <= tolerance) | (SQUARING_MARGIN * gain**2 <= tolerance * cost)
    return (gain <= tolerance) & (rough or fresh)


@dataclass
class _HessianSchedule:
    """Says when a costly Hessian is measured anew: far from the minimum, when progress slows, and to finish."""

    tolerance: float
    rough: bool
    many_terms: bool
    last_gain: float = np.inf

    def is_due(self, gain: float) -> bool:
        pace, self.last_gain = gain / self.last_gain, max(gain, np.finfo(float).tiny)
        finishing = not self.rough and gain * max(PACE_MARGIN * pace, gain) <= self.tolerance
        stale = pace > SLOW_PACE_WITH_MANY_TERMS if self.many_terms else gain > FAR_GAIN or pace > SLOW_PACE
        return stale or finishing


def _reunited(groups: list[tuple[Indices, Solution]]) -> Solution:
    """One solution in the members' first order, from groups in the order in which they finished."""
    members, solutions = zip(*groups, strict=True)
    last: Solution = solutions[-1]
    if len(groups) == 1:
        return last
    order = np.concatenate(members).argsort()
    names = [field.name for field in fields(Solution) if field.name != "iterations"]
    arrays = {name: np.concatenate([getattr(solution, name) for solution in solutions])[order] for name in names}
    return Solution(**arrays, iterations=last.iterations)

"""Batch gradient descent, as in the textbook: start at zero and step θ -= α·∇cost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint
from .newton import Watch, newton
from .objective import Objective

MOST_STEPS = 200_000  # when there is neither a limit nor a target that can be met
FLAT = 1e-9  # length of the gradient at which there is nothing left to descend
RUNAWAY_COST = 1e15
COST_ROUNDING = 1e-12
STRETCH = 50_000  # steps over which the pace towards a target is judged
HOPELESS_STEPS = 10**8
RUN_CELLS = 2**15  # steps × patients whose costs are worked out together
LONGEST_RUN = 256

Ending = Literal[
    "converged",  # the gradient vanished
    "target",  # the cost fell below the target
    "limit",  # the steps ran out
    "unreachable",  # they ran out, and even the best fit costs more than the target
    "too slow",  # at its pace, the target is over HOPELESS_STEPS away
    "oscillating",  # it fell short, and the cost was still going up and down
    "diverged",  # it fell short with a cost above the first, or the cost ran away
]
Step = tuple[Floats, float, float]  # θ, its cost, and the squared length of its gradient


@dataclass(frozen=True, eq=False)
class Descent:
    theta: Floats
    iterations: int
    overshot: bool = False  # some step raised the cost
    ending: Ending | None = None  # only gradient descent gives one


def safe_step(objective: Objective) -> float:
    """The reciprocal of the greatest curvature that the cost can have: no such step raises it."""
    steepest = np.linalg.eigvalsh(objective.matrix.gram())[-1] / 4
    return float(1 / (steepest + objective.ridge / objective.matrix.rows))


def gradient_descent(
    objective: Objective, alpha: float, most_steps: int | None, stop_below: float | None, watch: Watch
) -> Descent:
    """With a target cost and no limit, it goes on until the target is met or plainly cannot be."""
    target = stop_below or 0.0
    unreachable = bool(target and newton(objective, objective.null_model()).cost[0] >= target)
    chasing = bool(target) and not most_steps and not unreachable
    limit = math.inf if chasing else most_steps or MOST_STEPS
    steps = (_steps_in_runs if objective.matrix.small else _steps)(objective, alpha)

    ending: Ending = "unreachable" if unreachable else "limit"
    with np.errstate(over="ignore", invalid="ignore"):
        theta, cost, steepness = next(steps)
        first_cost, iteration, last_rise = cost, 0, 0
        lowest = earlier_lowest = math.inf  # in this stretch and the one before
        watch(0, cost, theta)
        while iteration < limit and cost >= target and steepness >= FLAT**2:
            moved, new_cost, steepness = next(steps)
            if not new_cost < RUNAWAY_COST:
                return Descent(theta, iteration, overshot=True, ending="diverged")
            iteration += 1
            if new_cost > cost + COST_ROUNDING:
                last_rise = iteration
            theta, cost = moved, new_cost
            watch(iteration, cost, theta)
            if cost < lowest:
                lowest = cost
            if chasing and iteration % STRETCH == 0:
                if (earlier_lowest - lowest) / STRETCH * HOPELESS_STEPS < lowest - target:
                    ending = "too slow"
                    break
                lowest, earlier_lowest = math.inf, lowest

    if cost < target:
        ending = "target"
    elif steepness < FLAT**2:
        ending = "converged"
    elif cost > first_cost + COST_ROUNDING:
        ending = "diverged"
    elif last_rise > 0.9 * iteration:
        ending = "oscillating"
    return Descent(theta, iteration, last_rise > 0, ending)


def _steps(objective: Objective, alpha: float) -> Iterator[Step]:
    theta = np.zeros(objective.matrix.width)
    while True:
        checkpoint()
        (cost,), (gradient,), _ = objective.evaluate(theta[None])
        yield theta, float(cost), float(gradient @ gradient)
        theta = theta - alpha * gradient


def _steps_in_runs(objective: Objective, alpha: float) -> Iterator[Step]:
    """The same steps for a small cohort, where each call to numpy costs more than its arithmetic.

    A step takes few calls, since p − y = ½·tanh(θᵀx / 2) + ½ − y, and a whole run's costs are worked out afterwards.
    """
    matrix = objective.matrix
    block = matrix.block(matrix.blocks[0])
    halved, rate = block / 2, alpha * block / (2 * matrix.rows)
    drift, decay = rate @ objective.signs, 1 - alpha * objective.ridge * objective.penalised[0]
    theta, length = np.zeros(matrix.width), min(max(RUN_CELLS // matrix.rows, 1), LONGEST_RUN)
    while True:
        checkpoint()
        run = []
        for _step in range(length):
            run.append(theta)
            fall = rate.dot(np.tanh(theta.dot(halved))) + drift
            theta = (theta * decay if objective.ridge else theta) - fall
        costs, gradients, _ = objective.evaluate(np.array(run))
        yield from zip(run, costs.tolist(), np.vecdot(gradients, gradients).tolist(), strict=True)

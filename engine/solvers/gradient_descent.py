"""Batch gradient descent, as in the textbook: start at zero and step θ -= α·∇cost."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint
from .newton import Watch
from .objective import Objective

MOST_STEPS = 200_000
FLAT = 1e-9  # length of the gradient at which there is nothing left to descend
RUNAWAY_COST = 1e15


@dataclass(frozen=True, eq=False)
class Descent:
    theta: Floats
    iterations: int
    overshot: bool = False  # some step raised the cost


def safe_step(objective: Objective) -> float:
    """The reciprocal of the greatest curvature that the cost can have: no such step raises it."""
    steepest = np.linalg.eigvalsh(objective.matrix.gram())[-1] / 4
    return float(1 / (steepest + objective.ridge / objective.matrix.rows))


def gradient_descent(
    objective: Objective, alpha: float, most_steps: int | None, stop_below: float | None, watch: Watch
) -> Descent:
    theta = np.zeros((1, objective.matrix.width))
    point = objective.evaluate(theta)
    cost, iteration, overshot = float(point.cost[0]), 0, False
    watch(0, cost, theta[0])
    with np.errstate(over="ignore", invalid="ignore"):
        while iteration < (most_steps or MOST_STEPS) and cost >= (stop_below or 0):
            checkpoint()
            if point.gradient[0] @ point.gradient[0] < FLAT**2:
                break
            moved = theta - alpha * point.gradient
            point = objective.evaluate(moved)
            new_cost = float(point.cost[0])
            overshot = overshot or not new_cost <= cost + 1e-12
            if not new_cost < RUNAWAY_COST:
                break
            theta, cost, iteration = moved, new_cost, iteration + 1
            watch(iteration, cost, theta[0])
    return Descent(theta[0], iteration, overshot)

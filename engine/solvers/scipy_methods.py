"""scipy's TNC and BFGS on our objective."""

from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint
from .gradient_descent import Descent
from .newton import Watch
from .objective import Objective

MOST_STEPS = 5000
MOST_RESTARTS = 20
OPTIONS: dict[str, Any] = {
    "bfgs": {"gtol": 1e-10, "maxiter": 10**9},
    "tnc": {"gtol": 1e-10, "ftol": 0, "xtol": 0, "maxfun": 10**9},
}


class _OutOfSteps(Exception):
    """TNC has no limit on its steps, only on its evaluations."""


def scipy_minimise(
    objective: Objective, method: Literal["tnc", "bfgs"], most_steps: int | None, watch: Watch
) -> Descent:
    from scipy.optimize import minimize

    theta, cost, iteration = np.zeros(objective.matrix.width), np.inf, -1

    def cost_and_gradient(theta: Floats) -> tuple[float, Floats]:
        checkpoint()
        point = objective.evaluate(theta[None])
        return float(point.cost[0]), point.gradient[0]

    def stepped(reached: Floats) -> None:
        nonlocal theta, cost, iteration
        theta, cost, iteration = reached.copy(), cost_and_gradient(reached)[0], iteration + 1
        watch(iteration, cost, theta)
        if iteration >= (most_steps or MOST_STEPS):
            raise _OutOfSteps

    stepped(theta)
    run: Any = minimize  # its declared types leave out this use of a callback
    with suppress(_OutOfSteps):
        # Both can give up on a badly scaled problem and then do well from a fresh start at the same point.
        for _restart in range(MOST_RESTARTS):
            before = cost
            run(cost_and_gradient, theta, jac=True, method=method, callback=stepped, options=OPTIONS[method])
            if before - cost < 1e-14:
                break
    return Descent(theta, iteration)

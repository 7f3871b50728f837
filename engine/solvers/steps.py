"""The step to the minimum of a quadratic model of the cost, and the gain it promises, for a batch at once."""

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint


def newton_step(gradient: Floats, hessian: Floats, ridge: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """The gain is the squared Newton decrement, gᵀH⁻¹g."""
    step = -_solve(hessian, gradient, ridge)
    return step, np.abs(np.vecdot(gradient, step))


def lasso_step(theta: Floats, gradient: Floats, hessian: Floats, strength: Floats) -> tuple[Floats, Floats]:
    """Exact, by an active set: solve for the non-zero terms, drop one that crosses zero, admit those that pull."""
    free = strength == 0
    target = np.matvec(hessian, theta) - gradient
    current, signs = theta, np.sign(theta)
    for _round in range(20 * theta.shape[1] + 100):
        checkpoint()
        active = free | (signs != 0)
        system = hessian * (active[:, :, None] & active[:, None, :])
        solved = _solve(system, (target - strength * signs) * active, 1.0 * ~active)

        crossing = ~free & (solved * signs < 0)
        reach = np.divide(current, current - solved, out=np.ones_like(theta), where=crossing)
        share = reach.min(axis=1, keepdims=True)
        leaving = crossing & (reach <= share)
        current = np.where(leaving | ~active, 0, current + share * (solved - current))

        pull = target - np.matvec(hessian, current)
        entering = ~active & (np.abs(pull) > strength * (1 + 1e-9)) & ~crossing.any(axis=1, keepdims=True)
        if not (crossing.any() or entering.any()):
            break
        signs = np.where(entering, np.sign(pull), signs * ~leaving)
    step = current - theta
    return step, np.abs(np.vecdot(gradient, step) + np.vecdot(strength, np.abs(current) - np.abs(theta)))


def _solve(hessian: Floats, right: Floats, extra_diagonal: Floats | float) -> Floats:
    system = hessian.copy()
    diagonal = system.reshape(len(system), -1)[:, :: system.shape[1] + 1]
    # A hair of damping keeps one singular member from failing the whole batch.
    diagonal *= 1 + 1e-14
    diagonal += extra_diagonal + 1e-100
    return np.linalg.solve(system, right[:, :, None])[:, :, 0].astype(float, copy=False)

"""The step to the minimum of a quadratic model of the cost, and the gain it promises, for a batch at once.

Shapes are as in `newton`. The lasso's `strength` is (members, terms), and 0 for a term that is not penalised.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..progress import checkpoint

BOLD_ROUNDS = 8
NEARLY_ENTERING = 0.9  # share of λ: a zero term that pulls this hard may well enter during the step
FEWEST_NEWCOMERS = 16
PULL_ROUNDING = 1e-9  # relative
WORTH_LOADING_SCIPY = 300  # terms; its inverse is three times as fast, but slow to import


def newton_step(gradient: Floats, hessian: Floats, ridge: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """The gain is the squared Newton decrement, gᵀH⁻¹g."""
    step = -_solve(hessian.copy(), gradient, ridge)
    return step, np.abs(np.vecdot(gradient, step))


def lasso_step(theta: Floats, gradient: Floats, hessian: Floats, strength: Floats) -> tuple[Floats, Floats]:
    """Exact, by an active set: which terms are non-zero, and their signs, are guessed and then corrected."""
    target = np.matvec(hessian, theta) - gradient
    entering = np.abs(gradient) > strength * (1 + PULL_ROUNDING)
    moved, solved = _pivot_boldly(np.sign(np.where(theta, theta, -gradient * entering)), target, hessian, strength)
    if not solved.all():
        rest = ~solved
        moved[rest] = _pivot_safely(theta[rest], target[rest], hessian[rest], strength[rest])
    step = moved - theta
    return step, np.abs(np.vecdot(gradient, step) + np.vecdot(strength, np.abs(moved) - np.abs(theta)))


def screened_lasso_step(
    theta: Floats, gradient: Floats, hessian_of: Callable[[Indices], Floats], strength: Floats
) -> tuple[Floats, Floats]:
    """`lasso_step` on each member's non-zero terms and on the zero ones that pull hardest; the others stay zero.

    The hardest pull is always among them, so a gain of zero still proves the minimum over all the terms.
    `hessian_of` is given the chosen terms, (members, chosen), and returns the Hessian of just those.
    """
    in_use = (theta != 0) | (strength == 0)
    pull = np.divide(np.abs(gradient), strength, out=np.full_like(theta, np.inf), where=~in_use)
    most_in_use = int(in_use.sum(axis=1).max())
    count = min(int((pull > NEARLY_ENTERING).sum(axis=1).max()), most_in_use + max(FEWEST_NEWCOMERS, most_in_use // 2))
    terms = np.argpartition(pull, -count, axis=1)[:, -count:]
    chosen, step = (np.arange(len(theta))[:, None], terms), np.zeros_like(theta)
    step[chosen], gain = lasso_step(theta[chosen], gradient[chosen], hessian_of(terms), strength[chosen])
    return step, gain


def _pivot_boldly(signs: Floats, target: Floats, hessian: Floats, strength: Floats) -> tuple[Floats, Flags]:
    """Correct every wrong guess at once. It seldom needs three rounds but can cycle, so it says whom it solved."""
    minimum, solved = np.empty_like(target), np.zeros(len(target), dtype=bool)
    members = np.arange(len(target))
    for _round in range(BOLD_ROUNDS):
        checkpoint()
        free = strength == 0
        active = free | (signs != 0)
        minimum[members] = trial = _solve_active(hessian, target - strength * signs, active)
        pull = target - np.matvec(hessian, trial)
        leaving = ~free & (trial * signs < 0)
        entering = ~active & (np.abs(pull) > strength * (1 + PULL_ROUNDING))
        wrong = (leaving | entering).any(axis=1)
        solved[members] = ~wrong
        if not wrong.any():
            break
        signs = np.where(entering, np.sign(pull), signs * ~leaving)[wrong]
        members, target, hessian, strength = members[wrong], target[wrong], hessian[wrong], strength[wrong]
    return minimum, solved


def _pivot_safely(theta: Floats, target: Floats, hessian: Floats, strength: Floats) -> Floats:
    """Never raises the cost: stop where the first term crosses zero and drop it, or else admit those that pull."""
    free, signs = strength == 0, np.sign(theta)
    for _round in range(20 * theta.shape[1] + 100):
        checkpoint()
        active = free | (signs != 0)
        trial = _solve_active(hessian, target - strength * signs, active)

        crossing = ~free & (trial * signs < 0)
        reach = np.divide(theta, theta - trial, out=np.ones_like(theta), where=crossing)
        share = reach.min(axis=1, keepdims=True)
        leaving = crossing & (reach <= share)
        theta = np.where(leaving | ~active, 0, theta + share * (trial - theta))

        pull = target - np.matvec(hessian, theta)
        entering = ~active & (np.abs(pull) > strength * (1 + PULL_ROUNDING)) & ~crossing.any(axis=1, keepdims=True)
        if not (crossing.any() or entering.any()):
            break
        signs = np.where(entering, np.sign(pull), signs * ~leaving)
    return theta


def _solve_active(hessian: Floats, right: Floats, active: Flags) -> Floats:
    """Solve for the active terms, with the others held at zero."""
    return _solve(hessian * (active[:, :, None] & active[:, None, :]), right * active, (~active).astype(float))


def _solve(system: Floats, right: Floats, extra_diagonal: Floats | float) -> Floats:
    """Overwrites `system`."""
    diagonal = np.einsum("mii->mi", system)
    # A hair of damping keeps one singular member from failing the whole batch.
    diagonal *= 1 + 1e-14
    diagonal += extra_diagonal + 1e-100
    return np.linalg.solve(system, right[:, :, None])[:, :, 0].astype(float, copy=False)


def positive_inverse(matrix: Floats) -> Floats:
    """The inverse of one symmetric matrix. Raises `LinAlgError` unless it is positive definite."""
    if len(matrix) < WORTH_LOADING_SCIPY:
        whiten = np.linalg.inv(np.linalg.cholesky(matrix))
        return np.asarray(whiten.T @ whiten)
    from scipy.linalg import cholesky, lapack

    # The transpose is the same matrix in LAPACK's order. The other triangle stays zero throughout.
    upper = lapack.dpotri(cholesky(matrix.T), overwrite_c=True)[0]
    inverse: Floats = upper.T + upper
    np.fill_diagonal(inverse, upper.diagonal())
    return inverse

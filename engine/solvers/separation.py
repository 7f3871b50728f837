"""Whether some combination of the terms sorts the patients by outcome, so that no maximum-likelihood fit exists."""

from typing import Literal

import numpy as np

from ..arrays import Flags, Floats
from ..design.learning import well_determined
from ..design.matrix import Matrix, spread_sample
from ..progress import checkpoint
from .newton import Solution
from .objective import Objective

Kind = Literal["complete", "quasi"]

SLACK = 1e-9  # in standard deviations: less than this is rounding
ROWS_PER_ROUND = 1000


def overlap_proved(matrix: Matrix, solution: Solution) -> Flags:
    """Per member of a batch on standardised terms: True proves that its patients are not separated.

    After a Newton step d, the numbers (y − p) − p(1 − p)·dᵀx weight the patients so that their terms cancel.
    If no |dᵀx| reaches 1, each keeps the sign of y − p, and by Stiemke's lemma no separating direction exists.
    The step must be accurate, so a nearly singular Hessian proves nothing.
    """
    steps = solution.last_step
    proved: Flags = np.abs(steps).sum(axis=1) * np.sqrt(matrix.rows) < 0.5
    if not proved.all():
        proved[~proved] = np.abs(matrix.times(steps[~proved])).max(axis=1) < 0.5
    return proved & well_determined(solution.hessian)


def find_separation(objective: Objective, solution: Solution) -> Kind | None:
    """Decide by linear programming. Where Newton's method got to, or was heading, often settles it at once."""
    theta, heading = solution.theta[0], solution.last_step[0]
    margins = -objective.signs * objective.matrix.times(theta)
    if margins.min() > SLACK * np.abs(theta).max():
        return "complete"
    drift = -objective.signs * objective.matrix.times(heading)
    if drift.min() >= -SLACK * np.abs(heading).max() and drift.max() > 1e3 * SLACK * np.abs(heading).max():
        return "quasi"
    return "quasi" if _separable(objective, margins) else None


def _separable(objective: Objective, margins: Floats) -> bool:
    """Maximise the sum of the margins while none is negative; constraints are added only as they are broken."""
    from scipy.optimize import linprog

    matrix, towards = objective.matrix, -objective.signs
    total = matrix.total(lambda block, rows: (block @ towards[rows],))[0]
    held = np.union1d(spread_sample(np.arange(matrix.rows), ROWS_PER_ROUND), _smallest(margins))
    while True:
        checkpoint()
        terms = matrix.design.encode([column[held] for column in matrix.columns]) * towards[held]
        result = linprog(
            -total,
            A_ub=-terms.T,
            b_ub=np.zeros(len(held)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10},
        )
        if result.x is None:
            raise ArithmeticError(result.message)
        margins = towards * matrix.times(result.x)
        if margins.max() < 1e3 * SLACK:
            return False
        worst = _smallest(margins)
        broken = np.setdiff1d(worst[margins[worst] < -SLACK], held)
        if not len(broken):
            return True
        held = np.union1d(held, broken)


def _smallest(margins: Floats) -> np.typing.NDArray[np.intp]:
    return np.argpartition(margins, min(ROWS_PER_ROUND, len(margins) - 1))[:ROWS_PER_ROUND]

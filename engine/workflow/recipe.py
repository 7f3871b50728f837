"""Which terms a model has, and how their coefficients are estimated."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from ..design.terms import KNOT_QUANTILES
from ..errors import Refusal, require_one_of
from ..i18n import N_, _
from ..limits import MAX_DEGREE

Penalty = Literal["none", "ridge", "lasso", "firth"]
Solver = Literal["newton", "gd", "tnc", "bfgs"]
Method = Literal["maximum-likelihood", "ridge", "lasso", "firth"]

DEFAULT_SEED = 1
SOLVER_NAMES: dict[Solver, str] = {
    "newton": N_("Newton's method"),
    "gd": N_("Gradient descent"),
    "tnc": N_("Truncated Newton (TNC)"),
    "bfgs": N_("Quasi-Newton (BFGS)"),
}
METHOD_NAMES: dict[Method, str] = {
    "maximum-likelihood": N_("Maximum likelihood"),
    "ridge": N_("Ridge"),
    "lasso": N_("Lasso"),
    "firth": N_("Firth"),
}


@dataclass(frozen=True)
class Recipe:
    degree: int = 1
    splines: tuple[str, ...] = ()  # predictors' names
    interactions: tuple[tuple[str, str], ...] = ()
    penalty: Penalty | None = None  # None: ridge if there is a λ or a curve, otherwise none
    strength: float | None = None  # λ; None: by cross-validation
    standardize: bool = True
    solver: Solver = "newton"
    alpha: float | None = None  # None: a step that is sure to be safe
    iterations: int | None = None
    stop_below: float | None = None
    seed: int = DEFAULT_SEED
    knots: int = 4  # of each spline

    def __post_init__(self) -> None:
        require_one_of(self.penalty or "none", get_args(Penalty))
        require_one_of(self.solver, get_args(Solver))
        if fault := self._fault():
            raise Refusal(fault)

    @property
    def method(self) -> Method:
        """What is asked for. Separation can still turn maximum likelihood into Firth's."""
        if self.penalty == "firth":
            return "firth"
        if self.penalty == "none" or self.strength == 0:
            return "maximum-likelihood"
        return self.penalty or ("ridge" if self.degree > 1 or self.strength else "maximum-likelihood")

    @property
    def penalised(self) -> bool:
        return self.method in ("ridge", "lasso")

    def _fault(self) -> str:
        if self.degree not in range(1, MAX_DEGREE + 1):
            return _("The degree must be a whole number from 1 to {limit}.").format(limit=MAX_DEGREE)
        if self.knots not in KNOT_QUANTILES:
            return _("A spline has 3, 4 or 5 knots.")
        if self.strength is not None and not 0 <= self.strength < math.inf:
            return _("λ must be zero or more.")
        if self.strength and self.penalty in ("none", "firth"):
            return _("λ applies only to ridge and lasso.")
        if any(value is not None and not 0 < value < math.inf for value in (self.alpha, self.stop_below)):
            return _("The step size α and the target cost must be above zero.")
        if self.iterations is not None and self.iterations < 1:
            return _("The number of steps must be at least 1.")
        if self.solver != "gd" and (self.alpha or self.stop_below):
            return _("A step size α and a target cost apply only to gradient descent.")
        if self.solver != "newton" and self.method in ("lasso", "firth"):
            return _("Lasso and Firth fits need Newton's method as the solver.")
        if any(first == second for first, second in self.interactions):
            return _("An interaction needs two different predictors.")
        return _("The seed must be zero or more.") if self.seed < 0 else ""

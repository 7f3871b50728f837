"""A fitted model: all that is needed to score a patient and to describe the fit, and no patient rows.

These dataclasses are the .ldmodel format, field for field. A change to them needs a migration in `storage`.
"""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Square, Vector
from ..cohort.cohort import Exclusions, Outcome, Variable
from ..design.design import Design
from ..errors import Refusal
from ..i18n import _
from ..solvers.separation import Kind
from .recipe import CutoffRule, Method, Recipe
from .training_range import TrainingRange

SchemeKind = Literal["bootstrap", "folds", "holdout"]


@dataclass(frozen=True)
class Separation:
    kind: Kind
    causes: tuple[str, ...]  # predictors or levels that each separate alone; empty if only a combination does


@dataclass(frozen=True)
class Profile:
    """A profile penalised-likelihood interval, and the test statistic for zero. None where it was not found."""

    low: float | None
    high: float | None
    deviance: float | None


@dataclass(frozen=True)
class Training:
    method: Method
    strength: float
    converged: bool
    iterations: int
    cost: float
    rows: int
    events: int
    exclusions: Exclusions
    log_likelihood: float
    freedom: float  # effective number of coefficients, the intercept among them
    constant: tuple[str, ...] = ()  # columns and terms that were set aside
    collinear: tuple[str, ...] = ()
    separation: Separation | None = None
    safe_alpha: float | None = None
    profiles: tuple[Profile | None, ...] = ()  # Firth only: per coefficient, None where Wald's interval serves
    penalised_ratio: float | None = None
    several_peaks: bool = False  # Firth only: quite different coefficients fit as well, so these have no intervals


@dataclass(frozen=True)
class TrackRecord:
    """Validated performance as the bedside shows it. None where a figure is undefined or no longer applies."""

    scheme: SchemeKind
    auc: float
    auc_low: float | None
    auc_high: float | None
    slope: float | None
    brier: float | None
    sensitivity: float | None
    specificity: float | None


@dataclass(frozen=True)
class Adjustment:
    """A change made after fitting, to suit patients among whom the disease has this prevalence."""

    kind: Literal["recalibrated", "prevalence"]
    prevalence: float
    rows: int = 0  # that it was recalibrated on


@dataclass(frozen=True, eq=False)
class Model:
    outcome: Outcome
    variables: tuple[Variable, ...]
    recipe: Recipe
    training: Training
    design: Design
    theta: Vector
    covariance: Square
    domain: TrainingRange
    cutoff: float = 0.5
    cutoff_rule: CutoffRule = CutoffRule()  # noqa: RUF009 (frozen)
    track_record: TrackRecord | None = None
    adjustments: tuple[Adjustment, ...] = ()
    note: str = ""  # the author's, on intended use

    def require_converged(self) -> None:
        if not self.training.converged:
            raise Refusal(
                _(
                    "Training has not converged, so this model cannot be saved, validated or used on a patient. "
                    "Train for more steps, or with Newton's method."
                )
            )

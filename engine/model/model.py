"""A model: all that is needed to score a patient and to say where it came from, and no patient rows."""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Square, Vector
from ..cohort.cohort import Exclusions, Outcome, Variable
from ..design.design import Design
from ..errors import Refusal
from ..i18n import _
from ..solvers.gradient_descent import Ending
from ..solvers.separation import Kind
from ..workflow.cutoff import CutoffRule
from ..workflow.recipe import Method, Recipe
from ..workflow.workflow import Workflow
from .track_record import TrackRecord
from .training_range import TrainingRange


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
    """How a model was fitted, and to how many."""

    workflow: Workflow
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
    patients: int  # fewer than `rows` where patients repeat
    candidate_terms: int  # before any selection, without the intercept
    constant: tuple[str, ...] = ()  # columns and terms that were set aside
    collinear: tuple[str, ...] = ()
    separation: Separation | None = None
    safe_alpha: float | None = None
    ending: Ending | None = None  # of gradient descent
    profiles: tuple[Profile | None, ...] = ()  # Firth only: per coefficient, None where Wald's interval serves
    penalised_ratio: float | None = None
    several_peaks: bool = False  # Firth only: quite different coefficients fit as well, so these have no intervals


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
    origin: Training
    design: Design
    theta: Vector
    covariance: Square
    training_range: TrainingRange
    cutoff: float = 0.5
    cutoff_rule: CutoffRule = CutoffRule("fixed")  # noqa: RUF009 (frozen)
    track_record: TrackRecord | None = None
    adjustments: tuple[Adjustment, ...] = ()
    note: str = ""  # the author's, on intended use
    title: str = ""

    @property
    def training(self) -> Training:
        return self.origin

    @property
    def recipe(self) -> Recipe:
        return self.training.workflow.recipe

    def require_converged(self) -> None:
        if not self.training.converged:
            raise Refusal(
                _(
                    "Training has not converged, so this model cannot be saved, validated or used on a patient. "
                    "Train for more steps, or with Newton's method."
                )
            )

"""A model: all that is needed to score a patient and to say where it came from, and no patient rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..arrays import Square, Vector
from ..cohort.cohort import Exclusions, Outcome, Variable
from ..cohort.inputs import Input, SecondUnit, Span
from ..design.design import Design
from ..errors import Refusal
from ..formulas.parsing import parse
from ..i18n import _
from ..solvers.gradient_descent import Ending
from ..solvers.separation import Kind
from ..workflow.cutoff import CutoffRule
from ..workflow.joint import Joint
from ..workflow.pooling import Pooling
from ..workflow.recipe import Method, Recipe
from ..workflow.workflow import Workflow
from .origin import PointsScore, Publication
from .risk_groups import RiskGroup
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
    with_validation_set: tuple[int, int] | None = None  # the rows and events of both sets together
    several_peaks: bool = False  # Firth only: quite different coefficients fit as well, so these have no intervals
    pooling: Pooling | None = None  # if missing values were imputed


@dataclass(frozen=True)
class Adjustment:
    """A change made after fitting, to suit patients among whom the outcome has this prevalence."""

    kind: Literal["recalibrated", "prevalence"]
    prevalence: float
    rows: int = 0  # that it was recalibrated on


@dataclass(frozen=True, eq=False)
class Model:
    """`fitting.fit` makes a fitted one, and `assembly` the others."""

    outcome: Outcome
    variables: tuple[Variable, ...]  # what the coefficients multiply; `inputs` are what a user is asked for
    origin: Training | Publication | PointsScore
    design: Design
    theta: Vector
    covariance: Square | None  # None: the model gives no intervals
    ranges: TrainingRange | None  # of the variables
    cutoff: float = 0.5
    cutoff_rule: CutoffRule = CutoffRule("fixed")  # noqa: RUF009 (frozen)
    track_record: TrackRecord | None = None
    adjustments: tuple[Adjustment, ...] = ()
    raw_inputs: tuple[Input, ...] = ()  # those that the variables and their ranges do not already describe
    joint: Joint | None = None  # of the variables, for a patient who lacks one
    asks_for_idle: bool = False  # as a version 1 lasso does, whose intervals depend on them
    # The author's words
    note: str = ""  # on intended use
    title: str = ""
    author: str = ""
    date: str = ""
    risk_groups: tuple[RiskGroup, ...] = ()
    second_units: tuple[SecondUnit, ...] = ()

    @property
    def fitted(self) -> Training | None:
        return self.origin if isinstance(self.origin, Training) else None

    @property
    def training(self) -> Training:
        if self.fitted is None:
            raise Refusal(_("This needs a model that was fitted here. A published model or a points score was not."))
        return self.fitted

    @property
    def recipe(self) -> Recipe:
        return self.training.workflow.recipe

    @property
    def training_range(self) -> TrainingRange:
        if self.ranges is None:
            raise Refusal(_("This needs the range of every predictor, which this model does not give."))
        return self.ranges

    def require_covariance(self) -> Square:
        if self.covariance is None:
            raise Refusal(_("This model does not say how uncertain its coefficients are."))
        return self.covariance

    def is_derived(self, variable: Variable) -> bool:
        """Without its raw inputs, a model asks for a derived variable's own value."""
        return bool(variable.formula and self.raw_inputs)

    def input_names(self, variable: Variable) -> Sequence[str]:
        return list(parse(variable.formula).names) if self.is_derived(variable) else [variable.name]

    @cached_property
    def idle(self) -> frozenset[int]:
        """Positions of the variables whose every coefficient is zero, as the lasso leaves some. None is asked for."""
        terms = zip(self.design.terms, self.theta, strict=True)
        used = {factor.variable for term, coefficient in terms if coefficient for factor in term}
        return frozenset(range(len(self.variables))) - used if used and not self.asks_for_idle else frozenset()

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """What a user is asked for, in order of use."""
        return self._inputs_of([each for position, each in enumerate(self.variables) if position not in self.idle])

    @property
    def inputs_with_idle(self) -> tuple[Input, ...]:
        return self._inputs_of(self.variables)

    def _inputs_of(self, variables: Sequence[Variable]) -> tuple[Input, ...]:
        known = {each.name: Input.of(each, span=self.span(position)) for position, each in enumerate(self.variables)}
        known |= {each.name: each for each in self.raw_inputs}
        units = {unit.name: unit for unit in self.second_units}
        names = dict.fromkeys(name for variable in variables for name in self.input_names(variable))
        return tuple(replace(known[name], second_unit=units.get(name)) for name in names)

    def span(self, position: int) -> Span | None:
        """Of a variable that is a number."""
        if (ranges := self.ranges) is None or self.variables[position].levels:
            return None
        quartiles = float(ranges.lower_quartile[position]), float(ranges.upper_quartile[position])
        return Span(float(ranges.low[position]), float(ranges.high[position]), ranges.two_valued[position], quartiles)

    def require_converged(self) -> None:
        if self.fitted and not self.fitted.converged:
            raise Refusal(
                _(
                    "Training has not converged, so this model cannot be saved, validated or used on a patient. "
                    "Train for more steps, or with Newton's method."
                )
            )


# The fields that a `Spec` shares with its model, and that change no risk.
AUTHORS_WORDS = ("note", "title", "author", "date", "risk_groups", "second_units")

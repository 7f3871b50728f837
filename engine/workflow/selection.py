"""The step that chooses predictors from the candidates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from ..cohort.cohort import Cohort
from ..errors import Refusal, require_one_of
from ..formatting import listed, number
from ..i18n import _
from ..solvers.path import LambdaSearch
from .imputation import Completions
from .recipe import Recipe
from .stepwise import Move, copies_to_hold, eliminate, lasso_survivors, screen

Kind = Literal["univariable", "backward", "lasso", "lasso-1se"]

USUAL_P = 0.05
FEWEST_COPIES = 3


class NothingSelected(Refusal):
    """The selection left only the intercept."""


@dataclass(frozen=True, eq=False)
class Stage:
    """What one kind of selection did. Predictors are given by name."""

    kind: Kind
    moves: tuple[Move, ...]
    remaining: tuple[str, ...]
    search: LambdaSearch | None = None  # the lasso's path
    terms: tuple[str, ...] = ()  # of that path, without the intercept


@dataclass(frozen=True)
class Selection:
    chain: tuple[Kind, ...] = ()  # applied in order; empty is no selection
    p: float | None = None  # None: 0.05 for the screen, and AIC for backward elimination
    forced: tuple[str, ...] = ()  # names of predictors that stay whatever their merit

    def __post_init__(self) -> None:
        for kind in self.chain:
            require_one_of(kind, get_args(Kind))
        if self.p is not None and not 0 < self.p < 1:
            raise Refusal(_("The p-value for selection must be between 0 and 1, such as 0.05."))

    def learn(self, completions: Completions, recipe: Recipe) -> tuple[Stage, ...]:
        """A large cohort is judged on only a few of its imputed copies."""
        candidates = completions.observed
        completions = completions.at_most(max(copies_to_hold(candidates), FEWEST_COPIES))
        names, stages = tuple(variable.name for variable in candidates.variables), []
        for kind in self.chain:
            stages.append(self._stage(kind, completions.with_predictors(candidates.positions(names)), recipe))
            if not (names := stages[-1].remaining):
                raise NothingSelected(
                    _("The selection dropped every predictor. Loosen it, force a predictor in, or turn it off.")
                )
        return tuple(stages)

    def _stage(self, kind: Kind, completions: Completions, recipe: Recipe) -> Stage:
        search: LambdaSearch | None = None
        terms: tuple[str, ...] = ()
        if kind == "univariable":
            moves = screen(completions, recipe, self.forced, self.p or USUAL_P)
        elif kind == "backward":
            moves = eliminate(completions, recipe, self.forced, self.p)
        else:
            moves, search, terms = lasso_survivors(completions, recipe, self.forced, one_error=kind == "lasso-1se")
        dropped = {move.predictor for move in moves if move.dropped}
        remaining = tuple(variable.name for variable in completions.observed.variables if variable.name not in dropped)
        return Stage(kind, tuple(moves), remaining, search, terms)

    def describe(self, candidates: Cohort) -> Iterator[str]:
        """For a paper's methods."""
        if not self.chain:
            yield _("There was no automatic selection of predictors.")
            return
        backward = (
            _("backward elimination of whole predictors while the likelihood-ratio p was {p} or more")
            if self.p
            else _("backward elimination of whole predictors by AIC")
        )
        wording = {
            "univariable": _("a univariable screen at likelihood-ratio p < {p}"),
            "backward": backward,
            "lasso": _("the lasso at the λ with the lowest cross-validated deviance"),
            "lasso-1se": _("the lasso at the largest λ within one standard error of the lowest deviance"),
        }
        steps = _(", then ").join(wording[kind].format(p=number(self.p or USUAL_P)) for kind in self.chain)
        text = _("Predictors were selected from {count:,} candidates by {steps}, and the model was refitted on them.")
        yield text.format(count=len(candidates.variables), steps=steps)
        if candidates.clustered and {"univariable", "backward"} & set(self.chain):
            yield _("Since patients had several rows, each χ² in the selection was divided by the rows per patient.")
        if forced := [variable.title for variable in candidates.variables if variable.name in self.forced]:
            yield _("These were forced into the model: {names}.").format(names=listed(forced))
        yield _("P-values and intervals do not allow for the selection, and so flatter the predictors that remain.")

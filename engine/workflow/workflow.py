"""The whole modelling procedure as one value. The final fit and every resample run it from the candidates."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..design.design import Design
from ..design.matrix import Matrix
from ..solvers.objective import logit
from .cutoff import CutoffRule
from .estimation import Estimate, estimate
from .expansion import Expansion, expand
from .gaps import Gaps
from .recipe import Recipe
from .selection import NothingSelected, Selection, Stage
from .trace import Trace


@dataclass(frozen=True, eq=False)
class Lessons:
    """What a workflow learnt from one cohort."""

    stages: tuple[Stage, ...]  # of the selection
    positions: list[int]  # of the predictors that remain, among the candidates
    expansion: Expansion
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Refit:
    """All that is needed of one resample's model. Selection can leave it no predictor, and so no design."""

    positions: list[int]  # of its predictors among the candidates
    design: Design | None
    theta: Floats

    def logits(self, candidates: Cohort) -> Floats:
        if self.design is None:
            return np.full(len(candidates), self.theta[0])
        return Matrix(self.design, candidates.with_predictors(self.positions).columns).times(self.theta)


@dataclass(frozen=True)
class Workflow:
    """The steps run in this order: gaps, selection, the recipe's terms and coefficients, the cut-off."""

    recipe: Recipe = field(default_factory=Recipe)
    cutoff: CutoffRule = field(default_factory=CutoffRule)
    selection: Selection = field(default_factory=Selection)
    gaps: Gaps = field(default_factory=Gaps)

    def learn(self, candidates: Cohort, trace: Trace | None = None) -> Lessons:
        """Every step but the cut-off, which follows from the risks and so can be changed without refitting."""
        stages = self.selection.learn([candidates], self.recipe)
        selected = candidates.positions(stages[-1].remaining) if stages else range(len(candidates.variables))
        expansion = expand(candidates.with_predictors(selected), self.recipe)
        if trace:
            trace.variables = expansion.cohort.variables
        positions = [selected[position] for position in expansion.positions]
        return Lessons(stages, positions, expansion, estimate(expansion.cohort, expansion.learnt, self.recipe, trace))

    def refit(self, sample: Cohort) -> Refit | None:
        """The procedure on one resample. None if it does not converge."""
        try:
            lessons = self.learn(sample)
        except NothingSelected:
            return Refit([], None, logit(sample.diseased.mean(keepdims=True)))
        fitted = lessons.estimate
        sound = fitted.converged and np.isfinite(fitted.theta).all()
        return Refit(lessons.positions, fitted.design, fitted.theta) if sound else None

    def by_newton(self) -> Self:
        """The same procedure by the quickest solver. Every solver that converges gives the same model."""
        return replace(self, recipe=replace(self.recipe, solver="newton", alpha=None, iterations=None, stop_below=None))

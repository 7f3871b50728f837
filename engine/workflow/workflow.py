"""The whole modelling procedure as one value. The final fit and every resample run it from the candidates."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort
from ..cohort.gaps import roughly_filled, rows_with_gaps
from ..design.design import Design
from ..solvers.objective import logit
from .copies import estimate_copies, expand_copies, pooled, redundant_numbers
from .cutoff import CutoffRule
from .draws import logits_despite_gaps
from .estimation import Estimate
from .expansion import Expansion
from .gaps import Gaps
from .imputation import Completions
from .joint import Joint
from .recipe import Recipe
from .selection import NothingSelected, Selection, Stage
from .trace import Trace


@dataclass(frozen=True, eq=False)
class Lessons:
    """What a workflow learnt from one cohort."""

    stages: tuple[Stage, ...]  # of the selection
    positions: list[int]  # of the predictors that remain, among the candidates
    completions: Completions  # with just those predictors
    expansion: Expansion  # of the first copy
    estimates: tuple[Estimate, ...]  # one per copy

    @cached_property
    def estimate(self) -> Estimate:
        return pooled(self.estimates)


@dataclass(frozen=True, eq=False)
class Refit:
    """All that is needed of one resample's model. Selection can leave it no predictor, and so no design."""

    positions: list[int]  # of its predictors among the candidates
    design: Design | None
    theta: Floats
    joint: Joint | None = None  # if the resample had gaps

    def logits(self, candidates: Cohort) -> Floats:
        """The patients' outcomes play no part, even where they lack a value."""
        if self.design is None:
            return np.full(len(candidates), self.theta[0])
        cohort, joint = candidates.with_predictors(self.positions), self.joint
        if joint is None and cohort.incomplete is not None and rows_with_gaps(cohort.columns).any():
            joint = Joint.of(roughly_filled(cohort))  # the few incomplete rows all fell outside the resample
        return logits_despite_gaps(self.design, self.theta, joint, cohort.columns)


@dataclass(frozen=True)
class Workflow:
    """The steps run in this order: gaps, selection, the recipe's terms and coefficients, the cut-off."""

    recipe: Recipe = field(default_factory=Recipe)
    cutoff: CutoffRule = field(default_factory=CutoffRule)
    selection: Selection = field(default_factory=Selection)
    gaps: Gaps = field(default_factory=Gaps)

    def learn(self, candidates: Cohort, trace: Trace | None = None, resample: bool = False) -> Lessons:
        """Every step but the cut-off, which follows from the risks and so can be changed without refitting."""
        redundant = redundant_numbers(candidates)
        useful = [position for position in range(len(candidates.variables)) if position not in redundant]
        completions = self.gaps.learn(
            candidates.with_predictors(useful) if redundant else candidates, self.recipe, resample
        )
        lessons = self.learn_from(completions, trace)
        if not redundant:
            return lessons
        collinear = (*(candidates.variables[position].title for position in redundant), *lessons.expansion.collinear)
        positions = [useful[position] for position in lessons.positions]
        return replace(lessons, positions=positions, expansion=replace(lessons.expansion, collinear=collinear))

    def learn_from(self, completions: Completions, trace: Trace | None = None) -> Lessons:
        """The steps that follow imputation."""
        candidates, stages = completions.observed, tuple[Stage, ...]()
        if self.selection.chain:
            stages = self.selection.learn(completions, self.recipe)
        selected = candidates.positions(stages[-1].remaining) if stages else range(len(candidates.variables))
        expansion = expand_copies(completions.with_predictors(selected), self.recipe)
        if trace:
            trace.variables = expansion.cohort.variables
        positions = [selected[position] for position in expansion.positions]
        completions = completions.with_predictors(positions)
        estimates = estimate_copies(completions, expansion, self.recipe, trace)
        return Lessons(stages, positions, completions, expansion, estimates)

    def refit(self, sample: Cohort) -> Refit | None:
        """The procedure on one resample. None if it does not converge."""
        try:
            lessons = self.learn(sample, resample=True)
        except NothingSelected:
            return Refit([], None, logit(sample.diseased.mean(keepdims=True)))
        fitted = lessons.estimate
        sound = fitted.converged and np.isfinite(fitted.theta).all()
        return Refit(lessons.positions, fitted.design, fitted.theta, lessons.completions.learnt) if sound else None

    def by_newton(self) -> Self:
        """The same procedure by the quickest solver. Every solver that converges gives the same model."""
        return replace(self, recipe=replace(self.recipe, solver="newton", alpha=None, iterations=None, stop_below=None))

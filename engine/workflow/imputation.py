"""Multiple imputation that is compatible with the logistic model, whatever its curves and interactions.

One Markov chain repeats three steps: weigh the patients at random (the Bayesian bootstrap); learn the predictors'
joint distribution and the logistic model from the rows as now filled; and redraw each row's gaps. The joint
distribution proposes a few fillings, and one of these or the present one is chosen by how likely it makes the outcome.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, overload

import numpy as np

from ..arrays import Floats, Values
from ..cohort.cohort import Cohort
from ..cohort.gaps import gaps_of, roughly_filled
from ..design.design import Design
from ..design.matrix import Matrix, spread_sample
from ..errors import Refusal
from ..i18n import _
from ..parallel import in_parallel
from ..progress import checkpoint, subtask
from ..solvers.newton import newton
from ..solvers.objective import Objective, sigmoid, signs_of
from .draws import Block, blocks_of, draw_scores, logits_of_draws, values_of
from .expansion import expand
from .folds import patients_of
from .joint import MOST_ROWS, Joint, margins_of, scores_of
from .recipe import Recipe

PROPOSALS = 3
DESIGN_ROWS = 50_000
RANKS = 4096  # the random numbers' resolution
# The chain's own logistic model has a prior under which the logit has this SD, so that it exists under separation.
LOGIT_SPREAD, PENALISED_LOGIT_SPREAD = 10, 4
FORGOTTEN = 0.01  # what may remain of the starting values when the first imputation is taken
WARM_UP = (5, 40)  # fewest and most steps
WARM_UP_PER_GAP = 4  # imputations are this much closer together than the warm-up is long


@dataclass(frozen=True, eq=False)
class Filling:
    """One predictor's imputed values. Each is a value that some patient has."""

    donors: Values
    choices: Values  # imputations by gaps: positions in `donors`

    def applied(self, column: Values, imputation: int) -> Values:
        filled = column.copy()
        filled[gaps_of(column)] = self.donors[self.choices[imputation]]
        return filled


@dataclass(frozen=True, eq=False)
class Completions(Sequence[Cohort]):
    """A cohort's imputed copies, each made when it is asked for. A cohort without gaps is its own single copy."""

    observed: Cohort
    fillings: tuple[Filling | None, ...] = ()  # per predictor
    imputations: int = 0
    learnt: Joint | None = None

    def __len__(self) -> int:
        return self.imputations or 1

    @overload
    def __getitem__(self, index: int) -> Cohort: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cohort]: ...
    def __getitem__(self, index: int | slice) -> Cohort | list[Cohort]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        if not self.imputations:
            return self.observed
        pairs = zip(self.observed.columns, self.fillings, strict=True)
        columns = tuple(filling.applied(column, chosen) if filling else column for column, filling in pairs)
        return replace(self.observed, columns=columns, incomplete=None)

    def in_place_of(self, first: Cohort) -> Iterator[Cohort]:
        """Each copy in turn, written over the first one's gaps to save memory. The first is then put back."""

        def write(imputation: int) -> None:
            for filling, column, target in zip(self.fillings, self.observed.columns, first.columns, strict=False):
                checkpoint()
                if filling:
                    target[gaps_of(column)] = filling.donors[filling.choices[imputation]]

        for imputation in range(len(self)):
            yield first
            write((imputation + 1) % len(self))

    def at_most(self, count: int) -> Self:
        return replace(self, imputations=min(self.imputations, count))

    @cached_property
    def joint(self) -> Joint:
        return self.learnt or Joint.of(self.observed)

    def with_predictors(self, positions: Sequence[int]) -> Self:
        if len(positions) == len(self.observed.variables):
            return self
        observed = self.observed.with_predictors(positions)
        if not self.learnt:
            return replace(self, observed=observed)
        fillings = tuple(self.fillings[position] for position in positions)
        return replace(self, observed=observed, fillings=fillings, learnt=self.learnt.with_predictors(positions))


def impute(cohort: Cohort, recipe: Recipe, imputations: int) -> Completions:
    _refuse_one_sided(cohort)
    fillings = [_empty_filling(column, imputations) for column in cohort.columns]
    chain = _Chain(cohort, recipe)
    mean, covariance = np.zeros(len(chain.scores)), np.zeros((len(chain.scores),) * 2)
    for imputation, joint in enumerate(chain.run(imputations)):
        mean, covariance = mean + joint.mean / imputations, covariance + joint.covariance / imputations
        for filling, column, values in zip(fillings, cohort.columns, chain.values, strict=True):
            if filling:
                between = filling.donors[:-1] / 2 + filling.donors[1:] / 2
                filling.choices[imputation] = between.searchsorted(values[gaps_of(column)])
    joint = Joint(chain.margins, mean, covariance)
    return Completions(cohort, tuple(fillings), imputations, joint)


def _refuse_one_sided(cohort: Cohort) -> None:
    """The chain would give such a predictor an effect, but only by drifting."""
    for variable, column in zip(cohort.variables, cohort.columns, strict=True):
        outcomes = cohort.diseased[~gaps_of(column)]
        if 0 < len(outcomes) < len(cohort) and outcomes.all() == outcomes.any():
            message = _(
                "“{column}” was measured in one outcome group only, so its effect cannot be learnt. "
                "Do not use it as a predictor."
            )
            raise Refusal(message.format(column=variable.title))


def _empty_filling(column: Values, imputations: int) -> Filling | None:
    gaps = gaps_of(column)
    if not gaps.any():
        return None
    distinct = np.zeros(1, column.dtype) if gaps.all() else np.unique(column[~gaps])
    return Filling(spread_sample(distinct, MOST_ROWS), np.empty((imputations, np.count_nonzero(gaps)), np.uint16))


def _working_design(cohort: Cohort, recipe: Recipe) -> tuple[Design, list[int]]:
    """The recipe's terms, learnt from a sample, and the positions of the predictors that they use."""
    sample = cohort.take(spread_sample(np.arange(len(cohort)), DESIGN_ROWS)) if len(cohort) > DESIGN_ROWS else cohort
    expansion = expand(sample, replace(recipe, penalty="ridge", strength=None, standardize=True))
    return expansion.learnt.matrix.design, expansion.positions


class _Chain:
    def __init__(self, cohort: Cohort, recipe: Recipe) -> None:
        self.random = np.random.default_rng([recipe.seed, len(cohort)])
        self.margins, self.signs = margins_of(cohort), signs_of(cohort.diseased)
        self.patient_of = patients_of(cohort)[0] if cohort.clustered else np.arange(len(cohort))
        self.most_missing = max(float(gaps_of(column).mean()) for column in cohort.columns)

        self.values = np.empty((len(cohort.columns), len(cohort)))
        for position, values in enumerate(self.values):
            checkpoint()
            values[:] = roughly_filled(cohort.with_predictors([position]), position).columns[0]
        start = replace(cohort, columns=tuple(self.values), incomplete=None)
        self.design, self.positions = _working_design(start, recipe)
        self.theta = np.zeros((1, len(self.design.terms)))
        self.penalised = recipe.penalised
        self.ridge = self.theta.size / (PENALISED_LOGIT_SPREAD if recipe.penalised else LOGIT_SPREAD) ** 2
        self.scores = scores_of(self.margins, list(self.values), np.float16)
        self.blocks = list(blocks_of(self.margins, cohort.columns, (PROPOSALS + 1) * self.theta.size))

    def run(self, imputations: int) -> Iterator[Joint]:
        """Pauses whenever `values` holds a new imputation. The more is missing, the more slowly the chain forgets."""
        intact = (1 - self.most_missing) ** (3 if any(self.design.products) else 2)
        memory = min(max(1 - intact, FORGOTTEN), 1 - FORGOTTEN)
        warm_up = min(max(math.ceil(math.log(FORGOTTEN) / math.log(memory)), WARM_UP[0]), WARM_UP[1])
        gap = round(warm_up / WARM_UP_PER_GAP)
        steps = warm_up + gap * imputations
        for step in range(1, steps + 1):
            checkpoint(step / steps)
            with subtask():
                joint = self._step()
            if step > warm_up and (step - warm_up) % gap == 0:
                yield joint

    def _step(self) -> Joint:
        weights = self.random.exponential(size=self.patient_of.max() + 1)[self.patient_of]
        joint = Joint.from_scores(self.margins, self.scores, weights)
        matrix = Matrix(self.design, [self.values[position] for position in self.positions])
        matrix.rest()
        objective = Objective(matrix, self.signs, weights[None], self.ridge)
        solution = newton(objective, self.theta, tolerance=0.1 / len(weights), rough=True, most_steps=20)
        # Maximum likelihood overshoots by about terms / (4 Σ p(1 - p)), and the weights double that.
        # Fed back through the imputed values, it would grow.
        overshoot = 0 if self.penalised else self.theta.size / (2 * len(weights) * solution.hessian[0, 0, 0])
        self.theta, theta = solution.theta, solution.theta[0] / (1 + min(overshoot, 1))
        work = list(zip(self.blocks, self.random.spawn(len(self.blocks)), strict=True))
        list(in_parallel(lambda item: self._redraw(joint, theta, *item), work))
        return joint

    def _redraw(self, joint: Joint, theta: Floats, block: Block, random: np.random.Generator) -> None:
        rows, present = block.rows, self.values[:, block.rows]
        ranks = random.integers(RANKS, size=(*block.slots.shape, PROPOSALS))
        scores = draw_scores(joint, block, self.scores[:, rows], ranks, RANKS)
        proposed = values_of(joint, block, present, scores, ranks, RANKS)
        likelihoods = np.hstack([self._likelihoods(theta, block, each) for each in (proposed, present[:, :, None])])
        cumulative = likelihoods.cumsum(axis=1)
        choice = (cumulative[:, :-1] < random.random((len(rows), 1)) * cumulative[:, -1:]).sum(axis=1)
        moved = choice < PROPOSALS
        self.values[:, rows[moved]] = proposed[:, moved, choice[moved]]
        row, slot = np.nonzero(block.used & moved[:, None])
        self.scores[block.slots[row, slot], rows[row]] = scores[row, slot, choice[row]]

    def _likelihoods(self, theta: Floats, block: Block, values: Floats) -> Floats:
        used = values if len(self.positions) == len(values) else values[self.positions]
        return sigmoid(-self.signs[block.rows, None] * logits_of_draws(self.design, theta, used))

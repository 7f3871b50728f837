"""Running a whole procedure again on resamples, each given as a vector of row weights."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Flags, Floats
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit, fit
from ..parallel import in_parallel
from ..progress import checkpoint, subtask
from ..solvers.newton import ROUGH_TOLERANCE, newton
from ..solvers.separation import overlap_proved
from ..workflow.workflow import Refit

MOST_IN_BATCH = 64
MOST_IN_SLOW_BATCH = 5  # progress is reported batch by batch
BATCH_CELLS = 2**16
FEWEST_PARALLEL_CELLS = 100_000  # a smaller fit is mostly Python, so threads only queue for the GIL


class Scorer(Protocol):
    def logits(self, candidates: Cohort) -> Floats: ...


class Procedure(Protocol):
    def refit(self, sample: Cohort) -> Scorer | None:
        """Learn everything from these patients alone. None, or a refusal, counts as a failed resample."""


@dataclass(frozen=True, eq=False)
class Refits:
    """A batch of resamples' models. `shared` ones are rows of `theta` on the full fit's design."""

    shared: Flags
    theta: Floats
    own: dict[int, Scorer]

    @property
    def succeeded(self) -> Flags:
        succeeded = self.shared.copy()
        succeeded[list(self.own)] = True
        return succeeded


@dataclass(frozen=True, eq=False)
class Batch:
    """The resamples of one batch that could be fitted. Weights and logits are (resamples, rows of the cohort)."""

    members: list[int]
    weights: Floats
    logits: Floats
    calibrated: Flags  # maximum-likelihood fits, whose slope on their own resample is 1 and intercept 0


class Resampler:
    """Runs a procedure on one sequence of resamples. It keeps their models, so running it again fits nothing."""

    def __init__(self, procedure: Procedure, candidates: Cohort) -> None:
        self.procedure, self.candidates = procedure, candidates
        self.batch_size = min(max(BATCH_CELLS // len(candidates), 1), MOST_IN_SLOW_BATCH)
        self.parallel = len(candidates) * (len(candidates.variables) + 1) >= FEWEST_PARALLEL_CELLS
        self._refits: dict[int, Refits] = {}  # by the number of the batch's first resample

    def run[Result](
        self,
        draw: Callable[[range], Floats],
        members: range,
        total: int,
        measure: Callable[[Batch], Result],
        held_out_only: bool = False,
    ) -> Iterator[Result]:
        """One result per batch. `draw` gives resamples' weights, and `members` says which of the `total` to run.

        With `held_out_only`, the logits of the rows that a model learnt from may be NaN.
        """

        def work(batch: range) -> list[Result]:
            with subtask():
                weights = draw(batch)
                refits = self._refits.get(batch.start)
                if refits is None or len(refits.shared) != len(batch):  # an earlier run ended within this batch
                    refits = self._refits[batch.start] = self.refit(weights)
                if not (fitted := refits.succeeded).any():
                    return []
                numbers = np.array(batch)[fitted].tolist()
                logits = self.logits(refits, weights == 0 if held_out_only else None)
                return [measure(Batch(numbers, weights[fitted], logits, refits.shared[fitted]))]

        batches = [members[start : start + self.batch_size] for start in range(0, len(members), self.batch_size)]
        for batch, results in zip(batches, (in_parallel if self.parallel else map)(work, batches), strict=True):
            checkpoint(batch.stop / total)
            yield from results
        if members.stop == total and not self.fitted:
            raise Refusal(
                _("The model could not be fitted to any resample. There are too few patients to validate it.")
            )

    def refit(self, weights: Floats) -> Refits:
        events = weights @ self.candidates.diseased
        possible = (events > 0) & (events < weights.sum(axis=1))
        shared, theta = self._fit_together(weights, possible)
        alone = {int(member): self._fit_alone(weights[member]) for member in np.flatnonzero(possible & ~shared)}
        return Refits(shared, theta, {member: refit for member, refit in alone.items() if refit is not None})

    def logits(self, refits: Refits, wanted: Flags | None = None) -> Floats:
        """Under each model that succeeded, for every row of the cohort or at least for those `wanted` of it."""
        logits = np.full((len(refits.shared), len(self.candidates)), np.nan)
        for member, refit in refits.own.items():
            checkpoint()
            if wanted is None:
                logits[member] = refit.logits(self.candidates)
            elif len(rows := np.flatnonzero(wanted[member])):
                logits[member, rows] = refit.logits(self.candidates.take(rows))
        return logits[refits.succeeded]

    @property
    def fitted(self) -> int:
        """How many resamples have given a model."""
        return sum(int(refits.succeeded.sum()) for refits in list(self._refits.values()))

    def inclusion(self) -> dict[str, float]:
        """Per candidate's name, the share of the resamples' models in which it has an effect."""
        counts = Counter(position for refits in list(self._refits.values()) for position in self._used(refits))
        variables, fitted = self.candidates.variables, self.fitted
        return {variable.name: counts[position] / fitted for position, variable in enumerate(variables)}

    def _used(self, refits: Refits) -> list[int]:
        """The candidates' positions, once for each model that uses them. A lasso's zeros do not count."""
        positions: list[int] = []
        for refit in refits.own.values():
            if isinstance(refit, Refit) and refit.design:
                terms = (term for term, slope in zip(refit.design.terms, refit.theta, strict=True) if slope)
                positions += {refit.positions[factor.variable] for term in terms for factor in term}
        return positions

    def _fit_together(self, weights: Floats, possible: Flags) -> tuple[Flags, Floats]:
        """Which resamples a shortcut has settled, and their coefficients."""
        return np.zeros(len(weights), dtype=bool), np.empty((len(weights), 0))

    def _fit_alone(self, weights: Floats) -> Scorer | None:
        checkpoint()
        sample = self.candidates.take(np.arange(len(weights)).repeat(weights.astype(np.intp)))
        checkpoint()
        try:
            return self.procedure.refit(sample)
        except Refusal, ArithmeticError, np.linalg.LinAlgError:
            return None


class BatchedResampler(Resampler):
    """Maximum likelihood ignores scaling, so with nothing else to learn a batch can share the full fit's design.

    Whatever the batch cannot settle, such as a resample that is separated or lacks a term, runs the whole workflow.
    """

    def __init__(self, full: Fit) -> None:
        workflow = full.workflow.by_newton()
        super().__init__(workflow, full.candidates)
        self._full = full if workflow == full.workflow else fit(full.candidates, workflow)
        self.batch_size, self.parallel = min(max(BATCH_CELLS // len(full.cohort), 1), MOST_IN_BATCH), True

    def logits(self, refits: Refits, wanted: Flags | None = None) -> Floats:
        together = self._full.estimate.objective.matrix.times(refits.theta[refits.shared])
        if not refits.own:
            return together
        logits = super().logits(refits, wanted)
        logits[refits.shared[refits.succeeded]] = together
        return logits

    def _used(self, refits: Refits) -> list[int]:
        return super()._used(refits) + self._full.lessons.positions * int(refits.shared.sum())

    def _fit_together(self, weights: Floats, possible: Flags) -> tuple[Flags, Floats]:
        estimate = self._full.estimate
        shared, theta = np.zeros(len(weights), dtype=bool), np.tile(estimate.theta, (len(weights), 1))
        if possible.any():
            objective = replace(estimate.objective, weights=weights[possible])
            hessian = estimate.solution.hessian.repeat(possible.sum(), axis=0) if objective.costly else None
            solution = newton(objective, theta[possible], hessian, tolerance=ROUGH_TOLERANCE, most_steps=30)
            shared[possible] = solution.converged & overlap_proved(objective.matrix, solution)
            theta[possible] = solution.theta
        return shared, theta


def can_batch(full: Fit) -> bool:
    learns_more = full.workflow.selection.chain or any(full.model.design.knots)
    return full.model.training.method == "maximum-likelihood" and not learns_more and full.candidates.incomplete is None


def resampler_for(full: Fit) -> Resampler:
    """The quickest way to repeat a fit's workflow."""
    return BatchedResampler(full) if can_batch(full) else Resampler(full.workflow.by_newton(), full.candidates)

"""Repeating the whole fitting procedure on resamples, each given as a vector of row weights."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats
from ..errors import Refusal
from ..model.fitting import Fit, fit
from ..progress import checkpoint
from ..solvers.newton import ROUGH_TOLERANCE, newton
from ..solvers.separation import overlap_proved
from ..workflow.workflow import Refit

MOST_IN_BATCH = 64
MOST_IN_SLOW_BATCH = 16  # progress is reported batch by batch
BATCH_CELLS = 2**16
FEWEST_PARALLEL_CELLS = 10_000  # a smaller fit is mostly Python, so threads only queue for the GIL


@dataclass(frozen=True, eq=False)
class Refits:
    """A batch of resamples' models. `shared` ones use the full fit's design; the others learnt their own."""

    shared: Flags
    theta: Floats
    own: dict[int, Refit]

    @property
    def succeeded(self) -> Flags:
        succeeded = self.shared.copy()
        succeeded[list(self.own)] = True
        return succeeded


class Resampler:
    def __init__(self, full: Fit) -> None:
        self.workflow = full.workflow.by_newton()
        # Maximum likelihood ignores scaling, so with nothing else to learn a batch can share the full fit's design.
        self.batched = (
            full.model.training.method == "maximum-likelihood"
            and not (self.workflow.selection.chain or any(full.model.design.knots))
            and full.candidates.incomplete is None
        )
        self.full = fit(full.candidates, self.workflow) if self.batched and self.workflow != full.workflow else full
        most = MOST_IN_BATCH if self.batched else MOST_IN_SLOW_BATCH
        self.batch_size = min(max(BATCH_CELLS // len(full.cohort), 1), most)
        self.parallel = self.batched or len(full.cohort) * len(full.model.theta) >= FEWEST_PARALLEL_CELLS

    def refit(self, weights: Floats) -> Refits:
        """Whatever the batch cannot settle, such as a resample that is separated or lacks a term, runs on its own."""
        cohort, estimate = self.full.cohort, self.full.estimate
        events = weights @ cohort.diseased
        possible = (events > 0) & (events < weights.sum(axis=1))
        shared, theta = np.zeros(len(weights), dtype=bool), np.tile(estimate.theta, (len(weights), 1))
        if self.batched and possible.any():
            objective = replace(estimate.objective, weights=weights[possible])
            hessian = estimate.solution.hessian.repeat(possible.sum(), axis=0) if objective.costly else None
            solution = newton(objective, theta[possible], hessian, tolerance=ROUGH_TOLERANCE, most_steps=30)
            shared[possible] = solution.converged & overlap_proved(objective.matrix, solution)
            theta[possible] = solution.theta
        alone = {int(member): self.run_workflow(weights[member]) for member in np.flatnonzero(possible & ~shared)}
        return Refits(shared, theta, {member: refit for member, refit in alone.items() if refit})

    def logits(self, refits: Refits) -> Floats:
        """For every patient of the cohort, under each model that succeeded."""
        logits = np.empty((len(refits.shared), len(self.full.cohort)))
        if refits.shared.any():
            logits[refits.shared] = self.full.estimate.objective.matrix.times(refits.theta[refits.shared])
        for member, refit in refits.own.items():
            logits[member] = refit.logits(self.full.candidates)
        return logits[refits.succeeded]

    def run_workflow(self, weights: Floats) -> Refit | None:
        """The whole procedure on one resample, from the candidates. None if it cannot be fitted."""
        checkpoint()
        sample = self.full.candidates.take(np.arange(len(weights)).repeat(weights.astype(np.intp)))
        checkpoint()
        try:
            return self.workflow.refit(sample)
        except (Refusal, ArithmeticError, np.linalg.LinAlgError):
            return None


def bootstrap_weights(rows: int, count: int, random: np.random.Generator) -> Floats:
    """How often each patient is drawn, in each of `count` samples with replacement."""
    draws = random.integers(rows, size=(count, rows)) + rows * np.arange(count)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(count, rows).astype(float)

"""Repeating the whole fitting procedure on resamples, each given as a vector of row weights."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats
from ..design.design import Design
from ..design.learning import learn_design
from ..errors import Refusal
from ..model.estimation import estimate
from ..model.fitting import Fit, fit
from ..model.prediction import logits_of
from ..progress import checkpoint
from ..solvers.newton import ROUGH_TOLERANCE, newton
from ..solvers.separation import overlap_proved

MOST_IN_BATCH = 64
MOST_IN_SLOW_BATCH = 16  # progress is reported batch by batch
BATCH_CELLS = 2**16
FEWEST_PARALLEL_CELLS = 10_000  # a smaller fit is mostly Python, so threads only queue for the GIL


@dataclass(frozen=True, eq=False)
class Refits:
    """A batch of resamples' models. `shared` ones use the full fit's design; the others learnt their own."""

    shared: Flags
    theta: Floats
    own: dict[int, tuple[Design, Floats]]

    @property
    def succeeded(self) -> Flags:
        succeeded = self.shared.copy()
        succeeded[list(self.own)] = True
        return succeeded


class Resampler:
    def __init__(self, full: Fit) -> None:
        self.recipe = replace(full.model.recipe, solver="newton", alpha=None, iterations=None, stop_below=None)
        if full.model.training.method == "firth":
            self.recipe = replace(self.recipe, penalty="firth", strength=None)
        self.plain = self.recipe.method == "maximum-likelihood"
        self.full = fit(full.cohort, self.recipe) if self.plain and self.recipe != full.model.recipe else full
        most = MOST_IN_BATCH if self.plain else MOST_IN_SLOW_BATCH
        self.batch_size = min(max(BATCH_CELLS // len(full.cohort), 1), most)
        self.parallel = self.plain or len(full.cohort) * len(full.model.theta) >= FEWEST_PARALLEL_CELLS

    def refit(self, weights: Floats) -> Refits:
        """Maximum likelihood ignores scaling, so the batch can share a design and start from the full fit.

        Any other method, and any resample that is separated or lacks a term, goes through `estimate` on its own.
        """
        cohort, found = self.full.cohort, self.full.estimate
        events = weights @ cohort.diseased
        possible = (events > 0) & (events < weights.sum(axis=1))
        shared, theta = np.zeros(len(weights), dtype=bool), np.tile(found.theta, (len(weights), 1))
        if self.plain and possible.any():
            objective = replace(found.objective, weights=weights[possible])
            hessian = found.solution.hessian.repeat(possible.sum(), axis=0) if objective.costly else None
            solution = newton(objective, theta[possible], hessian, tolerance=ROUGH_TOLERANCE, most_steps=30)
            shared[possible] = solution.converged & overlap_proved(objective.matrix, solution)
            theta[possible] = solution.theta
        alone = {int(member): self._refit_alone(weights[member]) for member in np.flatnonzero(possible & ~shared)}
        return Refits(shared, theta, {member: model for member, model in alone.items() if model})

    def logits(self, refits: Refits) -> Floats:
        """For every patient of the cohort, under each model that succeeded."""
        logits = np.empty((len(refits.shared), len(self.full.cohort)))
        if refits.shared.any():
            logits[refits.shared] = self.full.estimate.objective.matrix.times(refits.theta[refits.shared])
        for member, (design, theta) in refits.own.items():
            logits[member] = logits_of(design, theta, self.full.cohort.columns)
        return logits[refits.succeeded]

    def _refit_alone(self, weights: Floats) -> tuple[Design, Floats] | None:
        checkpoint()
        design = self.full.model.design
        sample = self.full.cohort.take(np.arange(len(weights)).repeat(weights.astype(np.intp)))
        checkpoint()
        try:
            found = estimate(
                sample, learn_design(sample, design.terms, design.knots, self.recipe.penalised), self.recipe
            )
        except (Refusal, ArithmeticError, np.linalg.LinAlgError):
            return None
        return (found.design, found.theta) if found.converged and np.isfinite(found.theta).all() else None


def bootstrap_weights(rows: int, count: int, random: np.random.Generator) -> Floats:
    """How often each patient is drawn, in each of `count` samples with replacement."""
    draws = random.integers(rows, size=(count, rows)) + rows * np.arange(count)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(count, rows).astype(float)

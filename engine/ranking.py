"""Patients in order of risk. One sort gives the AUC, the ROC curve and the best cut-off, for a batch of models."""

from functools import cached_property

import numpy as np

from .arrays import Flags, Floats, Indices
from .progress import checkpoint

SURE = 1e-12  # a cut-off stays this far from 0 and 1


class Ranking:
    """Every array has one row per model and one column per patient, lowest risk first."""

    def __init__(self, logits: Floats, diseased: Flags) -> None:
        checkpoint()
        self.order = logits.argsort(axis=1)
        checkpoint()
        self._flat_order = self.order + logits.shape[1] * np.arange(len(logits))[:, None]
        self.logits = logits.take(self._flat_order)
        self.diseased, self._outcomes = diseased.take(self.order), diseased
        # Identical patients can get logits that differ in the last digit; they are still tied.
        self.starts_group = np.ones(logits.shape, dtype=bool)
        self.starts_group[:, 1:] = self.logits[:, 1:] - self.logits[:, :-1] > 1e-12

    def split(self, weights: Floats | None) -> tuple[Floats, Floats]:
        """The weight of each patient as a case and as a control."""
        checkpoint()
        ordered = 1.0 if weights is None else weights.take(self._flat_order)
        cases = self.diseased * ordered
        return cases, ordered - cases

    def prevalences(self, weights: Floats | None) -> Floats:
        if weights is None:
            return np.full(len(self.logits), self._outcomes.mean())
        return np.asarray(weights @ self._outcomes / weights.sum(axis=1))

    def below(self, weights: Floats) -> Floats:
        """For each patient, the weight of those ranked lower, with ties counting half."""
        checkpoint()
        through = weights.cumsum(axis=1)
        below: Floats = through - weights / 2
        tied, first, last, sizes = self._ties
        below.put(tied, ((through.take(first) - weights.take(first) + through.take(last)) / 2).repeat(sizes))
        return below

    @cached_property
    def _ties(self) -> tuple[Indices, Indices, Indices, Indices]:
        """The flat places of all tied patients, and each tied group's first place, last place and size."""
        starts = self.starts_group.ravel()
        ends = np.append(starts[1:], True)
        first, last = np.flatnonzero(starts & ~ends), np.flatnonzero(ends & ~starts)
        return np.flatnonzero(~(starts & ends)), first, last, last - first + 1

    def auc(self, cases: Floats, controls: Floats) -> Floats:
        return np.asarray(np.vecdot(cases, self.below(controls)) / (cases.sum(axis=1) * controls.sum(axis=1)))

    def overlaps(self, cases: Floats, controls: Floats) -> Flags:
        """Whether some case ranks below a control and some control below a case."""

        def ends(weights: Floats) -> tuple[Floats, Floats]:
            present, models = weights > 0, np.arange(len(weights))
            return self.logits[models, present.argmax(axis=1)], self.logits[
                models, -1 - present[:, ::-1].argmax(axis=1)
            ]

        (lowest_case, highest_case), (lowest_control, highest_control) = ends(cases), ends(controls)
        return (lowest_case + 1e-12 < highest_control) & (lowest_control + 1e-12 < highest_case)

    def rates(self, cases: Floats, controls: Floats) -> tuple[Floats, Floats]:
        """Sensitivity and specificity if each patient were the first to be called positive."""
        missed, cleared = cases.cumsum(axis=1), controls.cumsum(axis=1)
        return 1 - (missed - cases) / missed[:, -1:], (cleared - controls) / cleared[:, -1:]

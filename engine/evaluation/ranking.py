"""Patients in order of risk. One sort gives the AUC, the ROC curve and the best cut-off, for a batch of models."""

import numpy as np

from ..arrays import Flags, Floats
from ..model.recipe import CutoffRule
from ..solvers.objective import sigmoid

SURE = 1e-12  # a cut-off stays this far from 0 and 1


class Ranking:
    """Every array has one row per model and one column per patient, lowest risk first."""

    def __init__(self, logits: Floats, diseased: Flags) -> None:
        self.order = logits.argsort(axis=1)
        self._flat_order = self.order + logits.shape[1] * np.arange(len(logits))[:, None]
        self.logits = logits.take(self._flat_order)
        self.diseased = diseased.take(self.order)
        # Identical patients can get logits that differ in the last digit; they are still tied.
        self.starts_group = np.ones(logits.shape, dtype=bool)
        self.starts_group[:, 1:] = self.logits[:, 1:] - self.logits[:, :-1] > 1e-12

    def split(self, weights: Floats | None) -> tuple[Floats, Floats]:
        """The weight of each patient as a case and as a control."""
        ordered = 1.0 if weights is None else weights.take(self._flat_order)
        cases = self.diseased * ordered
        return cases, ordered - cases

    def below(self, weights: Floats) -> Floats:
        """For each patient, the weight of those ranked lower, with ties counting half."""
        through: Floats = weights.cumsum(axis=1)
        if self.starts_group.all():
            return through - weights / 2
        starts = np.flatnonzero(self.starts_group)
        sizes = np.diff(starts, append=weights.size)
        middle: Floats = (through.take(starts) - weights.take(starts) + through.take(starts + sizes - 1)) / 2
        return middle.repeat(sizes).reshape(weights.shape)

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

    def cutoffs(self, rule: CutoffRule, weights: Floats | None = None) -> Floats:
        """A learnt cut-off lies midway between the risks on either side of it, as in R's pROC."""
        if rule.kind == "fixed":
            return np.full(len(self.logits), rule.value)
        cases, controls = self.split(weights)
        sensitivity, specificity = self.rates(cases, controls)
        if rule.kind == "youden":
            merit = np.round(sensitivity + specificity, 12)
        else:
            merit = np.where(sensitivity >= rule.value - 1e-12, specificity, -1)
        first = np.where(self.starts_group, merit, -1).argmax(axis=1)
        positive, present = np.arange(cases.shape[1]) >= first[:, None], cases + controls > 0
        lower = self.logits.max(axis=1, where=present & ~positive, initial=-np.inf)
        upper = self.logits.min(axis=1, where=present & positive, initial=np.inf)
        return np.clip((sigmoid(lower) + sigmoid(upper)) / 2, SURE, 1 - SURE)

"""The measures of performance. One declared in METRICS is resampled, tabulated and written to JSON."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..i18n import N_
from ..progress import checkpoint
from ..ranking import Ranking
from ..solvers.objective import sigmoid
from ..solvers.recalibration import fit_intercept, fit_line
from .calibration import Smoother
from .roc import mean_and_error, ranked_placements

Measures = dict[str, Floats]  # by name; the first axis runs over the models of a batch


class Scores:
    """A batch of models' logits for the same patients, with all that does not depend on how those are weighted."""

    def __init__(self, logits: Floats, diseased: Flags, smoother: Smoother | None = None) -> None:
        self.logits, self.diseased = logits, diseased
        self.ranking = Ranking(logits, diseased)
        checkpoint()
        self.risks = sigmoid(logits)
        self.smoother = smoother or Smoother(self.ranking.logits[0])
        self.squared_error = (self.risks - diseased) ** 2
        self.cells = self.smoother.cells(logits, diseased)


class Sample:
    """Scores and calls under one weighting of the patients per model.

    The models marked `calibrated` are maximum-likelihood fits to these very weights.
    """

    def __init__(
        self, scores: Scores, positive: Flags, weights: Floats | None = None, calibrated: Flags | None = None
    ) -> None:
        self.scores, self.positive, self.weights = scores, positive, weights
        self.uncalibrated = np.ones(len(positive), dtype=bool) if calibrated is None else ~calibrated
        self.cases, self.controls = scores.ranking.split(weights)
        self.events, self.others = self.cases.sum(axis=1), self.controls.sum(axis=1)

    def measures(self) -> Measures:
        """METRICS, and what the curves and the table of calls are made from."""
        scores, measures = self.scores, {}
        for name, metric in METRICS.items():
            checkpoint()
            measures[name] = metric.measure(self)
        counts = scores.smoother.counts(scores.cells, self.weights)
        return measures | {
            "sensitivity": self.total(self.positive & scores.diseased) / self.events,
            "specificity": self.total(~(self.positive | scores.diseased)) / self.others,
            "observed": scores.smoother.observed(counts),
            "counts": counts,
        }

    def total(self, values: Floats | Flags) -> Floats:
        return np.asarray(values.sum(axis=1) if self.weights is None else np.vecdot(values, self.weights))

    @cached_property
    def intercept(self) -> Floats:
        intercepts = np.zeros(len(self.positive))
        if (unknown := self.uncalibrated).any():
            intercepts[unknown] = fit_intercept(*self._regression(unknown))
        return intercepts

    @cached_property
    def line(self) -> Floats:
        """Per model, a and b of the best a + b·logit. There are none if the outcomes' logits do not overlap."""
        lines = np.where(self.uncalibrated[:, None], np.nan, [0.0, 1.0])
        unknown = self.uncalibrated
        if unknown.any() and (unknown := unknown & self.scores.ranking.overlaps(self.cases, self.controls)).any():
            solution = fit_line(*self._regression(unknown))
            lines[unknown] = np.where(solution.converged[:, None], solution.theta, np.nan)
        return lines

    def _regression(self, models: Flags) -> tuple[Floats, Flags, Floats | None, bool]:
        weights = None if self.weights is None else self.weights[models]
        return self.scores.logits[models], self.scores.diseased, weights, len(models) > 1


@dataclass(frozen=True)
class Metric:
    title: str
    measure: Callable[[Sample], Floats]
    # The standard error for one unweighted model, given each row's patient if patients repeat.
    error: Callable[[Sample, Indices | None], float] | None = None
    limits: tuple[float, float] = (-math.inf, math.inf)


def _auc_error(sample: Sample, patients: Indices | None) -> float:
    ranking = sample.scores.ranking
    in_order = None if patients is None else patients[ranking.order[0]]
    return mean_and_error(ranked_placements(ranking), ranking.diseased[0], in_order)[1]


def _slope_error(sample: Sample, patients: Indices | None) -> float:
    logits, (shift, slope) = sample.scores.logits[0], sample.line[0]
    risks = sigmoid(shift + slope * logits)
    variance = risks * (1 - risks)
    centred = logits - variance @ logits / variance.sum() if variance.sum() > 0 else logits
    return _coefficient_error(centred, risks, sample.scores.diseased, patients)


def _intercept_error(sample: Sample, patients: Indices | None) -> float:
    risks = sigmoid(sample.scores.logits[0] + sample.intercept[0])
    return _coefficient_error(np.ones(len(risks)), risks, sample.scores.diseased, patients)


def _coefficient_error(term: Floats, risks: Floats, diseased: Flags, patients: Indices | None) -> float:
    """Wald's for a term that is orthogonal to the others; the sandwich estimate over patients if they repeat."""
    information = float((risks * (1 - risks)) @ term**2)
    if not information > 0:
        return math.nan
    if patients is None:
        return 1 / math.sqrt(information)
    return float(np.linalg.norm(np.bincount(patients, term * (diseased - risks)))) / information


def _observed_to_expected(sample: Sample) -> Floats:
    return np.asarray(sample.events / np.maximum(sample.total(sample.scores.risks), 1e-100))


def _ratio_error(sample: Sample, patients: Indices | None) -> float:
    """By the delta method, from each patient's share in the difference between observed and expected."""
    ratio, scores = float(_observed_to_expected(sample)[0]), sample.scores
    residuals = scores.diseased - ratio * scores.risks[0]
    spread = np.linalg.norm(residuals if patients is None else np.bincount(patients, residuals))
    return ratio * float(spread / sample.events[0])


METRICS = {
    "auc": Metric(N_("AUC"), lambda s: s.scores.ranking.auc(s.cases, s.controls), _auc_error, (0, 1)),
    "slope": Metric(N_("Calibration slope"), lambda s: s.line[:, 1], _slope_error),
    "intercept": Metric(N_("Calibration intercept"), lambda s: s.intercept, _intercept_error),
    "observed_to_expected": Metric(
        N_("Observed to expected (O:E)"), _observed_to_expected, _ratio_error, (0, math.inf)
    ),
    "brier": Metric(N_("Brier score"), lambda s: s.total(s.scores.squared_error) / (s.events + s.others), None, (0, 1)),
}


def mean_over_models(batches: list[Measures]) -> Measures:
    """Each measure's mean over the models for which it is defined."""

    def mean(values: Floats) -> Floats:
        defined = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.asarray(values.sum(axis=0, where=defined) / defined.sum(axis=0))

    return {name: mean(np.concatenate([batch[name] for batch in batches])) for name in batches[0]}

"""Every measure of how well predictions match outcomes: in a batch for resampling, and in full for one model."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..progress import checkpoint
from ..ranking import Ranking
from ..solvers.objective import sigmoid
from ..solvers.recalibration import fit_intercept, fit_line
from .calibration import RiskGroups, Smoother, risk_groups
from .confusion import Confusion
from .roc import RocCurve, auc_interval, roc_curve

# The columns of a row of measures. The calibration curve fills the rest.
AUC, BRIER, SLOPE, INTERCEPT, SENSITIVITY, SPECIFICITY, CURVE = range(7)
THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True, eq=False)
class Performance:
    """NaN stands for a figure that is not defined for these patients."""

    auc: float
    auc_low: float
    auc_high: float
    brier: float
    slope: float
    intercept: float
    confusion: Confusion
    predicted: Floats  # the calibration curve
    observed: Floats

    @property
    def sensitivity(self) -> float:
        return self.confusion.sensitivity.value

    @property
    def specificity(self) -> float:
        return self.confusion.specificity.value

    @property
    def ppv(self) -> float:
        return self.confusion.ppv.value

    @property
    def npv(self) -> float:
        return self.confusion.npv.value

    @property
    def accuracy(self) -> float:
        return self.confusion.accuracy.value

    def moved_to(self, measures: Floats) -> Self:
        """The same patients with other estimates. The AUC's interval moves with it.

        An AUC near 1 has a narrow interval for that reason alone, so it widens as a proportion's would.
        """
        auc, brier, slope, intercept, sensitivity, specificity = measures[:CURVE].tolist()
        reach = max(self.auc - self.auc_low, self.auc_high - self.auc)
        if reach > 0:
            reach *= math.sqrt(max(auc * (1 - auc) / (self.auc * (1 - self.auc)), 1))
        auc, low, high = np.clip([auc, auc - reach, auc + reach], 0, 1).tolist()
        return replace(
            self,
            auc=auc,
            auc_low=low,
            auc_high=high,
            brier=min(max(brier, 0), 1),
            slope=slope,
            intercept=intercept,
            confusion=self.confusion.with_rates(sensitivity, specificity),
            observed=np.clip(measures[CURVE:], 0, 1),
        )


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit at each of THRESHOLDS. Treating nobody is always zero."""

    model: Floats
    treat_all: Floats


@dataclass(frozen=True, eq=False)
class Assessment:
    performance: Performance
    roc: RocCurve
    groups: RiskGroups
    decision: DecisionCurve
    smoother: Smoother
    measures: Floats


class Scores:
    """A batch of models' logits for the same patients, to be measured under any weighting of them."""

    def __init__(self, logits: Floats, diseased: Flags, smoother: Smoother | None = None) -> None:
        self.logits, self.diseased = logits, diseased
        self.ranking = Ranking(logits, diseased)
        checkpoint()
        self.risks = sigmoid(logits)
        self.smoother = smoother or Smoother(self.ranking.logits[0])
        self._squared_error = (self.risks - diseased) ** 2
        self._cells = self.smoother.cells(logits, diseased)

    def measure(self, positive: Flags, weights: Floats | None = None, calibrated: Flags | None = None) -> Floats:
        """A row per model. Those marked `calibrated` are maximum-likelihood fits to these very weights."""
        cases, controls = self.ranking.split(weights)
        events, others = cases.sum(axis=1), controls.sum(axis=1)

        def total(values: Floats | Flags) -> Floats:
            return np.asarray(values.sum(axis=1) if weights is None else np.vecdot(values, weights))

        rows = np.empty((len(self.logits), CURVE))
        rows[:, AUC] = self.ranking.auc(cases, controls)
        rows[:, BRIER] = total(self._squared_error) / (events + others)
        rows[:, SENSITIVITY] = total(positive & self.diseased) / events
        rows[:, SPECIFICITY] = total(~(positive | self.diseased)) / others
        rows[:, SLOPE], rows[:, INTERCEPT] = 1, 0
        checkpoint()

        unknown = np.ones(len(rows), dtype=bool) if calibrated is None else ~calibrated
        if unknown.any():
            rough, kept = len(rows) > 1, None if weights is None else weights[unknown]
            rows[unknown, INTERCEPT] = fit_intercept(self.logits[unknown], self.diseased, kept, rough)
            rows[unknown, SLOPE] = np.nan
            unknown &= self.ranking.overlaps(cases, controls)
            if unknown.any():
                line = fit_line(
                    self.logits[unknown], self.diseased, None if weights is None else weights[unknown], rough
                )
                rows[unknown, SLOPE] = np.where(line.converged, line.theta[:, 1], np.nan)
        return np.hstack([rows, self.smoother.observed(self._cells, weights)])


def assess(logits: Floats, diseased: Flags, cutoff: Floats | float, fitted_here: bool) -> Assessment:
    """One model on one set of patients. The cut-off may differ from patient to patient, as it does between folds."""
    scores = Scores(logits[None], diseased)
    ranking, positive = scores.ranking, scores.risks >= cutoff
    measures = scores.measure(positive)[0]
    checkpoint()
    performance = Performance(
        *auc_interval(ranking),
        brier=float(measures[BRIER]),
        slope=float(measures[SLOPE]),
        intercept=float(measures[INTERCEPT]),
        confusion=Confusion.count(positive[0], diseased),
        predicted=scores.smoother.predicted,
        observed=np.clip(measures[CURVE:], 0, 1),
    )
    checkpoint()
    risks, outcomes = sigmoid(ranking.logits[0]), ranking.diseased[0]
    groups, decision = risk_groups(risks, outcomes, fitted_here), _decision_curve(risks, outcomes)
    return Assessment(performance, roc_curve(ranking), groups, decision, scores.smoother, measures)


def _decision_curve(sorted_risks: Floats, diseased: Flags) -> DecisionCurve:
    count, harm = len(diseased), THRESHOLDS / (1 - THRESHOLDS)
    cases_before = np.append(0, diseased.cumsum())
    untreated = sorted_risks.searchsorted(THRESHOLDS)

    def benefit(found: Floats, treated: Indices | int) -> Floats:
        return (found - (treated - found) * harm) / count

    everybody = np.full(len(harm), cases_before[-1])
    return DecisionCurve(benefit(everybody - cases_before[untreated], count - untreated), benefit(everybody, count))

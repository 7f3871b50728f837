"""How well one model's predictions match the outcomes: its figures with their intervals, and its curves."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..model.inference import Z
from ..progress import checkpoint
from ..solvers.objective import logit, sigmoid
from .calibration import RiskGroups, RiskHistogram, Smoother, risk_groups, risk_histogram
from .confusion import Confusion, Interval, wilson
from .metrics import METRICS, Measures, Sample, Scores
from .roc import RocCurve, roc_curve

THRESHOLDS = np.arange(1, 100) / 100
HARM = THRESHOLDS / (1 - THRESHOLDS)  # of a false alarm, in units of one case found
AT_CUTOFF = ("sensitivity", "specificity", "ppv", "npv", "accuracy")


@dataclass(frozen=True, eq=False)
class Performance:
    """Every key of `figures` is also an attribute: `auc`, `auc_low`, `slope`, `sensitivity`. NaN is undefined."""

    estimates: dict[str, Interval]  # by the names of METRICS
    confusion: Confusion
    predicted: Floats  # the calibration curve
    observed: Floats
    support: Floats  # how many independent patients each point of the curve is worth

    @property
    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, (value, low, high) in self.estimates.items():
            figures |= {name: value} | ({f"{name}_low": low, f"{name}_high": high} if METRICS[name].error else {})
        return figures | {name: getattr(self.confusion, name).value for name in AT_CUTOFF}

    def __getattr__(self, name: str) -> float:
        if name.startswith("_") or name not in (figures := self.figures):
            raise AttributeError(name)
        return figures[name]

    @property
    def band(self) -> tuple[Floats, Floats]:
        """Pointwise limits of the calibration curve."""
        points = zip(self.support.tolist(), self.observed.tolist(), strict=True)
        _share, low, high = np.array([wilson(size * share, size * (1 - share)) for size, share in points]).T
        return low, high


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit at each of THRESHOLDS. Treating nobody is always zero."""

    model: Floats
    treat_all: Floats
    apparent: Floats | None = None  # if `model` is corrected for optimism


@dataclass(frozen=True, eq=False)
class Assessment:
    performance: Performance
    roc: RocCurve
    groups: RiskGroups
    decision: DecisionCurve
    histogram: RiskHistogram
    smoother: Smoother
    measures: Measures
    errors: dict[str, float]  # standard errors

    def moved_to(self, measures: Measures, auc_error: float, widening: float = 1) -> Self:
        """The same patients with estimates from resampling. Each interval moves with its estimate.

        `widening` multiplies the errors of the AUC and the slope, which vary with the resamples' models too.
        """
        estimates = _estimates(measures, self.errors | {"slope": widening * self.errors["slope"]})
        estimates["auc"] = logit_interval(estimates["auc"].value, widening * auc_error)
        performance = replace(
            self.performance,
            estimates=estimates,
            confusion=self.performance.confusion.with_rates(
                float(measures["sensitivity"]), float(measures["specificity"])
            ),
            observed=np.clip(measures["observed"], 0, 1),
        )
        return replace(self, performance=performance, measures=measures)


def assess(
    logits: Floats, diseased: Flags, cutoff: Floats | float, fitted_here: bool, patients: Indices | None = None
) -> Assessment:
    """One model on one set of patients. The cut-off may differ from row to row, as it does between folds.

    `patients` says whose each row is, if some have several: see `clusters_of`.
    """
    scores = Scores(logits[None], diseased)
    sample, smoother = Sample(scores, scores.risks >= cutoff), scores.smoother
    measures = {name: values[0, ...] for name, values in sample.measures().items()}
    errors = {name: metric.error(sample, patients) for name, metric in METRICS.items() if metric.error}
    rows_per_patient = 1.0 if patients is None else len(patients) / len(np.unique(patients))
    checkpoint()
    performance = Performance(
        _estimates(measures, errors),
        replace(Confusion.count(sample.positive[0], diseased), rows_per_patient=rows_per_patient),
        smoother.predicted,
        np.clip(measures["observed"], 0, 1),
        smoother.support(measures["counts"]) / rows_per_patient,
    )
    checkpoint()
    risks, outcomes = sigmoid(scores.ranking.logits[0]), scores.ranking.diseased[0]
    return Assessment(
        performance,
        roc_curve(scores.ranking),
        risk_groups(risks, outcomes, fitted_here, rows_per_patient),
        _decision_curve(risks, outcomes),
        risk_histogram(risks, outcomes),
        smoother,
        measures,
        errors,
    )


def logit_interval(share: float, error: float) -> Interval:
    """Symmetric in log-odds, so that it stays inside 0 to 1 and reaches further towards the middle."""
    if not (0 < share < 1 and error > 1e-12):
        return Interval(share, math.nan, math.nan)
    low, high = sigmoid(logit(share) + np.array([-Z, Z]) * error / (share * (1 - share))).tolist()
    return Interval(share, low, high)


def _estimates(measures: Measures, errors: dict[str, float]) -> dict[str, Interval]:
    """An error of zero, as for the AUC of a perfect or a constant ranking, gives no interval."""
    estimates = {}
    for name, metric in METRICS.items():
        reach = Z * errors[name] if errors.get(name, 0) > 1e-12 else math.nan
        estimates[name] = Interval(*np.clip(measures[name] + np.array([0, -reach, reach]), *metric.limits).tolist())
    return estimates


def _decision_curve(sorted_risks: Floats, diseased: Flags) -> DecisionCurve:
    count, cases_before = len(diseased), np.append(0, diseased.cumsum())
    untreated = sorted_risks.searchsorted(THRESHOLDS)

    def benefit(cases: Floats, treated: Indices | int) -> Floats:
        return (cases - (treated - cases) * HARM) / count

    everybody = np.full(len(HARM), cases_before[-1])
    return DecisionCurve(benefit(everybody - cases_before[untreated], count - untreated), benefit(everybody, count))

"""Coefficients in the file's own units, with their intervals and tests. NaN stands for "not defined here"."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..design.terms import Term
from .model import Model, Profile

Z = 1.959963984540054  # every interval is 95%


@dataclass(frozen=True)
class LogOdds:
    """A log odds ratio. `low` and `high` bound the odds ratio itself."""

    estimate: float
    se: float = math.nan
    p: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def odds_ratio(self) -> float:
        return _exp(self.estimate)


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    freedom: int

    @property
    def p(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.freedom, self.statistic)) if self.freedom > 0 else math.nan


@dataclass(frozen=True)
class FitStatistics:
    likelihood_ratio: ChiSquare | None
    aic: float
    nagelkerke: float


def has_inference(model: Model) -> bool:
    """Shrunken, rescaled, unfinished and ambiguous coefficients have no honest p-values or intervals."""
    rescaled = any(adjustment.kind == "recalibrated" for adjustment in model.adjustments)
    return model.training.converged and not (model.recipe.penalised or rescaled or model.training.several_peaks)


def log_odds(model: Model, contrast: Floats, profile: Profile | None = None, step: float = 1) -> LogOdds:
    """Inference on `step` times contrast·θ: by Wald's method, unless its profile is given."""
    estimate = step * float(contrast @ model.theta)
    if not has_inference(model):
        return LogOdds(estimate)
    se = abs(step) * math.sqrt(max(float(contrast @ model.covariance @ contrast), 0))
    if profile:
        low, high, deviance = (math.nan if value is None else value for value in vars(profile).values())
        low, high = (step * low, step * high) if step > 0 else (step * high, step * low)
        return LogOdds(estimate, se, two_sided_p(math.sqrt(deviance)), _exp(low), _exp(high))
    p = two_sided_p(estimate / se) if se else math.nan
    return LogOdds(estimate, se, p, _exp(estimate - Z * se), _exp(estimate + Z * se))


def coefficients(model: Model) -> dict[Term, LogOdds]:
    terms, change = model.design.to_own_units()
    profiles = model.training.profiles or [None] * len(terms)
    return {term: log_odds(model, row, profile) for term, row, profile in zip(terms, change, profiles, strict=True)}


def joint_test(model: Model, terms: list[Term]) -> ChiSquare | None:
    """Wald's test that all these terms of the design are zero."""
    if not terms or not has_inference(model):
        return None
    rows = [model.design.terms.index(term) for term in terms]
    theta = model.theta[rows]
    return ChiSquare(float(theta @ np.linalg.solve(model.covariance[np.ix_(rows, rows)], theta)), len(rows))


def variance_inflation(model: Model) -> dict[Term, float]:
    """Per term, from the correlations between the coefficients, as rms::vif does."""
    if not has_inference(model):
        return {}
    covariance = model.covariance[1:, 1:]
    factors = np.linalg.inv(covariance).diagonal() * covariance.diagonal()
    return dict(zip(model.design.terms[1:], factors.tolist(), strict=True))


def null_log_likelihood(prevalence: float) -> float:
    """Per patient, of the model that gives everybody the prevalence."""
    return prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)


def fit_statistics(model: Model) -> FitStatistics:
    training = model.training
    null = training.rows * null_log_likelihood(training.events / training.rows)
    ratio = 2 * (training.log_likelihood - null)
    nagelkerke = (1 - _exp(-ratio / training.rows)) / -math.expm1(2 * null / training.rows)
    statistic = training.penalised_ratio if training.method == "firth" else max(ratio, 0)
    test = ChiSquare(statistic, len(model.theta) - 1) if has_inference(model) and statistic is not None else None
    return FitStatistics(test, 2 * (training.freedom - training.log_likelihood), nagelkerke)


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _exp(value: float) -> float:
    return math.inf if value > 709 else math.exp(value)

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
    denominator: float | None = None  # after imputation, statistic / freedom follows F with these degrees below

    @property
    def p(self) -> float:
        from scipy.special import chdtrc, fdtrc

        if self.freedom <= 0:
            return math.nan
        if self.denominator:
            return float(fdtrc(self.freedom, self.denominator, self.statistic / self.freedom))
        return float(chdtrc(self.freedom, self.statistic))


@dataclass(frozen=True)
class FitStatistics:
    likelihood_ratio: ChiSquare | None
    aic: float
    nagelkerke: float


def has_inference(model: Model) -> bool:
    """Shrunken, rescaled, unfinished and ambiguous coefficients have no honest p-values or intervals."""
    rescaled = any(adjustment.kind == "recalibrated" for adjustment in model.adjustments)
    training = model.fitted
    return bool(training and training.converged and not (model.recipe.penalised or rescaled or training.several_peaks))


def log_odds(model: Model, contrast: Floats, profile: Profile | None = None, step: float = 1) -> LogOdds:
    """Inference on `step` times contrast·θ: by Wald's method, unless its profile is given."""
    estimate = step * float(contrast @ model.theta)
    if not has_inference(model):
        return LogOdds(estimate)
    se = abs(step) * math.sqrt(max(float(contrast @ model.require_covariance() @ contrast), 0))
    if profile:
        low, high, deviance = (math.nan if value is None else value for value in vars(profile).values())
        low, high = (step * low, step * high) if step > 0 else (step * high, step * low)
        return LogOdds(estimate, se, two_sided_p(math.sqrt(deviance)), _exp(low), _exp(high))
    p, reach = two_sided_p(estimate / se) if se else math.nan, Z * se
    if se and (freedom := _imputed(model, contrast[None])[1]):
        from scipy.special import stdtr, stdtrit

        p, reach = 2 * float(stdtr(freedom, -abs(estimate) / se)), float(stdtrit(freedom, 0.975)) * se
    return LogOdds(estimate, se, p, _exp(estimate - reach), _exp(estimate + reach))


def coefficients(model: Model) -> dict[Term, LogOdds]:
    terms, change = model.design.to_own_units()
    profiles = (model.fitted and model.fitted.profiles) or [None] * len(terms)
    return {term: log_odds(model, row, profile) for term, row, profile in zip(terms, change, profiles, strict=True)}


def joint_test(model: Model, terms: list[Term]) -> ChiSquare | None:
    """Wald's test that all these terms of the design are zero. After imputation it is the D1 test."""
    if not terms or not has_inference(model):
        return None
    rows = [model.design.terms.index(term) for term in terms]
    theta, pooling, within = model.theta[rows], model.training.pooling, model.require_covariance()
    within = (within - pooling.between if pooling else within)[np.ix_(rows, rows)]
    lost, freedom = _imputed(model, np.eye(len(model.theta))[rows])
    return ChiSquare((1 - lost) * float(theta @ np.linalg.solve(within, theta)), len(rows), freedom)


def variance_inflation(model: Model) -> dict[Term, float]:
    """Per term, from the correlations between the coefficients, as rms::vif does."""
    if not has_inference(model):
        return {}
    covariance = model.require_covariance()[1:, 1:]
    factors = np.linalg.inv(covariance).diagonal() * covariance.diagonal()
    return dict(zip(model.design.terms[1:], factors.tolist(), strict=True))


def null_log_likelihood(prevalence: float) -> float:
    """Per patient, of the model that gives everybody the prevalence."""
    return prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)


def likelihood_ratio(model: Model) -> float:
    """χ² against the intercept alone, for any method. Imputed values are not evidence, so their share is taken off."""
    training = model.training
    ratio = 2 * (training.log_likelihood - training.rows * null_log_likelihood(training.events / training.rows))
    return max(ratio, 0) * (1 - _imputed_slopes(model)[0])


def fit_statistics(model: Model) -> FitStatistics:
    training = model.training
    null = training.rows * null_log_likelihood(training.events / training.rows)
    ratio = 2 * (training.log_likelihood - null)
    nagelkerke = (1 - _exp(-ratio / training.rows)) / -math.expm1(2 * null / training.rows)
    statistic, test = training.penalised_ratio if training.method == "firth" else max(ratio, 0), None
    # The likelihood takes a patient's repeated rows for independent evidence.
    if has_inference(model) and statistic is not None and training.patients == training.rows:
        lost, freedom = _imputed_slopes(model)
        test = ChiSquare((1 - lost) * statistic, len(model.theta) - 1, freedom)
    return FitStatistics(test, 2 * (training.freedom - training.log_likelihood), nagelkerke)


def missing_information(model: Model, contrast: Floats) -> float:
    """The share of the information on contrast·θ that the gaps have cost."""
    return _imputed(model, contrast[None])[0]


def _imputed(model: Model, contrasts: Floats) -> tuple[float, float | None]:
    """What the gaps have cost these contrasts, and the degrees of freedom left: None where nothing was imputed."""
    training = model.training
    if not (training.pooling and training.converged):
        return 0, None
    lost = training.pooling.missing_information(model.require_covariance(), contrasts)
    return lost, training.pooling.freedom(lost, max(training.patients - len(model.theta), 1), len(contrasts))


def _imputed_slopes(model: Model) -> tuple[float, float | None]:
    return _imputed(model, np.eye(len(model.theta))[1:]) if model.training.pooling else (0, None)


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def _exp(value: float) -> float:
    return math.inf if value > 709 else math.exp(value)

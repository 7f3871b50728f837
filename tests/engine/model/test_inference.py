import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from engine.errors import Refusal
from engine.model.fitting import fit
from engine.model.inference import fit_statistics, variance_inflation
from engine.model.prediction import predict, risks
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic, clinic_cohort, cohort_of, column, draw, from_r, logit_fit


@pytest.fixture(scope="module")
def model():
    return fit(clinic_cohort(), Workflow(Recipe())).model


@pytest.fixture(scope="module")
def peer():
    return logit_fit(pd.get_dummies(clinic().drop(columns="y"), drop_first=True), clinic().y)


def codes(model, values):
    codes = [finding.code for finding in predict(model, values).findings]
    return [code for code in codes if code not in ("not_validated", "close_call")]


def test_odds_ratios_match_statsmodels(model, peer):
    assert_allclose(column(model, "odds_ratio"), np.exp(peer.params))
    assert_allclose(column(model, "p"), peer.pvalues, rtol=1e-5)
    assert_allclose(np.transpose([column(model, "low"), column(model, "high")]), np.exp(peer.conf_int()), rtol=1e-6)


def test_fit_statistics_match_statsmodels_and_rms(model, peer):
    found, rms = fit_statistics(model), from_r()["rms"]
    assert_allclose([found.aic, found.likelihood_ratio.p], [peer.aic, peer.llr_pvalue], rtol=1e-6)
    assert_allclose([found.nagelkerke, found.likelihood_ratio.statistic], [rms["nagelkerke"], rms["ratio"]])
    assert_allclose(list(variance_inflation(model).values()), rms["vif"], rtol=1e-6)


def test_patient_intervals_match_statsmodels(model, peer):
    found = risks(model, clinic_cohort().columns)
    expected = peer.get_prediction().summary_frame()[["predicted", "ci_lower", "ci_upper"]]
    assert_allclose(np.transpose([found.probability, found.low, found.high]), expected, rtol=1e-6)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_penalised_fits_get_no_p_values(penalty):
    model = fit(clinic_cohort(), Workflow(Recipe(penalty=penalty, strength=12))).model
    assert np.isnan([column(model, "p"), column(model, "low")]).all()
    assert fit_statistics(model).likelihood_ratio is None and not variance_inflation(model)


def test_ridge_counts_effective_degrees_of_freedom():
    x, y = draw(100, 4)
    found = fit(cohort_of(x, y), Workflow(Recipe(strength=10)))
    terms, risk = np.column_stack([np.ones(100), (x - x.mean(axis=0)) / x.std(axis=0)]), expit(found.logits())
    information = terms.T * (risk * (1 - risk)) @ terms
    freedom = np.trace(np.linalg.solve(information + np.diag([0, 10, 10, 10, 10]), information))
    assert fit_statistics(found.model).aic == pytest.approx(2 * freedom - 2 * np.log(np.where(y, risk, 1 - risk)).sum())


def test_values_never_seen_in_training_are_called_out(model):
    assert codes(model, [60, 3, 1, 2]) == []
    assert codes(model, [160, 3, 1, 2]) == codes(model, [60, 3, 0.5, 2]) == ["out_of_range"]


def test_an_unusual_combination_of_ordinary_values_is_called_out():
    x, y = draw(300, 2)
    model = fit(cohort_of({"a": x[:, 0], "b": x[:, 0] + x[:, 1] / 10_000}, y), Workflow(Recipe())).model
    assert codes(model, [0.3, 0.32]) == [] and codes(model, [0.3, 0.12]) == ["unusual_combination"]


def test_one_third_value_in_a_large_cohort_is_not_overlooked():
    x, y = draw(50_000, 1)
    x = (x > 0.2) * 2.0
    x[123] = 1
    assert codes(fit(cohort_of(x, y), Workflow(Recipe())).model, [1]) == []


def test_values_that_overflow_are_refused():
    with pytest.raises(Refusal, match="too large"):
        predict(fit(clinic_cohort("age"), Workflow(Recipe(degree=3))).model, [1e200])


@pytest.mark.parametrize("others", [np.linspace(3, 9, 99), np.arange(99) < 9])
def test_a_value_that_would_drown_the_others_is_named(others):
    with pytest.raises(Refusal, match="“glucose” holds 13800138000"):
        fit(cohort_of({"glucose": np.append(others, 13800138000)}, np.arange(100) % 2), Workflow(Recipe()))


@pytest.mark.parametrize(
    ("predictors", "message"),
    [(np.ones((6, 2)), "No predictor varies"), (draw(6, 7)[0], "7 terms"), (np.arange(6) * 1e200, "too large")],
)
def test_cohorts_that_cannot_be_fitted_are_refused(predictors, message):
    with pytest.raises(Refusal, match=message):
        fit(cohort_of(predictors, np.arange(6) % 2), Workflow(Recipe()))


@pytest.mark.parametrize(
    "choices",
    [
        {"degree": 7},
        {"strength": -1},
        {"strength": np.nan},
        {"penalty": "firth", "strength": 1},
        {"penalty": "lasso", "solver": "gd"},
        {"solver": "adam"},
        {"alpha": 0.1},
        {"iterations": 0},
        {"interactions": (("a", "a"),)},
    ],
)
def test_contradictory_recipes_are_refused(choices):
    with pytest.raises(Refusal):
        Recipe(**choices)

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from engine.errors import Refusal
from engine.evaluation.external import at_prevalence, evaluate, recalibrated
from engine.evaluation.verdict import external_findings, external_verdict
from engine.model.findings import fit_findings
from engine.model.fitting import fit
from engine.model.prediction import risks
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, column, draw, logit_fit

X, Y = draw(300, 3, strength=2)
NEW_X, NEW_Y = draw(500, 3, seed=1, strength=1, intercept=-1)


@pytest.fixture(scope="module")
def model():
    return fit(cohort_of(X, Y), Workflow(Recipe())).model


@pytest.fixture(scope="module")
def new_logits():
    params = logit_fit(X, Y).params
    return params[0] + NEW_X @ params[1:]


def test_the_frozen_model_is_measured_on_the_new_patients(model, new_logits):
    external = evaluate(model, cohort_of(NEW_X, NEW_Y))
    assert external.assessment.performance.auc == pytest.approx(roc_auc_score(NEW_Y, new_logits))
    assert external.assessment.performance.slope == pytest.approx(logit_fit(new_logits, NEW_Y).params[1])
    assert external.out_of_range == (NEW_X.clip(X.min(axis=0), X.max(axis=0)) != NEW_X).any(axis=1).sum()


@pytest.mark.parametrize(("shift", "heading"), [(0, "too extreme"), (1, "too low"), (-1, "too high")])
def test_the_verdict_names_the_direction_of_the_error(model, shift, heading):
    x = draw(4000, 3, seed=2)[0]
    logits = logit(risks(model, list(x.T)).probability)
    y = np.random.default_rng(0).random(len(x)) < expit(logits.mean() + 0.6 * (logits - logits.mean()) + shift)
    assert external_verdict(evaluate(model, cohort_of(x, y)))[1].heading == f"Probabilities are {heading}"


def test_an_intercept_that_hardly_moves_the_mean_risk_does_not_lead_the_verdict(model):
    x = 4 * draw(20_000, 3, seed=2)[0] - 3 * X.mean(axis=0)
    predicted = risks(model, list(x.T)).probability
    y = np.random.default_rng(0).random(len(x)) < expit(0.7 * logit(predicted) - 0.25)
    external = evaluate(model, cohort_of(x, y))
    assert external.assessment.performance.intercept < -0.2 and abs(y.mean() - predicted.mean()) < 0.04
    assert external_verdict(external)[1].heading == "Probabilities are too extreme"


def test_a_backwards_ranking_is_never_flipped(model, new_logits):
    external = evaluate(model, cohort_of(NEW_X, 1 - NEW_Y))
    assert external.assessment.performance.auc == pytest.approx(1 - roc_auc_score(NEW_Y, new_logits))
    assert external_findings(external)[0].code == "worse_than_chance"
    with pytest.raises(Refusal, match="backwards"):
        recalibrated(external)


def test_recalibration_matches_statsmodels_with_intervals_no_narrower(model, new_logits):
    cohort = cohort_of(NEW_X, NEW_Y)
    adjusted = recalibrated(evaluate(model, cohort))
    found, expected = risks(adjusted, cohort.columns), logit_fit(new_logits, NEW_Y).get_prediction().summary_frame()
    assert_allclose(found.probability, expected.predicted, rtol=1e-6)
    assert (found.low < expected.ci_lower).all() and (found.high > expected.ci_upper).all()
    assert np.isnan(column(adjusted, "p")).all() and fit_findings(adjusted)[0].code == "adjusted"


def test_a_stated_prevalence_follows_bayes_rule_however_often_it_is_changed(model):
    before = risks(model, list(X.T)).probability
    after = risks(at_prevalence(at_prevalence(model, 0.3), 0.02), list(X.T)).probability
    assert_allclose(logit(after) - logit(before), logit(0.02) - logit(Y.mean()))
    with pytest.raises(Refusal, match="between 0 and 1"):
        at_prevalence(model, 5)

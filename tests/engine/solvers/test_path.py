import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from engine.errors import Refusal
from engine.model.fitting import fit
from engine.solvers.folds import stratified_folds, stratified_holdout
from engine.workflow.recipe import DEFAULT_SEED, Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, draw


@pytest.mark.parametrize(("penalty", "rows", "width"), [("ridge", 83, 6), ("lasso", 83, 6), ("ridge", 1500, 55)])
def test_cross_validated_loss_and_path_match_scikit_learn(penalty, rows, width):
    x, y = draw(rows, width)
    found = fit(cohort_of(x, y), Workflow(Recipe(penalty=penalty)))
    search, x = found.estimate.search, (x - x.mean(axis=0)) / x.std(axis=0)
    folds = stratified_folds(y == 1, 10, np.random.default_rng(DEFAULT_SEED))
    options = {"solver": "newton-cholesky"} if penalty == "ridge" else {"solver": "saga", "l1_ratio": 1}
    for candidate in (search.best, 12, 29):
        peer = LogisticRegression(C=1 / search.strengths[candidate], tol=1e-9, max_iter=9999, random_state=0, **options)
        risks = np.empty(rows)
        for held in folds == np.arange(10)[:, None]:
            risks[held] = peer.fit(x[~held], y[~held]).predict_proba(x[held])[:, 1]
        assert search.loss[candidate] == pytest.approx(log_loss(y, risks), abs=1e-6)
        assert_allclose(search.thetas[candidate, 1:], peer.fit(x, y).coef_[0], atol=1e-4)
    assert found.model.training.strength == search.strengths[search.loss.argmin()]


def test_the_lasso_path_starts_where_the_first_term_enters():
    thetas = fit(cohort_of(*draw(200, 5)), Workflow(Recipe(penalty="lasso"))).estimate.search.thetas
    assert not thetas[0, 1:].any() and thetas[1, 1:].any()


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_copies_of_a_patient_share_a_fold(penalty):
    """Otherwise noise would look predictable, and the weakest penalty would win."""
    cohort = cohort_of(*draw(40, 30, strength=0)).take(np.arange(40).repeat(3))
    assert fit(cohort, Workflow(Recipe(penalty=penalty))).estimate.search.best < 10


def test_one_event_is_too_few_to_choose_lambda():
    with pytest.raises(Refusal, match="at least two patients"):
        fit(cohort_of(draw(30, 2)[0], np.arange(30) == 3), Workflow(Recipe(penalty="ridge")))


def test_divisions_are_stratified():
    diseased, random = np.arange(103) < 27, np.random.default_rng(0)
    folds, held = stratified_folds(diseased, 10, random), stratified_holdout(diseased, 0.2, random)
    assert [np.ptp(np.bincount(folds[group])) for group in (diseased, ~diseased, slice(None))] == [1, 1, 1]
    assert (held.sum(), held[diseased].sum()) == (21, 5)

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from engine.design.learning import learn_design
from engine.design.terms import plan_terms
from engine.errors import Refusal
from engine.model.fitting import fit
from engine.solvers import path
from engine.solvers.folds import stratified_folds, stratified_holdout
from engine.solvers.objective import Objective, signs_of
from engine.solvers.path import LambdaSearch, search_lambda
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
        peer = LogisticRegression(alpha=search.strengths[candidate], tol=1e-9, max_iter=9999, random_state=0, **options)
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


def searched(x, y, penalty):
    """The search, with the standardised terms and the folds that it used."""
    cohort = cohort_of(x, y)
    matrix = learn_design(cohort, *plan_terms(cohort, 1, (), ()), penalised=True).matrix
    folds = stratified_folds(cohort.diseased, 10, np.random.default_rng(0))
    search = search_lambda(Objective(matrix, signs_of(cohort.diseased)), penalty, folds)
    return search, matrix.at(np.arange(len(y)))[1:].T, folds


def ten_effects(rows, width, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width))
    return x, random.random(rows) < expit(x[:, :10].sum(axis=1))


@pytest.mark.parametrize(("penalty", "rows", "width"), [("lasso", 60, 90), ("ridge", 60, 90), ("ridge", 200, 70)])
def test_a_wide_search_matches_scikit_learn(penalty, rows, width):
    x, y = ten_effects(rows, width)
    search, x, folds = searched(x, y, penalty)
    options = {"solver": "newton-cholesky"} if penalty == "ridge" else {"solver": "saga", "l1_ratio": 1}
    peer = LogisticRegression(alpha=search.strengths[-1], tol=1e-8, max_iter=99999, random_state=0, **options)
    risks = np.empty(rows)
    for held in folds == np.arange(10)[:, None]:
        risks[held] = peer.fit(x[~held], y[~held]).predict_proba(x[held])[:, 1]
    assert search.loss[-1] == pytest.approx(log_loss(y, risks), abs=1e-5)
    assert_allclose(search.thetas[-1, 1:], peer.fit(x, y).coef_[0], atol=2e-4)


@pytest.mark.parametrize("kind", ["numbers", "many patients", "rare marks", "copied columns"])
def test_the_whole_wide_path_meets_the_conditions_for_its_optimum(kind, monkeypatch):
    monkeypatch.setattr(path, "PATIENCE", np.inf)
    x, y = ten_effects(500, 70) if kind == "many patients" else ten_effects(50, 120)
    x = {"rare marks": 1.0 * (x > 1.3), "copied columns": np.hstack([x, x[:, :20]])}.get(kind, x)
    search, x, _folds = searched(x, y, "lasso")
    slopes = search.thetas[:, 1:]
    pull = (y - expit(search.thetas[:, :1] + slopes @ x.T)) @ x / len(y)
    strength = search.strengths[:, None] / len(y)
    assert len(slopes) == 30 and (np.abs(pull) < strength + 5e-5).all()
    assert_allclose(pull[slopes != 0], (strength * np.sign(slopes))[slopes != 0], atol=5e-5)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_ending_the_path_early_keeps_the_choice(penalty, monkeypatch):
    cohorts = [ten_effects(80, 70, seed) for seed in range(4)]
    early = [searched(*cohort, penalty)[0] for cohort in cohorts]
    monkeypatch.setattr(path, "PATIENCE", np.inf)
    assert [search.best for search in early] == [searched(*cohort, penalty)[0].best for cohort in cohorts]
    assert max(len(search.strengths) for search in early) < 30


def test_the_one_error_choice_is_the_strongest_within_the_best_ones_error():
    loss, error = np.array([0.7, 0.56, 0.52, 0.5, 0.51]), np.array([0.3, 0.1, 0, 0.03, 0])
    search = LambdaSearch(np.geomspace(16, 1, 5), loss, error, np.zeros((5, 2)), 10)
    assert (search.best, search.within_one_error) == (3, 2)

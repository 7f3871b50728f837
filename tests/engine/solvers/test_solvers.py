import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures

from engine.model.findings import fit_findings
from engine.model.fitting import fit
from engine.solvers.firth_cost import firth_point
from engine.solvers.objective import Objective, log_loss
from engine.solvers.steps import positive_inverse
from engine.workflow.recipe import Recipe
from engine.workflow.trace import Trace
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic_cohort, cohort_of, column, draw, from_r, logit_fit


def test_derivatives_match_numerical_ones():
    plain = fit(cohort_of(*draw(40, 3)), Workflow(Recipe())).estimate.objective
    weights = np.random.default_rng(0).integers(3, size=(1, 40)).astype(float)
    problem = Objective(plain.matrix, plain.signs, weights, ridge=2)
    theta = np.array([0.2, 0.5, -0.4, 0.3])
    expected = approx_fprime(theta, lambda t: firth_point(problem, t).cost)
    assert_allclose(firth_point(problem, theta).gradient, expected, atol=1e-5)
    point = problem.evaluate(theta[None], curvature=True)
    hessian = point.hessian[0] + np.diag([0, 2, 2, 2]) / weights.sum()
    assert_allclose(point.gradient[0], approx_fprime(theta, lambda t: problem.evaluate(t[None]).cost[0]), atol=1e-6)
    assert_allclose(hessian, approx_fprime(theta, lambda t: problem.evaluate(t[None]).gradient[0]), atol=1e-6)


@pytest.mark.parametrize("logit", [-1e300, -800, -30, 0, 30, 800, 1e300])
def test_loss_is_exact_at_extreme_logits(logit):
    loss, first, second = log_loss(np.array([[logit]], float), np.ones(1), None, curvature=True)
    expected = np.logaddexp(0, logit), expit(logit), expit(logit) * expit(-logit)
    assert_allclose([loss[0], first[0, 0], second[0, 0]], expected, rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize("solver", ["newton", "gd", "tnc", "bfgs"])
def test_every_solver_matches_statsmodels_and_streams_a_falling_cost(solver):
    x, y = draw(200, 3)
    trace, expected = Trace(), logit_fit(x, y)
    model = fit(cohort_of(x, y), Workflow(Recipe(solver=solver)), trace).model
    assert_allclose(column(model), expected.params, rtol=1e-6)
    assert_allclose(column(model, "se"), expected.bse, rtol=1e-6)
    costs = [step.cost for step in trace.steps]
    assert len(costs) > 3 and (np.diff(costs) < 1e-12).all()
    assert costs[-1] == pytest.approx(-expected.llf / 200)


@pytest.mark.parametrize("kind", ["plain", "rare outcome", "sorted", "heavy tails", "wide"])
def test_large_cohorts_match_statsmodels(kind):
    x, y = draw(45_000, 40 if kind == "wide" else 8, intercept=-7 if kind == "rare outcome" else 0)
    if kind == "sorted":
        x, y = x[y.argsort()], np.sort(y)
    if kind == "heavy tails":
        x[:, 0] = np.random.default_rng(1).standard_cauchy(len(y))
    model, expected = fit(cohort_of(x, y), Workflow(Recipe())).model, logit_fit(x, y)
    assert_allclose((column(model) - expected.params) / expected.bse, 0, atol=1e-6)
    assert_allclose(column(model, "se"), expected.bse, rtol=1e-5)


@pytest.mark.parametrize("penalty", ["none", "firth"])
def test_an_extreme_outlier_on_the_right_side_barely_matters(penalty):
    x, y = draw(200, 2, strength=2)
    expected = column(fit(cohort_of(x[1:], y[1:]), Workflow(Recipe(penalty=penalty))).model)
    x[0, 0], y[0] = 1e5, 1
    model = fit(cohort_of(x, y), Workflow(Recipe(penalty=penalty))).model
    assert not fit_findings(model)
    assert_allclose(column(model), expected, rtol=1e-4)


def test_gradient_descent_takes_the_textbooks_steps():
    x, y = draw(50, 2)
    terms, theta = np.column_stack([np.ones(50), x]), np.zeros(3)
    for _step in range(25):
        theta -= 1e-5 * (terms.T @ (expit(terms @ theta) - y) + 2 * theta * [0, 1, 1]) / 50
    model = fit(
        cohort_of(x, y), Workflow(Recipe(solver="gd", alpha=1e-5, iterations=25, strength=2, standardize=False))
    ).model
    assert_allclose(column(model), theta)
    assert (model.training.converged, model.training.iterations) == (False, 25)


def test_gradient_descent_stops_at_the_first_cost_below_the_target():
    trace = Trace()
    fit(clinic_cohort(), Workflow(Recipe(solver="gd", alpha=0.1, stop_below=0.55)), trace)
    assert trace.steps[-1].cost < 0.55 <= trace.steps[-2].cost


def test_too_large_a_step_is_explained_with_one_that_works():
    model = fit(clinic_cohort(), Workflow(Recipe(solver="gd", alpha=1e300))).model
    assert np.isfinite(model.theta).all() and "too large" in fit_findings(model)[0].message
    assert fit(clinic_cohort(), Workflow(Recipe(solver="gd", alpha=model.training.safe_alpha))).model.training.converged


@pytest.mark.parametrize(("penalty", "strength"), [("ridge", 20), ("lasso", 12)])
def test_penalties_match_glmnet(penalty, strength):
    model = fit(clinic_cohort(), Workflow(Recipe(penalty=penalty, strength=strength))).model
    assert_allclose(column(model), from_r()["glmnet"][f"{penalty}_{strength}"], rtol=1e-6)


@pytest.mark.parametrize("solver", ["newton", "gd", "tnc", "bfgs"])
def test_ridge_on_raw_polynomial_terms_matches_scikit_learn(solver):
    x = np.random.default_rng(0).uniform(-1, 1, (118, 2))
    y = np.hypot(*x.T) < np.random.default_rng(1).normal(0.75, 0.15, 118)
    terms = PolynomialFeatures(6, include_bias=False).fit_transform(x)
    expected = LogisticRegression(alpha=1, solver="newton-cholesky", tol=1e-12).fit(terms, y)
    model = fit(cohort_of(x, y), Workflow(Recipe(degree=6, strength=1, standardize=False, solver=solver))).model
    assert_allclose(column(model), [*expected.intercept_, *expected.coef_[0]], atol=1e-6)


@pytest.mark.parametrize(("rows", "width", "strength"), [(25, 80, 0.02), (25, 80, 2), (300, 40, 4), (40_000, 12, 1000)])
def test_lasso_meets_the_conditions_for_its_optimum(rows, width, strength):
    x, y = draw(rows, width)
    found = fit(cohort_of(x, y), Workflow(Recipe(penalty="lasso", strength=strength)))
    residual, slopes = y - expit(found.logits()), column(found.model)[1:]
    pull = residual @ ((x - x.mean(axis=0)) / x.std(axis=0)) / strength
    assert 0 < np.count_nonzero(slopes) < min(rows, width)
    assert_allclose(pull[slopes != 0], np.sign(slopes[slopes != 0]), atol=1e-6)
    assert np.abs(pull).max() < 1 + 1e-6 and abs(residual.mean()) < 1e-9


@pytest.mark.parametrize("scale", [1, 30, 1000])
@pytest.mark.parametrize("kind", [None, bool, float])
def test_the_loss_of_many_patients_is_exact(kind, scale):
    random = np.random.default_rng(0)
    logits, signs = scale * random.normal(size=(3, 2003)), random.choice([-1.0, 1], 2003)
    weights = kind and random.integers(3, size=logits.shape).astype(kind)
    loss, first, second = log_loss(logits, signs, weights, curvature=True)
    counts = 1 if kind is None else weights
    assert_allclose(loss, (counts * np.logaddexp(0, logits * signs)).sum(axis=1), rtol=1e-13)
    assert_allclose(first, counts * signs * expit(logits * signs), atol=1e-15)
    assert_allclose(second, counts * expit(logits) * expit(-logits), atol=1e-15)


@pytest.mark.parametrize("noise", [1, 1e-3, 0])
def test_a_large_wide_cohort_is_exact_and_loses_only_a_redundant_term(noise):
    """The search for redundant terms starts in single precision here."""
    x, y = draw(12_000, 100)
    x[:, -1] = x[:, 0] + x[:, 1] + noise * np.random.default_rng(1).normal(size=len(y))
    model, expected = fit(cohort_of(x, y), Workflow()).model, logit_fit(x if noise else x[:, :-1], y)
    assert_allclose((column(model) - expected.params) / expected.bse, 0, atol=1e-6)
    assert_allclose(column(model, "se"), expected.bse, rtol=1e-5)


@pytest.mark.parametrize("size", [5, 320])
def test_positive_inverse(size):
    matrix = np.cov(np.random.default_rng(0).normal(size=(size, 2 * size)))
    assert_allclose(positive_inverse(matrix) @ matrix, np.eye(size), atol=1e-10)
    with pytest.raises(np.linalg.LinAlgError):
        positive_inverse(matrix - np.eye(size))

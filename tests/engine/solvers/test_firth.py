import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_breast_cancer

from engine.design import matrix as matrix_module
from engine.design.learning import learn_design
from engine.design.terms import plan_terms
from engine.explain.effects import effects
from engine.model import fitting
from engine.model.findings import fit_findings
from engine.model.fitting import fit
from engine.model.inference import fit_statistics
from engine.solvers import profiles as profiles_module
from engine.solvers.firth import highest_peak, nearest_peak
from engine.solvers.objective import Objective, signs_of
from engine.solvers.profiles import profiles
from engine.workflow.recipe import Recipe
from engine.workflow.trace import Trace
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, column, draw, from_r, separated_clinic


def test_matches_brglm2_and_logistf():
    model, brglm2, logistf = fit(separated_clinic(), Workflow(Recipe())).model, from_r()["brglm2"], from_r()["logistf"]
    assert model.training.method == "firth"
    assert_allclose(column(model)[1:], brglm2["estimate"][1:], atol=1e-6)
    assert_allclose(column(model, "se"), brglm2["se"], rtol=1e-6)
    assert_allclose(column(model), logistf["flic"], atol=1e-5)
    for side in ("low", "high"):
        assert_allclose(np.log(column(model, side)[1:]), logistf[side][1:], rtol=1e-5)
    assert_allclose(column(model, "p")[1:], logistf["p"][1:], rtol=1e-5)
    assert fit_statistics(model).likelihood_ratio.statistic == pytest.approx(logistf["ratio"])


def test_a_two_by_two_table_gets_half_a_patient_added_to_each_cell():
    exposed, diseased = np.repeat([[1, 1], [0, 1], [0, 0]], [5, 3, 7], axis=0).T
    found = fit(cohort_of(exposed, diseased), Workflow(Recipe()))
    assert column(found.model, "odds_ratio")[1] == pytest.approx(5.5 * 7.5 / (0.5 * 3.5))
    assert expit(found.logits()).mean() == pytest.approx(8 / 15)


def test_walds_interval_stands_in_only_where_it_is_close_to_the_profiles(monkeypatch):
    cohort = cohort_of(*draw(20_000, 2))
    wald = fit(cohort, Workflow(Recipe(penalty="firth"))).model
    monkeypatch.setattr(fitting, "NEARLY_QUADRATIC", 0)
    profiled = fit(cohort, Workflow(Recipe(penalty="firth"))).model
    assert any(profile is None for profile in wald.training.profiles[1:]) and all(profiled.training.profiles[1:])
    for side in ("low", "high"):
        assert (np.abs(np.log(column(wald, side) / column(profiled, side))) < 0.03 * column(wald, "se")).all()


def test_a_step_limit_leaves_the_fit_unconverged():
    trace = Trace()
    training = fit(separated_clinic(), Workflow(Recipe(penalty="firth", iterations=2)), trace).model.training
    assert not training.converged and [step.iteration for step in trace.steps] == [0, 1, 2]


def test_several_peaks_withhold_intervals_and_say_so():
    """On the Wisconsin diagnostic data, logistf and brglm2 stop at different peaks, and neither is the highest."""
    found = fit(cohort_of(*load_breast_cancer(return_X_y=True)), Workflow(Recipe()))
    assert found.model.training.converged
    assert [finding.code for finding in fit_findings(found.model)] == ["separation", "several_peaks"]
    assert np.isnan(column(found.model, "p")).all() and np.isnan(column(found.model, "low")).all()
    first = effects(found)[0].contrasts[0]
    assert math.isnan(first.multivariable.p) and first.univariable.p < 0.001


def test_one_predictor_reaches_the_highest_point_of_a_fine_grid():
    grid = np.stack(np.meshgrid(np.linspace(-6, 6, 61), np.sinh(np.linspace(-8, 8, 161)) / 100), axis=-1).reshape(-1, 2)
    for seed in range(25):
        random = np.random.default_rng(seed)
        x = random.standard_cauchy(20) ** 3
        y = x + random.normal(size=20) > 0
        found = fit(cohort_of(x, y), Workflow(Recipe(penalty="firth")), profiles=False)
        terms, estimate = (
            np.array([np.ones(20), x]),
            found.model.design.to_own_units()[1] @ found.estimate.solution.theta[0],
        )
        logits = np.vstack([grid, estimate]) @ terms
        information = (terms * (expit(logits) * expit(-logits))[:, None]) @ terms.T
        heights = np.linalg.slogdet(information)[1] / 2 - np.logaddexp(0, logits * (1 - 2 * y)).sum(axis=1)
        assert heights[-1] > heights.max() - 1e-6 or found.model.training.several_peaks, seed


def likelihood_of(x, y):
    cohort = cohort_of(x, y)
    matrix = learn_design(cohort, *plan_terms(cohort, 1, (), ()), penalised=False).matrix
    return Objective(matrix, signs_of(cohort.diseased))


def penalised_cost(theta, terms, y):
    logits = theta @ terms
    information = (terms * (expit(logits) * expit(-logits))[..., None, :]) @ terms.T
    return np.logaddexp(0, logits * (1 - 2 * y)).sum(axis=-1) - np.linalg.slogdet(information)[1] / 2


@pytest.mark.parametrize("kind", ["eventless level", "separating number", "several blocks"])
def test_profile_limits_have_the_stated_deviance_by_scipy(kind, monkeypatch):
    x, y = draw(400, 3)
    if kind == "separating number":
        y = (x[:, 0] > np.median(x[:, 0])).astype(int)
    else:
        ward = np.arange(400) % 5
        x, y = {"x": x[:, 0], "ward": np.array(list("abcde"))[ward]}, y * (ward != 3)
    if kind == "several blocks":
        monkeypatch.setattr(matrix_module, "BLOCK_ROWS", (100, 100))
        monkeypatch.setattr(profiles_module, "FEWEST_PARALLEL_CELLS", 0)
    likelihood = likelihood_of(x, y)
    terms, best = likelihood.matrix.at(np.arange(400)), highest_peak(likelihood).solution
    theta = best.theta[0]

    def deviance(term, value):
        rest = np.delete(theta, term)
        for held in np.linspace(theta[term], value, 10)[1:]:
            lowest = minimize(lambda rest, held=held: penalised_cost(np.insert(rest, term, held), terms, y), rest)
            rest = lowest.x
        return 2 * (lowest.fun - penalised_cost(theta, terms, y))

    for term, (low, high, at_zero) in enumerate(profiles(likelihood, best, np.eye(len(theta))[1:], 2), start=1):
        assert low < theta[term] < high
        assert_allclose([deviance(term, value) for value in (low, high, 0)], [4, 4, at_zero], atol=1e-4)


def test_a_weighted_climb_from_the_cohorts_peak_equals_a_fit_to_the_resample():
    x, y = draw(150, 3)
    x[:, 0] = y * (np.arange(150) % 4 == 0)
    likelihood, drawn = likelihood_of(x, y), np.random.default_rng(0).integers(150, size=150)
    weighted = replace(likelihood, weights=np.bincount(drawn, minlength=150)[None].astype(float))
    quick = nearest_peak(weighted, highest_peak(likelihood).solution.theta[0])
    resample = Objective(likelihood.matrix.take(drawn), likelihood.signs[drawn])
    assert quick.converged[0] and quick.iterations < 12
    assert_allclose(quick.theta, highest_peak(resample).solution.theta, atol=1e-3)


@pytest.mark.parametrize(("share_revealed", "withheld"), [(1, True), (0.2, False)])
def test_only_complete_separation_with_many_terms_goes_unprofiled(share_revealed, withheld):
    x, y = draw(1200, 80)
    x[:, 0] = y * (np.arange(1200) < share_revealed * 1200)
    likelihood = likelihood_of(x, y)
    limits = profiles(likelihood, highest_peak(likelihood).solution, np.eye(81)[2:3], 2)
    assert np.isnan(limits).all() if withheld else np.isfinite(limits).all()


def deviances_at_the_limits(seed):
    """For 40 patients and two strong predictors, from the lowest point of a fine grid over the other coefficients."""
    x, y = draw(40, 2, seed, strength=20)
    likelihood = likelihood_of(x, y)
    terms, best = likelihood.matrix.at(np.arange(len(y))), highest_peak(likelihood).solution
    axis = np.sinh(np.linspace(-6, 6, 101))
    grid, deviances = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2), []
    for (row, _side), value in np.ndenumerate(profiles(likelihood, best, np.eye(3)[1:], 2)[:, :2]):

        def cost(rest, term=row + 1, value=value):
            return np.minimum(penalised_cost(np.insert(rest, term, value, axis=-1), terms, y), 1e6)

        lowest = min(minimize(cost, start).fun for start in grid[cost(grid).argsort()[:8]])
        deviances.append(2 * (lowest - penalised_cost(best.theta[0], terms, y)))
    return np.array(deviances)


def test_a_small_separated_cohorts_interval_is_not_cut_short_by_a_false_hollow(monkeypatch):
    assert_allclose(deviances_at_the_limits(23), 4, atol=1e-3)
    monkeypatch.setattr(profiles_module, "MOST_RESTARTED_WORK", 0)
    assert deviances_at_the_limits(23).min() < 3.9

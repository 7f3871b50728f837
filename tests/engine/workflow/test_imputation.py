from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from benchmarks.simulation_gaps import SCENARIOS, ridge_coverage, simulate
from engine.cohort.gaps import gaps_of
from engine.errors import Refusal
from engine.model.fitting import fit, fit_subset
from engine.model.inference import coefficients, fit_statistics, joint_test, likelihood_ratio
from engine.workflow.gaps import Gaps
from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, column, draw, logit_fit
from tests.engine.workflow.gapped import flagged, gapped


def terms(copy):
    *numbers, stage = copy.columns
    return np.column_stack([*numbers, stage == 1, stage == 2])


def rubin(fits):
    """The pooled estimates, and the covariance within and between copies."""
    estimates = np.array([each.params for each in fits])
    within = np.mean([each.cov_params() for each in fits], axis=0)
    return estimates.mean(axis=0), within, (1 + 1 / len(fits)) * np.cov(estimates.T)


def test_the_copies_are_pooled_by_rubins_rules():
    fitted = fit(gapped(120), Workflow(gaps=Gaps(imputations=6)))
    estimates, within, between = rubin([logit_fit(terms(copy), copy.diseased) for copy in fitted.completions])
    errors = np.sqrt(np.diag(within + between))
    lost, complete = np.diag(between) / errors**2, 120 - 8
    freedom = 1 / (lost**2 / 5 + (complete + 3) / (complete + 1) / complete / (1 - lost))
    np.testing.assert_allclose(column(fitted.model), estimates, atol=1e-7)
    np.testing.assert_allclose(column(fitted.model, "se"), errors, rtol=1e-4)
    np.testing.assert_allclose(column(fitted.model, "p"), 2 * stats.t.sf(abs(estimates) / errors, freedom), rtol=1e-3)
    high = estimates + stats.t.ppf(0.975, freedom) * errors
    np.testing.assert_allclose(np.log(column(fitted.model, "high")), high, atol=1e-4)

    stage = np.s_[-2:, -2:]
    increase = np.trace(between[stage] @ np.linalg.inv(within[stage])) / 2
    wald = estimates[-2:] @ np.linalg.solve(within[stage], estimates[-2:]) / (1 + increase)
    assert joint_test(fitted.model, list(fitted.model.design.terms[-2:])).statistic == pytest.approx(wald, rel=1e-3)


def test_errors_stay_robust_to_repeated_patients():
    cohort = replace(gapped(240), patients=np.arange(240) // 3, clustered=True)
    fitted = fit(cohort, Workflow(gaps=Gaps(imputations=4)))
    options = {"cov_type": "cluster", "cov_kwds": {"groups": cohort.patients, "use_correction": False}, "disp": False}
    fits = [sm.Logit(cohort.diseased, sm.add_constant(terms(copy))).fit(**options) for copy in fitted.completions]
    _estimates, within, between = rubin(fits)
    np.testing.assert_allclose(column(fitted.model, "se") ** 2, np.diag(within * 80 / 72 + between), rtol=1e-3)


def test_imputed_values_are_ones_that_patients_have_and_follow_the_seed():
    cohort = gapped()
    first, again, other = (fit(cohort, Workflow(Recipe(seed=seed))) for seed in (1, 1, 2))
    assert (first.model.theta == again.model.theta).all() and (first.model.theta != other.model.theta).all()
    assert (len(first.completions), first.model.training.pooling.rows) == (20, cohort.incomplete.sum())
    for copy in first.completions:
        for before, after in zip(cohort.columns, copy.columns, strict=True):
            known = ~gaps_of(before)
            assert (after[known] == before[known]).all() and np.isin(after, before[known]).all()
    assert gaps_of(first.cohort.columns[1]).any()


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(penalty="ridge"),
        Recipe(penalty="lasso"),
        Recipe(penalty="firth"),
        Recipe(degree=2),
        Recipe(strength=2.0, standardize=False),
        Recipe(solver="bfgs"),
        Recipe(splines=("a", "skewed"), interactions=(("b", "stage"), ("smoker", "stage"))),
    ],
)
def test_every_recipe_is_pooled(recipe):
    cohort = gapped(500)
    plain, fitted = (fit(cohort, Workflow(each, gaps=Gaps(imputations=4))) for each in (Recipe(), recipe))
    assert fitted.model.training.converged and fitted.model.training.pooling.between.trace() > 0
    assert np.linalg.eigvalsh(fitted.model.covariance)[0] > 0
    assert np.corrcoef(plain.logits(), fitted.logits())[0, 1] > 0.85


def test_separation_in_some_copies_takes_all_to_firth():
    cohort = gapped(100, 0.05)
    fitted = fit(replace(cohort, diseased=cohort.diseased | (cohort.columns[5] == 2)), Workflow())
    assert {each.method for each in fitted.lessons.estimates} == {"firth"}
    assert fitted.model.training.separation.causes == ("stage: III",)
    assert list(coefficients(fitted.model).values())[-1].low > 1
    assert fit_statistics(fitted.model).likelihood_ratio.p < 0.001


def test_firths_pooled_estimates_are_the_mean_of_each_copys():
    workflow = Workflow(Recipe(penalty="firth"), gaps=Gaps(imputations=4))
    fitted = fit(gapped(80), workflow)
    each = [column(fit(copy, workflow, profiles=False).model) for copy in fitted.completions]
    np.testing.assert_allclose(column(fitted.model), np.mean(each, axis=0), atol=1e-3)
    assert (np.array(fitted.lessons.expansion.cohort.columns) == np.array(fitted.completions[0].columns)).all()


def test_a_held_out_outcome_plays_no_part():
    cohort = gapped()
    held_out = cohort.take(np.arange(200, 300))
    refit = Workflow(selection=Selection(("backward",))).refit(cohort.take(np.arange(200)))
    logits = refit.logits(held_out)
    assert np.isfinite(logits).all() and (logits == refit.logits(replace(held_out, diseased=~held_out.diseased))).all()


def test_a_resample_without_gaps_scores_rows_with_them():
    cohort = gapped()
    assert np.isfinite(Workflow().refit(cohort.take(np.flatnonzero(~cohort.incomplete))).logits(cohort)).all()


def test_imputed_noise_is_no_evidence():
    random, ratios = np.random.default_rng(0), []
    for _cohort in range(25):
        x = np.where(random.random((200, 6)) < 0.3, np.nan, random.normal(size=(200, 6)))
        model = fit(flagged(cohort_of(x, random.random(200) < 0.4)), Workflow(gaps=Gaps(imputations=10))).model
        ratios.append(likelihood_ratio(model))
    assert np.mean(ratios) == pytest.approx(6, abs=1.6)


def test_a_univariable_fit_uses_the_same_imputations():
    fitted = fit(gapped(), Workflow(gaps=Gaps(imputations=5)))
    estimates = rubin([logit_fit(copy.columns[1], copy.diseased) for copy in fitted.completions])[0]
    np.testing.assert_allclose(column(fit_subset(fitted, [1], Recipe()).model), estimates, atol=1e-7)
    assert fit_subset(fitted, [0], Recipe()).model.training.pooling is None


def test_a_sum_of_other_columns_is_set_aside_despite_its_gaps():
    x, y = draw(200, 2)
    x[::5, 0] = np.nan
    total = np.where(np.arange(200) % 7, x.sum(axis=1), np.nan)
    fitted = fit(flagged(cohort_of({"total": total, "a": x[:, 0], "b": x[:, 1]}, y)), Workflow())
    assert fitted.model.training.collinear == ("total",) and fitted.lessons.positions == [1, 2]


def test_a_predictor_measured_in_one_outcome_group_is_refused():
    x, y = draw(200, 2)
    x[y == 0, 1] = np.nan
    with pytest.raises(Refusal, match="“x1” was measured in one outcome group only"):
        fit(flagged(cohort_of(x, y)), Workflow())


def test_empty_and_constant_columns_and_many_levels():
    x, y = draw(600, 1)
    ward = [None if row % 9 == 0 else f"w{row % 40}" for row in range(600)]
    columns = {"x": x[:, 0], "empty": np.full(600, np.nan), "one": np.resize([1, np.nan], 600), "ward": ward}
    fitted = fit(flagged(cohort_of(columns, y)), Workflow(Recipe(strength=1.0)))
    assert fitted.model.training.constant == ("empty", "one")
    assert len({code for copy in fitted.completions for code in copy.columns[1][::9]}) == 40


@pytest.mark.parametrize("scenario", [SCENARIOS[1], SCENARIOS[-1]])
def test_intervals_cover_the_truth(scenario):
    results = simulate(replace(scenario, rows=300), 12, seed=1)
    assert results["pooled"].mean() > 0.89 and 0.92 < results["bedside"].mean() < 0.985
    assert abs(results["auc"].mean()) < 0.04


def test_a_ridges_intervals_allow_for_the_choice_of_its_strength():
    assert 0.93 < ridge_coverage(100, 20, 0.5, cohorts=40, seed=1) < 0.995

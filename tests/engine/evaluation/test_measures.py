import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import chi2
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from engine.errors import Refusal
from engine.evaluation.comparison import compare_logits
from engine.evaluation.confusion import Confusion, wilson
from engine.evaluation.performance import THRESHOLDS, assess
from engine.evaluation.sample_size import riley
from engine.model.fitting import fit, with_cutoff
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic_cohort, cohort_of, from_r, logit_fit


@pytest.fixture(scope="module")
def whole():
    return fit(clinic_cohort(), Workflow(Recipe()))


@pytest.fixture(scope="module")
def age_only():
    """Ages are whole years, so many patients are tied."""
    return fit(clinic_cohort("age"), Workflow(Recipe()))


def assessed(found):
    return assess(found.logits(), found.cohort.diseased, found.model.cutoff, fitted_here=True)


def test_auc_and_delong_match_proc(whole, age_only):
    recorded = from_r()["pROC"]
    for found, key in ((whole, "auc"), (age_only, "auc_of_age")):
        performance = assessed(found).performance
        assert_allclose([performance.auc_low, performance.auc, performance.auc_high], recorded[key])
    paired = compare(age_only, whole).auc
    assert_allclose([paired.p, paired.low, paired.high], [recorded["paired_p"], *recorded["paired_interval"]])


def compare(first, second):
    return compare_logits(first.cohort, first.logits(), second.cohort, second.logits())


def test_models_are_compared_on_the_patients_they_share(whole):
    part = fit(clinic_cohort("age").take(np.arange(0, 300, 2)), Workflow(Recipe()))
    areas = [metrics.roc_auc_score(part.cohort.diseased, logits) for logits in (part.logits(), whole.logits()[::2])]
    comparison = compare(part, whole)
    assert (comparison.rows, comparison.auc.difference) == (150, pytest.approx(areas[1] - areas[0]))
    with pytest.raises(Refusal, match="different outcome in the two models"):
        compare(whole, fit(cohort_of(whole.cohort.columns[0], ~whole.cohort.diseased), Workflow(Recipe())))


def test_roc_curve_matches_scikit_learn_and_each_cutoff_gives_its_point(age_only):
    curve, diseased = assessed(age_only).roc, age_only.cohort.diseased
    false, true, _thresholds = metrics.roc_curve(diseased, age_only.cohort.columns[0], drop_intermediate=False)
    assert_allclose([1 - curve.specificity, curve.sensitivity], [false[::-1], true[::-1]], atol=1e-12)
    assert_allclose(
        (expit(age_only.logits())[diseased] >= curve.cutoffs[:, None]).mean(axis=1), curve.sensitivity, atol=1e-12
    )


def test_youden_matches_proc(whole):
    found = with_cutoff(whole, CutoffRule("youden"))
    performance = assessed(found).performance
    assert_allclose([found.model.cutoff, performance.specificity, performance.sensitivity], from_r()["pROC"]["youden"])


@pytest.mark.parametrize("target", [0.5, 0.9, 1])
def test_a_target_sensitivity_gets_the_best_specificity_that_reaches_it(age_only, target):
    false, true, _thresholds = metrics.roc_curve(age_only.cohort.diseased, age_only.logits(), drop_intermediate=False)
    performance = assessed(with_cutoff(age_only, CutoffRule("sensitivity", target))).performance
    assert performance.sensitivity >= target
    assert performance.specificity == pytest.approx(1 - false[true >= target].min())


@pytest.mark.parametrize(("hits", "misses"), [(0, 9), (3, 40), (12, 0)])
def test_wilson_matches_statsmodels(hits, misses):
    assert_allclose(wilson(hits, misses)[1:], proportion_confint(hits, hits + misses, method="wilson"), atol=1e-12)


def test_confusion_figures_match_scikit_learn_and_statsmodels(whole):
    diseased, positive = whole.cohort.diseased, expit(whole.logits()) >= whole.model.cutoff
    table, found = metrics.confusion_matrix(diseased, positive)[::-1], assessed(whole).performance
    precision, recall, _f, _support = metrics.precision_recall_fscore_support(diseased, positive, average=None)
    assert_allclose([found.npv, found.ppv, found.specificity, found.sensitivity], [*precision, *recall])
    assert found.accuracy == pytest.approx(metrics.accuracy_score(diseased, positive))
    for ratio, cells in ((found.confusion.positive_ratio, table[:, ::-1]), (found.confusion.negative_ratio, table)):
        assert_allclose(ratio, [Table2x2(cells).riskratio, *Table2x2(cells).riskratio_confint()])


def test_empty_cells_give_undefined_figures():
    nobody_called, perfect = Confusion(0, 5, 0, 995), Confusion(5, 0, 0, 5)
    assert math.isnan(nobody_called.ppv.value) and math.isnan(nobody_called.positive_ratio.value)
    assert (perfect.positive_ratio.value, perfect.negative_ratio.value) == (math.inf, 0)
    assert "misses <1" in Confusion(9, 1, 0, 990).in_words()


@pytest.mark.parametrize(("stretch", "shift"), [(1.7, -0.6), (-1, 0), (0.01, 30), (1000, 4000)])
def test_calibration_slope_and_intercept_solve_their_equations(whole, stretch, shift):
    logits, diseased = stretch * whole.logits() + shift, whole.cohort.diseased
    found = assess(logits, diseased, 0.5, fitted_here=False).performance
    assert found.slope == pytest.approx(logit_fit(logits, diseased).params[1])
    assert expit(logits + found.intercept).mean() == pytest.approx(diseased.mean())
    assert found.brier == pytest.approx(metrics.brier_score_loss(diseased, expit(logits)))


def test_a_perfect_ranking_has_no_slope_and_no_interval():
    found = assess(np.linspace(-2, 2, 10), np.arange(10) > 4, 0.5, fitted_here=False).performance
    assert found.auc == 1 and np.isnan([found.slope, found.auc_low]).all()


@pytest.mark.parametrize("shift", [0, -3])
def test_calibration_curve_follows_lowess(whole, shift):
    logits, diseased = whole.logits() + shift, whole.cohort.diseased
    found = assess(logits, diseased, 0.5, fitted_here=False).performance
    expected = sm.nonparametric.lowess(diseased, expit(logits), frac=2 / 3, it=0, xvals=found.predicted)
    assert_allclose(found.observed, expected.clip(0, 1), atol=0.01)


@pytest.mark.parametrize(("fitted_here", "freedom"), [(True, 8), (False, 10)])
def test_hosmer_lemeshow_matches_a_sum_over_tenths(age_only, fitted_here, freedom):
    frame = pd.DataFrame({"risk": expit(age_only.logits()).round(13), "y": age_only.cohort.diseased})
    groups = frame.groupby(pd.qcut(frame.risk, 10))
    size, expected, observed = groups.size(), groups.risk.sum(), groups.y.sum()
    statistic = ((observed - expected) ** 2 * (1 / expected + 1 / (size - expected))).sum()
    found = assess(age_only.logits(), age_only.cohort.diseased, 0.5, fitted_here).groups.hosmer_lemeshow
    assert_allclose([found.statistic, found.p], [statistic, chi2.sf(statistic, freedom)])


def test_net_benefit_matches_counting_at_each_threshold(whole):
    diseased, found = whole.cohort.diseased, assessed(whole).decision
    worth = np.where(diseased, 1, -(THRESHOLDS / (1 - THRESHOLDS))[:, None])
    assert_allclose(found.model, (worth * (expit(whole.logits()) >= THRESHOLDS[:, None])).mean(axis=1), atol=1e-12)
    assert_allclose(found.treat_all, worth.mean(axis=1), atol=1e-12)


def test_riley_matches_pmsampsize():
    for case in from_r()["pmsampsize"]["cases"]:
        size = riley(*case["given"])
        assert [size.for_shrinkage, size.for_optimism, size.for_prevalence] == case["sizes"]
        assert size.needed == max(case["sizes"])
    with pytest.raises(Refusal, match=r"below 0\.750"):
        riley(5, 0.5, 0.8)


def test_calibration_intervals_match_statsmodels(whole):
    logits, diseased = 0.7 * whole.logits() + 0.4, whole.cohort.diseased
    estimates = assess(logits, diseased, 0.5, fitted_here=False).performance.estimates
    offset = sm.GLM(diseased * 1.0, np.ones(len(logits)), sm.families.Binomial(), offset=logits).fit()
    assert_allclose(estimates["slope"][1:], logit_fit(logits, diseased).conf_int()[1], atol=1e-6)
    assert_allclose(estimates["intercept"][1:], offset.conf_int()[0], atol=1e-5)
    assert estimates["observed_to_expected"].value == pytest.approx(diseased.sum() / expit(logits).sum())


def test_the_band_of_a_true_model_holds_the_diagonal_about_95_times_in_100():
    random, inside = np.random.default_rng(0), []
    for _cohort in range(150):
        logits = random.normal(-0.5, 1, 400)
        assessment = assess(logits, random.random(400) < expit(logits), 0.5, fitted_here=False)
        (low, high), predicted = assessment.performance.band, assessment.performance.predicted
        inside.append((low <= predicted) & (predicted <= high))
    assert 0.93 < np.mean(inside) < 0.975
    histogram = assessment.histogram
    assert_allclose(histogram.cases + histogram.controls, np.histogram(expit(logits), histogram.edges)[0])

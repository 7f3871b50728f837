from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.errors import Refusal
from engine.evaluation.resampling import Resampler, bootstrap_weights
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.scheme import Scheme, default_scheme
from engine.evaluation.validation import validate
from engine.evaluation.verdict import validation_findings, verdict
from engine.model.fitting import fit, with_cutoff
from engine.model.inference import fit_statistics
from engine.model.prediction import logits_of
from engine.solvers.folds import stratified_folds, stratified_holdout
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic_cohort, cohort_of, draw, from_r, logit_fit

X, Y = draw(150, 3, strength=1.5)
YOUDEN = CutoffRule("youden")


def figures(found):
    return [found.auc, found.brier, found.slope, found.intercept, found.sensitivity, found.specificity]


def plain_figures(logits, y, cutoff):

    risks = expit(logits)
    intercept = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=logits).fit().params[0]
    rates = (risks >= cutoff)[y == 1].mean(), (risks < cutoff)[y == 0].mean()
    slope = logit_fit(logits, y).params[1]
    return np.array([metrics.roc_auc_score(y, logits), np.mean((risks - y) ** 2), slope, intercept, *rates])


def plain_fit(rows, strength=0):
    """Every patient's logit from a fit to `rows`, and Youden's cut-off on those rows."""
    regression = LogisticRegression(C=1 / strength if strength else np.inf, solver="newton-cholesky", tol=1e-12)
    logits = make_pipeline(StandardScaler(), regression).fit(X[rows], Y[rows]).decision_function(X)
    risks = expit(logits[rows])
    cutoffs = (np.unique(risks)[1:] + np.unique(risks)[:-1]) / 2
    called = risks >= cutoffs[:, None]
    merit = called[:, Y[rows] == 1].mean(axis=1) - called[:, Y[rows] == 0].mean(axis=1)
    return logits, cutoffs[merit.round(12).argmax()]


def resamples(rows, count):
    """The first batch that the default seed draws."""
    weights = bootstrap_weights(rows, count, np.random.default_rng([Scheme().seed, 0]))
    return [np.arange(rows).repeat(row.astype(int)) for row in weights]


@pytest.mark.parametrize("strength", [0, 5])
def test_bootstrap_matches_a_plain_loop(strength):
    def optimism(rows):
        logits, cutoff = plain_fit(rows, strength)
        return plain_figures(logits[rows], Y[rows], cutoff) - plain_figures(logits, Y, cutoff)

    logits, cutoff = plain_fit(np.arange(150), strength)
    expected = plain_figures(logits, Y, cutoff) - np.mean([optimism(rows) for rows in resamples(150, 15)], axis=0)
    found = validate(
        with_cutoff(fit(cohort_of(X, Y), Workflow(Recipe(strength=strength))), YOUDEN), Scheme(resamples=15)
    )
    assert_allclose(figures(found.validated), expected, atol=1e-6)


def test_bootstrap_matches_rms_within_its_random_error():
    found, rms = validate(fit(clinic_cohort(), Workflow(Recipe())), Scheme(resamples=5000)).validated, from_r()["rms"]
    assert_allclose([found.auc, found.brier], [rms["auc"], rms["brier"]], atol=0.0015)
    assert found.slope == pytest.approx(rms["slope"], abs=0.008)


def test_repeated_folds_match_a_plain_loop():
    random, repeats = np.random.default_rng(Scheme().seed), []
    for _repeat in range(2):
        logits, cutoffs, areas = np.empty(150), np.empty(150), []
        for held in stratified_folds(Y == 1, 5, random) == np.arange(5)[:, None]:
            everybody, cutoffs[held] = plain_fit(~held)
            logits[held] = everybody[held]
            areas.append(metrics.roc_auc_score(Y[held], logits[held]))
        repeats.append([np.mean(areas), *plain_figures(logits, Y, cutoffs)[1:]])
    found = validate(with_cutoff(fit(cohort_of(X, Y), Workflow(Recipe())), YOUDEN), Scheme("folds", folds=5, repeats=2))
    assert_allclose(figures(found.validated), np.mean(repeats, axis=0), atol=1e-6)


def test_holdout_matches_a_plain_split():
    held = stratified_holdout(Y == 1, 0.2, np.random.default_rng(Scheme().seed))
    logits, cutoff = plain_fit(~held, 5)
    found = validate(with_cutoff(fit(cohort_of(X, Y), Workflow(Recipe(strength=5))), YOUDEN), Scheme("holdout"))
    assert_allclose(figures(found.validated), plain_figures(logits[held], Y[held], cutoff), atol=1e-6)


@pytest.mark.parametrize("choices", [{}, {"penalty": "firth"}, {"penalty": "lasso"}, {"degree": 2}], ids=str)
def test_each_resample_gets_the_model_that_a_fresh_fit_would(choices):
    """The rare category is missing from some resamples and separates others."""
    cohort = cohort_of({"x": X[:60, 0], "rare": np.isin(np.arange(60), [Y.argmin(), Y.argmax()])}, Y[:60])
    resampler, samples = Resampler(fit(cohort, Workflow(Recipe(**choices)))), resamples(60, 16)
    refits = resampler.refit(np.array([np.bincount(rows, minlength=60) for rows in samples], float))
    for rows, logits in zip(samples, resampler.logits(refits), strict=True):
        model = fit(cohort.take(rows), Workflow(Recipe(**choices)), profiles=False).model
        assert_allclose(logits, logits_of(model.design, model.theta, cohort.columns), atol=1e-5)


def test_resamples_without_an_event_are_counted_as_failed():
    model = fit(cohort_of(X[:30, 0], np.arange(30) == 4), Workflow(Recipe()))
    found = validate(model, Scheme(resamples=40))
    assert found.failed == sum(4 not in rows for rows in resamples(30, 40)) > 0
    size = sample_size_for(model.model)
    assert "failed_resamples" in [finding.code for finding in validation_findings(model.model, found, size)]
    assert "good" not in [statement.grade for statement in verdict(model.model, found, size)]
    with pytest.raises(Refusal, match="at least 10 patients"):
        validate(model, Scheme("folds"))


@pytest.mark.parametrize("scheme", [Scheme(resamples=150), Scheme("folds"), Scheme("holdout")], ids=lambda s: s.kind)
def test_only_the_seed_and_cutoff_change_the_result(scheme):
    found = fit(cohort_of(X, Y), Workflow(Recipe()))
    first, moved = validate(found, scheme), with_cutoff(found, YOUDEN)
    assert figures(validate(moved, scheme, earlier=first).validated) == figures(validate(moved, scheme).validated)
    assert validate(found, replace(scheme, seed=2)).validated.auc != first.validated.auc
    slowly = validate(fit(cohort_of(X, Y), Workflow(Recipe(solver="gd"))), scheme)
    assert_allclose(figures(slowly.validated), figures(first.validated), atol=1e-6)


def test_an_unconverged_fit_is_not_validated():
    with pytest.raises(Refusal, match="not converged"):
        validate(fit(cohort_of(X, Y), Workflow(Recipe(iterations=1))))


def test_a_very_large_cohort_gets_a_cheaper_scheme_and_is_told():
    found = fit(cohort_of(*draw(60_000, 2, strength=2)), Workflow(Recipe()))
    validation, size = validate(found), sample_size_for(found.model)
    assert default_scheme(fit(clinic_cohort(), Workflow(Recipe())).model) == Scheme()
    assert validation.scheme == Scheme("folds", repeats=1, economical=True)
    assert [finding.code for finding in validation_findings(found.model, validation, size)] == ["cheaper_validation"]
    assert [statement.grade for statement in verdict(found.model, validation, size)] == [*["good"] * 3, "advice"]


def test_an_overfitted_model_is_judged_poor():
    found = fit(cohort_of(*draw(80, 15, strength=0)), Workflow(Recipe()))
    statements = verdict(found.model, validate(found, Scheme("folds")), sample_size_for(found.model))
    assert [statement.grade for statement in statements] == [*["poor"] * 3, "advice"]
    assert "ridge" in statements[-1].text


def test_noise_that_the_bootstrap_flatters_is_still_judged_poor():
    flattered = 0
    for seed in range(12):
        found = fit(cohort_of(*draw(150, 30, seed, strength=0)), Workflow(Recipe()))
        validation = validate(found, Scheme(resamples=30))
        if validation.validated.auc > 0.6 and fit_statistics(found.model).likelihood_ratio.p > 0.05:
            flattered += validation.validated.auc_low > 0.5
            assert verdict(found.model, validation, sample_size_for(found.model))[0].grade == "poor"
    assert flattered


def test_a_straight_line_through_a_ring_is_told_to_curve():
    x = np.random.default_rng(3).normal(size=(120, 2))
    found = fit(cohort_of(x, (x**2).sum(axis=1) < 1.4), Workflow(Recipe()))
    assert (
        "curved" in verdict(found.model, validate(found, Scheme(resamples=50)), sample_size_for(found.model))[-1].text
    )

from dataclasses import replace
from types import SimpleNamespace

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
from engine.evaluation import held_out
from engine.evaluation.external import evaluate
from engine.evaluation.held_out import cross_validate
from engine.evaluation.resampling import BatchedResampler, Resampler, resampler_for
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.scheme import Scheme, scheme_for
from engine.evaluation.splits import Bootstrap, LeaveOneGroupOut
from engine.evaluation.validation import validate
from engine.evaluation.verdict import validation_findings, verdict, with_track_record
from engine.model.fitting import fit, with_cutoff
from engine.model.inference import fit_statistics
from engine.model.prediction import logits_of
from engine.solvers.folds import stratified_folds, stratified_holdout
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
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
    regression = LogisticRegression(alpha=strength, solver="newton-cholesky", tol=1e-12)
    logits = make_pipeline(StandardScaler(), regression).fit(X[rows], Y[rows]).decision_function(X)
    risks = expit(logits[rows])
    cutoffs = (np.unique(risks)[1:] + np.unique(risks)[:-1]) / 2
    called = risks >= cutoffs[:, None]
    merit = called[:, Y[rows] == 1].mean(axis=1) - called[:, Y[rows] == 0].mean(axis=1)
    return logits, cutoffs[merit.round(12).argmax()]


def resamples(rows, count, batch=64):
    """As the default seed draws them."""
    draws = Bootstrap(cohort_of(X[:rows], Y[:rows]), count, Scheme().seed)
    weights = np.vstack([draws.weights(range(count)[start : start + batch]) for start in range(0, count, batch)])
    return [np.arange(rows).repeat(row.astype(int)) for row in weights]


@pytest.mark.parametrize("strength", [0, 5])
def test_bootstrap_matches_a_plain_loop(strength):
    def optimism(rows):
        logits, cutoff = plain_fit(rows, strength)
        return plain_figures(logits[rows], Y[rows], cutoff) - plain_figures(logits, Y, cutoff)

    logits, cutoff = plain_fit(np.arange(150), strength)
    samples = resamples(150, 15, 5 if strength else 64)
    expected = plain_figures(logits, Y, cutoff) - np.mean([optimism(rows) for rows in samples], axis=0)
    found = validate(
        with_cutoff(fit(cohort_of(X, Y), Workflow(Recipe(strength=strength))), YOUDEN), Scheme(resamples=15)
    )
    assert_allclose(figures(found.validated), expected, atol=1e-6)


def test_bootstrap_matches_rms_within_its_random_error():
    found, rms = validate(fit(clinic_cohort(), Workflow(Recipe())), Scheme(resamples=5000)).validated, from_r()["rms"]
    assert_allclose([found.auc, found.brier], [rms["auc"], rms["brier"]], atol=0.0015)
    assert found.slope == pytest.approx(rms["slope"], abs=0.008)


def test_repeated_folds_match_a_plain_loop():
    repeats = []
    for repeat in range(2):
        random = np.random.default_rng([Scheme().seed, repeat])
        logits, cutoffs, areas = np.empty(150), np.empty(150), []
        for held in stratified_folds(Y == 1, 5, random) == np.arange(5)[:, None]:
            everybody, cutoffs[held] = plain_fit(~held)
            logits[held] = everybody[held]
            areas += [metrics.roc_auc_score(Y[held], logits[held])] * Y[held].sum()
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
    resampler, samples = resampler_for(fit(cohort, Workflow(Recipe(**choices)))), resamples(60, 16)
    refits = resampler.refit(np.array([np.bincount(rows, minlength=60) for rows in samples], float))
    for rows, logits in zip(samples, resampler.logits(refits), strict=True):
        model = fit(cohort.take(rows), Workflow(Recipe(**choices)), profiles=False).model
        assert_allclose(logits, logits_of(model.design, model.theta, cohort.columns), atol=1e-5)


def test_resamples_without_an_event_are_counted_as_failed():
    model = fit(cohort_of(X[:30, 0], np.arange(30) == 4), Workflow(Recipe()))
    found = validate(model, Scheme(resamples=40))
    assert found.failed == sum(4 not in rows for rows in resamples(30, 40, found.resampler.batch_size)) > 0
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
    assert scheme_for(fit(clinic_cohort(), Workflow(Recipe()))) == Scheme("folds", repeats=10)
    assert scheme_for(found, Scheme("folds", folds=5)).repeats == 1
    assert scheme_for(found, Scheme("folds", repeats=3)).repeats == 3
    assert validation.scheme == Scheme("folds", repeats=1, economical=True)
    assert [finding.code for finding in validation_findings(found.model, validation, size)] == ["cheaper_validation"]
    assert [statement.grade for statement in verdict(found.model, validation, size)] == [*["good"] * 4, "advice"]


def test_an_overfitted_model_is_judged_poor():
    found = fit(cohort_of(*draw(80, 15, strength=0)), Workflow(Recipe()))
    statements = verdict(found.model, validate(found, Scheme("folds")), sample_size_for(found.model))
    assert [statement.grade for statement in statements[:3]] == ["poor"] * 3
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
    statements = verdict(found.model, validate(found), sample_size_for(found.model))
    assert "curved" in statements[-1].text and set(statements[1].remedy.predictors) == {"x0", "x1"}
    bent = fit(found.candidates, statements[1].remedy.applied_to(found.workflow))
    assert validate(bent, Scheme("folds", folds=3, repeats=1)).validated.auc > 0.95


def test_the_batched_shortcut_gives_the_plain_loops_predictions():
    rare = np.isin(np.arange(150), [Y.argmin(), Y.argmax()])
    full = fit(cohort_of({"a": X[:, 0], "b": X[:, 1], "rare": rare}, Y), Workflow(Recipe()))
    splits, quick, plain = (
        Scheme("folds", repeats=2).splits(full.cohort),
        resampler_for(full),
        Resampler(full.workflow, full.candidates),
    )
    assert isinstance(quick, BatchedResampler)
    assert_allclose(*(cross_validate(each, splits, YOUDEN).logits for each in (quick, plain)), atol=1e-5)
    assert quick.inclusion() == plain.inclusion()


def test_any_procedure_can_be_resampled_by_any_groups():
    class MeanOfOthers:
        def refit(self, sample):
            return SimpleNamespace(logits=lambda cohort: cohort.columns[0] - sample.columns[0].mean())

    centres = np.arange(150) % 3
    result = cross_validate(Resampler(MeanOfOthers(), cohort_of(X, Y)), LeaveOneGroupOut(centres), CutoffRule())
    assert_allclose(result.logits[0], X[:, 0] - np.array([X[centres != centre, 0].mean() for centre in centres]))


def test_rounds_beyond_the_memory_limit_still_count(monkeypatch):
    full = fit(cohort_of(X, Y), Workflow(Recipe()))
    whole = validate(full)
    monkeypatch.setattr(held_out, "MOST_STORED", 3 * 150)
    bounded = validate(full)
    assert (len(whole.predictions.logits), len(bounded.predictions.logits), bounded.failed) == (10, 3, 0)
    assert_allclose(list(bounded.validated.figures.values()), list(whole.validated.figures.values()), atol=1e-6)


def test_selection_is_repeated_so_chosen_noise_validates_as_noise():
    workflow, scheme = Workflow(selection=Selection(("univariable",), p=0.2)), Scheme("folds", folds=5, repeats=1)
    results = [validate(fit(cohort_of(*draw(100, 20, seed, strength=0)), workflow), scheme) for seed in (1, 2, 3, 4)]
    assert (
        np.mean([each.validated.auc for each in results])
        < 0.57
        < 0.62
        < np.mean([each.apparent.auc for each in results])
    )
    assert 0 < np.mean(list(results[0].inclusion.values())) < 0.5


@pytest.mark.parametrize("scheme", [Scheme("folds"), Scheme(resamples=60), Scheme("holdout")], ids=lambda s: s.kind)
def test_five_copies_of_each_patient_are_no_more_evidence_than_one(scheme):
    once, patients = cohort_of(X, Y), np.arange(150).repeat(5)
    copies = replace(cohort_of(X[patients], Y[patients]), patients=patients, clustered=True)
    fits = [fit(cohort, Workflow(Recipe())) for cohort in (once, copies)]
    single, repeated = (validate(each, scheme).validated for each in fits)
    for name in ("auc", "auc_low", "auc_high", "slope", "brier"):
        assert getattr(repeated, name) == pytest.approx(getattr(single, name), abs=1e-4)
    assert repeated.slope_high - repeated.slope == pytest.approx(single.slope_high - single.slope, rel=0.25)
    assert_allclose(repeated.confusion.sensitivity, single.confusion.sensitivity)
    assert len({sample_size_for(each.model).needed for each in fits}) == 1


def test_the_bootstrap_corrects_the_roc_and_decision_curves():
    x, y = draw(150, 12, strength=1.5)
    result = validate(fit(cohort_of(x, y), Workflow(Recipe())), Scheme(resamples=40))
    roc = result.resampled.roc
    assert np.trapezoid(roc.sensitivity, roc.specificity) == pytest.approx(result.validated.auc, abs=0.01)
    assert result.validated.auc < result.apparent.auc - 0.03

    def optimism(rows):
        worth = np.where(y, 1, -0.4 / 0.6) * (logit_fit(x[rows], y[rows]).predict(sm.add_constant(x)) >= 0.4)
        return worth[rows].mean() - worth.mean()

    decision = result.resampled.decision
    expected = np.mean([optimism(rows) for rows in resamples(150, 40)])
    assert decision.apparent[39] - decision.model[39] == pytest.approx(expected, abs=0.002)


def test_a_validation_set_is_what_the_verdict_and_the_track_record_rest_on():
    full = fit(cohort_of(*draw(600, 3, strength=2)), Workflow(Recipe()))
    reversed_set = evaluate(full.model, cohort_of(X, 1 - Y))
    result = validate(full, on_set=reversed_set)
    assert result.validated is reversed_set.assessment.performance and result.internal.auc > 0.8
    assert verdict(full.model, result, sample_size_for(full.model))[0].grade == "poor"
    assert with_track_record(full.model, result).track_record.auc == result.validated.auc < 0.5

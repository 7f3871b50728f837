from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss, roc_auc_score

from engine import ROOT, api
from engine.cohort.cohort import Outcome, Variable
from engine.cohort.inputs import Input
from engine.errors import Refusal
from engine.evaluation.external import at_prevalence
from engine.evaluation.external_set import ExternalSet, Reading
from engine.evaluation.updating import all_updates, gain, scheme_of, suggested, updated
from engine.model.assembly import published_model
from engine.model.findings import doubts
from engine.model.origin import Publication
from engine.model.results import predict_typed
from engine.reading.frames import table_from_frame
from engine.saving.model_file import load_model, save_model
from engine.saving.project_file import load_project, save_project
from engine.study.externals import project_around, ready_made_risks, run_external, validate_on
from engine.table.choices import Choices
from tests.engine.cohorts import logit_fit

OUTCOME = Outcome("y", ("1",), ("0",))
PUBLISHED = published_model(
    OUTCOME,
    [Input("a"), Input("b")],
    -1,
    [(Variable("a"), 1.0), (Variable("ln b", formula="ln(b)"), 1.0)],
    Publication("-1 + a + ln(b)"),
)
BY_NAME = Reading(OUTCOME, ())


def patients(intercept=-1, first=1, second=1, rows=800, seed=0):
    random = np.random.default_rng(seed)
    a, log_b = random.normal(size=(2, rows))
    y = random.logistic(size=rows) < intercept + first * a + second * log_b
    return pd.DataFrame({"a": a, "b": np.exp(log_b), "y": y.astype(int)})


def on(frame, model=PUBLISHED):
    return validate_on(model, table_from_frame(frame), BY_NAME)


def risk_of(model, a, b):
    return predict_typed(model, [str(a), str(b)]).probability


@pytest.mark.parametrize(
    ("truth", "kind"),
    [((-1, 1, 1), "none"), ((-2, 1, 1), "intercept"), ((-1, 0.4, 0.4), "slope"), ((-1, 2, 0), "refit")],
)
def test_the_smallest_update_that_mends_the_model_is_suggested(truth, kind):
    external = on(patients(*truth, rows=2000))
    assert suggested(external.cohort, all_updates(external)) == kind


def test_each_update_matches_statsmodels_and_ends_the_untested_warning(tmp_path):
    frame = patients(-2, 0.8, 0.5)
    external, logits, new = on(frame), -1 + frame.a + np.log(frame.b), -1 + 0.5 + np.log(2)
    shift = sm.GLM(frame.y, np.ones(len(frame)), sm.families.Binomial(), offset=logits).fit().params.iloc[0]
    expected = {
        "none": new,
        "intercept": new + shift,
        "slope": logit_fit(logits, frame.y).params @ [1, new],
        "refit": logit_fit(np.c_[frame.a, np.log(frame.b)], frame.y).params @ [1, 0.5, np.log(2)],
    }
    assert "untested" in [doubt.code for doubt in doubts(PUBLISHED)]
    for kind, update in all_updates(external).items():
        save_model(update.model, tmp_path / "local.ldmodel")
        saved = load_model(tmp_path / "local.ldmodel")
        assert risk_of(saved, 0.5, 2) == pytest.approx(expit(expected[kind]), 1e-6)
        assert saved.track_record.scheme == ("external" if kind == "none" else "folds")
        codes = [doubt.code for doubt in doubts(saved)]
        assert "untested" not in codes and ("doubtful_model" in codes or kind != "none")


def test_an_updates_gain_is_that_of_a_plain_loop_over_the_folds():
    frame = patients(-2, 0.5, 0.5, rows=200)
    external = on(frame)
    splits, logits, scores = scheme_of(external.cohort).splits(external.cohort), external.logits, []
    for folds in map(splits.fold_of, range(10)):
        risks = np.empty(200)
        for held in (folds == fold for fold in range(10)):
            intercept, slope = logit_fit(logits[~held], frame.y[~held]).params
            risks[held] = expit(intercept + slope * logits[held])
        scores.append(brier_score_loss(frame.y, risks))
    gained = gain(external.cohort, updated(external, "none"), updated(external, "slope"))
    assert gained.value == pytest.approx(brier_score_loss(frame.y, expit(logits)) - np.mean(scores))


def test_the_training_patients_give_no_track_record():
    frame = patients()
    external = on(frame, api.train(frame, as_is="all").model)
    assert [updated(external, kind).model.track_record for kind in ("none", "intercept", "slope")] == [None] * 3


def test_a_refit_needs_every_category():
    frame = patients().assign(b=np.resize(["p", "q", "r"], 800))
    external = on(frame[frame.b != "r"], api.train(frame).model)
    assert "“r” for “b”" in str(all_updates(external)["refit"])


def test_a_model_that_imputes_is_judged_and_refitted_on_patients_with_gaps():
    first, second = (patients(rows=300 + seed, seed=seed) for seed in (0, 1))
    for frame in (first, second):
        frame.loc[::5, "a"] = np.nan
    trained = api.train(first, folds=2, repeats=1, as_is="all")
    external = validate_on(trained.model, table_from_frame(second), replace(BY_NAME, units_confirmed=True))
    assert external.cohort.incomplete.sum() > 55
    assert updated(external, "refit").model.training.pooling


def test_a_published_model_needs_its_own_prevalence_to_be_adjusted():
    with pytest.raises(Refusal, match="--from"):
        at_prevalence(PUBLISHED, 0.05)
    adjusted = at_prevalence(PUBLISHED, 0.05, 0.5)
    assert logit(risk_of(adjusted, 1, 1)) == pytest.approx(logit(0.05))
    with pytest.raises(Refusal, match="knows its own"):
        at_prevalence(adjusted, 0.1, 0.5)


@pytest.mark.parametrize("scale", [1, 100])
def test_ready_made_risks_are_validated_as_they_stand_even_where_rounded_to_zero(scale):
    frame = patients(-3, 2, 0)
    risks = expit(-3 + 2 * frame.a).round(2)
    table = table_from_frame(frame.assign(risk=scale * risks)[["risk", "y"]])
    model, reading = ready_made_risks(table, "risk", Choices(), percent=scale > 1)
    external = validate_on(model, table, reading)
    figures = external.assessment.performance
    assert (risks == 0).any() and len(external.cohort) == 800
    assert_allclose(
        [figures.auc, figures.brier], [roc_auc_score(frame.y, risks), brier_score_loss(frame.y, risks)], 1e-3
    )


def test_a_score_is_not_taken_for_a_risk():
    with pytest.raises(Refusal, match="--percent"):
        ready_made_risks(table_from_frame(patients()), "b", Choices())


def test_a_project_keeps_its_validations_with_their_tables_and_answers(tmp_path):
    other = table_from_frame(patients(seed=1).rename(columns={"a": "first", "y": "died"}))
    reading = Reading(OUTCOME, (("a", "first"), ("b", "b")), Choices("died", ("1",)))
    project = project_around(
        PUBLISHED, "Paper", table_from_frame(patients()), Reading(OUTCOME, (("a", "a"), ("b", "b")))
    )
    for _twice in range(2):
        project = project.with_external(ExternalSet("Other", reading, other))
    save_project(project, tmp_path / "study.ldproj")
    loaded = load_project(tmp_path / "study.ldproj")
    assert [each.name for each in loaded.without_external("Other").externals] == ["Paper", "Other (2)"]
    for before, after in zip(project.externals, loaded.externals, strict=True):
        assert_allclose(run_external(loaded, after, PUBLISHED).logits, run_external(project, before, PUBLISHED).logits)
    assert load_project(ROOT / "tests" / "fixtures" / "format-1.ldproj").externals == ()
    with pytest.raises(Refusal, match="another outcome"):
        run_external(loaded, loaded.externals[1], replace(PUBLISHED, outcome=Outcome("stroke", ("1",), ("0",))))


def test_python_reaches_risks_updates_and_the_further_checks():
    frame = patients(-2, rows=300).assign(site=np.resize(list("AB"), 300))
    evaluation = api.evaluate_risks(frame.assign(risk=expit(frame.a)), "risk", outcome="y")
    assert evaluation.updates["update"].tolist() == ["none", "intercept", "slope", "refit"]
    local = evaluation.recalibrated("intercept").predict(pd.DataFrame({"risk": expit(frame.a)}))
    assert local.probability.mean() == pytest.approx(frame.y.mean(), abs=1e-4)
    result = api.validate(frame, outcome="y", against=["b"], centres="site", subgroup="site", repeats=1, as_is="all")
    assert result.centres.rows.tolist() == result.subgroups.rows.tolist() == [150, 150]
    assert (result.comparison.better, result.stability.resamples) == ("this", 200)

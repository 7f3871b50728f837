from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from engine import ROOT
from engine.evaluation.curvature import curved_effects
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.scheme import Scheme
from engine.evaluation.validation import validate
from engine.evaluation.verdict import summary, verdict, with_track_record
from engine.model.findings import doubts
from engine.model.fitting import fit
from engine.model.track_record import TrackRecord
from engine.saving.model_file import load_model, save_model
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, draw

RIDGE = Workflow(Recipe(penalty="ridge", strength=20))
LINE = np.arange(40.0)


def bent(rows, bend=0.6, intercept=-1):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    return cohort_of(x, random.random(rows) < expit(intercept + 1.5 * x[:, 0] + bend * x[:, 1] ** 2))


FAULTS = {
    "chance": (cohort_of(*draw(120, 2, strength=0)), Workflow(), None, "better than chance"),
    "chance under a penalty": (cohort_of(*draw(100, 20, strength=0)), RIDGE, None, "better than chance"),
    "a penalty and the bootstrap": (cohort_of(*draw(100, 20, strength=0)), RIDGE, Scheme(resamples=20), "than chance"),
    "separation": (cohort_of(LINE, LINE > 19), Workflow(), None, "could not be checked"),
    "tiny": (cohort_of(LINE[:10], [0, 0, 0, 0, 1, 0, 1, 1, 1, 1]), Workflow(), None, "too few patients"),
    "missed cases": (bent(800, 0, -3), Workflow(cutoff=CutoffRule("fixed", 0.5)), None, "misses"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_in_the_verdict_reaches_the_saved_model(case, tmp_path):
    cohort, workflow, scheme, words = FAULTS[case]
    full = fit(cohort, workflow)
    validation = validate(full, scheme)
    statements = verdict(full.model, validation, sample_size_for(full.model))
    save_model(with_track_record(full.model, validation), tmp_path / "m.ldmodel")
    faults = [doubt.message for doubt in doubts(load_model(tmp_path / "m.ldmodel")) if doubt.code == "doubtful_model"]
    assert any(words in message for message in faults)
    assert len(faults) == sum(each.grade == "poor" for each in statements if each.topic != "sample_size")
    assert summary(statements, validation.validated.auc)[0] == "poor"


def test_a_missed_curve_is_named_at_the_bedside():
    full = fit(bent(800), Workflow())
    (doubt,) = doubts(with_track_record(full.model, validate(full)))
    assert "curve in the effect of x1" in doubt.message


def test_a_sound_model_has_no_doubts_once_it_is_validated():
    full = fit(bent(2000, 0), Workflow())
    assert [doubt.code for doubt in doubts(full.model)] == ["not_validated"]
    assert doubts(with_track_record(full.model, validate(full))) == []


def test_a_model_of_two_patients_says_so_without_any_validation():
    codes = [doubt.code for doubt in doubts(fit(cohort_of(LINE[:2], [0, 1]), Workflow()).model)]
    assert (codes[0], codes[-1]) == ("doubtful_model", "not_validated")


def test_a_version_1_record_is_judged_by_the_fit_behind_it():
    flattering = TrackRecord("bootstrap", 0.72, 0.62, 0.82, 0.95, 0.2, 0.7, 0.7)
    noise, small, large = (
        replace(fit(cohort_of(*draw(rows, width, strength=strength)), Workflow()).model, track_record=flattering)
        for rows, width, strength in ((100, 20, 0), (80, 2, 2), (2000, 2, 2))
    )
    assert "chance" in doubts(noise)[0].message
    assert [doubt.code for doubt in doubts(small)] == ["uncertain_model"]
    assert doubts(large) == []
    assert all(doubt.code != "not_validated" for doubt in doubts(load_model(ROOT / "tests/fixtures/format-1.ldmodel")))


def test_a_large_cohort_is_told_of_a_curve_only_if_risks_move():
    slight, rare = (curved_effects(fit(cohort, Workflow())) for cohort in (bent(60_000, 0.07), bent(60_000, 0.4, -6)))
    assert slight == []
    assert [curve.name for curve in rare] == ["x1"]

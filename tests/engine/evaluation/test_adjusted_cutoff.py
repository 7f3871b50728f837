"""What becomes of the cut-off, and of the warnings about it, when risks are moved. The data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import recall_score

from engine import api
from engine.evaluation.external import recalibrated
from engine.model.findings import doubts

UNCHECKED = "has not been checked at a prevalence"


def patients(intercept, rows=600, seed=0):
    chance = np.random.default_rng(seed)
    marker = chance.normal(size=rows)
    return pd.DataFrame({"marker": marker, "y": (chance.random(rows) < expit(intercept + 1.5 * marker)).astype(int)})


def trained(**options):
    return api.train(patients(-1.2), outcome="y", folds=3, repeats=1, **options)


def warnings(model):
    return " ".join(doubt.message for doubt in doubts(model))


@pytest.mark.parametrize("options", [{}, {"cutoff": "youden"}])
def test_a_learnt_cutoff_makes_the_same_calls_at_any_prevalence(options):
    before, new = trained(**options), patients(-1.2, seed=1)
    after = before.at_prevalence(0.01).at_prevalence(0.03)
    assert list(after.predict(new).prediction) == list(before.predict(new).prediction)
    old, record = before.analysis.model.track_record, after.model.track_record
    assert (record.sensitivity, record.specificity) == (old.sensitivity, old.specificity)
    assert UNCHECKED not in warnings(after.model)


def test_a_stated_cutoff_stays_and_every_result_says_it_is_unchecked(tmp_path):
    trained(cutoff=0.3).at_prevalence(0.01).save(tmp_path / "rare.ldmodel")
    after = api.load(tmp_path / "rare.ldmodel")
    assert after.model.cutoff == 0.3 and after.model.track_record.sensitivity is None
    assert after.predict(patients(-1.2, seed=1)).note.str.contains(f"30% {UNCHECKED} of 1%").all()
    checked = after.evaluate(patients(-5.5, 3000, seed=2)).recalibrated("none").model
    assert UNCHECKED not in warnings(checked) and "misses" in warnings(checked)


@pytest.mark.parametrize("kind", ["intercept", "slope", "refit"])
@pytest.mark.parametrize("options", [{}, {"cutoff": "youden"}, {"cutoff": 0.3}])
def test_an_update_for_a_rarer_outcome_finds_cases_or_says_that_it_does_not(kind, options):
    local = trained(**options).evaluate(patients(-4.5, 3000, seed=2)).recalibrated(kind)
    new = patients(-4.5, 20_000, seed=3)
    sensitivity = recall_score(new.y, local.predict(new).prediction == "Positive")
    assert local.model.track_record.sensitivity == pytest.approx(sensitivity, abs=0.12)
    if options.get("cutoff") == 0.3:
        assert local.model.cutoff == 0.3 and "misses" in warnings(local.model)
    else:
        assert sensitivity > 0.6


def test_a_recalibration_without_a_record_leaves_a_stated_cutoff_unchecked():
    assert UNCHECKED in warnings(recalibrated(trained(cutoff=0.3).evaluate(patients(-4.5, seed=2)).external))


def test_a_published_models_cutoff_moves_unless_it_was_given():
    assert api.enter("-1 + 2*marker").at_prevalence(0.01, 0.5).model.cutoff == pytest.approx(0.01)
    stated = api.enter("-1 + 2*marker", cutoff=0.5).at_prevalence(0.01, 0.5).model
    assert stated.cutoff == 0.5 and UNCHECKED in warnings(stated)

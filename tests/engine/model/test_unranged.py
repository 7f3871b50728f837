"""Slips in a published model that states no ranges. The data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from engine import api
from engine.evaluation.updating import KINDS
from engine.model.new_patients import OtherUnit
from engine.model.results import RefusedPatient, predict_typed
from engine.table.questions import Unanswered

PAPER = "-6 + 0.05*age + 0.5*glucose + 0.8*(smoker = 'Yes')"


@pytest.fixture
def paper():
    return api.enter(PAPER, outcome="y")


@pytest.fixture
def ward():
    chance = np.random.default_rng(0)
    age, glucose = chance.integers(30, 85, 300), chance.uniform(3.5, 9, 300).round(1)
    smoker = chance.choice(["Yes", "No"], 300)
    y = chance.random(300) < expit(-6 + 0.05 * age + 0.5 * glucose + 0.8 * (smoker == "Yes"))
    return pd.DataFrame({"age": age, "glucose": glucose, "smoker": smoker, "y": y.astype(int)})


@pytest.mark.parametrize(
    ("patient", "marked"), [(["60", "110", "No"], 1), (["720", "5", "No"], 0), (["60", "-99", "No"], 1)]
)
def test_an_absurd_logit_gets_no_number_until_confirmed(paper, patient, marked):
    with pytest.raises(RefusedPatient) as refused:
        predict_typed(paper.model, patient)
    assert refused.value.confirmable and [inputs for inputs, _message in refused.value.problems] == [(marked,)]
    confirmed = predict_typed(paper.model, patient, extrapolate=True)
    assert confirmed.probability == pytest.approx(expit(-6 + 0.05 * float(patient[0]) + 0.5 * float(patient[1])))
    assert str(refused.value) in [finding.message for finding in confirmed.findings]


def test_a_term_of_two_inputs_marks_those_without_a_range():
    equation = "-5 + 0.02*age + 0.15*weight/height^2"
    for values, marked in (({}, (1, 2)), ({"height": "1.4 to 2.1"}, (1,))):
        with pytest.raises(RefusedPatient) as refused:
            predict_typed(api.enter(equation, values=values).model, ["60", "7000", "1.7"])
        assert refused.value.problems[0][0] == marked


def test_stated_ranges_allow_any_logit_within_them():
    model = api.enter("-20 + 0.4*score", values={"score": "0 to 100"}).model
    assert predict_typed(model, ["95"]).probability == pytest.approx(expit(18))


def test_scoring_leaves_only_the_absurd_row_without_a_number(paper, ward):
    ward.loc[7, "glucose"] = 110
    scored = paper.predict(ward)
    assert list(np.flatnonzero(scored.probability.isna())) == [7] and "glucose" in scored.note[7]
    assert paper.predict(ward, extrapolate=True).probability.notna().all()


def test_validation_asks_about_a_code_for_missing(paper, ward):
    expected = paper.evaluate(ward[10:]).external.assessment.performance.slope
    ward.loc[:9, "glucose"] = 999
    with pytest.raises(Unanswered, match=r"glucose.*999"):
        paper.evaluate(ward)
    assert paper.evaluate(ward, missing="glucose=999").external.assessment.performance.slope == pytest.approx(expected)
    assert len(paper.evaluate(ward, extrapolate=True, as_is="glucose").external.cohort) == 300


@pytest.mark.parametrize("rows", [300, 90])
def test_validation_refuses_a_column_in_another_unit(paper, ward, rows):
    ward.loc[: rows - 1, "glucose"] *= 18
    with pytest.raises(OtherUnit, match="glucose"):
        paper.evaluate(ward, as_is="all")
    assert len(paper.evaluate(ward, extrapolate=True, as_is="all").external.cohort) == 300


def test_validation_keeps_the_extreme_patients_of_a_steep_model(ward):
    steep = api.enter("-28 + 4.5*glucose", outcome="y").evaluate(ward).external
    assert (abs(steep.logits) > 10).sum() > 10 and len(steep.cohort) == 300


def test_a_ready_made_risk_may_be_tiny():
    assert predict_typed(api.enter("0.5 + 1*logit(risk)").model, ["0.000001"]).probability == pytest.approx(
        expit(0.5 + logit(1e-6))
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_update_takes_missing_ranges_from_the_local_patients(ward, tmp_path, kind):
    paper = api.enter(PAPER.replace("0.5*glucose", "1.7*ln(glucose)"), outcome="y", values={"age": "18 to 100"})
    paper.evaluate(ward).recalibrated(kind).save(tmp_path / "local.ldmodel")
    model = api.load(tmp_path / "local.ldmodel").model
    age, glucose = (field.span for field in model.inputs[:2])
    assert (glucose.low, glucose.high) == (ward.glucose.min(), ward.glucose.max())
    assert kind == "refit" or (age.low, age.high) == (18, 100)
    with pytest.raises(RefusedPatient, match="glucose is far outside"):
        predict_typed(model, ["60", "110", "No"])


def test_scoring_refuses_a_file_that_is_mostly_absurd(paper, ward):
    ward.loc[:199, "glucose"] *= 18
    with pytest.raises(OtherUnit, match="glucose"):
        paper.predict(ward)
    assert paper.predict(ward, extrapolate=True).probability.notna().all()

"""From raw inputs to a result: formulas, units, slips, gaps, and models that were not fitted here."""

import math
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf

from engine import api
from engine.cohort.inputs import Input, Span
from engine.cohort.typed import parse_entry
from engine.errors import Refusal
from engine.explain.about import about
from engine.explain.disclosure import disclosure_text
from engine.model.new_patients import OtherUnit, columns_for, external_cohort
from engine.model.results import RefusedPatient, predict_typed
from engine.model.risk_groups import RiskGroup, checked_groups
from engine.model.scoring import score_rows
from engine.options.applying import with_options
from engine.project import Project
from engine.reading.frames import table_from_frame
from engine.saving.model_file import checked, load_model, save_model
from tests.kinds_of_model import KINDS, clinic, model_of_kind, trained


def codes(prediction):
    return {finding.code for finding in prediction.findings}


def expit(logit):
    return 1 / (1 + math.exp(-logit))


def validated_on(model, frame, **options):
    table = table_from_frame(frame)
    return external_cohort(model, table, columns_for(model, table), **options)


def test_a_derived_model_asks_for_raw_values_and_agrees_with_statsmodels():
    frame = clinic()
    model = trained(predictors="log,old,stage", derive={"log": "ln(marker)", "old": "age >= 60"})
    reference = smf.logit("y ~ np.log(marker) + I(age >= 60) + stage", frame).fit(disp=False)
    assert [field.name for field in model.inputs] == ["marker", "age", "stage"]
    assert (model.inputs[0].span.low, model.inputs[0].span.high) == (frame.marker.min(), frame.marker.max())
    expected = reference.predict(frame.head(1).assign(marker=2, age=60, stage="III"))[0]
    assert predict_typed(model, ["2", "60", "III"]).probability == pytest.approx(expected)
    with pytest.raises(RefusedPatient, match="log cannot be worked out from this value of marker") as refusal:
        predict_typed(model, ["0", "60", "III"], extrapolate=True)
    assert refusal.value.problems[0][0] == (0,) and not refusal.value.confirmable


def test_ranges_come_from_the_development_rows():
    model = trained(predictors="log", derive={"log": "ln(marker)"}, keep="marker < 3")
    assert model.inputs[0].span.high < 3 < clinic().marker.max()


def test_dates_have_no_range_but_the_age_from_them_has():
    model = model_of_kind("derived")
    patient = {"born": "1960/2/29", "seen": "2031-03-01", "marker": "2", "bp": "140/90", "stage": "I", "smoker": "no"}

    def score(**changes):
        return predict_typed(model, [(patient | {"age": "60"} | changes)[field.name] for field in model.inputs])

    assert score().values[:3] == pytest.approx((71, math.log(2), 140)) and "out_of_range" not in codes(score())
    with pytest.raises(RefusedPatient, match="years is far outside"):
        score(born="2030-01-01")
    with pytest.raises(RefusedPatient, match="could mean"):
        score(born="03/04/1960")


def test_a_formula_reads_a_labelled_category_by_its_code():
    table = table_from_frame(clinic()[["age", "smoker", "y"]])
    labelled = replace(table.columns[1], kind="category", value_labels=(("0", "Never"), ("1", "Daily")))
    options = {"derive": {"dose": "age * smoker"}, "predictors": "dose", "outcome": "y", "as_is": "all"}
    model = with_options(Project.of(table.with_columns({1: labelled})), options).analysis().fit.model
    assert [predict_typed(model, ["60", text]).values for text in ("Daily", "1", "never")] == [(60,), (60,), (0,)]


def test_a_published_model_is_its_equation_and_fakes_nothing():
    model = model_of_kind("published")
    result = predict_typed(model, ["60", "2", "iii"])
    assert result.probability == pytest.approx(expit(-4.2 + 3 + 0.7 * math.log(2) + 0.9))
    assert (result.low, result.high, codes(result)) == (None, None, {"untested"})
    assert "other_text" in codes(predict_typed(model, ["60", "2", "3"]))
    assert dict(about(model))["Validated performance"] == "Untested here"
    for missing in ("training", "training_range"):
        with pytest.raises(Refusal, match="This needs"):
            getattr(model, missing)
    with pytest.raises(RefusedPatient, match="marker is missing, and this model cannot"):
        predict_typed(model, ["60", "?", "III"])


@pytest.mark.parametrize(
    ("patient", "total"), [(["49.9", "1", "I"], -1), (["50", "2", "II"], 4), (["65", "8", "III"], 8)]
)
def test_points_add_up_and_bands_include_their_lower_end(patient, total):
    result = predict_typed(model_of_kind("points"), patient)
    assert result.points == total and result.probability == pytest.approx(expit(-2.5 + 0.4 * total))
    assert result.group.name == ("High" if result.probability >= 0.3 else "Low")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_saved_whole(kind, tmp_path):
    model = model_of_kind(kind)
    save_model(model, tmp_path / "m.ldmodel")
    loaded = load_model(tmp_path / "m.ldmodel")
    assert (type(loaded.origin), loaded.inputs, about(loaded)) == (type(model.origin), model.inputs, about(model))


def test_a_file_whose_parts_disagree_is_damaged():
    model = model_of_kind("points")
    for changes in (
        {"raw_inputs": model.raw_inputs[1:]},
        {"origin": replace(model.origin, points=model.origin.points[1:])},
        {"risk_groups": model.risk_groups[::-1]},
        {"second_units": (replace(model.second_units[0], factor=0),)},
    ):
        with pytest.raises(ValueError, match="do not agree"):
            checked(replace(model, **changes))


@pytest.mark.parametrize("kind", ["fitted", "published", "points"])
def test_a_slip_of_unit_gets_no_number_until_confirmed(kind):
    model = model_of_kind(kind)

    def score(marker, **options):
        patient = {"age": "60", "marker": marker, "smoker": "1", "stage": "III"}
        return predict_typed(model, [patient[field.name] for field in model.inputs], **options)

    with pytest.raises(RefusedPatient, match="marker is far outside") as refusal:
        score("54")
    assert refusal.value.confirmable and "out_of_range" in codes(score("54", extrapolate=True))
    assert score("54 MG/DL").probability == pytest.approx(score("3").probability)


def test_a_far_value_that_changes_nothing_is_only_a_caution():
    model = model_of_kind("published")
    weak = replace(model, theta=model.theta * [1, 1, 0.001, 1])
    assert "out_of_range" in codes(predict_typed(weak, ["60", "160", "III"]))


@pytest.mark.parametrize(
    ("span", "near", "far"),
    [
        (Span(44, 199), (20, 350), (5.5, 0, 360)),
        (Span(35, 41), (30, 43), (98.6, 3.7)),
        (Span(0, 1, two_valued=True), (0.5,), (2, -1)),
        (Span(-3, 3), (0, -8), (-10, 10)),
    ],
)
def test_what_is_far(span, near, far):
    assert not span.far_outside(np.array(near)).any() and span.far_outside(np.array(far)).all()


def test_the_fields_own_unit_may_follow_the_number():
    for field in (Input("LDL", unit="mmol/L"), Input("LDL（mmol/L）")):
        assert [parse_entry(field, text) for text in ("4.1 mmol/L", "4,1MMOL/l", "4.1↑ mmol/L")] == [4.1] * 3
        with pytest.raises(Refusal, match="not a number"):
            parse_entry(field, "160 mg/dL")


def test_a_file_in_the_second_unit_is_converted():
    model, frame = model_of_kind("published"), clinic()[["age", "marker", "stage"]].head(30)
    other = table_from_frame(frame.assign(marker=frame.marker * 18).rename(columns={"marker": "marker (mg/dL)"}))
    converted = score_rows(model, other, {"age": 0, "marker": 1, "stage": 2}).columns()["probability"]
    assert converted == pytest.approx(api.TrainedModel(model).predict(frame).probability.to_numpy(), nan_ok=True)


def test_a_close_call_is_one_whose_interval_holds_the_cutoff():
    model, patient = model_of_kind("fitted"), ["60", "2", "1", "II"]
    result = predict_typed(model, patient)
    for cutoff, close in ((result.low - 1e-6, False), (result.low + 1e-6, True), (result.high + 1e-6, False)):
        assert ("close_call" in codes(predict_typed(replace(model, cutoff=cutoff), patient))) == close


def test_a_predictor_that_the_lasso_removed_is_not_asked_for():
    model = model_of_kind("lasso")
    assert model.idle and len(model.inputs) == len(model.variables) - len(model.idle)
    frame = clinic()[[field.name for field in model.inputs]]
    assert api.TrainedModel(model).predict(frame).probability.notna().all()


def test_incomplete_rows_are_scored_by_a_model_trained_with_imputation_or_on_request():
    table = table_from_frame(clinic().head(3).assign(marker=[1, np.nan, 2]))
    for kind, impute, scored in (("imputed", None, 3), ("imputed", False, 2), ("fitted", None, 2), ("fitted", True, 3)):
        model = model_of_kind(kind)
        rows = score_rows(model, table, columns_for(model, table), impute=impute)
        assert rows.counts.scored == scored and "marker is missing" in rows.notes[1]


@pytest.mark.parametrize(
    ("column", "recoded"),
    [
        ("marker", lambda x: x * 18),
        ("marker", lambda x: x / 18),
        ("smoker", lambda x: x + 1),
        ("age", lambda x: x * 12),
    ],
)
def test_another_unit_or_coding_is_refused_by_name(column, recoded):
    frame, model = clinic(), model_of_kind("fitted")
    frame[column] = recoded(frame[column])
    with pytest.raises(OtherUnit, match=column):
        validated_on(model, frame)
    with pytest.raises(OtherUnit, match=column):
        api.TrainedModel(model).predict(frame)
    assert len(validated_on(model, frame, extrapolate=True)) == len(frame)


def test_a_range_down_to_zero_does_not_hide_another_unit():
    frame = clinic()
    frame.loc[0, "marker"] = 0
    with pytest.raises(OtherUnit, match="marker"):
        validated_on(trained(frame), frame.assign(marker=frame.marker / 18))


def test_validation_works_out_formulas_and_leaves_out_what_gets_no_number():
    frame, model = clinic(), model_of_kind("derived")
    frame.loc[:2, "marker"] = [0, 160, np.nan]
    cohort = validated_on(model, frame)
    assert cohort.rows[0] == 3 and cohort.exclusions.total == 3
    assert cohort.columns[1] == pytest.approx(np.log(frame.marker[3:]))


def test_no_free_text_leaves_and_all_other_text_is_disclosed(tmp_path):
    frame = clinic().assign(remark=lambda frame: [f"call Mrs Example on 555-{row:04}" for row in range(len(frame))])
    frame.loc[::2, "remark"] = None
    frame["site"] = np.resize(["Northgate", "Riverside"], len(frame))[np.argsort(frame.age.to_numpy())]
    formulas = {"noted": "missing(remark)", "north": "site = 'Northgate'", "high": "part(bp, 1)"}
    model = trained(frame, predictors=[*formulas, "stage"], derive=formulas)
    save_model(model, tmp_path / "m.ldmodel")
    saved, disclosed = (tmp_path / "m.ldmodel").read_text(encoding="utf-8"), disclosure_text(model)
    assert "555-" not in saved and frame.bp[0] not in saved
    assert all(f"“{text}”" in disclosed for text in ("Riverside", "III", "site = 'Northgate'"))
    assert "newton" not in disclosed
    hidden = replace(model, origin=replace(model.training, constant=("a stray note",)))
    assert "a stray note" in disclosure_text(hidden)


@pytest.mark.parametrize("groups", [[(0.1, "a")], [(0, "a"), (0, "b")], [(0, "a"), (1, "b")], [(0, " ")]])
def test_risk_groups_cover_every_risk_once(groups):
    with pytest.raises(Refusal, match="risk group"):
        checked_groups([RiskGroup(*group) for group in groups])

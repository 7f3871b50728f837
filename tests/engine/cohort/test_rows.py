"""Counts, repeated patients, inclusion rules and validation sets."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from engine import api
from engine.cohort.sets import with_appended_set
from engine.errors import Refusal
from engine.explain.about import about
from engine.reading.frames import table_from_frame
from engine.table.edits import declare_missing
from engine.workflow.folds import patient_folds
from tests.engine.cohorts import clinic, logit_fit


def visits(patients=40, each=4):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"who": np.arange(patients).repeat(each), "x": random.normal(size=patients).repeat(each)})
    frame["x"] += random.normal(size=len(frame)) / 3
    return frame.assign(y=(frame.x + 2 * random.normal(size=patients).repeat(each) > 0).astype(int))


def test_a_table_of_counts_is_the_patients_that_it_stands_for():
    counts = pd.DataFrame({"x": [0, 0, 1, 1, 2], "n": [30, 10, 12, 28, 0], "y": [0, 1, 0, 1, 1]})
    model, people = api.train(counts, count="n"), counts.loc[counts.index.repeat(counts.n)]
    expected = logit_fit(people.x, people.y)
    assert_allclose(model.coefficients[["estimate", "se"]].T, [expected.params, expected.bse], atol=1e-7)
    assert model.training.rows == model.training.patients == 80
    with pytest.raises(Refusal, match=r"Row 2 of “n” holds “1\.5”"):
        api.train(counts.assign(n=[30, 1.5, 12, 28, 0]), count="n")


def test_repeated_patients_get_cluster_robust_errors_and_share_a_fold():
    frame = visits()
    model = api.train(frame, patient="who")
    plain = sm.Logit(frame.y, sm.add_constant(frame.x))
    robust = plain.fit(disp=False, cov_type="cluster", cov_kwds={"groups": frame.who, "use_correction": False})
    assert_allclose(model.coefficients.se, robust.bse * np.sqrt(40 / 38), rtol=1e-5)
    assert model.training.patients == 40 and "repeated_patients" in [finding.code for finding in model.findings]
    folds = patient_folds(model.analysis.cohort, 5, np.random.default_rng(0))
    assert (frame.assign(fold=folds).groupby("who").fold.nunique() == 1).all() and len(set(folds)) == 5


@pytest.mark.parametrize("which", ["first", "last"])
def test_one_row_for_each_patient(which):
    frame = visits()
    chosen = frame.drop_duplicates("who", keep=which)
    model = api.train(frame, patient="who", one_row=which)
    assert_allclose(model.coefficients.estimate, logit_fit(chosen.x, chosen.y).params, atol=1e-7)


def test_the_flow_lists_rules_and_then_gaps_and_the_model_holds_none_of_it(tmp_path):
    frame = clinic().assign(marker=lambda rows: rows.marker.mask(rows.index < 6))
    model = api.train(frame, keep=["age >= 50", "stage != 'III'"])
    old = frame[frame.age >= 50]
    sizes = [len(old), len(early := old[old.stage != "III"]), len(early.dropna())]
    assert [step.remaining for step in model.analysis.cohort.exclusions.flow] == sizes
    model.save(tmp_path / "a.ldmodel")
    assert "III" not in (tmp_path / "a.ldmodel").read_text("utf-8")


def test_a_formula_with_no_result_is_left_out_and_never_imputed():
    frame = clinic()
    cohort = api.train(frame, derive={"log": "ln(smoker * age)"}, predictors="log", gaps="impute").analysis.cohort
    assert [(step.reason, step.remaining) for step in cohort.exclusions.flow] == [
        ("No result for “log”", frame.smoker.sum())
    ]


def test_a_table_of_counts_is_asked_about_in_an_external_validation_too():
    people = clinic()[["smoker", "stage", "y"]]
    model, counts = api.train(people), people.value_counts().reset_index(name="n")
    with pytest.raises(Refusal, match="--count n"):
        model.evaluate(counts)
    assert model.evaluate(counts, count="n").performance.auc == pytest.approx(model.evaluate(people).performance.auc)


def test_both_sets_together_are_no_external_validation():
    findings = api.train(clinic(), holdout=0.3).evaluate(clinic()).findings
    assert "same_counts" in [finding.code for finding in findings]


def test_a_remark_that_was_merged_into_a_category_stays_out_of_the_model():
    frame, remark = clinic(), "ask the daughter, call 555-0100"
    frame.loc[3, "stage"] = remark
    model = api.train(frame, predictors="age,stage", merge=f"stage:{remark}=II").model
    assert model.variables[1].levels == ("I", "II", "III") and remark not in repr(model.variables)


def validation_rows(frame, **options):
    return api.train(frame, **options).analysis.sets[1].rows


def test_a_random_set_is_stratified_by_patient_and_blind_to_the_predictors():
    frame = clinic()
    rows = validation_rows(frame, holdout=0.3)
    assert len(rows) == 90 and frame.y[rows].sum() == round(0.3 * frame.y.sum())
    assert list(rows) == list(validation_rows(frame, holdout=0.3, predictors="age"))
    assert list(rows) != list(validation_rows(frame, holdout=0.3, seed=2))
    held = visits().who[validation_rows(visits(), holdout=0.25, patient="who")]
    assert held.value_counts().tolist() == [4] * 10


def test_nothing_is_learnt_from_the_validation_set():
    frame = clinic().assign(year=np.resize([2019, 2020, 2021], 300))[["year", "age", "marker", "smoker", "y"]]
    options = {"select": "backward", "spline": "age", "cutoff": "youden"}
    early, late = (part.drop(columns="year") for part in (frame[frame.year < 2021], frame[frame.year == 2021]))
    alone = api.train(early, **options)
    for split in api.train(frame, holdout="year >= 2021", **options), api.train(early, holdout_file=late, **options):
        assert_allclose([*split.coefficients.estimate, split.cutoff], [*alone.coefficients.estimate, alone.cutoff])
        assert split.analysis.on_validation_set.assessment.performance.auc == alone.evaluate(late).performance.auc


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"holdout": "age > 500"}, "validation set has 0 patients"),
        ({"holdout": "stage = 'III'", "predictors": "age,stage"}, "“III” of “stage” occurs only in the validation set"),
        ({"holdout": 1.5}, "between 0 and 1"),
        ({"holdout_file": clinic().drop(columns="age")}, "no column “age”"),
        (
            {"holdout_file": clinic().assign(marker=lambda rows: rows.marker * 38)},
            "“marker” seems to be in another unit",
        ),
        ({"holdout_file": clinic().sample(100, random_state=0)}, "in the table already"),
        ({"one_row": "first"}, "--patient"),
    ],
)
def test_impossible_sets_are_refused(options, cause):
    with pytest.raises(Refusal, match=cause):
        api.train(clinic(), **options)


def test_stray_text_declared_missing_stays_out_of_the_model():
    frame = clinic().astype({"marker": object})
    frame.loc[:1, "marker"] = "call 555-0100", 999
    model = api.train(frame, missing=["marker=call 555-0100", "marker=999"]).model
    assert model.variables[1].missing == ("999",)


def test_a_model_of_visits_does_not_call_its_rows_patients():
    model = api.train(visits(), patient="who").analysis.fit.model
    assert dict(about(model))["Built from"].startswith("160 rows of 40 patients")


def test_what_a_second_file_declares_missing_is_missing_in_the_validation_set():
    first, second = clinic()[:200], clinic()[200:].copy()
    second.loc[200, ["age", "stage"]] = 99, "X"
    other = table_from_frame(second)
    for name, code in ("age", "99"), ("stage", "X"):
        other = declare_missing(other, other.find(name), [code])
    joined = with_appended_set(table_from_frame(first), other)
    assert [joined.text(200, joined.find(name)) for name in ("age", "stage")] == ["", ""]
    assert [joined.text(201, at) for at in range(5)] == [other.text(1, at) for at in range(5)]

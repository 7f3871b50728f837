import numpy as np
import pandas as pd
import pytest

from engine.cohort.building import build_cohort, exclusion_reason
from engine.cohort.cohort import Exclusions, FlowStep
from engine.errors import Refusal
from engine.reading.frames import table_from_frame
from engine.table.choices import Choices, choose
from engine.table.edits import change_column, exclude_rows
from engine.table.questions import Unanswered, open_questions, set_aside_columns


def table_of(**columns):
    return table_from_frame(pd.DataFrame(columns))


def cohort_of(table, **choices):
    return build_cohort(choose(table, Choices(**choices)))


@pytest.mark.parametrize(
    "labels",
    [
        "0 1",
        "No YES",
        "阴性 阳性",
        "不患病 患病",
        "健康 不健康",
        "B M",
        "- +",
        "-1 1",
        "False True",
        "healthy unhealthy",
    ],
)
def test_plain_labels(read, labels):
    well, ill = labels.split()
    assert build_cohort(read(f"x,y\n1,{ill}\n5,{well}\n3,{well}")).diseased.tolist() == [True, False, False]


@pytest.mark.parametrize("labels", ["1 2", "A B", "F M", "0 -1"])
def test_other_labels_are_asked_about(labels):
    table = table_of(x=[1.5, 2.5], y=labels.split())
    with pytest.raises(Unanswered, match="--positive") as raised:
        build_cohort(table)
    assert "--" not in raised.value.question.message
    assert cohort_of(table, positive=labels.split()[:1]).diseased.tolist() == [True, False]


def test_a_mistyped_label_never_makes_another_column_the_outcome():
    table = table_of(x=[1.5, 2, 3, 4], sex=[0, 1, 0, 1], y=["yes", "no", "yse", "no"])
    assert open_questions(table)[0].candidates[:2] == (2, 1)
    with pytest.raises(Refusal, match=r"(?s)yse.*--outcome"):
        build_cohort(table)
    assert cohort_of(table, outcome="Y", positive=["yes", "yse"]).events == 2


def test_a_mistyped_number_is_not_counted_as_healthy(read):
    with pytest.raises(Refusal, match=r"Row 3.*“l”"):
        cohort_of(read("x,y\n1,1\n2,2\n3,l\n4,2"), outcome=2, positive=["1"])


def test_stray_text_is_named_and_decided(read):
    table = read("x,y\n1,0\n<0.5,1\n3,1\n6O,0\n5,0")
    (question,) = open_questions(table)
    assert (question.column, question.rows.tolist(), question.texts) == (0, [1, 3], ("<0.5", "6O"))
    assert cohort_of(table, missing=["6o"], censored="half").columns[0].tolist() == [1, 0.25, 3, 5]
    assert build_cohort(exclude_rows(table, [1, 3])).columns[0].tolist() == [1, 3, 5]


def test_exclusions_are_counted_and_explained():
    table = table_of(a=[0, 2, 3, 4, 5, np.nan], b=[np.nan, np.nan, 0, 1, 2, 3], y=[0, 1, 0, 1, 0, 1])
    table = exclude_rows(choose(table, Choices(missing=["a=0"])), [5])
    assert build_cohort(table).exclusions == Exclusions(
        3, 1, (("b", 2), ("a", 1)), (FlowStep("Excluded by hand", 1, 5), FlowStep("A predictor missing", 2, 3))
    )
    assert [exclusion_reason(table, row) for row in (0, 2, 5)] == ["No value for a, b", "", "Excluded by hand"]


@pytest.mark.parametrize(
    ("values", "levels"),
    [(["Male", "male ", "Male.", "F", "Male", "F"], ("F", "Male")), (["AA", "Aa", "aa"] * 2, ("AA", "Aa", "aa")),
     (["-", "+", "++"] * 2, ("-", "+", "++")), (["None", "mild", "-", "NA", "None", "mild"], ("None", "mild")),
     (["10", "9", "9.0"] * 2, ("9", "10")), (["\xe9", "e\u0301", "\xe9", "a", "a", "a"], ("a", "\xe9"))],
)  # fmt: skip
def test_levels(values, levels):
    assert cohort_of(table_of(x=values, y=[0, 1] * 3), categorical=["x"]).variables[0].levels == levels


def test_reference_order_and_unused_levels():
    table = table_of(x=[1, 2, 3, np.nan, 5], g=["a", "c", "c", "b", "a"], y=[0, 1, 0, 1, 1])
    cohort = cohort_of(change_column(table, 1, reference="c"), predictors=["g", 1])
    assert [(each.name, each.levels) for each in cohort.variables] == [("g", ("c", "a")), ("x", ())]
    assert cohort.columns[0].tolist() == [1, 0, 0, 1]


def test_stages_sort_by_their_letters_whatever_their_case():
    table = table_of(stage=["III", "II", "I", "IV"] * 2, y=[0, 1, 0, 1, 1, 0, 1, 0])
    assert cohort_of(table).variables[0].levels == ("I", "II", "III", "IV")


def test_ids_are_set_aside_and_measurements_are_not():
    count = np.arange(40)
    table = table_of(
        n=count + 1, 住院号=count * 7 + 90210, who=[f"Person {chr(65 + i)}{i}x" for i in count],
        seen=pd.date_range("2026-01-01", periods=40), age=count + 30, platelets=count * 977 + 150_000,
        NO=count % 25, LIPID=count * 3 + 90, y=count % 2,
    )  # fmt: skip
    reasons = [(aside.title, aside.reason) for aside in set_aside_columns(table)]
    assert reasons == [("n", "row numbers"), ("住院号", "identifier"), ("who", "text"), ("seen", "date")]
    assert [variable.name for variable in build_cohort(table).variables] == ["age", "platelets", "NO", "LIPID"]
    assert not set_aside_columns(table_of(x=range(1, 7), z=[3, 1, 4, 1, 5, 9], y=[0, 0, 0, 1, 1, 1]))


def test_a_frame_of_every_dtype_is_copied():
    frame = pd.DataFrame({0: [1.5, 2.5, 3.5, 4.5], "y": [True, False, True, False]})
    assert not np.shares_memory(build_cohort(table_from_frame(frame)).columns[0], frame[0].to_numpy())
    frame["int"] = pd.array([1, 2, 3, None], "Int64")
    frame["flag"] = pd.array([True, False, True, None], "boolean")
    frame["code"] = pd.Categorical([2, 1, 2, 1])
    frame["word"] = pd.array(["b", "a", "a", None], "string")
    cohort = cohort_of(table_from_frame(frame), outcome="y")
    assert [each.levels for each in cohort.variables] == [(), (), ("False", "True"), ("1", "2"), ("a", "b")]
    assert cohort.diseased.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [({}, "Row 2 of “x” holds “-inf”"), ({"outcome": "z"}, "no column “z”"), ({"positive": ["7"]}, "“7” does not"),
     ({"missing": ["-inf"]}, "removes everyone.*“x”"), ({"outcome": "y", "predictors": [2]}, "cannot also")],
)  # fmt: skip
def test_refusals(choices, cause):
    with pytest.raises(Refusal, match=cause):
        cohort_of(table_of(x=[1, -np.inf, 3], y=[0, 1, 0]), **choices)


def test_sort_keys(read):
    table = read("id,x\n" + "".join(f"{name},{x}\n" for name, x in zip("dBcafe", [3, "", 10, 2, 1, 5], strict=True)))
    assert [column.sort_key.argsort().tolist() for column in table.columns] == [[3, 1, 2, 0, 5, 4], [4, 3, 0, 5, 2, 1]]

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import api
from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.frames import table_from_frame
from engine.table import edits
from engine.table.cells import Numbers
from engine.table.choices import Choices, choose
from engine.table.column import Column
from engine.table.missing import is_declared_missing, numeric_codes


def table_of(values):
    return table_from_frame(pd.DataFrame({"x": values, "y": [row % 2 for row in range(len(values))]}))


@pytest.mark.parametrize(
    "order",
    [
        ("none", "mild", "moderate", "severe"),
        ("无", "轻度", "中度", "重度"),
        ("Low", "Medium", "High"),
        ("never", "former", "current"),
        ("<50", "50-59", "60-69", "≥70"),
        ("under 5", "5 to 9", "10 to 14"),
        ("T1", "T2", "T10"),
        ("-", "±", "+", "++"),
        ("No", "Aspirin"),
        ("否", "是"),
        ("阴性", "阳性"),
        ("A", "AB", "B", "O"),
    ],
)
def test_levels_stand_in_their_natural_order(order):
    assert table_of(pd.Categorical(order[::-1])).columns[0].levels.names == order


def test_a_stated_order_stands():
    assert table_of(pd.Categorical(["a", "z"], ["z", "a"], ordered=True)).columns[0].levels.names == ("z", "a")
    labels = (("1", "severe"), ("2", "mild"), ("3", "none"))
    column = replace(table_of([3, 2, 1]).columns[0], kind="category", value_labels=labels)
    assert column.levels.names == ("none", "severe", "mild")


def test_merging_by_option():
    table = choose(
        table_of(["I", "II", "III", ">=IV", None, "I"]), Choices(merge=["x:II=i", "1:>=IV=III", "x:III=late", "x:=I"])
    )
    column = table.columns[0]
    assert column.levels.names == ("I", "late") and column.levels.codes.tolist() == [0, 0, 1, 1, 0, 0]
    assert dict(column.aliases) == {"II": "I", ">=IV": "late", "III": "late", "": "I"}
    assert build_cohort(choose(table_of([1, 2, 3, 1]), Choices(merge=["x:3=2"]))).variables[0].levels == ("1", "2")


@pytest.mark.parametrize(("entry", "cause"), [("x:q=a", "“q” does not occur"), ("z:a=b", "COLUMN:FROM=TO")])
def test_a_merge_that_cannot_apply_is_refused(entry, cause):
    with pytest.raises(Refusal, match=cause):
        choose(table_of(["a", "b"]), Choices(merge=[entry]))


def test_naming_merging_and_undoing():
    table = edits.change_column(table_of([1, 2, 3, 1]), 0, kind="category", reference="2")
    for value, name in (("2", "Ward"), ("3", "ward"), ("1", "Home"), ("2", "Hospital")):
        table = edits.name_level(table, 0, value, name)
    assert build_cohort(table).variables[0].levels == ("Hospital", "Home")
    assert dict(table.columns[0].aliases) == {"1": "Home", "2": "Hospital", "3": "Hospital"}
    assert build_cohort(edits.name_level(table, 0, "3", "")).variables[0].levels == ("Hospital", "Home", "3")
    words = edits.name_level(edits.name_level(table_of(["M", "F"]), 0, "M", "Men"), 0, "M", "Boys")
    assert words.columns[0].levels.names == ("Boys", "F")


def test_new_words_never_turn_the_outcome_round():
    table = edits.name_level(edits.name_level(table_of([5, 6, 8, 7]), 1, "1", "Healthy"), 1, "0", "Ill")
    cohort = build_cohort(edits.change_column(table, 1, label="Survived"))
    assert cohort.diseased.tolist() == [False, True] * 2 and cohort.outcome.positive == ("Healthy",)


def test_declared_missing_values():
    missing = ("990 thru 999", "lo thru -1", "99.9", "5..6", "call 555-0100", "13800138000")
    texts = ["997", "990", "-40", "99.90000153", "5..6", "989.9", "5.5", "0"]
    assert [is_declared_missing(text, missing) for text in texts] == [True] * 5 + [False] * 3
    assert numeric_codes(missing) == missing[:3]


def test_a_model_reads_new_patients_as_it_read_its_own():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "sex": random.choice(["M", "Male", "Female"], 80),
            "stroke": random.choice([1, np.nan], 80),
            "y": random.integers(0, 2, 80),
        }
    )
    clean = frame.replace({"sex": {"M": "Male"}}).fillna(0)
    merged = api.train(frame, merge=["sex:M=Male", "stroke:=0"]).predict(frame)
    np.testing.assert_allclose(merged["probability"], api.train(clean).predict(clean)["probability"])


def test_a_measurement_that_starts_with_gaps_is_not_spelt_out_as_levels():
    values = np.append(np.full(50, np.nan), np.arange(5000) / 7)
    column = Column("glucose", Numbers(values))
    assert not column.has_at_most(6) and "levels" not in vars(column)
    assert Column("grade", Numbers(np.floor(values) % 6)).has_at_most(6)

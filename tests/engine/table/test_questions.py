"""Each way in which a table can mean something else: it is asked about, and each answer takes effect."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.frames import table_from_frame
from engine.table import edits
from engine.table.asking import WhichOutcome, WhichPositive
from engine.table.choices import Choices, choose
from engine.table.notes import set_aside_columns, table_notes
from engine.table.questions import Unanswered, open_questions

SIZE = 160
RANDOM = np.random.default_rng(5)
AGE, SODIUM = RANDOM.integers(30, 86, SIZE), RANDOM.normal(4.4, 0.5, SIZE).round(2)
DIED = (RANDOM.random(SIZE) < 0.4).astype(int)


def frame_of(outcome="died", values=DIED, /, **columns):
    return pd.DataFrame({"age": AGE, "k": SODIUM, **columns, outcome: values})


def table_of(*arguments, **columns):
    return table_from_frame(frame_of(*arguments, **columns))


def drawn(*values):
    return np.random.default_rng(len(values)).choice(np.array(values, object), SIZE).tolist()


def spoilt(values, code, rows=(3, 50, 51, 90, 120, 121)):
    values = list(values)
    for row in rows:
        values[row] = code
    return values


def answered(table, label):
    (question,) = open_questions(table)
    (answer,) = (answer for answer in question.answers if answer.label.startswith(label))
    table = answer.effect(table)
    assert not open_questions(table)
    return table


DOUBTFUL = {
    "999 in a measurement": ("codes", {"x": spoilt(SODIUM[::-1], 999, [7])}),
    "99.9 in single precision": ("codes", {"x": np.float32(spoilt(SODIUM[::-1], 99.9))}),
    "9 in yes or no": ("codes", {"x": spoilt(drawn(0, 1), 9)}),
    "-9 in a count": ("codes", {"x": spoilt(drawn(0, 1, 2, 3, 4, 7), -9)}),
    "a pile of 99 among ages": ("codes", {"x": spoilt(AGE[::-1], 99, range(20))}),
    "a pile of 99 amid the values": ("codes", {"x": spoilt(AGE[::-1] * 2, 99, range(40))}),
    "zero for not measured": ("zeros", {"x": spoilt(AGE[::-1] + 60, 0)}),
    "a lost decimal point": ("slips", {"x": spoilt(SODIUM[::-1], 43.5, [9])}),
    "metres among centimetres": ("slips", {"x": spoilt(AGE[::-1] + 110, 1.72, [9, 10])}),
    "nominal codes": ("nominal", {"血型": drawn(1, 2, 3, 4)}),
    "abbreviations": ("synonyms", {"x": drawn("Y", "Yes", "No")}),
    "hyphens": ("synonyms", {"x": drawn("non-smoker", "Non smoker", "smoker")}),
    "a misspelling": ("synonyms", {"x": spoilt(drawn("Female", "Male"), "Femal", [4])}),
    "a name among categories": ("notes", {"x": spoilt(drawn("moderate", "severe"), "张三", [4])}),
    "a remark among categories": ("notes", {"x": spoilt(drawn("left", "right"), "ask Dr Wu on 555 0199", [4])}),
    "ticks": ("gaps", {"x": drawn("√", None)}),
    "ones or blanks": ("gaps", {"x": drawn(1, np.nan)}),
    "dashes": ("gaps", {"x": drawn("mild", "severe", "-")}),
    "mostly missing": ("gaps", {"x": spoilt(SODIUM[::-1], np.nan, range(100))}),
    "the outcome again": ("twin", {"x": np.where(DIED, "morgue", drawn("home", "ward"))}),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_column_is_asked_about_and_every_answer_settles_it(name):
    topic, columns = DOUBTFUL[name]
    table = table_of(**columns)
    (question,) = open_questions(table)
    assert (question.topic, question.column) == (topic, 2)
    with pytest.raises(Unanswered, match="--as-is"):
        build_cohort(table)
    for answer in question.answers:
        assert not open_questions(answer.effect(table)), answer.label
    for names in (["all"], ["3"], list(columns)):
        assert not open_questions(choose(table, Choices(as_is=names)))
    assert open_questions(choose(table, Choices(as_is=["age"])))


@pytest.mark.parametrize("size", [40, 300, 5000])
def test_ordinary_columns_raise_no_question(size):
    for seed in range(12):
        random = np.random.default_rng(seed)
        columns = {
            "crp": random.lognormal(1.5, 1.2, size).round(1),
            "ferritin": random.lognormal(5, 0.9, size).round(),
            "pain": random.integers(1, 11, size),
            "spo2": np.minimum(random.normal(96, 2, size).round(), 99),
            "age": random.integers(18, 100, size),
            "units": random.exponential(12, size).round() * (random.random(size) < 0.6),
            "depression": random.exponential(1, size).round(1) * (random.random(size) < 0.7),
            "change": random.normal(0, 3, size).round(),
            "births": random.poisson(2.5, size),
            "stage": random.choice(["Stage II", "Stage III", "Stage I"], size, p=[0.9, 0.02, 0.08]),
        }
        assert [
            each.message
            for each in open_questions(table_from_frame(pd.DataFrame(columns | {"y": np.arange(size) % 2})))
        ] == []


def test_answers_give_the_clean_columns():
    slip = answered(table_of(x=spoilt(SODIUM, 43.5, [9])), "Correct")
    assert build_cohort(slip).columns[2].tolist() == spoilt(SODIUM, 4.35, [9])
    ticks = drawn(1, np.nan)
    assert build_cohort(answered(table_of(x=ticks), "Blank means “no”")).columns[2].tolist() == [t == 1 for t in ticks]
    words = drawn("Y", "Yes", "No")
    cohort = build_cohort(answered(table_of(x=words), "Merge"))
    assert cohort.variables[2].levels == ("No", "Yes") and cohort.columns[2].tolist() == [w != "No" for w in words]
    assert len(build_cohort(answered(table_of(x=np.float32(spoilt(SODIUM, 99.9))), "Treat"))) == SIZE - 6


def test_excluded_rows_and_derived_columns_raise_nothing_but_their_inputs_do():
    table = table_of(x=spoilt(SODIUM[::-1], 999, [7]))
    assert not open_questions(edits.exclude_rows(table, [7]))
    assert not open_questions(table.with_columns({2: replace(table.columns[2], formula="k * 2")}))
    unused = edits.change_column(table, 2, role="unused")
    assert not open_questions(unused) and open_questions(unused, also=[2])[0].rows.tolist() == [7]


def test_a_refusal_names_every_question():
    refusal = Unanswered(*open_questions(table_of(a=spoilt(SODIUM[::-1], 999), race=drawn(1, 2, 3))))
    assert "“a”" in str(refusal) and "“race”" in str(refusal) and "--" not in str(refusal)
    first, second = refusal.with_hints.splitlines()
    assert "--missing a=999" in first and "--categorical race" in second


@pytest.mark.parametrize("pasted", [slice(None), slice(20, 40)])
def test_rows_pasted_twice(pasted):
    frame = frame_of()
    table = table_from_frame(pd.concat([frame, frame[pasted]]))
    assert build_cohort(answered(table, "Leave out")).rows.tolist() == np.flatnonzero(~frame.duplicated()).tolist()
    assert len(build_cohort(choose(table, Choices(as_is=["rows"])))) == len(table)


def test_patients_who_are_alike_by_chance_are_no_copies():
    assert not open_questions(table_from_frame(pd.DataFrame({"a": drawn(1, 2, 3), "b": AGE // 10, "died": DIED})))


def test_a_table_of_counts():
    table = table_from_frame(pd.DataFrame({"exposed": [0, 0, 1, 1], "例数": [40, 10, 25, 25], "ill": [0, 1, 0, 1]}))
    for counted in (answered(table, "It counts"), choose(table, Choices(count=2, predictors=[1]))):
        cohort = build_cohort(counted)
        assert (len(cohort), cohort.events) == (100, 35)
    with pytest.raises(Refusal, match="cannot also be in the model"):
        choose(table, Choices(count=2, predictors=[1, 2]))


@pytest.mark.parametrize(("other", "last"), [("outcome", "aspirin"), ("y", "died"), ("died", "smoker"), ("hb", "sex")])
def test_the_last_column_is_not_taken_against_a_better_name(other, last):
    question = open_questions(table_of(last, **{other: drawn(0, 1)}))[0]
    assert isinstance(question, WhichOutcome) and (other == "hb" or question.candidates[0] == 2)


@pytest.mark.parametrize(
    ("header", "labels", "asks"),
    [
        ("survived", (), True),
        ("status (0=dead, 1=alive)", (), True),
        ("status (1=dead, 0=alive)", (), False),
        ("y", ("Poor outcome", "Good outcome"), True),
        ("y", ("Good outcome", "Poor outcome"), False),
        ("y", ("No stroke", "Stroke"), False),
        ("y", ("Group A", "Group B"), True),
    ],
)
def test_one_is_not_the_event_if_words_say_otherwise(header, labels, asks):
    table = table_of(header)
    table = table.with_columns({2: replace(table.columns[2], value_labels=tuple(zip("01", labels, strict=False)))})
    assert [type(question) for question in open_questions(table)] == [WhichPositive] * asks
    assert build_cohort(choose(table, Choices(positive=["0"]))).events == SIZE - DIED.sum()


@pytest.mark.parametrize(
    ("values", "unknown"), [((0, 1), 9), (("0", "1"), "invalid"), (("2", "1"), "lost to follow-up")]
)
def test_an_unknown_outcome_is_not_good_health(values, unknown):
    table = edits.set_positive(table_of("died", spoilt([values[each] for each in DIED], unknown)), 2, ["1"])
    assert len(build_cohort(answered(table, "Treat"))) == SIZE - 6
    assert len(build_cohort(answered(table, "It means no"))) == SIZE


def test_an_outcome_that_is_ticked_or_blank():
    table = choose(table_of("died", np.where(DIED, 1, np.nan)), Choices(outcome="died"))
    assert build_cohort(answered(table, "Blank means “no”")).diseased.tolist() == DIED.tolist()


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("FollowUpMonths", AGE[::-1], "follow-up"),
        ("随访时间", AGE[::-1], "follow-up"),
        ("request", 202601050000 + np.arange(SIZE)[::-1] * 977, "identifier"),
        ("PGR_1", DIED, "computed"),
        ("extra", spoilt([np.nan] * SIZE, 7.5, [2]), "nearly empty"),
        ("Comments", drawn("ok", "recheck"), "text"),
        ("other", spoilt(["none"] * SIZE, "daughter is a nurse here", [5]), "text"),
        ("bp", [f"{110 + row % 61}/{60 + row % 37}" for row in range(SIZE)], "pairs"),
    ],
)
def test_what_is_no_predictor_is_set_aside_even_after_the_outcome(name, values, reason):
    table = table_from_frame(frame_of().assign(**{name: values}))
    assert [(aside.title, aside.reason) for aside in set_aside_columns(table)] == [(name, reason)]
    assert table.outcome == 2 and table.predictors == [0, 1] and name in table_notes(table)[0][1]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Subject", np.arange(SIZE) // 16, "patient"),
        ("住院号", [f"Z{row // 2}" for row in range(SIZE)], "patient"),
        ("id", np.arange(SIZE) * 3, "unused"),
        ("hospital_id", np.arange(SIZE) // 4, "unused"),
        ("身份证号", [f"1.1010{row % 4}E+17" for row in range(SIZE)], "unused"),
    ],
)
def test_an_id_that_repeats_is_the_patient(name, values, role):
    table = table_of(**{name: values})
    assert table.columns[2].role == role and not open_questions(table)
    assert choose(table, Choices(patient="none")).in_role("patient") is None
    assert choose(table, Choices(patient="age", one_row="last")).in_role("patient") == 0


def test_missing_codes_by_position_and_those_that_match_nothing():
    table = choose(table_of(x=drawn("a", "b", "c")), Choices(missing=[f"1={AGE[0]}", "k=777", "c", "zz", "NA"]))
    assert np.isnan(table.columns[0].measurements.values).sum() == (AGE[0] == AGE).sum()
    assert sorted(message for _code, message in table_notes(table)) == [
        "The missing code “777” matches no cell of “k”.",
        "The missing code “zz” matches no cell.",
    ]

import pytest

from engine.errors import Refusal
from engine.formulas.shortcuts import bands, logarithm, suggestions

CLINIC = """体重(kg),Height,血压,出生日期,Admitted,CRP,died
72.25,170,140/90,1960-05-01,2020-05-01,0,0
60,160,120/80 mmHg,1975-01-20,2020-01-20,3.5,1
81,180,,1950-12-31,2021-12-31,120,0
55,155,135/85,1990-06-15,2020-06-15,12,1
"""


def added(before, after):
    return {column.name: column.measurements.values.tolist() for column in after.columns[len(before.columns) :]}


def test_the_columns_invite_a_split_bmi_and_age(read):
    table = read(CLINIC)
    split, bmi, age = (added(table, offer.apply(table)) for offer in suggestions(table))
    assert split["Systolic pressure"][:2] == [140, 120] and split["Diastolic pressure"][:2] == [90, 80]
    assert bmi["BMI"][:3] == pytest.approx([25, 23.4375, 25])
    assert age == {"Age at Admitted": [60, 45, 71, 30]}


def test_what_is_done_is_not_offered_again(read):
    table = read(CLINIC)
    for offer in suggestions(table):
        table = offer.apply(table)
    assert not suggestions(table) and table.columns[2].role == "unused"


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("weight,height,y\n70,1.75,0\n80,1.8,1\n", True),
        ("weight,height,y\n150,170,0\n170,180,1\n", False),  # pounds, or 斤
        ("weight (lb),height,y\n99,180,0\n95,175,1\n", False),
        ("weight,height,y\n70,66,0\n80,70,1\n", False),  # inches
        ("weight,height,BMI,y\n70,175,23,0\n80,180,25,1\n", False),
    ],
)
def test_bmi_is_offered_only_in_plain_units(read, text, offered):
    assert bool(suggestions(read(text))) == offered


def test_a_logarithm_takes_its_column_s_place_and_loses_no_zero(read):
    table = read("a,CRP,b,y\n1,0,-1,0\n2,9,3,1\n3,99,4,0\n")
    logged = logarithm(table.columns[1]).apply(table)
    assert [logged.columns[index].name for index in logged.predictors] == ["a", "ln(CRP + 1)", "b"]
    assert logarithm(table.columns[0]).definitions == (("ln(a)", "ln(a)"),)
    with pytest.raises(Refusal, match="negative"):
        logarithm(table.columns[2])


@pytest.mark.parametrize(
    ("values", "formula"),
    [
        (range(20, 81), "cut(x, 35, 50, 65)"),
        ([value / 700 for value in range(101)], "cut(x, 0.04, 0.07, 0.11)"),
        ([0] * 20 + [5, 9], "cut(x, 5)"),
    ],
)
def test_bands_are_cut_at_round_quartiles(read, values, formula):
    table = read("x,y\n" + "".join(f"{value},{row % 2}\n" for row, value in enumerate(values)))
    assert bands(table.columns[0]).definitions[0][1] == formula

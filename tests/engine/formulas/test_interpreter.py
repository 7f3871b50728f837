import json
import math
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import RESOURCES
from engine.errors import Refusal
from engine.formulas.dates import format_date, parse_date, read_dates
from engine.formulas.functions import FUNCTIONS
from engine.formulas.interpreter import evaluate
from engine.formulas.kinds import uses
from engine.formulas.parsing import parse
from engine.formulas.syntax import FormulaError, Name, Number, as_json, unparse
from engine.table.numbers import NARROW
from tests.browser import chromium
from tests.engine.formulas.trees import seeded, trees


def dates(*texts):
    return np.array([(date.fromisoformat(text) - date(1970, 1, 1)).days if text else np.nan for text in texts])


PATIENTS = {
    "x": np.array([0, 1, 35, np.nan]),
    "y": np.array([-2.5, 0.25, np.nan, 1]),
    "sex": np.array(["Male", "ｍａｌｅ ", "女", None], object),
    "grade": np.array(["1", "2.0", "3", None], object),
    "bp": np.array(["140/90", "120 ／ 80 mmHg", "135", None], object),
    "born": dates("2002-03-01", "2000-02-29", "1950-07-15", ""),
    "seen": dates("2020-03-01", "2021-03-01", "1951-01-14", "2020-01-01"),
}
EXPECTED = {
    "1 + 2 * 3 ^ 2 - -x / 2": [19, 19.5, 36.5, None],
    "-2^2 + 2^3^2": [508] * 4,
    "ln(x)": [None, 0, math.log(35), None],
    "1 / (1 / x)": [None, 1, 35, None],
    "x^0 + 1^y": [2, 2, None, None],
    "sqrt(y) + log10(100) + log2(8) + exp(0)": [None, 6.5, None, 7],
    "logit(y)": [None, math.log(1 / 3), None, None],
    "abs(y) + floor(y)": [-0.5, 0.25, None, 2],
    "floor(4.35 * 100)": [435] * 4,
    "min(x, y, 0.1) + max(x, y)": [-2.5, 1.1, None, None],
    "x > 0 or y > 0": [0, 1, 1, 1],
    "x > 0 and y < 0": [0, 0, None, 0],
    "not x": [1, 0, None, None],
    "if(missing(x), -1, x)": [0, 1, 35, -1],
    "if(x >= 1, 'high', sex)": ["Male", "high", "high", None],
    "cut(x, 1, 35)": ["<1", "1–<35", "≥35", None],
    "cut(72.25 / 1.7^2 - x, 25) = '≥25'": [1, 0, 0, None],
    "1.4 - 1.1 >= 0.3 and 20230101123456 != 20230101123457": [1] * 4,
    "sex = 'male'": [1, 1, 0, None],
    "(grade = '2') + grade": [1, 3, 3, None],
    "part(bp, 1)": [140, 120, 135, None],
    "part(bp, 2)": [90, 80, None, None],
    "days(born, seen)": [6575, 7671, 183, None],
    "years(born, seen)": [18, 21, 183 / 365, None],
    "seen >= '2020-03-01'": [1, 1, 0, 0],
}


def plain(values):
    return [None if value != value else value for value in values.tolist()]


@pytest.mark.parametrize("formula", EXPECTED)
def test_results(formula):
    assert plain(evaluate(formula, PATIENTS)) == pytest.approx(EXPECTED[formula])


def test_every_function_has_a_result_above():
    assert all(any(f"{name}(" in formula for formula in EXPECTED) for name in FUNCTIONS)


def test_the_calculator_agrees_with_the_engine(tmp_path):
    scripts = [(RESOURCES / "templates" / name).read_text("utf-8") for name in ("parsing.js", "formulas.js")]
    data = json.dumps({"narrow": NARROW})
    path = tmp_path / "formulas.html"
    path.write_text(
        f'<meta charset="utf-8"><script id="data" type="application/json">{data}</script>'
        f"<script>{''.join(scripts)}</script>",
        "utf-8",
    )
    rows = [[[name, plain(values)[row]] for name, values in PATIENTS.items()] for row in range(4)]
    with chromium(tmp_path / "profile") as page:
        page.open(path)

        def check(formula):
            tree = json.dumps(as_json(parse(formula).tree))
            results = page.run(f"{json.dumps(rows)}.map((row) => evaluateFormula({tree}, new Map(row)))")
            assert results == pytest.approx(plain(evaluate(formula, PATIENTS))), formula

        @seeded
        @given(trees(st.sampled_from([Name("x"), Name("y"), *map(Number, (0, 1, -1, 0.5, 3, 800))])))
        def check_random(tree):
            check(unparse(tree))

        for formula in EXPECTED:
            check(formula)
        check_random()


def test_a_value_that_is_not_given_is_named():
    with pytest.raises(Refusal, match="“ldl”"):
        evaluate("x + ldl", PATIENTS)


def test_how_names_are_used():
    formula = parse("years(a, b) + (c = 'x') + part(d, 1) + (e > '2020-01-31') + (f = 1) + (g = h) + missing(i)")
    kinds = uses(formula, {"f": "text", "g": "text", "h": "text", "i": "date"})
    assert [name for name in kinds if kinds[name] == "date"] == ["a", "b", "e", "i"]
    assert [name for name in kinds if kinds[name] == "text"] == ["c", "d", "g", "h"] and kinds["f"] == "number"


@pytest.mark.parametrize(
    ("text", "place"),
    [("1 + 'a'", "'a'"), ("x > 'II'", "'II'"), ("if(x, 1, 'no')", "'no'"), ("days(x, 3)", "3"), ("day - 1", "day"),
     ("day > 2020-11-12", "2020-11-12"), ("2 * cut(x, 1)", "cut(x, 1)")],
)  # fmt: skip
def test_kinds_are_not_mixed(text, place):
    with pytest.raises(FormulaError) as caught:
        uses(parse(text), {"day": "date"})
    assert text[slice(*caught.value.span)] == place


@pytest.mark.parametrize(
    "text", ["2020-04-13", "2020/4/13 23:59", "2020年4月13日", "20200413", "13.4.2020", "4/13/2020", "13 Apr 2020",
             "April 13, 2020", "13APR2020", "２０２０－０４－１３"],
)  # fmt: skip
def test_spellings_of_a_date(text):
    assert format_date(parse_date(text)) == "2020-04-13"


@pytest.mark.parametrize("text", ["03/04/2020", "13/04/20", "2021-02-29", "43831", "12:30", ""])
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(Refusal):
        parse_date(text)


def test_a_column_settles_the_order_of_day_and_month():
    assert format_date(read_dates(["03/04/2020", "25/04/2020"])[0]) == "2020-04-03"
    assert format_date(read_dates(["03/04/2020", "04/25/2020"])[0]) == "2020-03-04"
    with pytest.raises(Refusal, match="could mean"):
        read_dates(["03/04/2020", "2020-04-25"])
    with pytest.raises(Refusal, match="day first"):
        read_dates(["25/04/2020", "04/25/2020"])

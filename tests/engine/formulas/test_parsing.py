import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.formulas.parsing import MAX_LENGTH, parse
from engine.formulas.syntax import Date, FormulaError, Name, Number, Text, unparse
from tests.engine.formulas.trees import seeded, trees

LEAVES = st.one_of(
    st.builds(Number, st.floats(allow_nan=False, allow_infinity=False)),
    st.builds(Date, st.integers(-30_000, 30_000).map(float)),
    st.builds(Name, st.text(max_size=5) | st.sampled_from(["and", "Not", "ln", "年龄", "a]b", "ａ", "x.1", "1e"])),
    st.builds(Text, st.text(max_size=5)),
)
PIECES = [*"()[]'\",+-*/^<=> .1x年（“", "and ", "not ", "ln(", "if(", "cut(", "part(", "1e", "'2020-01-31'"]


@seeded
@given(trees(LEAVES))
def test_a_printed_tree_parses_back(tree):
    assert parse(unparse(tree)).tree == tree


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=12))
def test_any_text_is_parsed_or_refused_at_a_place_within_it(text):
    try:
        tree = parse(text).tree
    except FormulaError as error:
        assert 0 <= error.span[0] <= error.span[1] <= len(text) and text in str(error)
    else:
        assert parse(unparse(tree)).tree == tree


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("(a+(b*c))-(d-e)", "a + b * c - (d - e)"),
        ("-(a^2)+(-2)^b^(-c)", "-a^2 + (-2)^b^-c"),
        ("(NOT (a==1)) || (b<>2 & c≥3)", "not a = 1 or b != 2 and c >= 3"),
        ("【体重 kg】÷（身高／１００）＾２", "[体重 kg] / (身高 / 100)^2"),
        ("IF（性别＝“男”，1。5，‘it's’）", "if(性别 = '男', 1.5, 'it''s')"),
        ("[a]>='2020年1月31日'", "a >= '2020-01-31'"),
    ],
)
def test_spellings_are_tidied(typed, tidy):
    assert unparse(parse(typed).tree) == tidy


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("age +", "", "unfinished"),
        ("open('f')", "open", "no function “open”"),
        ("log(x)", "log", "ln, log10"),
        ("2 * ln(x", "ln(x", "closing )"),
        ("[blood pressure + 1", "[blood pressure + 1", "closing ]"),
        ("blood pressure", "pressure", "square brackets"),
        ("18 <= age < 65", "<", "“and”"),
        ("max(x, 1,000)", "000", "separators"),
        ("cut(x, 50, 35)", "35", "smallest up"),
        ("1 + ln(a, b)", "ln(a, b)", "ln(x)"),
        ("part(x, 0)", "0", "part(x, 1)"),
        ("day > '03/04/2020'", "'03/04/2020'", "2020-04-03 or 2020-03-04"),
        ("x * 1e999", "1e999", "too large"),
        ("x % 2", "%", "not understood"),
    ],
)
def test_a_fault_is_pointed_at(text, place, words):
    with pytest.raises(FormulaError) as caught:
        parse(text)
    assert text[slice(*caught.value.span)] == place and words in caught.value.problem and text in str(caught.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x" * (MAX_LENGTH + 1), "at most"),
        ("(" * 1500 + "x" + ")" * 1500, "nested"),
        ("-" * 3000 + "x", "nested"),
        ("x^" * 1500 + "x", "nested"),
        ("x+" * 1500 + "x", "too many steps"),
    ],
    ids=range(5),
)
def test_length_and_nesting_are_limited(text, words):
    with pytest.raises(FormulaError, match=words):
        parse(text)


def test_a_long_equation_is_within_the_limits():
    text = " + ".join(f"0.25 * x{index}" for index in range(140))
    formula = parse(text)
    assert unparse(formula.tree) == text and len(formula.names) == 140 and parse(text + " ").tree == formula.tree

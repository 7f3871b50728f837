import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.cohort.cohort import Variable
from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.table.numbers import format_number, parse_number, read_censored, read_number

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
finite = st.floats(allow_nan=False, allow_infinity=False)
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@pytest.mark.parametrize(
    ("text", "value"),
    [("5,5", 5.5), ("12。5", 12.5), (" −3 ", -3), ("0,123", 0.123), ("1.234", 1.234), ("1,234.5", 1234.5),
     ("1.234,5", 1234.5), ("1,234,567", 1234567), ("1 234", 1234), ("1E3", 1000), (".5", 0.5)],
)  # fmt: skip
def test_spellings(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "10²", "1_0", "7O", "nan", "inf", "1e999", "1,234", "1,2,3", "1 2", "٣", "0x1"])
def test_refusals(text):
    with pytest.raises(Refusal):
        parse_number(text)


@seeded
@given(finite)
def test_every_number_reads_back(value):
    text = format_number(value)
    assert parse_number(text) == parse_number(text.translate(WIDE)) == value
    assert read_number(text.replace(".", ","), ",") == value


@seeded
@given(st.integers(-(10**12), 10**12))
def test_thousands_separators(cents):
    text = f"{cents / 100:,.2f}"
    assert parse_number(text) == parse_number(text.translate(str.maketrans(",.", ".,"))) == cents / 100


@seeded
@given(st.text("0123456789.eE+-_ xn²", max_size=8))
def test_whatever_is_accepted_is_what_python_reads(text):
    value = read_number(text)
    assert value is None or (value == float(text.replace(" ", "")) and not set(text) & set("_xn²"))


def test_only_an_upper_bound_is_halved():
    assert [read_censored(text, "half") for text in ("<0.5", "＜ 0,5", ">100", "<x")] == [0.25, 0.25, 100, None]


def test_a_typed_category_ignores_case_width_and_number_spelling():
    stage = Variable("stage", ("Absent", "1", "Present"))
    assert [parse_value(stage, text) for text in ("ＡＢＳＥＮＴ", "1.0", " present ")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("variable", "text"),
    [(Variable("f", ("a", "b"), "Field"), "Maybe"), (Variable("Field", missing=("999",)), "999.0"),
     (Variable("Field"), " "), (Variable("Field"), "<5")],
)  # fmt: skip
def test_a_refused_value_names_the_field_and_the_text(variable, text):
    with pytest.raises(Refusal, match=f"Field.*{text}"):
        parse_value(variable, text)

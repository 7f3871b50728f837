import io
from dataclasses import replace
from zipfile import ZipFile

import pytest

from engine.errors import Refusal
from engine.formulas import columns
from engine.formulas.columns import derive, refreshed, sources, standalone
from engine.formulas.rules import passing, with_rule, with_rules_applied, without_rule
from engine.formulas.syntax import FormulaError
from engine.i18n import set_language
from engine.table import edits
from engine.table.storage import read_from, write_into
from engine.table.table import Rule
from tests.engine.cohorts import chest_pain

TEXT = """Age,Body weight,sex,born,seen,died
20,50,M,03/04/2000,2020-04-03,0
35,0,F,25/12/1984,2020-01-01,1
100,80,F,01/01/1920,2020-01-01,0
,70,M,01/01/1950,,1
"""


@pytest.fixture
def table(read):
    return read(TEXT)


def last(table):
    return [table.text(row, -1) for row in range(len(table))]


def test_a_derived_column_stores_canonical_names(table):
    table = derive(table, "ratio", "body_weight/AGE")
    assert last(table) == ["2.5", "0", "0.8", ""]
    assert (table.columns[-1].formula, table.columns[-1].role) == ("[Body weight] / Age", "predictor")


def test_bands_keep_their_order(table):
    column = derive(table, "band", "cut(age, 35, 100)").columns[-1]
    assert (column.kind, column.levels.names) == ("category", ("<35", "35–<100", "≥100"))
    assert column.levels.codes.tolist() == [0, 1, 2, -1]


def test_dates(table):
    assert last(derive(table, "years", "floor(years(born, seen))")) == ["20", "35", "100", ""]
    table = derive(table, "first", "min(born, seen)")
    assert last(table) == ["2000-04-03", "1984-12-25", "1920-01-01", ""] and table.columns[-1].role == "unused"


def test_columns_stand_on_one_another(table):
    table = derive(derive(table, "a", "age + 1"), "b", "a * [body weight]")
    assert standalone(table, 7) == "(Age + 1) * [Body weight]" and sources(table, 7) == [0, 1]
    assert last(derive(table, "a", "2")) == ["100", "0", "160", "140"]
    with pytest.raises(FormulaError, match="“a” cannot be worked out from itself"):
        derive(table, "a", "b + 1")


def test_doubling_formulas_are_refused_before_they_explode(table):
    table = derive(table, "c0", "age")
    with pytest.raises(FormulaError, match="too long"):
        for step in range(40):
            table = derive(table, f"c{step + 1}", f"c{step} + c{step}")


def test_only_what_an_edit_outdates_is_worked_out_again(table):
    table = derive(derive(table, "male", "sex = 'm'"), "double", "2 * age")
    assert refreshed(table) is table
    edited = refreshed(edits.set_cell(table, 3, 0, "4"))
    assert last(edited) == ["40", "70", "200", "8"] and edited.columns[6] is table.columns[6]
    relabelled = edits.change_column(table, 0, label="年龄")
    assert refreshed(relabelled) is relabelled
    assert last(refreshed(edits.declare_missing(table, 0, ["100"]))) == ["40", "70", "", ""]
    assert last(refreshed(edits.set_cell(table, 0, 7, "1")))[0] == "40"


def test_a_saved_table_is_up_to_date(table):
    table = with_rule(derive(derive(table, "band", "cut(age, 10, 35)"), "log", "ln(age)"), "band = '≥35'")
    with ZipFile(io.BytesIO(), "w") as archive:
        write_into(archive, table)
        opened = read_from(archive)
    assert refreshed(opened) is opened and passing(opened)[0][1].tolist() == [False, True, True, False]


def test_a_needed_column_cannot_be_deleted(table):
    table = with_rule(derive(table, "double", "2 * age"), "sex = 'F'", "Women")
    for position, user in ((0, "double"), (2, "Women")):
        with pytest.raises(Refusal, match=f"needed by “{user}”"):
            refreshed(edits.delete_column(table, position))


def test_a_category_in_use_cannot_be_renamed_away(table):
    for user in (derive(table, "male", "sex = 'M'"), with_rule(table, "sex != 'M'")):
        with pytest.raises(Refusal, match="“M” does not occur"):
            refreshed(user.with_columns({2: replace(user.columns[2], merged=(("M", "Male"),))}))


def test_rules_follow_an_edit(table):
    table = with_rule(table, "age > 30")
    assert not passing(table)[0][1][0] and passing(edits.set_cell(table, 0, 0, "31"))[0][1][0]


def test_undefined_results_are_told_from_missing_inputs(table):
    table = derive(table, "x", "age / [body weight]")
    assert columns.bound_column(table, 6).undefined.tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("formula", "place", "words"),
    [
        ("ln(weight)", "weight", "Did you mean: [Body weight]"),
        ("ln(body weight)", "body weight", "square brackets: [Body weight]"),
        ("[Body weight] + lgo(age)", "lgo", "no function"),
        ("sex = F", "F", "Text goes in quotes"),
        ("sex = 'Female'", "'Female'", "F, M"),
        ("2 * sex", "sex", "holds text"),
        ("seen - born", "seen", "days(from, to)"),
        ("days(age, seen)", "age", "not a date"),
        ("age = 20 or 35", "35", "test"),
        ("if(age, 1, 0)", "age", "test"),
    ],
)
def test_slips_are_refused(table, formula, place, words):
    with pytest.raises(FormulaError) as caught:
        derive(table, "x", formula)
    assert formula[slice(*caught.value.span)] == place and words in caught.value.problem


@pytest.mark.parametrize(
    ("language", "condition", "place", "advice"),
    [
        ("en", "age >= 40", "age", "Did you mean: [Age (years)]?"),
        ("en", "Age (years) >= 40", "Age (years)", ": [Age (years)]"),
        ("en", "BMI > 20 and age(years) >= 40", "age(years)", ": [Age (years)]"),
        ("en", "ln(Systolic BP (mmHg)) > 4", "Systolic BP (mmHg)", ": [Systolic BP (mmHg)]"),
        ("zh_CN", "年龄 >= 40", "年龄", "是否指：[年龄 (岁)]？"),
        ("zh_CN", "年龄（岁） >= 40", "年龄（岁）", "：[年龄 (岁)]"),
        ("zh_CN", "ln(CRP) > 0", "CRP", "是否指：[C 反应蛋白 (mg/L)]？"),
        ("zh_TW", "Age (years) >= 40", "Age (years)", "：[年齡 (歲)]"),
    ],
)
def test_a_fault_in_a_name_shows_what_to_type(language, condition, place, advice):
    set_language(language)
    with pytest.raises(FormulaError) as caught:
        with_rule(chest_pain(), condition)
    assert condition[slice(*caught.value.span)] == place and advice in caught.value.problem


def test_a_raw_column_is_not_overwritten(table):
    with pytest.raises(Refusal, match="already"):
        derive(table, "age", "1")


def test_text_among_numbers_never_becomes_a_silent_gap(table):
    table = edits.set_cell(table, 0, 0, "<18")
    with pytest.raises(FormulaError, match="Row 1 of “Age” holds “<18”"):
        derive(table, "x", "age")
    assert last(derive(edits.change_column(table, 0, censored="half"), "x", "age"))[0] == "9"
    excluded = derive(edits.exclude_rows(table, [0]), "x", "age")
    with pytest.raises(FormulaError, match="<18"):
        refreshed(edits.exclude_rows(excluded, [0], excluded=False))


def test_rules(table):
    table = with_rule(with_rule(table, "age>=35", " Adults "), "seen < '2020-02-01' or sex = 'M'")
    assert [flags.tolist() for _rule, flags in passing(table)] == [[False, True, True, False], [True] * 4]
    assert with_rules_applied(edits.exclude_rows(table, [1])).excluded.tolist() == [0, 1, 3]
    assert without_rule(table, 1).rules == (Rule("Age >= 35", "Adults"),)
    assert with_rule(table, "died", replacing=0).rules == (Rule("died"), table.rules[1])
    assert columns.indirect_inputs(table) == [0, 2, 4]
    with pytest.raises(FormulaError, match="test"):
        with_rule(table, "age + 1")


def test_an_outcome_is_not_predicted_from_itself(table):
    with pytest.raises(Refusal, match="through died"):
        columns.check_outcome_is_hidden(derive(table, "x", "died * age"))
    table = edits.with_outcome(derive(table, "old", "age > 30"), 6)
    with pytest.raises(Refusal, match="Leave out: Age"):
        columns.check_outcome_is_hidden(table)
    assert columns.without_outcome_relatives(table).predictors == [1, 2, 5]
    change = derive(table, "old", "age > [body weight]")
    columns.check_outcome_is_hidden(edits.with_predictors(change, [0]))


@pytest.mark.parametrize("condition", ["grade >= 2 or missing(grade)", "missing(grade) or grade >= 2"])
def test_asking_whether_a_labelled_code_is_missing_leaves_it_a_number(read, condition):
    table = edits.change_column(read("grade,died\n1,0\n2,1\n3,0\n,1\n"), 0, kind="category")
    table = edits.name_level(table, 0, "2", "Moderate")
    assert passing(with_rule(table, condition))[0][1].tolist() == [False, True, True, True]


def test_a_label_read_as_a_number_is_refused_where_it_loses_the_result(read):
    plain = edits.change_column(read("grade,died\n1,0\n2,1\n3,0\n,1\n"), 0, kind="category")
    table = edits.name_level(plain, 0, "2", "Moderate")
    for attempt in (
        lambda: derive(table, "any", "grade = '1' or grade > 1"),
        lambda: with_rule(table, "grade = '1' or grade > 1"),
        lambda: refreshed(edits.name_level(derive(plain, "any", "grade = '1' or grade > 1"), 0, "2", "Moderate")),
    ):
        with pytest.raises(FormulaError, match=r"both as text and as a number.*Moderate"):
            attempt()
    assert last(derive(table, "any", "grade = 'Moderate' or grade > 2")) == ["0", "1", "1", ""]


@pytest.mark.parametrize("formula", ["a = b", "b != a", "if(y = 1, a, b) = 'Yes'", "a = if(y = 1, b, words)"])
def test_labels_are_not_compared_with_bare_codes(read, formula):
    table = read("a,b,words,y\n1,1,Yes,0\n2,1,Yes,1\n2,2,No,1\n")
    table = edits.name_level(edits.name_level(table, 0, "1", "Yes"), 0, "2", "No")
    for attempt in (lambda: derive(table, "same", formula), lambda: with_rule(table, formula)):
        with pytest.raises(FormulaError, match="“a” calls 1 “Yes”, but “b” calls it “1”"):
            attempt()
    assert last(derive(table, "same", "a - b = 0")) == last(derive(table, "same", "a = words")) == ["1", "0", "1"]
    opposite = edits.name_level(edits.name_level(table, 1, "1", "No"), 1, "2", "Yes")
    assert last(derive(opposite, "same", "a = b")) == ["0", "1", "0"]

import pytest

from engine.cohort.cohort import Outcome, Variable
from engine.cohort.inputs import Input
from engine.cohort.matching import match_columns, patients_in
from engine.errors import Refusal
from engine.model.assembly import published_model
from engine.model.new_patients import columns_for, external_cohort
from engine.model.origin import Publication
from engine.table.choices import Choices

VARIABLES = (Variable("sbp", label="Blood pressure", missing=("999",)), Variable("sex", ("M", "F")))
OUTCOME = Outcome("Disease", ("1",), ("0",))
EXAMS = (Variable("Exam 1"), Variable("Exam 2"))


def test_columns_are_matched_by_name_or_label(read):
    assert match_columns(read("SEX,blood_pressure\nM,120"), VARIABLES, OUTCOME) == {"sbp": 1, "sex": 0}
    table = read("a,sex\n120,M")
    with pytest.raises(Refusal, match="Blood pressure"):
        patients_in(table, VARIABLES, match_columns(table, VARIABLES, OUTCOME))


def test_position_counts_only_without_a_header(read):
    assert match_columns(read("60,70\n61,71"), EXAMS, OUTCOME) == {"Exam 1": 0, "Exam 2": 1}
    assert match_columns(read("60,M,0\n61,F,1"), VARIABLES, OUTCOME) == {"sbp": 0, "sex": 1}
    assert match_columns(read("60,70,3,4\n61,71,5,6"), EXAMS, OUTCOME) == {"Exam 1": None, "Exam 2": None}
    assert match_columns(read("a,b\n60,70"), EXAMS, OUTCOME) == {"Exam 1": None, "Exam 2": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,60\n2,70", "no column names"), ("17,60,70\n52,61,71", "no column names"),
     ("Exam 1,Exam 1,Exam 2\n60,61,70", "more than one column")],
)  # fmt: skip
def test_columns_that_could_be_the_wrong_ones_are_not_scored(read, text, cause):
    table = read(text)
    with pytest.raises(Refusal, match=cause):
        patients_in(table, EXAMS, match_columns(table, EXAMS, OUTCOME))


def test_spare_columns_are_ignored_only_where_they_were_in_training(read):
    variables, outcome = [Variable(f"Column {place}") for place in (1, 2)], Outcome("Column 4", ("1",), ("0",))
    assert list(match_columns(read("60,70,33,0\n61,71,35,1"), variables, outcome).values()) == [0, 1]
    assert list(match_columns(read("17,60,70,33,0\n52,61,71,35,1"), variables, outcome).values()) == [None, None]


def test_every_row_is_kept_with_its_reason(read):
    table = read("sbp,sex\n120,f\n999,M\n12O,M\n130,X\n140,")
    patients = patients_in(table, VARIABLES, match_columns(table, VARIABLES, OUTCOME))
    assert patients.inputs[0].lacking(patients.columns[0]).tolist() == [False, True, True, False, False]
    assert [column[0] for column in patients.columns] == [120, 1]
    assert patients.faulty.tolist() == [False, False, True, True, False]
    assert "“12O”" in patients.reason(2) and "“X”" in patients.reason(3)


def diseased(table, ill, well, **choices):
    outcome = Outcome("y", (ill,), (well,))
    summands = [(VARIABLES[0], 0.01), (VARIABLES[1], (0, 1))]
    model = published_model(outcome, list(map(Input.of, VARIABLES)), 0, summands, Publication(""))
    return external_cohort(model, table, columns_for(model, table), Choices(**choices)).diseased.tolist()


def test_the_meaning_of_disease_is_the_models(read):
    coded, worded = read("y,sbp,sex\n0.0,120,F\n1,130,M\n1,999,M"), read("y,sbp,sex\nno,120,F\nyes,130,M")
    assert diseased(coded, "0", "1") == [True, False]
    assert diseased(worded, "1", "0") == [False, True]
    assert diseased(worded, "0", "1", positive=["no"]) == [True, False]
    for table, labels in [(worded, "01"), (coded, "21")]:
        with pytest.raises(Refusal, match="--positive"):
            diseased(table, *labels)


@pytest.mark.parametrize(("row", "cause"), [("1,12O,M", "12O"), ("1,120,X", "Row 3.*“X”")])
def test_validation_drops_nothing_unseen(read, row, cause):
    with pytest.raises(Refusal, match=cause):
        diseased(read(f"y,sbp,sex\n0,120,F\n1,130,M\n{row}"), "1", "0")

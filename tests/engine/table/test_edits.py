import pytest

from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.opening import blank_table
from engine.table import edits

TEXT = "x,g,y\n1,a,1\n<2,b,2\n3,a,2\n4,b,1\n"


def test_an_edit_shares_the_other_columns_and_leaves_the_old_table(read):
    table = read(TEXT)
    edited = edits.set_cell(table, 1, 0, "2,5")
    assert (table.text(1, 0), edited.text(1, 0)) == ("<2", "2.5")
    assert edited.columns[1:] == table.columns[1:]


def test_stray_text_and_exclusions_move_with_their_rows(read, texts):
    table = edits.exclude_rows(read(TEXT), [0, 2])
    table = edits.delete_rows(edits.add_rows(table, 2, before=1), [0, 1])
    assert [row[0] for row in texts(table)] == ["", "<2", "3", "4"] and table.excluded.tolist() == [2]
    assert not len(edits.exclude_rows(table, [2], excluded=False).excluded)


def test_typing_into_a_blank_table():
    table = edits.paste(blank_table(), 0, 0, "60\tmale\tyes\t5\r\n70\tfemale\tno\t6\r\n")
    cohort = build_cohort(table)
    assert [(each.name, each.levels) for each in cohort.variables] == [
        ("Exam 1", ()), ("Exam 2", ("female", "male")), ("Column 4", ()),
    ]  # fmt: skip
    assert cohort.diseased.tolist() == [True, False]


def test_a_new_outcome_value_is_asked_about(read):
    table = edits.set_positive(edits.declare_missing(read(TEXT), 0, ["<2"]), 2, ["2"])
    assert build_cohort(table).diseased.tolist() == [False, True, False]
    with pytest.raises(Refusal, match=r"Row 1.*“3”"):
        build_cohort(edits.set_cell(table, 0, 2, "3"))


def test_there_is_one_outcome(read):
    table = edits.change_column(read(TEXT), 1, role="outcome", label="Group")
    assert [column.role for column in table.columns] == ["predictor", "outcome", "predictor"]
    assert edits.delete_column(table, 0).columns[0].title == "Group"

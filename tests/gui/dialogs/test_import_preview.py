import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.opening import read_table
from engine.table.edits import set_cell
from gui.dialogs.import_preview import ImportDialog
from gui.dialogs.prompts import present
from gui.widgets.histogram import Histogram
from tests.gui.driving import click, dialog, named, pick, settle, type_into, words

AWKWARD = "grade,crp,sex,age\n" + "".join(
    f"{1 + row % 2},{({3: '<0.5', 6: '7O'}).get(row, row + 0.5)},{'FM'[row // 2 % 2]},{40 + row * 7 % 23}\n"
    for row in range(12)
)


@pytest.fixture
def preview(qtbot, session, tmp_path):
    def show(content, prepare=lambda table: table):
        path = tmp_path / "patients.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            table = prepare(read_table(path))
        except Refusal as refusal:
            table = refusal
        results = []
        shown = ImportDialog(None, session.tasks, table, partial(read_table, path), results.append)
        present(shown)
        settle(qtbot, session)
        return shown, results

    return show


def tick(qtbot, values, line):
    qtbot.mouseClick(
        values.viewport(), Qt.MouseButton.LeftButton, pos=values.visualItemRect(values.item(line)).center()
    )


def test_questions_come_in_order_and_none_is_answered_in_advance(qtbot, session, preview):
    shown, results = preview(AWKWARD)
    assert "Which column is the outcome?" in words(shown)
    assert named(shown, "Outcome column").currentIndex() == -1
    click(qtbot, shown, "grade")
    settle(qtbot, session)
    values = named(shown, "Values that are the event")
    assert not values.values and not named(shown, "The ticked values are the event").isEnabled()
    tick(qtbot, values, 1)
    click(qtbot, shown, "The ticked values are the event")
    settle(qtbot, session)
    click(qtbot, shown, "Use half the limit (<0.5 → 0.25)")
    settle(qtbot, session)
    assert "Row 7 of “crp” holds “7O”" in words(shown)
    type_into(qtbot, named(shown, "Correct value"), "70")
    settle(qtbot, session)
    assert "Rows used: 12 of 12." in words(shown)
    click(qtbot, shown, "OK")
    cohort = build_cohort(results[0])
    assert list(cohort.diseased) == [False, True] * 6
    assert list(cohort.columns[0][[3, 6]]) == [0.25, 70]


def test_column_settings_apply_even_if_ok_is_pressed_at_once(qtbot, session, preview):
    shown, results = preview("age,sex,y\n50,F,0\n999,M,1\n61,M,0\n70,F,1\n")
    type_into(qtbot, named(shown, "Missing codes"), "999", then=None)
    qtbot.keyClick(shown.columns, Qt.Key.Key_Down)
    settle(qtbot, session)
    assert shown.preview.missing == [1, 0, 0]
    pick(qtbot, named(shown, "Reference level"), "M")
    type_into(qtbot, named(shown, "Display name"), "Sex <at birth>", then=None)
    click(qtbot, shown, "OK")
    settle(qtbot, session)
    age, sex = build_cohort(results[0]).variables
    assert (age.missing, sex.levels, sex.title) == (("999",), ("M", "F"), "Sex <at birth>")


def test_a_file_that_failed_is_read_with_another_option(qtbot, session, preview):
    shown, results = preview("a,b,y\n1,2,0\n3,4,1,5,6\n5,6,1\n7,8,0\n9,9,1\n")
    assert "cannot be read this way" in words(shown)
    assert not named(shown, "OK").isEnabled()
    pick(qtbot, named(shown, "Title rows"), "3")
    settle(qtbot, session)
    click(qtbot, shown, "OK")
    assert results[0].columns[0].cells.all_texts() == ["5", "7", "9"]


def test_choices_outlive_a_new_reading(qtbot, session, preview):
    shown, results = preview("dose;y\n1,234;1\n2,500;2\n3,100;1\n")
    tick(qtbot, named(shown, "Values that are the event"), 1)
    click(qtbot, shown, "The ticked values are the event")
    settle(qtbot, session)
    click(qtbot, shown, "“1,234” means 1.234")
    settle(qtbot, session)
    click(qtbot, shown, "OK")
    cohort = build_cohort(results[0])
    assert (list(cohort.columns[0]), list(cohort.diseased)) == ([1.234, 2.5, 3.1], [False, True, False])


@pytest.mark.parametrize(("answer", "first"), [("Keep my edits", "99"), ("Read it again", "1")])
def test_reading_again_warns_about_edits(qtbot, session, preview, answer, first):
    shown, results = preview("a,y\n1,0\n2,1\n3,0\n", lambda table: set_cell(table, 0, 0, "99"))
    pick(qtbot, named(shown, "Encoding"), "Big5")
    click(qtbot, dialog(qtbot, QMessageBox), answer)
    settle(qtbot, session)
    click(qtbot, shown, "OK")
    assert results[0].text(0, 0) == first


def test_codes_that_could_be_one_number_are_refused(qtbot, session, preview):
    shown, results = preview("age,y\n50,0\n999,1\n0,0\n70,1\n")
    type_into(qtbot, named(shown, "Missing codes"), "0,999", then=None)
    click(qtbot, shown, "OK")
    settle(qtbot, session)
    assert "Put a semicolon between codes" in words(shown) and not results


def patients(**columns):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({name: random.normal(120, 12, 60).round() for name in ("sbp", "chol")} | columns)
    return frame.assign(died=random.integers(0, 2, 60))


def test_one_card_gathers_the_questions_with_their_evidence(qtbot, session, preview):
    frame = patients(sex=["M", "Male", "Female"] * 20)
    frame.loc[[4, 9], "sbp"], frame.loc[2, "chol"] = 0, 999
    shown, results = preview(frame.to_csv(index=False))
    assert "Please decide: 3 questions" in words(shown) and "Rows: 5, 10" in words(shown)
    zeros, code, sexes = (each.bars for each in shown.findChildren(Histogram))
    assert (list(filter(None, zeros.marked)), sum(zeros.counts), code.captions[1]) == ([2], 60, "999")
    assert (sexes.captions, list(map(bool, sexes.marked))) == (["Female", "M", "Male"], [False, True, False])
    for answer in ("Treat the codes in all 2 columns as missing", "Merge them"):
        click(qtbot, shown, answer)
        settle(qtbot, session)
    click(qtbot, shown, "OK")
    cohort = build_cohort(results[0])
    assert len(cohort) == 57 and cohort.variables[2].levels == ("Female", "Male")


@pytest.mark.parametrize(("answers", "rows"), [(("A", "Only the visible rows"), 57), (("Use all rows", "B"), 30)])
def test_answers_about_a_workbook_hold_when_it_is_read_again(qtbot, session, preview, answers, rows):
    content, frame = io.BytesIO(), patients()
    with xlsxwriter.Workbook(content) as book:
        for name, size in (("A", 60), ("B", 30)):
            sheet = book.add_worksheet(name)
            for number, cells in enumerate([frame.columns, *frame.to_numpy()[:size]]):
                sheet.write_row(number, 0, cells)
                sheet.set_row(number, options={"hidden": name == "A" and 3 < number < 7})
    shown, results = preview(content.getvalue())
    for answer in answers:
        click(qtbot, shown, answer)
        settle(qtbot, session)
    click(qtbot, shown, "OK")
    assert len(build_cohort(results[0])) == rows


def test_naming_and_merging_levels(qtbot, session, preview):
    shown, results = preview(patients(smoker=[0, 1] * 30, ward=["east", "west", "icu"] * 20).to_csv(index=False))
    for position, names in ((2, {"0": "Never", "1": "Smoker"}), (3, {"east": "general", "west": "general"})):
        shown.columns.selectRow(position)
        settle(qtbot, session)
        for value, name in names.items():
            type_into(qtbot, named(shown, f"Name of “{value}”"), name)
            settle(qtbot, session)
    click(qtbot, shown, "OK")
    assert [each.levels for each in build_cohort(results[0]).variables[2:]] == [("Never", "Smoker"), ("general", "icu")]


def test_choosing_the_patient_and_one_row_each(qtbot, session, preview):
    shown, results = preview(patients(who=np.arange(60) // 3).to_csv(index=False))
    shown.columns.selectRow(2)
    for control, choice in (("Role", "Patient ID"), ("A patient's rows", "Use the last")):
        pick(qtbot, named(shown, control), choice)
        settle(qtbot, session)
    click(qtbot, shown, "OK")
    assert build_cohort(results[0]).rows.tolist() == list(range(2, 60, 3))

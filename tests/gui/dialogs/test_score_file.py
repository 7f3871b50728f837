import csv

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.model.findings import doubts
from engine.model.new_patients import external_cohort
from engine.model.prediction import predict
from engine.reading.opening import read_table
from engine.table.row_doubts import reading_doubts
from gui.dialogs.column_mapping import MappingDialog, with_matched_file
from gui.dialogs.import_preview import ImportDialog
from gui.dialogs.score_file import score_file
from gui.pages.patients.ward import Ward
from tests.cli.test_second_files import write_workbook
from tests.gui.driving import DATA, answer, click, dialog, give_path, named, open_trained, pick, settle, words


@pytest.fixture
def window(qtbot, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    window = QWidget()
    qtbot.addWidget(window)
    window.show()
    return window


def test_other_names_are_mapped_and_the_file_is_scored(qtbot, session, window, tmp_path):
    (tmp_path / "new.csv").write_text("id,second,first\n007,70,60\n008,,60\n")
    score_file(window, session)
    give_path(qtbot, tmp_path / "new.csv")
    mapping = dialog(qtbot, MappingDialog)
    for name in ("Exam 1", "Exam 2"):
        assert not named(mapping, "Continue").isEnabled()
        pick(qtbot, named(mapping, name), "first   (60)")
    assert "chosen twice" in words(mapping) and not named(mapping, "Continue").isEnabled()
    pick(qtbot, named(mapping, "Exam 2"), "second   (70)")
    click(qtbot, mapping, "Continue")
    give_path(qtbot, tmp_path / "out.csv")
    assert "1 row was scored. 1 row could not be scored" in dialog(qtbot, QMessageBox).text()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        first, _second = csv.DictReader(stream)
    assert first["id"] == "007"
    assert float(first["probability"]) == pytest.approx(predict(session.model, [60, 70]).probability)


@pytest.mark.parametrize(("well", "ill", "asked"), [("no", "yes", False), ("1", "2", True)])
def test_the_meaning_of_disease_is_asked_only_when_unclear(qtbot, session, window, tmp_path, well, ill, asked):
    (tmp_path / "new.csv").write_text(f"Exam 2,Exam 1,Disease\n70,60,{ill}\n40,45,{well}\n")
    results, model = [], session.model
    with_matched_file(window, session, model, "Validate", lambda *found: results.append(found), outcome=True)
    give_path(qtbot, tmp_path / "new.csv")
    settle(qtbot, session)
    if asked:
        mapping = dialog(qtbot, MappingDialog)
        values = named(mapping, "Values that are the event")
        assert not values.values and not named(mapping, "Continue").isEnabled()
        values.setCurrentRow(1)
        qtbot.keyClick(values, Qt.Key.Key_Space)
        click(qtbot, mapping, "Continue")
    ((_path, table, columns, choices),) = results
    cohort = external_cohort(model, table, columns, choices)
    assert (list(cohort.diseased), list(cohort.columns[0])) == ([True, False], [60, 45])


def scored_rows(path):
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def test_incomplete_rows_are_scored_on_request_and_replace_those_in_the_ward_list(qtbot, session, window, tmp_path):
    (tmp_path / "new.csv").write_text("Exam 1,Exam 2\n60,70\n,70\n")
    score_file(window, session)
    give_path(qtbot, tmp_path / "new.csv")
    settle(qtbot, session)
    give_path(qtbot, tmp_path / "out.csv")
    assert "1 row could not be scored" in answer(qtbot, "Score the incomplete rows too")
    settle(qtbot, session)
    assert "2 rows were scored" in answer(qtbot, "OK")
    cases = Ward.of(session).cases
    assert [(case.label, case.texts) for case in cases] == [("Row 1", ("60", "70")), ("Row 2", ("?", "70"))]
    assert [(case.prediction.probability, case.note) for case in cases] == [
        (pytest.approx(float(row["probability"])), row["note"]) for row in scored_rows(tmp_path / "out.csv")
    ]


def test_a_column_in_another_unit_is_asked_about(qtbot, session, window, tmp_path):
    (tmp_path / "new.csv").write_text(
        "Exam 1,Exam 2\n" + "".join(f"0.{40 + row},{50 + row % 7}\n" for row in range(30))
    )
    score_file(window, session)
    give_path(qtbot, tmp_path / "new.csv")
    settle(qtbot, session)
    give_path(qtbot, tmp_path / "out.csv")
    settle(qtbot, session)
    assert not (tmp_path / "out.csv").exists()
    assert "“Exam 1” seems to be in another unit" in answer(qtbot, "It is right: score it")
    settle(qtbot, session)
    assert "30 rows were scored" in answer(qtbot, "OK")


def test_a_file_scored_before_validation_has_ended_carries_its_warnings(qtbot, session, window, tmp_path):
    path = DATA / "curved-boundary.csv"
    session.open_table(read_table(path), path, trained=True)
    qtbot.waitUntil(lambda: session.model is not None)
    session.tasks.cancel("validate")
    assert session.vouched_model.track_record is None
    (tmp_path / "new.csv").write_text("Sodium (mmol/L),Potassium (mmol/L)\n140,4\n")
    score_file(window, session)
    give_path(qtbot, tmp_path / "new.csv")
    settle(qtbot, session)
    give_path(qtbot, tmp_path / "out.csv")
    told, warning = answer(qtbot, "OK"), doubts(session.analysis.model)[0].message
    assert "chance" in warning and warning in told
    assert warning in scored_rows(tmp_path / "out.csv")[0]["note"]


@pytest.mark.parametrize("outcome", [False, True])
@pytest.mark.parametrize(
    ("doubt", "choice", "rows"),
    [("sheet", "spring", 30), ("hidden", "Use all rows", 30), ("hidden", "Only the visible rows", 29)],
)
def test_rival_sheets_and_hidden_rows_are_asked_about(qtbot, session, window, tmp_path, doubt, choice, rows, outcome):
    frame = pd.DataFrame({"Exam 1": range(40, 70), "Exam 2": range(80, 50, -1), "Disease": [0, 1] * 15})
    results = []
    with_matched_file(window, session, session.model, "File", lambda *found: results.append(found), outcome=outcome)
    give_path(qtbot, write_workbook(tmp_path / "new.xlsx", frame, doubt))
    settle(qtbot, session)
    assert not results
    preview = dialog(qtbot, ImportDialog)
    preview.accept()
    assert preview.isVisible() and not named(preview, "OK").isEnabled()
    click(qtbot, preview, choice)
    settle(qtbot, session)
    click(qtbot, preview, "OK")
    settle(qtbot, session)
    if doubt == "sheet":
        click(qtbot, dialog(qtbot, MappingDialog), "Continue")
    ((_path, table, _columns, _choices),) = results
    assert len(table) == rows and not list(reading_doubts(table))

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.cohort.matching import cohort_for
from engine.model.prediction import predict
from gui.dialogs.column_mapping import MappingDialog, with_matched_file
from gui.dialogs.score_file import score_file
from tests.gui.driving import DATA, click, dialog, give_path, named, open_trained, pick, settle, words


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
        pick(qtbot, named(mapping, name), "first   (60, 60)")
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
        values = named(mapping, "Values that mean disease")
        assert not values.values and not named(mapping, "Continue").isEnabled()
        values.setCurrentRow(1)
        qtbot.keyClick(values, Qt.Key.Key_Space)
        click(qtbot, mapping, "Continue")
    ((_path, table, columns, choices),) = results
    cohort = cohort_for(table, model.variables, model.outcome, columns, choices)
    assert (list(cohort.diseased), list(cohort.columns[0])) == ([True, False], [60, 45])

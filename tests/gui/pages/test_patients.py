import csv
import subprocess

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtPrintSupport import QPrinterInfo
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from engine.formatting import risk
from engine.model.results import predict_typed
from engine.saving.model_file import load_model, save_model
from gui.dialogs.intended_use import IntendedUseDialog
from gui.pages.patients.ward import Ward
from gui.table.view import PatientsView
from tests.gui.bedside import enter
from tests.gui.driving import (
    DATA,
    answer,
    click,
    command,
    dialog,
    give_path,
    go_to,
    named,
    open_section,
    open_trained,
    pick,
    settle,
    type_into,
    words,
)
from tests.kinds_of_model import model_of_kind

Key = Qt.Key


@pytest.fixture
def page(qtbot, window, session, tmp_path):
    """The fitted model is open, and the points score was opened before it."""
    for kind in ("points", "fitted"):
        save_model(model_of_kind(kind), tmp_path / f"{kind}.ldmodel")
        window.documents.open(tmp_path / f"{kind}.ldmodel")
        settle(qtbot, session)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return window.workspace.page("patients")


def keys(qtbot, *presses):
    """To wherever the focus is."""
    for press in presses:
        (qtbot.keyClicks if isinstance(press, str) else qtbot.keyClick)(QApplication.focusWidget(), press)


def listed(page, column):
    rows = page.sections.content("ward").rows
    return [rows.index(row, column).data() for row in range(rows.rowCount())]


def click_in(qtbot, view, place):
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)


def choose_row(qtbot, page, row):
    view = page.sections.content("ward").view
    click_in(qtbot, view, view.visualRect(view.model().index(row, 1)).center())


def score(qtbot, page, label, *texts):
    click(qtbot, page, "Next patient (F2)")
    qtbot.keyClicks(page.form.patient, label)
    enter(qtbot, page.form, texts)


def test_ten_patients_with_two_models_by_keyboard_alone(qtbot, page, session):
    expected = []
    for number in range(10):
        age, marker, smoker = str(40 + 4 * number), f"{0.5 + number / 2}", str(number % 2)
        keys(qtbot, Key.Key_F2)
        if not number:
            keys(qtbot, Key.Key_Backtab)
        keys(qtbot, f"Bed {number}", Key.Key_Return, age, Key.Key_Return, marker, Key.Key_Return)
        keys(qtbot, "ny"[number % 2], Key.Key_Tab, *[Key.Key_Down] * (1 + number % 3), Key.Key_Return)
        # Only the points score says what unit the marker is in, so that value is not carried over.
        keys(qtbot, Key.Key_F3, marker, Key.Key_Return, Key.Key_F3)
        stage = "I" * (1 + number % 3)
        for kind, texts in (("fitted", [age, marker, smoker, stage]), ("points", [age, marker, stage])):
            expected.append(
                (f"Bed {number}", risk(predict_typed(model_of_kind(kind), texts).probability), f"The {kind} model")
            )
    assert list(zip(listed(page, 1), listed(page, 2), listed(page, 4), strict=True)) == expected


def test_an_opened_model_shows_what_it_is_and_no_research_controls(qtbot, window, page):
    assert not window.workspace.side_bar.isVisible() and "Validated performance" in words(page)
    assert QApplication.focusWidget() is named(page, "age")


def test_buttons_units_and_not_available(qtbot, page):
    model = model_of_kind("fitted")
    type_into(qtbot, named(page, "age"), "60", then=None)
    type_into(qtbot, named(page, "marker"), "36", then=None)
    pick(qtbot, named(page, "Unit of marker"), "mg/dL")
    click(qtbot, page, "Yes (1)")
    click(qtbot, page, "stage is not available")
    click(qtbot, page, "Calculate")
    expected = predict_typed(model, ["60", "2", "1", "?"])
    assert page.form.result.figure.text() == risk(expected.probability) and "stage is missing" in words(page)
    assert page.form.result.bar.result.high == pytest.approx(expected.high) and expected.group.advice in words(page)
    click(qtbot, page, "stage is not available")
    assert page.form.sheet is None and page.form.fields.texts() == ["60", "36 mg/dL", "1", ""]
    click(qtbot, page, "Next patient (F2)")
    assert named(page, "Unit of marker").currentText() == "mg/dL" and not any(page.form.fields.texts())


def test_typing_over_a_patient_loses_no_row_and_passes_on_no_hidden_value(qtbot, page):
    score(qtbot, page, "Bed 1", "60", "2", "1", "II")
    pick(qtbot, page.models, "The points model")
    enter(qtbot, page.form, ["60", "2", "II"])
    type_into(qtbot, page.form.patient, "Bed 2")
    pick(qtbot, page.models, "The fitted model")
    assert listed(page, 1) == ["Bed 1", "Bed 1", "Bed 2"] and page.form.fields.texts() == ["60", "", "", "II"]


def test_rows_are_corrected_sorted_and_removed(qtbot, page):
    for label, age in (("Bed 10", "80"), ("Bed 2", "45"), ("Bed 3", "60")):
        score(qtbot, page, label, age, "2", "1", "II")
    click(qtbot, page, "Calculate")
    assert listed(page, 1) == ["Bed 10", "Bed 2", "Bed 3"]
    header = page.sections.content("ward").view.horizontalHeader()
    click_in(qtbot, header, header.rect().topLeft() + QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert listed(page, 1) == ["Bed 2", "Bed 3", "Bed 10"]

    pick(qtbot, page.models, "The points model")
    choose_row(qtbot, page, 0)
    click(qtbot, page, "Correct")
    assert page.models.currentText() == "The fitted model" and page.form.fields.texts()[0] == "45"
    type_into(qtbot, named(page, "age"), "54")
    corrected = risk(predict_typed(model_of_kind("fitted"), ["54", "2", "1", "II"]).probability)
    assert listed(page, 0) == ["2", "3", "1"] and listed(page, 2)[0] == corrected

    choose_row(qtbot, page, 1)
    click(qtbot, page, "Remove")
    answer(qtbot, "Remove")
    assert listed(page, 1) == ["Bed 2", "Bed 10"]


def test_the_list_is_exported_and_printed(qtbot, page, session, monkeypatch, tmp_path):
    score(qtbot, page, "=1+1", "104", "2", "1", "II")
    pick(qtbot, page.models, "The points model")
    score(qtbot, page, "<b>Bed 2</b>", "60", "2", "II")
    click(qtbot, page, "Export…")
    give_path(qtbot, tmp_path / "ward.csv")
    settle(qtbot, session)
    first, second = csv.DictReader((tmp_path / "ward.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first["patient"], first["age"], first["points"], second["points"]) == ("'=1+1", "104", "", "4")
    assert "age is outside" in first["note"] and risk(float(first["probability"])) == listed(page, 2)[0]

    monkeypatch.setattr(QPrinterInfo, "availablePrinterNames", lambda: [])
    click(qtbot, page, "Print list…")
    answer(qtbot, "Save as PDF…")
    give_path(qtbot, tmp_path / "ward.pdf")
    printed = subprocess.run(["pdftotext", tmp_path / "ward.pdf", "-"], capture_output=True, text=True).stdout
    assert all(text in printed for text in ("<b>Bed 2</b>", "age = 104", *listed(page, 2)))


def test_the_list_outlives_a_change_of_theme_but_not_closing(qtbot, window, page, session):
    score(qtbot, page, "Bed 1", "60", "2", "1", "II")
    window.rebuild()
    settle(qtbot, session)
    assert listed(window.workspace.page("patients"), 1) == ["Bed 1"]
    session.close_document()
    assert not Ward.of(session).cases


def test_a_scored_file_opens_in_the_list_and_a_slip_in_it_can_be_corrected(qtbot, page, session, tmp_path):
    pick(qtbot, page.models, "The points model")
    (tmp_path / "new.csv").write_text("patient id,age,marker,stage\nA-17,60,2,II\nA-18,60,160,II\n")
    click(qtbot, page, "Score a file…")
    give_path(qtbot, tmp_path / "new.csv")
    settle(qtbot, session)
    give_path(qtbot, tmp_path / "out.csv")
    answer(qtbot, "OK")
    assert listed(page, 1) == ["A-17", "A-18"] and listed(page, 3)[1] == "No result"
    choose_row(qtbot, page, 1)
    assert "far outside" in words(page.sections)
    click(qtbot, page, "Correct")
    pick(qtbot, named(page, "Unit of marker"), "mg/dL")
    click(qtbot, page, "Calculate")
    assert listed(page, 2)[0] == listed(page, 2)[1] and listed(page, 4) == ["The points model"] * 2


def test_the_library_adds_uses_and_forgets(qtbot, page, session, tmp_path):
    library = open_section(qtbot, page, "library")
    save_model(model_of_kind("published"), tmp_path / "published.ldmodel")
    (tmp_path / "broken.ldmodel").write_text("{")
    page.library.add(tmp_path / "broken.ldmodel")
    click(qtbot, library, "Add a model…")
    give_path(qtbot, tmp_path / "published.ldmodel")
    settle(qtbot, session)
    assert all(text in words(library) for text in ("is damaged", "AUC 0.", "Untested here"))

    def buttons(text):
        return [each for each in library.findChildren(QPushButton) if each.text() == text and each.isVisible()]

    qtbot.mouseClick(buttons("Use")[-1], Qt.MouseButton.LeftButton)
    assert page.models.currentText() == "The published model" and "not been tested" in words(page.form)
    qtbot.mouseClick(buttons("Remove from library")[-1], Qt.MouseButton.LeftButton)
    settle(qtbot, session)
    assert page.models.currentText() == "The fitted model" and (tmp_path / "published.ldmodel").exists()


def test_the_authors_words_reach_the_form_and_the_file_whose_text_is_shown(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    page = go_to(qtbot, window, "patients")
    click(qtbot, page, "Title, risk groups and units…")
    form = dialog(qtbot, IntendedUseDialog)
    click(qtbot, form, "Risk groups")
    click(qtbot, form, "Second units")
    ldl = "LDL cholesterol (mmol/L)"
    for name, text in {
        "Title": "Chest pain",
        "Group 1: from risk": "10",
        "Group 1: name": "High",
        f"Factor for {ldl}": "38.67",
        f"Second unit of {ldl}": "mg/dL",
    }.items():
        type_into(qtbot, named(form, name), text, then=None)
    click(qtbot, form, "OK")
    assert "the lowest starts at 0" in words(form)
    type_into(qtbot, named(form, "Group 2: name"), "Low")
    settle(qtbot, session)
    assert page.models.currentText() == "Chest pain" and named(page, f"Unit of {ldl}").currentText() == "mmol/L"

    command(qtbot, window, "File", "Save model…")
    form = dialog(qtbot, IntendedUseDialog)
    assert "“Still smokes”" in form.disclosed.toPlainText()
    click(qtbot, form, "Continue")
    give_path(qtbot, tmp_path / "m.ldmodel")
    settle(qtbot, session)
    saved = load_model(tmp_path / "m.ldmodel")
    assert [group.name for group in saved.risk_groups] == ["Low", "High"] and saved.second_units[0].factor == 38.67
    assert saved.date and saved.track_record and page.models.count() == 2


def test_save_model_takes_a_half_typed_cell(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    before = session.model.theta
    (view,) = (each for each in window.findChildren(PatientsView) if each.isVisible())
    cells = (view.model().index(0, column) for column in range(view.model().columnCount()))
    view.setCurrentIndex(next(cell for cell in cells if cell.data() == session.table.text(0, 0)))
    qtbot.keyClicks(view, "9")
    qtbot.keyClicks(next(each for each in view.findChildren(QLineEdit) if each.isVisible()), "9")
    command(qtbot, window, "File", "Save model…")
    click(qtbot, dialog(qtbot, IntendedUseDialog), "Continue")
    give_path(qtbot, tmp_path / "m.ldmodel")
    settle(qtbot, session)
    saved = load_model(tmp_path / "m.ldmodel").theta
    assert saved == pytest.approx(session.model.theta) and saved != pytest.approx(before)

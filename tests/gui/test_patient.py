import subprocess

import pytest
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog, QPrinterInfo
from PySide6.QtWidgets import QApplication, QSlider

from engine.reading.opening import read_table
from engine.workflow.recipe import Recipe
from gui.dialogs.intended_use import IntendedUseDialog
from gui.dialogs.patient import PatientDialog
from gui.pages.patients.ward import Ward
from tests.gui.driving import (
    DATA,
    answer,
    click,
    command,
    dialog,
    give_path,
    named,
    open_trained,
    settle,
    type_into,
    words,
)


@pytest.fixture
def form(qtbot, window, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    click(qtbot, window, "New patient")
    return dialog(qtbot, PatientDialog)


def enter(qtbot, form, first, second):
    type_into(qtbot, named(form, "Exam 1"), first, then=None)
    type_into(qtbot, named(form, "Exam 2"), second)


@pytest.mark.parametrize("text", ["7O", "nan", "1,234", "1_0", ""])
def test_a_non_number_is_named(qtbot, form, text):
    enter(qtbot, form, "60", text)
    assert "%" not in words(form)
    assert "Exam 2" in named(form, "Exam 2").accessibleDescription()
    assert text in named(form, "Exam 2").accessibleDescription()


def test_an_edit_withdraws_the_result(qtbot, form, session):
    enter(qtbot, form, "60", "70")
    assert "Probability of Disease" in words(form) and session.patient
    qtbot.keyClicks(named(form, "Exam 2"), "1")
    assert "%" not in words(form) and session.patient is None


@pytest.mark.parametrize(("value", "shown"), [("600", ">99.9%"), ("-600", "<0.1%")])
def test_never_certain_and_out_of_range_is_called_out(qtbot, form, value, shown):
    enter(qtbot, form, value, "70")
    assert "%" not in words(form) and "far outside" in named(form, "Exam 1").accessibleDescription()
    click(qtbot, form, "The values are right: calculate")
    qtbot.waitUntil(lambda: "Exam 1 is outside the training range" in words(form))
    assert f"\n{shown}\n" in words(form)
    enter(qtbot, form, value + "0", "70")
    assert "%" not in words(form)


def test_the_result_follows_the_model(qtbot, form, window, session):
    enter(qtbot, form, "70", "70")
    assert "Positive" in words(form)
    qtbot.keyClick(named(window, "Cut-off"), Qt.Key.Key_End)
    qtbot.waitUntil(lambda: "Negative: below the cut-off of 99%" in words(form))
    session.change(recipe=Recipe(strength=1000))
    assert "%" not in words(form)
    settle(qtbot, session)
    assert named(form, "Exam 1").text() == "70" and form.form.sheet is None


def assert_is_the_sheet(path, figure):
    printed = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True).stdout
    assert all(text in printed for text in (figure, "Model 1 (two-exams)", "Date: 20", "Patient: ___", "Exam 1 = 60"))
    assert printed.count("\f") == 1


def test_copy_holds_the_result_and_the_label(qtbot, form):
    enter(qtbot, form, "60", "70")
    qtbot.keyClicks(named(form, "Patient's label"), "Bed 4")
    click(qtbot, form, "Copy")
    assert all(text in QApplication.clipboard().text() for text in (form.form.result.figure.text(), "= 60", "Bed 4"))


def test_with_no_printer_a_pdf_is_offered(qtbot, form, monkeypatch, tmp_path):
    monkeypatch.setattr(QPrinterInfo, "availablePrinterNames", lambda: [])
    enter(qtbot, form, "60", "70")
    click(qtbot, form, "Print…")
    assert "No printer" in answer(qtbot, "Save as PDF…")
    give_path(qtbot, tmp_path / "page.pdf")
    assert_is_the_sheet(tmp_path / "page.pdf", form.form.result.figure.text())


def test_print_goes_through_the_print_dialog(qtbot, form, monkeypatch, tmp_path):
    monkeypatch.setattr(QPrinterInfo, "availablePrinterNames", lambda: ["Ward"])
    enter(qtbot, form, "60", "70")
    click(qtbot, form, "Print…")
    printing = dialog(qtbot, QPrintDialog)
    printing.printer().setOutputFileName(str(tmp_path / "page.pdf"))
    printing.done(QPrintDialog.DialogCode.Accepted)
    assert_is_the_sheet(tmp_path / "page.pdf", form.form.result.figure.text())


def test_a_saved_model_opens_at_the_bedside(qtbot, form, window, session, tmp_path):
    enter(qtbot, form, "60", "70")
    figure, path = form.form.result.figure.text(), tmp_path / "模型 1.ldmodel"
    form.close()
    command(qtbot, window, "File", "Save model…")
    note = dialog(qtbot, IntendedUseDialog)
    qtbot.keyClicks(note.note, "Adults <b>only</b>")
    click(qtbot, note, "Continue")
    give_path(qtbot, path)
    settle(qtbot, session)
    session.close_document()

    window.documents.open(path)
    settle(qtbot, session)
    assert all(text in words(window) for text in ("Adults <b>only</b>", "160 patients", "AUC 0.9"))
    assert not any(slider.isVisible() for slider in window.findChildren(QSlider))
    enter(qtbot, window, "60", "70")
    assert figure in words(window)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(named(window, "Exam 2"), Qt.Key.Key_F2)
    assert figure not in words(window) and named(window, "Exam 1").text() == ""


def test_a_failed_validation_reaches_the_result_on_show(qtbot, window, session):
    path = DATA / "curved-boundary.csv"
    session.open_table(read_table(path), path, trained=True)
    qtbot.waitUntil(lambda: session.model is not None)
    session.tasks.cancel("validate")
    click(qtbot, window, "New patient")
    form = dialog(qtbot, PatientDialog)
    field = named(form, "Sodium (mmol/L)")
    type_into(qtbot, field, "140", then=None)
    type_into(qtbot, named(form, "Potassium (mmol/L)"), "4")
    assert "%" in words(form) and "not been validated" in words(form)
    session.validate()
    settle(qtbot, session)
    assert (
        words(form).count("better than chance") == 2
        and "not been validated" not in words(form)
        and named(form, "Sodium (mmol/L)") is field
    )
    (case,) = Ward.of(session).cases
    assert "better than chance" in case.note and "not been validated" not in case.note

import re

import pytest
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtPrintSupport import QPrinterInfo

from engine.saving.model_file import load_model
from engine.saving.project_file import load_project, save_project
from gui.dialogs.intended_use import IntendedUseDialog
from gui.widgets.points_sheet import card_html
from tests.gui.driving import (
    DATA,
    answer,
    click,
    dialog,
    give_path,
    go_to,
    named,
    open_trained,
    settle,
    type_into,
    words,
)


@pytest.fixture
def panel(qtbot, window, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    return go_to(qtbot, window, "explain", "points")


def bands(panel):
    return [band for _name, band, _points in panel.items.readout.rows]


def test_bands_are_edited_validated_saved_and_undone(qtbot, session, panel, tmp_path):
    automatic, loss = bands(panel), panel.loss.readout
    assert "for the full model" in words(panel)
    click(qtbot, panel, "Edit the bands")
    field = named(panel, "Bands of Exam 1")
    type_into(qtbot, field, "70, 50")
    assert "from the smallest up" in words(panel) and not session.spec.bands
    type_into(qtbot, field, "50, 700")
    settle(qtbot, session)
    assert "No patient has" in words(panel) and not panel.items.isVisible() and not panel.save.isEnabled()
    type_into(qtbot, field, "55, 72")
    settle(qtbot, session)
    assert bands(panel)[:3] == ["<55", "55–<72", "≥72"] and panel.loss.readout != loss
    save_project(session.project_to_save, tmp_path / "p.ldproj")
    assert load_project(tmp_path / "p.ldproj").spec.bands == (("Exam 1", (55, 72)),)
    click(qtbot, panel, "Choose all bands for me")
    settle(qtbot, session)
    assert bands(panel) == automatic and panel.loss.readout == loss and not field.text()


def test_it_saves_as_a_model_with_its_record_and_the_authors_groups(qtbot, session, panel, tmp_path):
    click(qtbot, panel, "Title and risk groups…")
    click(qtbot, dialog(qtbot, IntendedUseDialog), "OK")
    settle(qtbot, session)
    assert not session.spec.risk_groups
    click(qtbot, panel, "Title and risk groups…")
    editor = dialog(qtbot, IntendedUseDialog)
    type_into(qtbot, named(editor, "Group 1: name"), "Home")
    settle(qtbot, session)
    assert panel.groups.readout.rows[0][0] == "Home"
    click(qtbot, panel, "Save as a model…")
    click(qtbot, dialog(qtbot, IntendedUseDialog), "Continue")
    give_path(qtbot, tmp_path / "card.ldmodel")
    settle(qtbot, session)
    model = load_model(tmp_path / "card.ldmodel")
    assert model.track_record.auc == panel.score.validation.internal.card.performance.auc
    assert model.risk_groups[0].name == "Home" and model.origin.points == panel.score.model.origin.points


def test_with_no_printer_it_is_one_page_of_pdf(qtbot, session, panel, tmp_path, monkeypatch):
    monkeypatch.setattr(QPrinterInfo, "availablePrinterNames", list)
    click(qtbot, panel, "Print…")
    answer(qtbot, "Save as PDF…")
    give_path(qtbot, tmp_path / "card.pdf")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "card.pdf").read_bytes())) == 1
    text = QTextDocumentFragment.fromHtml(card_html(panel.score)).toPlainText()
    assert all(band in text for band in bands(panel)) and all(row[2] in text for row in panel.risks.readout.rows)

from PySide6.QtCore import Qt

from engine.saving.model_file import load_model
from gui.dialogs.published import PublishedDialog
from tests.gui.driving import (
    DATA,
    click,
    command,
    dialog,
    give_path,
    go_to,
    named,
    open_trained,
    pick,
    settle,
    type_into,
    words,
)

ENTER = "Enter a published model…"


def said(qtbot, parent):
    qtbot.wait(1)
    return words(parent)


def fill(qtbot, parent, texts):
    for name, text in texts.items():
        type_into(qtbot, named(parent, name), text, then=None)


def test_from_the_welcome_page_to_a_patient(qtbot, window, session, tmp_path):
    click(qtbot, window, ENTER)
    entry = dialog(qtbot, PublishedDialog)
    qtbot.keyClicks(entry.text, "logit(P) = -4.2 + 0.05 age + 0.9 (smoking = current)")
    assert "all its categories" in said(qtbot, entry) and not entry.save.isEnabled()
    fill(qtbot, entry, {"Values of smoking": "never, current", "Values of age": "20 to 80", "Unit of age": "years"})
    assert "Not checked" in said(qtbot, entry) and entry.terms.readout.rows[2][:2] == (
        "smoking: current against never",
        "0.9",
    )
    fill(qtbot, entry, {"Example's age": "66", "Example's smoking": "current", "Risk in the paper's example": "29%"})
    assert "50.0% here, but 29.0%" in said(qtbot, entry) and not entry.save.isEnabled()
    fill(qtbot, entry, {"Risk in the paper's example": "50%", "Outcome": "Stroke", "Cut-off": "20%"})
    fill(qtbot, entry, {"Title": "A rule", "Citation": "A paper", "Intended use": "Adults"})
    assert "agrees" in said(qtbot, entry)
    click(qtbot, entry, "Save and use…")
    give_path(qtbot, tmp_path / "paper.ldmodel")
    qtbot.waitUntil(lambda: session.opened_model is not None)
    settle(qtbot, session)
    model = load_model(tmp_path / "paper.ldmodel")
    assert (model.outcome.event, model.cutoff, model.title, model.note) == ("Stroke", 0.2, "A rule", "Adults")
    assert (model.inputs[0].unit, model.inputs[0].span.high) == ("years", 80)
    assert "Untested here" in words(window) and "A paper" in words(window)


def test_a_pasted_table_is_asked_about_and_an_open_project_stays(qtbot, qapp, window, session, tmp_path):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    page = go_to(qtbot, window, "patients")
    click(qtbot, page, ENTER)
    click(qtbot, dialog(qtbot, PublishedDialog), "Cancel")
    command(qtbot, window, "File", ENTER)
    entry = dialog(qtbot, PublishedDialog)
    qapp.clipboard().setText("Intercept\t-4.2\nage\t1.05")
    qtbot.keyClick(entry.text, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert "coefficients or odds ratios?" in said(qtbot, entry) and not entry.save.isEnabled()
    pick(qtbot, entry.figures, "odds ratios")
    click(qtbot, entry, "Save and use…")
    give_path(qtbot, tmp_path / "paper.ldmodel")
    qtbot.waitUntil(lambda: [field.name for field in page.form.model.inputs] == ["age"])
    assert session.table is not None and page.models.currentText() == "paper"

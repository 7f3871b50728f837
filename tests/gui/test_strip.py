"""The side bar, the outcome's name, and named models with their undo."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit

from engine.reading.opening import table_from_text
from engine.table.edits import add_rows, change_column
from gui.pages import PAGE_TITLES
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

EXAMS = DATA / "two-exams.txt"


def manage(qtbot, window, entry):
    menu = window.workspace.strip.menu
    (action,) = (action for action in menu.actions() if action.text().startswith(entry))
    menu.popup(window.geometry().center())
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    settle(qtbot, window.session)


def enter_text(qtbot, text):
    asking = dialog(qtbot, QDialog)
    type_into(qtbot, asking.findChild(QLineEdit), text)
    return asking


def test_keys_turn_the_pages(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for number, page in enumerate(PAGE_TITLES, 1):
        qtbot.keyClick(window, str(number), Qt.KeyboardModifier.ControlModifier)
        assert window.workspace.page(page).isVisible() and window.workspace.buttons[page].isChecked()
    qtbot.keyClick(window.workspace.buttons["report"], Qt.Key.Key_Tab, Qt.KeyboardModifier.ControlModifier)
    assert window.workspace.current == "data"


def test_a_cohort_opens_on_data_and_trains_in_one_click(qtbot, window, session):
    click(qtbot, window, "Chest pain clinic (synthetic)")
    settle(qtbot, session)
    assert window.workspace.current == "data"
    click(qtbot, window, "Train")
    settle(qtbot, session)
    assert window.workspace.current == "train" and named(window, "Risk by outcome")
    assert f"AUC {session.validation.validated.auc:.2f}" in named(window, "Verdict").text()
    click(qtbot, window, "Verdict")
    assert window.workspace.current == "check"


def test_the_outcome_takes_the_users_name(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    click(qtbot, window, "Name the outcome…")
    enter_text(qtbot, "Death <in> hospital")
    settle(qtbot, session)
    assert "Death <in> hospital" in words(window.workspace.strip)
    assert "Death <in> hospital" in [text for _key, text in named(window, "Decision boundary").key.entries]


def test_named_models_are_changed_renamed_undone_and_reopened(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, EXAMS)
    straight, chooser = session.model, named(window, "Current model")
    manage(qtbot, window, "New model")
    click(qtbot, window, "Shape and penalty")
    qtbot.keyClick(named(window, "Degree"), Qt.Key.Key_Right)
    manage(qtbot, window, "Rename")
    refused = enter_text(qtbot, "Model 1")
    assert refused.isVisible() and "of its own" in words(refused)
    curved = session.model
    enter_text(qtbot, "Curved")
    settle(qtbot, session)
    assert chooser.currentText() == "Curved" and session.model is curved and len(curved.theta) == 6
    pick(qtbot, chooser, "Model 1")
    settle(qtbot, session)
    assert session.model is straight and named(window, "Degree").value() == 1

    session.edit(partial(add_rows, count=1))
    settle(qtbot, session)
    manage(qtbot, window, "Delete")
    assert session.project.names == ["Curved"]
    command(qtbot, window, "Edit", "Undo")
    command(qtbot, window, "File", "Save project")
    give_path(qtbot, tmp_path / "a.ldproj")
    settle(qtbot, session)
    command(qtbot, window, "File", "Close")
    window.documents.open(tmp_path / "a.ldproj")
    settle(qtbot, session)
    assert chooser.currentText() == "Model 1" and len(session.table) == 161
    pick(qtbot, chooser, "Curved")
    settle(qtbot, session)
    assert session.model.theta == pytest.approx(curved.theta)


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Enter])
def test_enter_presses_the_button_in_focus(qtbot, window, session, key):
    window.documents.open(EXAMS)
    settle(qtbot, session)
    for name in ("Train", "Solver details", "Name the outcome…"):
        qtbot.keyClick(named(window, name), key)
        settle(qtbot, session)
    assert session.model and named(window, "Solver")
    asking = dialog(qtbot, QDialog)
    asking.findChild(QLineEdit).setText("Not this")
    qtbot.keyClick(named(asking, "Cancel"), key)
    assert not asking.isVisible() and session.spec.event_name == ""
    named(window, "New patient").setFocus()
    qtbot.keyClick(named(window, "New patient"), key)
    assert named(dialog(qtbot, QDialog), "Exam 1")


def test_a_new_outcome_does_not_keep_the_former_ones_name(qtbot, window, session):
    rows = "".join(f"{40 + row},{row % 2},{row % 3 // 2}\n" for row in range(40))
    session.open_table(table_from_text("age,stroke,died\n" + rows), None)
    session.change(event_name="Death")
    settle(qtbot, session)
    assert window.workspace.strip.outcome.text() == "Death"
    session.edit(partial(change_column, column=1, role="outcome"))
    settle(qtbot, session)
    assert window.workspace.strip.outcome.text() == "stroke"


def test_an_open_question_is_shown_without_the_command_lines_hint(qtbot, window, session):
    rows = "".join(f"{40 + row},{'AB'[row % 2]}\n" for row in range(40))
    session.open_table(table_from_text("age,outcome\n" + rows), None)
    settle(qtbot, session)
    assert "--positive" in session.problem.with_hints
    for page in ("check", "explain", "report"):
        shown = words(go_to(qtbot, window, page))
        assert session.problem.question.message in shown and "--positive" not in shown

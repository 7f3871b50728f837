import shutil
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from engine.reading.examples import EXAMPLES
from engine.saving.model_file import load_model
from engine.saving.project_file import load_project, save_project
from engine.table.edits import set_cell
from gui.dialogs.intended_use import IntendedUseDialog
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

EXAMS = DATA / "two-exams.txt"


def edit(qtbot, session, text="55.5"):
    session.edit(partial(set_cell, row=0, column=0, text=text))
    settle(qtbot, session)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.path.name)
def test_every_example_opens_and_trains(qtbot, window, session, example):
    click(qtbot, window, example.title)
    settle(qtbot, session)
    click(qtbot, window, "Train")
    qtbot.waitUntil(lambda: "Converged in" in words(window), timeout=60_000)
    assert window.windowTitle().startswith(example.path.name)


def test_drop_then_recent_files(qtbot, window, session):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(EXAMS)])
    details = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(50, 200), *details))
    QApplication.sendEvent(window, QDropEvent(QPointF(50, 200), *details))
    settle(qtbot, session)
    assert len(session.table) == 160
    command(qtbot, window, "File", "Close")
    click(qtbot, window, "two-exams.txt")
    settle(qtbot, session)
    assert len(session.table) == 160


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.txt", b""),
        ("binary.txt", bytes(range(256)) * 9),
        ("a.ldmodel", b'{"form'),
        ("a.ldproj", b"PK"),
        ("gone.csv", None),
    ],
)
def test_a_bad_file_is_named_and_what_was_open_stays(qtbot, window, session, tmp_path, name, content):
    open_trained(qtbot, session, EXAMS)
    model = session.model
    if content is not None:
        (tmp_path / name).write_bytes(content)
    window.documents.open(tmp_path / name)
    assert name in answer(qtbot, "OK")
    assert session.model is model and session.name == "two-exams.txt"


def test_an_edit_refits_and_can_be_undone(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    cost = session.model.training.cost
    edit(qtbot, session, "5")
    assert session.model.training.cost != cost and window.isWindowModified()
    command(qtbot, window, "Edit", "Undo")
    settle(qtbot, session)
    assert session.model.training.cost == cost and not window.isWindowModified()
    command(qtbot, window, "Edit", "Redo")
    assert session.table.text(0, 0) == "5"


def test_closing_with_unsaved_work_asks_and_saves_everything(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, EXAMS)
    edit(qtbot, session)
    qtbot.keyClick(named(window, "Cut-off"), Qt.Key.Key_PageDown)
    model, path = session.model, tmp_path / "项目 1.ldproj"
    window.close()
    answer(qtbot, "Cancel")
    assert window.isVisible()
    window.close()
    answer(qtbot, "Save")
    give_path(qtbot, path)
    qtbot.waitUntil(lambda: not window.isVisible())

    window.show()
    window.documents.open(path)
    settle(qtbot, session)
    assert session.table.text(0, 0) == "55.5" and not session.unsaved
    assert session.model.cutoff == 0.4 and session.model.theta == pytest.approx(model.theta)


def test_a_failed_save_keeps_the_window_open(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, EXAMS)
    session.mark_saved(session.project, tmp_path / "no such folder" / "a.ldproj")
    edit(qtbot, session)
    window.close()
    answer(qtbot, "Save")
    assert "Could not write" in answer(qtbot, "OK")
    settle(qtbot, session)
    assert window.isVisible() and session.unsaved


def test_closing_waits_for_a_save_under_way(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, EXAMS)
    session.mark_saved(session.project, tmp_path / "a.ldproj")
    edit(qtbot, session)
    command(qtbot, window, "File", "Save project")
    window.close()
    qtbot.waitUntil(lambda: not window.isVisible())
    assert load_project(tmp_path / "a.ldproj").table.text(0, 0) == "55.5"


def test_export_never_writes_over_the_source(qtbot, window, session, tmp_path):
    source = tmp_path / "source.csv"
    source.write_bytes(EXAMS.read_bytes())
    window.documents.open(source)
    settle(qtbot, session)
    edit(qtbot, session)
    command(qtbot, window, "File", "Export table…")
    give_path(qtbot, tmp_path / "copy.csv")
    settle(qtbot, session)
    assert (tmp_path / "copy.csv").read_text("utf-8-sig").splitlines()[1].startswith("55.5,")
    window.documents.export_to(source)
    assert "never changes" in answer(qtbot, "OK")
    assert source.read_bytes() == EXAMS.read_bytes()


def test_pasting_makes_an_unsaved_table(qtbot, window, session):
    QApplication.clipboard().setText(EXAMS.read_text().replace(",", "\t"))
    click(qtbot, window, "Paste from a spreadsheet")
    settle(qtbot, session)
    assert len(session.cohort) == 160 and session.unsaved


@pytest.mark.parametrize("leave", ["save", "close"])
def test_a_half_typed_cell_is_not_lost(qtbot, window, session, tmp_path, leave):
    open_trained(qtbot, session, EXAMS)
    session.mark_saved(session.project, tmp_path / "a.ldproj")
    table = named(window, "Patients")
    qtbot.keyClick(table, Qt.Key.Key_F2)
    type_into(qtbot, table.findChild(QLineEdit), "41.5", then=None)
    if leave == "save":
        window.documents.save()
    else:
        window.close()
        answer(qtbot, "Save")
    settle(qtbot, session)
    assert load_project(tmp_path / "a.ldproj").table.text(0, 0) == "41.5"


def saved_project(qtbot, window, path):
    open_trained(qtbot, window.session, EXAMS)
    command(qtbot, window, "File", "Save project")
    give_path(qtbot, path)
    settle(qtbot, window.session)
    return path


def test_opening_the_same_project_again_shows_what_was_just_saved(qtbot, window, session, tmp_path):
    path = saved_project(qtbot, window, tmp_path / "a.ldproj")
    edit(qtbot, session)
    window.documents.open(path)
    with qtbot.waitSignal(session.opened):
        answer(qtbot, "Save")
    assert session.table.text(0, 0) == "55.5" and not session.unsaved


@pytest.mark.parametrize(("choice", "on_disk"), [("Cancel", "11"), ("Save as…", "11"), ("Replace", "55.5")])
def test_a_save_from_another_window_is_not_silently_replaced(qtbot, window, session, tmp_path, choice, on_disk):
    path = saved_project(qtbot, window, tmp_path / "a.ldproj")
    theirs = load_project(path)
    save_project(theirs.with_table(set_cell(theirs.table, 0, 0, "11")), path)
    edit(qtbot, session)
    command(qtbot, window, "File", "Save project")
    assert "another window" in answer(qtbot, choice)
    if choice == "Save as…":
        give_path(qtbot, tmp_path / "b.ldproj")
    settle(qtbot, session)
    assert load_project(path).table.text(0, 0) == on_disk and session.unsaved == (choice == "Cancel")


def test_training_is_unsaved_work_and_a_save_just_after_an_edit_keeps_the_model(qtbot, window, session, tmp_path):
    window.documents.open(EXAMS)
    settle(qtbot, session)
    assert not window.isWindowModified()
    click(qtbot, window, "Train")
    assert window.isWindowModified()
    path = saved_project(qtbot, window, tmp_path / "a.ldproj")
    session.edit(partial(set_cell, row=0, column=0, text="5"))
    command(qtbot, window, "File", "Save project")
    settle(qtbot, session)
    assert load_project(path).model().theta == pytest.approx(session.model.theta)


def test_a_half_typed_cell_is_in_the_model_that_is_saved(qtbot, window, session, tmp_path):
    open_trained(qtbot, session, EXAMS)
    before, table = session.model.theta, named(window, "Patients")
    qtbot.keyClick(table, Qt.Key.Key_F2)
    type_into(qtbot, table.findChild(QLineEdit), "5", then=None)
    command(qtbot, window, "File", "Save model…")
    asking = dialog(qtbot, IntendedUseDialog)
    next(each for each in asking.findChildren(QPushButton) if each.property("role") == "primary").click()
    give_path(qtbot, tmp_path / "a.ldmodel")
    settle(qtbot, session)
    saved = load_model(tmp_path / "a.ldmodel").theta
    assert session.table.text(0, 0) == "5" and saved == pytest.approx(session.model.theta) != before


def test_saving_a_model_that_an_edit_has_spoilt_says_so(qtbot, window, session):
    open_trained(qtbot, session, EXAMS)
    session.edit(partial(set_cell, row=0, column=0, text="high"))
    command(qtbot, window, "File", "Save model…")
    assert "There is no model" in answer(qtbot, "OK")


@pytest.mark.parametrize("later", ["saved", "reopened", "linked"])
def test_no_writer_can_replace_the_source(qtbot, window, session, tmp_path, later):
    source = target = Path(shutil.copy(EXAMS, tmp_path / "source.csv"))
    window.documents.open(source)
    settle(qtbot, session)
    command(qtbot, window, "File", "Save project")
    give_path(qtbot, tmp_path / "a.ldproj")
    settle(qtbot, session)
    if later == "reopened":
        window.documents.open(tmp_path / "a.ldproj")
        settle(qtbot, session)
    elif later == "linked":
        (target := tmp_path / "another name.csv").hardlink_to(source)
    session.tasks.write(target, partial(target.write_text, "lost"))
    assert "never changes" in answer(qtbot, "OK")
    settle(qtbot, session)
    assert source.read_bytes() == EXAMS.read_bytes()


def test_a_slow_open_waits_for_the_save_dialog(qtbot, window, session, tmp_path):
    window.documents.open(EXAMS)
    settle(qtbot, session)
    window.documents.open(DATA / "curved-boundary.csv")
    command(qtbot, window, "File", "Save project as…")
    settle(qtbot, session)
    assert session.name == "two-exams.txt"
    give_path(qtbot, tmp_path / "a.ldproj")
    qtbot.waitUntil(lambda: session.name == "curved-boundary.csv")
    assert len(load_project(tmp_path / "a.ldproj").table) == 160

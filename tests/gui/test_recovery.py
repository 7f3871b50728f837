import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

from engine import ROOT
from engine.table.edits import set_cell
from gui.faults import FaultHandler
from gui.recovery import Recovery
from tests.gui.driving import DATA, answer, open_trained, settle

CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication, QWidget
from engine.table.edits import set_cell
from engine.reading.opening import read_table
from gui.recovery import Recovery
from gui.session import Session

application, session, path = QApplication([]), Session(), Path(sys.argv[2])
window = QWidget()
recovery = Recovery(window, session, Path(sys.argv[1]))
session.open_table(read_table(path), path)
session.edit(lambda table: set_cell(table, 0, 0, "12.25"))
while not list(recovery.root.glob("*/origin")):
    application.processEvents()
os._exit(9)
"""


def copies(root):
    return list(root.glob("*/*.ldproj"))


@pytest.mark.parametrize("saved_since", [False, True])
def test_edits_survive_a_crash_and_go_with_a_clean_exit(qtbot, window, session, tmp_path, saved_since):
    root, source = tmp_path / "恢复 folder", Path(shutil.copy(DATA / "two-exams.txt", tmp_path / "病例.txt"))
    crash = subprocess.run([sys.executable, "-c", CRASH, root, source], cwd=ROOT, timeout=60)
    assert crash.returncode == 9
    if saved_since:
        source.touch()
    if os.name == "posix":
        assert [path.stat().st_mode & 0o077 for path in (root, *copies(root))] == [0, 0]

    recovery = Recovery(window, session, root)
    recovery.offer(window.documents.when_safe)
    answer(qtbot, "Recover")
    settle(qtbot, session)
    assert session.table.text(0, 0) == "12.25" and session.unsaved
    assert session.path == source and session.files.changed_elsewhere(source) == saved_since
    window.documents.export_to(source)
    assert "never changes" in answer(qtbot, "OK")
    settle(qtbot, session)
    assert len(copies(root)) == 1
    recovery.finish()
    assert not list(root.iterdir())


def test_a_running_window_is_not_taken_for_a_crash(qtbot, window, session, tmp_path):
    first = Recovery(window, session, tmp_path / "recovery")
    open_trained(qtbot, session, DATA / "two-exams.txt")
    session.edit(partial(set_cell, row=0, column=0, text="1"))
    qtbot.waitUntil(lambda: bool(copies(first.root)))
    second = Recovery(window, session, first.root)
    second.offer(window.documents.when_safe)
    assert not window.findChildren(QMessageBox)
    second.finish()
    session.undo()
    qtbot.waitUntil(lambda: not copies(first.root))
    first.finish()


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_and_logged_without_values(qtbot, window, session, tmp_path, monkeypatch):
    log = tmp_path / "errors.log"
    monkeypatch.setattr(sys, "excepthook", FaultHandler(window, log))
    open_trained(qtbot, session, DATA / "two-exams.txt")
    session.edit(lambda table: int(table.text(0, 0) + " mg"))
    assert str(log) in answer(qtbot, "OK")
    assert "ValueError" in log.read_text() and "test_recovery.py" in log.read_text()
    assert " mg" not in log.read_text()
    session.edit(partial(set_cell, row=0, column=0, text="51"))
    settle(qtbot, session)
    assert session.table.text(0, 0) == "51" and session.model

"""Unsaved work is copied to a private folder, so that it can be offered again after a crash."""

import json
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.files import replacing
from engine.i18n import _
from engine.project import Project
from engine.saving.project_file import load_project, save_project
from gui.dialogs.prompts import ask, tell
from gui.document import Files
from gui.session import Session

DELAY_MS = 1000
COPY = "unsaved.ldproj"
ORIGIN = "origin"  # the files that were open


class Recovery(QObject):
    """Each running window has a folder and holds its lock. A folder whose lock can be taken was left by a crash."""

    def __init__(self, window: QWidget, session: Session, root: Path) -> None:
        super().__init__(window)
        self.window, self.session, self.root = window, session, root
        self.folder = root / secrets.token_hex(8)
        self._lock, self._warned = _lock_of(self.folder), False
        self._abandoned: list[QLockFile] = []
        with suppress(OSError):  # reported when there is something to protect
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.tryLock(0)
        self._due = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._due.timeout.connect(self._update_copy)
        for signal in (session.data_changed, session.spec_changed, session.models_changed, session.saved):
            signal.connect(self._changed)

    def offer(self, when_safe: Callable[[Callable[[], object]], None]) -> None:
        """Offer the newest abandoned work. Any other waits for the next start."""
        found = []
        for folder in self.root.glob("*/"):
            if folder != self.folder and (lock := _lock_of(folder)).tryLock(0):
                if (folder / COPY).exists():
                    found.append(folder)
                    self._abandoned.append(lock)
                else:
                    _remove(folder)
        if not found:
            return
        folder = max(found, key=lambda each: (each / COPY).stat().st_mtime)
        files = _files_of(folder)

        def recover() -> None:
            work = partial(load_project, folder / COPY)
            self.session.tasks.start(
                "recover", work, lambda project: when_safe(partial(show, project)), _("Recovering…")
            )

        def show(project: Project) -> None:
            self.session.open_project(project, files.path, saved=False)
            self.session.files = files
            self.session.tasks.start("recovery", partial(self._adopt, folder), lambda _result: None)

        question = _("LogitDesk did not close properly, and there was unsaved work. Recover it?")
        ask(
            self.window,
            f"{question}\n\n{files.path.name}" if files.path else question,
            (_("Recover"), recover),
            (_("Delete it"), partial(_remove, folder)),
            (_("Later"), None),
        )

    def finish(self) -> None:
        """On a clean exit, once the workers have stopped."""
        self._due.stop()
        _remove(self.folder)
        for lock in (self._lock, *self._abandoned):
            lock.unlock()

    def _changed(self) -> None:
        if not self._due.isActive():
            self._due.start()

    def _update_copy(self) -> None:
        if self.session.tasks.busy("recovery"):
            self._due.start()
        elif self.session.unsaved and (project := self.session.project_to_save):
            self.session.tasks.start(
                "recovery",
                partial(self._write, project, replace(self.session.files)),
                lambda _result: None,
                refused=self._failed,
            )
        elif self.folder.exists():  # deleting a large copy would stall the window
            self.session.tasks.start("recovery", partial(_remove, self.folder), lambda _result: None)

    def _write(self, project: Project, files: Files) -> None:
        with suppress(OSError):  # the save then says what is wrong
            self.folder.mkdir(mode=0o700, exist_ok=True)
        # Forgotten first, so that a crash in between cannot pair one document's data with another's path.
        (self.folder / ORIGIN).unlink(missing_ok=True)
        save_project(project, self.folder / COPY, private=True)
        with replacing(self.folder / ORIGIN, private=True) as stream:
            stream.write(json.dumps([files.path, files.stamp, files.sources], default=str).encode())

    def _adopt(self, folder: Path) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (folder / COPY).replace(self.folder / COPY)
        _remove(folder)

    def _failed(self, refusal: Refusal) -> None:
        if not self._warned:
            self._warned = True
            tell(self.window, _("Unsaved work cannot be protected against a crash, so save often.") + f"\n\n{refusal}")


def _files_of(folder: Path) -> Files:
    """With the stamp from before the crash, so that recovered work cannot silently replace a later save."""
    try:
        path, stamp, sources = json.loads((folder / ORIGIN).read_bytes())
    except OSError, ValueError:
        return Files()
    return Files(path and Path(path), stamp and tuple(stamp), tuple(map(Path, sources)))


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its owner's death frees it, never its age
    return lock


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)

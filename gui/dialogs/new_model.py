"""Saving a model that was derived from the open one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.i18n import _
from engine.model.model import Model
from engine.saving.model_file import SUFFIX, save_model
from gui.dialogs.prompts import choose_target, tell
from gui.session import Session


def save_new_model(parent: QWidget, session: Session, title: str, stem: str, make: Callable[[], Model]) -> None:
    """`make` runs off the window's thread. The file that is open is never the target."""

    def chosen(path: Path, _kind: str) -> None:
        if session.path and path.resolve() == session.path.resolve():
            tell(parent, _("{name} is the original model. Save the new one under another name.").format(name=path.name))
        else:
            session.tasks.write(path, lambda: save_model(make(), path))

    choose_target(parent, title, stem, {_("LogitDesk model"): SUFFIX}, chosen)

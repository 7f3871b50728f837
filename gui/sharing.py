"""Handing the model on to colleagues: as a model file or as a calculator."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.i18n import _
from engine.model.model import Model
from engine.saving import model_file
from gui.dialogs.intended_use import IntendedUseDialog
from gui.dialogs.prompts import choose_target, present
from gui.session import Session


def with_model(session: Session, then: Callable[[Model], object]) -> None:
    """`then` gets the current model, carrying its note and its validated performance."""
    if finished := _finishing(session):
        session.tasks.start("handover", finished, then, _("Validating…"))


def save_model(parent: QWidget, session: Session) -> None:
    _hand_over(parent, session, _("Save model"), {_("LogitDesk model"): model_file.SUFFIX}, model_file.save_model)


def export_calculator(parent: QWidget, session: Session) -> None:
    from engine.calculator import write_calculator

    _hand_over(parent, session, _("Export calculator"), {_("Web page"): ".html"}, write_calculator)


def _finishing(session: Session) -> Callable[[], Model] | None:
    if analysis := session.analysis:
        return lambda: analysis.model
    model = session.model
    return (lambda: model) if model else None


def _hand_over(
    parent: QWidget, session: Session, title: str, kinds: dict[str, str], write: Callable[[Model, Path], object]
) -> None:
    def chosen(path: Path, _kind: str) -> None:
        if finished := _finishing(session):
            session.tasks.write(path, lambda: write(finished(), path))

    choose = partial(choose_target, parent, title, session.stem, kinds, chosen)
    if session.fit:
        present(IntendedUseDialog(parent, session, title, choose))
    else:
        choose()

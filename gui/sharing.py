"""Handing the model on to colleagues: as a model file or as a calculator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.i18n import _
from engine.model.model import Model
from engine.saving import model_file
from gui.dialogs.prompts import choose_target, present
from gui.session import Session

Words = dict[str, Any]  # by the names in AUTHORS_WORDS


def with_model(session: Session, then: Callable[[Model], object]) -> None:
    """`then` gets the current model, carrying its note and its validated performance."""
    if finished := finishing(session):
        session.tasks.start("handover", finished, then, _("Validating…"))


def finishing(session: Session) -> Callable[[], Model] | None:
    """Work for a task: it waits for validation, so that the model has all its cautions."""
    if analysis := session.analysis:
        return lambda: analysis.model
    model = session.model
    return (lambda: model) if model else None


def save_model(parent: QWidget, session: Session) -> None:
    _hand_over(parent, session, _("Save model"), {_("LogitDesk model"): model_file.SUFFIX}, model_file.save_model)


def export_calculator(parent: QWidget, session: Session) -> None:
    from engine.calculator import write_calculator

    _hand_over(parent, session, _("Export calculator"), {_("Web page"): ".html"}, write_calculator)


def describe_model(parent: QWidget, session: Session) -> None:
    from gui.dialogs.intended_use import IntendedUseDialog

    if model := session.vouched_model:
        present(IntendedUseDialog(parent, model, _("About this model"), lambda words: session.change(**words)))


def _hand_over(
    parent: QWidget, session: Session, title: str, kinds: dict[str, str], write: Callable[[Model, Path], object]
) -> None:
    from gui.dialogs.intended_use import IntendedUseDialog
    from gui.pages.patients.library import remember
    from gui.pages.patients.ward import Ward

    other = Ward.of(session).other_model

    def described(words: Words) -> None:
        if session.project and not other:
            session.change(**words)
        if finished := (lambda: other) if other else finishing(session):
            stem = other.title if other else session.stem
            choose_target(parent, title, stem, kinds, partial(chosen, lambda: replace(finished(), **words)))

    def chosen(finished: Callable[[], Model], path: Path, _kind: str) -> None:
        session.tasks.write(path, lambda: write(finished(), path), partial(remember, path))

    if model := other or session.vouched_model:
        present(IntendedUseDialog(parent, model, title, described, leaving=True))

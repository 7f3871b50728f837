"""Every command of the window, as data: its words, its keys, when it can be used and where it is offered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engine.i18n import _
from gui import sharing
from gui.dialogs.about import AboutDialog
from gui.dialogs.manual import ManualDialog
from gui.dialogs.prompts import present
from gui.pages import PAGE_TITLES
from gui.session import Session

if TYPE_CHECKING:
    from gui.window import MainWindow


@dataclass(frozen=True)
class Command:
    text: str
    do: Callable[[], object]
    keys: str = ""  # alternatives are separated by spaces
    when: Callable[[], object] = lambda: True


SAVING = "save save_as save_model calculator export_table"
# Ids of commands and of submenus, in order. "-" is a separator.
MENUS = {
    "file": f"open recent examples new_table paste enter - {SAVING} - close quit",
    "edit": "undo redo - columns -",
    "model": "train stop - new_patient score - external prevalence - report",
    "view": " ".join(f"{page}_page" for page in PAGE_TITLES) + " - language theme",
    "help": "manual about",
    "saving": SAVING,
}


def commands(window: MainWindow) -> dict[str, Command]:
    session, documents = window.session, window.documents

    def has_table() -> bool:
        return session.table is not None

    def has_fit() -> bool:
        return bool(session.fit and session.model) or (session.live and session.settling)

    def has_model() -> bool:
        return has_fit() or session.opened_model is not None

    def on_model(do: Callable[[QWidget, Session], object]) -> Callable[[], object]:
        return partial(session.when_settled, partial(do, window, session))

    return {
        "open": Command(_("Open…"), documents.choose, "Ctrl+O"),
        "new_table": Command(_("Type a new table"), documents.new_table),
        "paste": Command(_("Paste as a new table"), documents.paste, "Ctrl+Shift+V"),
        "enter": Command(_("Enter a published model…"), partial(_enter_published, window)),
        "save": Command(_("Save project"), documents.save, "Ctrl+S", has_table),
        "save_as": Command(_("Save project as…"), documents.save_as, "Ctrl+Shift+S", has_table),
        "save_model": Command(_("Save model…"), on_model(sharing.save_model), "Ctrl+M", has_fit),
        "calculator": Command(_("Export calculator…"), on_model(sharing.export_calculator), when=has_model),
        "export_table": Command(_("Export table…"), documents.export_table, when=has_table),
        "close": Command(_("Close"), documents.close, "Ctrl+W", lambda: session.name),
        "quit": Command(_("Quit"), window.close, "Ctrl+Q"),
        "undo": Command(_("Undo"), session.undo, "Ctrl+Z Alt+Backspace", lambda: session.history.past),
        "redo": Command(_("Redo"), session.redo, "Ctrl+Y Ctrl+Shift+Z", lambda: session.history.future),
        "columns": Command(_("Columns…"), documents.choose_columns, "Ctrl+I", has_table),
        "train": Command(_("Train"), window.train, "F5", lambda: session.cohort),
        "stop": Command(_("Stop"), session.stop, "Shift+F5", lambda: session.tasks.busy("train")),
        "new_patient": Command(
            _("New patient…"), window.new_patient, "Ctrl+N", lambda: session.cohort or session.model
        ),
        "score": Command(_("Score a file…"), on_model(_score), when=has_model),
        "external": Command(_("Validate on another file…"), on_model(_validate_externally), when=has_model),
        "prevalence": Command(_("Adjust to a prevalence…"), on_model(_adjust), when=has_model),
        "report": Command(_("Report…"), on_model(_report), "Ctrl+R", has_fit),
        **{
            f"{page}_page": Command(_(title), partial(session.go_to, page), f"Ctrl+{number}", has_table)
            for number, (page, title) in enumerate(PAGE_TITLES.items(), 1)
        },
        "manual": Command(_("Manual"), lambda: ManualDialog(window).show(), "F1"),
        "about": Command(_("About LogitDesk"), lambda: present(AboutDialog(window))),
    }


# These are imported on use, so that the window is up before the libraries behind them load.


def _enter_published(window: MainWindow) -> None:
    from gui.dialogs.published import enter_published

    enter_published(window, window.session, window.documents.open)


def _score(window: QWidget, session: Session) -> None:
    from gui.dialogs.score_file import score_file

    score_file(window, session)


def _validate_externally(window: QWidget, session: Session) -> None:
    from gui.dialogs.external import validate_externally

    validate_externally(window, session)


def _adjust(window: QWidget, session: Session) -> None:
    from gui.dialogs.prevalence import adjust_prevalence

    adjust_prevalence(window, session)


def _report(window: QWidget, session: Session) -> None:
    from gui.report.writing import export_report

    export_report(window, session)

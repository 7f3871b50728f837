"""The author's note on whom a model is for, asked for when it is handed on."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from engine.i18n import _
from gui.session import Session
from gui.widgets.basics import button, column, label, row, with_name


class IntendedUseDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, then: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.session, self._then = session, then
        self.note = with_name(QPlainTextEdit(session.spec.note, tabChangesFocus=True), _("Intended use"))
        self.note.setPlaceholderText(_("For example: adults referred with chest pain and no known heart disease."))
        explanation = _("Optional. Colleagues see this beside the form. The file holds the model, and no patient rows.")
        buttons = row(None, button(_("Cancel"), self.reject), button(_("Continue"), self._continue, "primary"))
        heading = label(_("Who is this model for?"), "heading")
        self.setLayout(column(heading, label(explanation, "muted", wrap=True), self.note, buttons, margin=16))
        self.resize(480, 250)

    def _continue(self) -> None:
        self.session.change(note=self.note.toPlainText().strip())
        self.accept()
        self._then()

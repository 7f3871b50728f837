"""A field for one number. Qt's spin boxes silently turn 140 into 14 and 5,5 into 55; this one never guesses."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QToolTip

from engine.errors import Refusal
from engine.formatting import number
from engine.i18n import _
from engine.table.numbers import parse_number
from gui.widgets.basics import restyle, tip


class NumberField(QLineEdit):
    """`entered` gets the number, or None for an empty field that has a `placeholder`. It may raise Refusal.

    A refused entry is explained, and the field goes back to the value in force.
    """

    def __init__(self, name: str, entered: Callable[[float | None], object], placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._entered, self._in_force = entered, ""
        self.editingFinished.connect(self._commit)

    def show_value(self, value: float | None, digits: int = 6) -> None:
        text = "" if value is None else number(value, digits)
        if text != self._in_force or not self.isModified():
            self._in_force, was_selected = text, self.hasSelectedText()
            if text != self.text():
                self.setText(text)
                if was_selected:  # as after tabbing in, so that typing replaces it
                    self.selectAll()
            restyle(self, invalid=False)

    def _commit(self) -> None:
        text, before = self.text().strip(), self._in_force
        self.setModified(False)
        if text == before:
            return
        try:
            if not text and not self.placeholderText():
                raise Refusal(_("Enter a number."))
            self._in_force = text
            self._entered(parse_number(text) if text else None)
        except Refusal as refusal:
            self._in_force = before
            self.setText(before)
            restyle(self, invalid=True)
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(str(refusal)), self, msecShowTime=8000)
            self.setAccessibleDescription(str(refusal))
        else:
            restyle(self, invalid=False)


def whole(value: float | None) -> int | None:
    if value is not None and not value.is_integer():
        raise Refusal(_("Enter a whole number."))
    return None if value is None else int(value)

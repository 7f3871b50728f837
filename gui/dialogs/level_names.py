"""A field for each value of a column, in which to name it. Two values with one name are one category."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.i18n import _
from engine.table import edits
from engine.table.column import Column
from engine.table.names import shortened
from gui.widgets.basics import column, form, label, text_field

MOST_LEVELS = 60


class LevelNames(QWidget):
    changed = Signal(object)  # a Change

    def __init__(self) -> None:
        super().__init__()
        self._position = 0
        self._fields: dict[str, QLineEdit] = {}
        self._form = form()
        advice = label(_("Give two values the same name to merge them."), "muted", wrap=True)
        self.setLayout(column(label(_("Names of the values"), "strong"), advice, self._form, spacing=4))

    def show_column(self, position: int, shown: Column) -> None:
        self._position = position
        levels = (replace(shown, merged=()) if shown.merged else shown).levels
        values = [key if key in shown.labels else name for name, key in zip(levels.names, levels.keys, strict=True)]
        if set(values) != set(self._fields):  # otherwise they stay, and so does the cursor
            self._lay_out(values)
        for value, field in self._fields.items():
            if not field.isModified():
                field.setText("" if (name := shown.level_of(value)) == value else name)

    def _lay_out(self, values: list[str]) -> None:
        self._fields, former = {}, self._fields
        for field in former.values():
            field.blockSignals(True)
            self._form.removeRow(field)
        for value in values:
            field = text_field(_("Name of “{value}”").format(value=value), value)
            field.editingFinished.connect(self.commit)
            self._form.addRow(label(shortened(value, 14)), field)
            self._fields[value] = field

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter goes on to the next name, and does not close the dialog."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    def commit(self) -> None:
        for value, field in list(self._fields.items()):
            if field.isModified():
                field.setModified(False)
                self.changed.emit(partial(edits.name_level, column=self._position, value=value, name=field.text()))

"""One field per predictor: a drop-down for a category, and strict text for a number."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from engine.cohort.cohort import Variable
from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.table.numbers import format_number
from gui.widgets.basics import Choice, label, restyle, with_name


class ValueFields(QWidget):
    edited = Signal()
    submitted = Signal()  # Enter, once no later field is empty

    def __init__(self, variables: Sequence[Variable], hints: Sequence[str] = ()) -> None:
        super().__init__()
        self.variables = variables
        self.fields: list[QLineEdit | Choice] = []
        self.errors = [label(role="error", wrap=True) for _variable in variables]
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(6)
        grid.setContentsMargins(0, 0, 0, 0)
        for position, variable in enumerate(variables):
            field = self._field(variable)
            self.fields.append(field)
            grid.addWidget(label(variable.caption, wrap=True), 2 * position, 0)
            hinted = bool(hints and hints[position])
            grid.addWidget(field, 2 * position, 1, 1, 1 if hinted else 2)
            if hinted:
                grid.addWidget(label(hints[position], "muted"), 2 * position, 2)
            grid.addWidget(self.errors[position], 2 * position + 1, 0, 1, 3)
            self.errors[position].hide()
        grid.setColumnStretch(1, 1)

    def texts(self) -> list[str]:
        return [field.text() if isinstance(field, QLineEdit) else field.currentText() for field in self.fields]

    def show_texts(self, texts: Sequence[str]) -> None:
        for field, text in zip(self.fields, texts, strict=True):
            if isinstance(field, QLineEdit):
                field.setText(text)
            else:
                field.setCurrentIndex(field.findText(text))

    def show_values(self, values: Sequence[float]) -> None:
        pairs = zip(self.variables, values, strict=True)
        self.show_texts([each.levels[int(value)] if each.levels else format_number(value) for each, value in pairs])

    def clear(self) -> None:
        self.show_texts([""] * len(self.fields))
        for position in range(len(self.fields)):
            self._show_error(position, "")
        self.focus(0)

    def values(self) -> list[float] | None:
        """None if any entry is refused; the reason then stands under its field."""
        values, refused = [], []
        for position, (variable, text) in enumerate(zip(self.variables, self.texts(), strict=True)):
            try:
                values.append(parse_value(variable, text))
            except Refusal as refusal:
                self._show_error(position, str(refusal))
                refused.append(position)
        if refused:
            self.focus(refused[0])
        return None if refused else values

    def focus(self, position: int) -> None:
        self.fields[position].setFocus(Qt.FocusReason.TabFocusReason)
        holder = self.parentWidget()
        while holder and not isinstance(holder, QScrollArea):
            holder = holder.parentWidget()
        if isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(self.fields[position])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            return
        here = next((position for position, field in enumerate(self.fields) if field is self.focusWidget()), 0)
        if empty := [position for position, text in enumerate(self.texts()) if position > here and not text]:
            self.focus(empty[0])
        else:
            self.submitted.emit()

    def _field(self, variable: Variable) -> QLineEdit | Choice:
        if variable.levels:
            choice = Choice(variable.caption, enumerate(variable.levels), min(max(map(len, variable.levels)), 10))
            choice.setCurrentIndex(-1)
            choice.currentIndexChanged.connect(self._changed)
            return choice
        field = with_name(QLineEdit(), variable.caption)
        field.setMinimumWidth(80)
        field.textChanged.connect(self._changed)
        return field

    def _changed(self) -> None:
        self._show_error(next(i for i, field in enumerate(self.fields) if field is self.sender()), "")
        self.edited.emit()

    def _show_error(self, position: int, message: str) -> None:
        self.errors[position].setText(message)
        self.errors[position].setVisible(bool(message))
        self.fields[position].setAccessibleDescription(message)
        restyle(self.fields[position], invalid=bool(message))

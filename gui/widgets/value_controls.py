"""The controls that take one value: strict text, a pair of buttons, or a drop-down. Each reads and shows a text."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from engine.cohort.inputs import Input
from engine.cohort.typed import NOT_AVAILABLE, YES_OR_NO
from engine.explain.patient_text import choices_for, hint
from engine.i18n import _
from engine.table.vocabulary import tidy
from gui.widgets.basics import Choice, literal, restyle, row, with_name

LONGEST_ON_A_BUTTON = 10

Options = Sequence[tuple[str, str]]  # a text as the engine reads it, and as it is shown


class Typed(QLineEdit):
    changed = Signal()

    def __init__(self, field: Input) -> None:
        super().__init__()
        self.setMinimumWidth(72)
        self.setPlaceholderText(hint(field))
        self.textChanged.connect(self.changed)


class Listed(Choice):
    changed = Signal()

    def __init__(self, options: Options) -> None:
        super().__init__("", [*options, (NOT_AVAILABLE, _("Not available"))])
        self.setCurrentIndex(-1)
        self.setMinimumWidth(100)
        self.currentIndexChanged.connect(self.changed)

    def text(self) -> str:
        return self.value or ""

    def setText(self, text: str) -> None:
        self.show_value(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if tidy(event.text()) == NOT_AVAILABLE:
            self.setText(NOT_AVAILABLE)
        else:
            super().keyPressEvent(event)


class Pair(QWidget):
    """Two buttons that are one stop for the Tab key. An arrow, a first letter, 0 or 1 chooses."""

    changed = Signal()

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options, self._text = dict(options), ""
        self.buttons = {text: self._button(text, shown) for text, shown in options}
        self.setLayout(row(*self.buttons.values(), spacing=4))

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        before, self._text = self._text, text if text in (*self.buttons, NOT_AVAILABLE) else ""
        for own, each in self.buttons.items():
            each.setChecked(own == self._text)
        if self._text != before:
            self.changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        first, second = self._options
        keys = {Qt.Key.Key_Left: first, Qt.Key.Key_Right: second, Qt.Key.Key_Backspace: "", Qt.Key.Key_Delete: ""}
        typed = tidy(event.text())
        spelt = [text for text, shown in self._options.items() if typed and tidy(shown).startswith(typed)]
        if event.key() in keys:
            self.setText(keys[Qt.Key(event.key())])
        elif typed in (NOT_AVAILABLE, *self._options):
            self.setText(typed)
        elif str(YES_OR_NO.get(typed)) in self._options:
            self.setText(str(YES_OR_NO[typed]))
        elif len(spelt) == 1:
            self.setText(spelt[0])
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._mark_focus(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._mark_focus(False)

    def _mark_focus(self, focused: bool) -> None:
        for each in self.buttons.values():
            restyle(each, current=focused)

    def _button(self, text: str, shown: str) -> QPushButton:
        made = QPushButton(literal(shown), autoDefault=False)
        made.setCheckable(True)
        made.setMinimumWidth(self.fontMetrics().horizontalAdvance(shown) + 24)
        made.setProperty("role", "answer")
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.clicked.connect(lambda: self._pressed(text))
        return made

    def _pressed(self, text: str) -> None:
        self.setFocus()
        self.setText(text)


Control = Typed | Listed | Pair


def control_for(field: Input) -> Control:
    options = choices_for(field)
    control: Control
    if not options:
        control = Typed(field)
    elif len(options) == 2 and all(len(shown) <= LONGEST_ON_A_BUTTON for _text, shown in options):
        control = Pair(options)
    else:
        control = Listed(options)
    return with_name(control, field.caption)

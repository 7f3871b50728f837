"""A row for each of a model's inputs: its name, its control, its unit and "not available"."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolButton, QWidget

from engine.cohort.cohort import Variable
from engine.cohort.inputs import Input
from engine.cohort.typed import NOT_AVAILABLE, in_second_unit, parse_value
from engine.errors import Refusal
from engine.explain.patient_text import hint
from engine.i18n import _
from engine.table.names import sentences
from engine.table.vocabulary import tidy
from gui.widgets.basics import Choice, label, restyle, row, tip, with_name
from gui.widgets.value_controls import Pair, Typed, control_for

SHORT_NAME = 130  # pixels; longer names share the room with the fields by their length, and may wrap
NARROW_FIELD = 100


class ValueFields(QWidget):
    edited = Signal()
    submitted = Signal()  # Enter, once no later field is empty

    def __init__(self, variables: Sequence[Variable], optional: bool = False) -> None:
        """With `optional`, any value can be marked as not available."""
        super().__init__()
        self.variables = [each if isinstance(each, Input) else Input.of(each) for each in variables]
        self.fields = [control_for(field) for field in self.variables]
        self.errors = [label(role="error", wrap=True) for _field in self.variables]
        self.units: dict[int, Choice] = {}
        self.unavailable: dict[int, QToolButton] = {}
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(5)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, NARROW_FIELD)
        for position, (field, control) in enumerate(zip(self.variables, self.fields, strict=True)):
            entry = row(spacing=4)
            entry.addWidget(control, 1)
            if field.second_unit and isinstance(control, Typed):
                entry.addWidget(self._unit_choice(position, field.second_unit.unit))
            caption = field.bare_title if position in self.units else field.caption
            name = label(caption.replace("/", "/\N{WORD JOINER}"), wrap=True)  # so that mmol/L stays on one line
            width = self.fontMetrics().horizontalAdvance(name.text()) + 8
            name.setMinimumWidth(min(width, SHORT_NAME))
            if width > SHORT_NAME:
                grid.setColumnStretch(0, max(grid.columnStretch(0), width))
            name.setToolTip(tip(field.caption))
            grid.addWidget(name, 2 * position, 0)
            grid.addLayout(entry, 2 * position, 1)
            if optional:
                grid.addWidget(self._unavailable_button(position), 2 * position, 2)
            grid.addWidget(self.errors[position], 2 * position + 1, 0, 1, 3)
            self.errors[position].hide()
            control.changed.connect(partial(self._changed, position))
        for first, second in pairwise(self.tab_stops):
            self.setTabOrder(first, second)

    @property
    def tab_stops(self) -> list[QWidget]:
        stops = (stop for at, control in enumerate(self.fields) for stop in (control, self.units.get(at)))
        return [stop for stop in stops if stop is not None]

    def texts(self) -> list[str]:
        """A number in a second unit has that unit after it."""
        texts = [control.text() for control in self.fields]
        for position, choice in self.units.items():
            if choice.value:
                texts[position] = in_second_unit(self.variables[position], texts[position])
        return texts

    def show_texts(self, texts: Sequence[str]) -> None:
        for position, (field, text) in enumerate(zip(self.variables, texts, strict=True)):
            # An empty field keeps its unit, since the next patient's result comes from the same laboratory.
            if position in self.units and field.second_unit and text not in ("", NOT_AVAILABLE):
                digits = text.removesuffix(f" {field.second_unit.unit}")
                self.units[position].show_value(digits != text)
                text = digits
            self.fields[position].setText(text)

    def show_values(self, values: Sequence[float]) -> None:
        self.show_texts([field.text(value) for field, value in zip(self.variables, values, strict=True)])

    def clear(self) -> None:
        self.show_texts([""] * len(self.fields))
        self.show_problems([])
        self.focus(0)

    def values(self) -> list[float] | None:
        """None if any entry is refused; the reason then stands under its field."""
        values, problems = [], []
        for position, (field, text) in enumerate(zip(self.variables, self.texts(), strict=True)):
            try:
                values.append(parse_value(field, text))
            except Refusal as refusal:
                problems.append(((position,), str(refusal)))
        self.show_problems(problems)
        return None if problems else values

    def show_problems(self, problems: Sequence[tuple[tuple[int, ...], str]]) -> None:
        """Each marks its fields, and stands under the last of them."""
        for position in range(len(self.fields)):
            own = [(positions, message) for positions, message in problems if position in positions]
            below = sentences(*(message for positions, message in own if position == max(positions)))
            self._mark(position, sentences(*(message for _positions, message in own)), below)
        if marked := [position for positions, _message in problems for position in positions]:
            self.focus(min(marked))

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
        focused = self.focusWidget()
        here = next((at for at, control in enumerate(self.fields) if focused in (control, self.units.get(at))), 0)
        if empty := [position for position, text in enumerate(self.texts()) if position > here and not text]:
            self.focus(empty[0])
        else:
            self.submitted.emit()

    def _unit_choice(self, position: int, second_unit: str) -> Choice:
        field = self.variables[position]
        units = [(False, field.own_unit or _("usual unit")), (True, second_unit)]
        choice = Choice(_("Unit of {field}").format(field=field.title), units)
        choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        choice.setMinimumContentsLength(0)
        choice.currentIndexChanged.connect(lambda _index: self._changed(position))
        self.units[position] = choice
        return choice

    def _unavailable_button(self, position: int) -> QToolButton:
        def toggle(unavailable: bool) -> None:
            self.fields[position].setText(NOT_AVAILABLE if unavailable else "")
            self.focus(position)

        made = with_name(QToolButton(), _("{field} is not available").format(field=self.variables[position].title))
        # Translators: short for "not available", on a button beside each of a patient's values.
        made.setText(_("N/A"))
        made.setToolTip(tip(_("Not available. You can also type ? in the field.")))
        made.setCheckable(True)
        made.setFixedWidth(self.fontMetrics().horizontalAdvance(made.text()) + 12)
        made.setProperty("role", "unavailable")
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.clicked.connect(lambda: toggle(made.isChecked()))
        self.unavailable[position] = made
        return made

    def _changed(self, position: int) -> None:
        control = self.fields[position]
        if position in self.unavailable:
            self.unavailable[position].setChecked(tidy(control.text()) == NOT_AVAILABLE)
        if position in self.units and isinstance(control, Typed):
            control.setPlaceholderText(hint(self.variables[position], self.units[position].value))
        self._mark(position, "", "")
        self.edited.emit()

    def _mark(self, position: int, description: str, below: str) -> None:
        control = self.fields[position]
        self.errors[position].setText(below)
        self.errors[position].setVisible(bool(below))
        control.setAccessibleDescription(description)
        for part in control.buttons.values() if isinstance(control, Pair) else [control]:
            restyle(part, invalid=bool(description))

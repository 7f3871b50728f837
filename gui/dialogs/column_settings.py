"""The settings of one column."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.errors import Refusal
from engine.i18n import N_, _, ngettext
from engine.table import edits
from engine.table.column import Column
from engine.table.table import Table
from gui.dialogs.level_names import MOST_LEVELS, LevelNames
from gui.widgets.basics import Choice, form, text_field

KINDS = {"number": N_("Number"), "category": N_("Category"), "text": N_("Text"), "date": N_("Date")}
ROLES = {
    "predictor": N_("Predictor"),
    "outcome": N_("Outcome"),
    "patient": N_("Patient ID"),
    "count": N_("Count of patients"),
    "unused": N_("Not used"),
}
_BETWEEN_VALUES = re.compile(r"[;；，、]|,\s")


class DiseaseValues(QListWidget):
    """An outcome's values, ticked where they are known to mean disease."""

    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Values that are the event"))
        self._names: tuple[str, ...] = ()
        self._pressed_state = Qt.CheckState.Unchecked
        self.itemChanged.connect(self.ticked)
        self.itemPressed.connect(self._pressed)
        self.itemClicked.connect(self._clicked)

    def show_column(self, column: Column | None) -> None:
        self.blockSignals(True)
        current = self.currentRow()
        self.clear()
        self._names = column.levels.names if column else ()
        values = zip(self._names, column.levels.counts, column.meanings, strict=True) if column else ()
        for name, count, meaning in values:
            text = ngettext("{value}  ({count:,} row)", "{value}  ({count:,} rows)", count)
            item = QListWidgetItem(text.format(value=name, count=count), self)
            item.setCheckState(Qt.CheckState.Checked if meaning else Qt.CheckState.Unchecked)
        self.setCurrentRow(current)
        self.blockSignals(False)
        self.setFixedHeight(self.sizeHintForRow(0) * min(max(self.count(), 2), 5) + 6)

    @property
    def values(self) -> list[str]:
        return [name for line, name in enumerate(self._names) if self.item(line).checkState() == Qt.CheckState.Checked]

    def _pressed(self, item: QListWidgetItem) -> None:
        self._pressed_state = item.checkState()

    def _clicked(self, item: QListWidgetItem) -> None:
        """A click on the text ticks it too."""
        if item.checkState() == self._pressed_state:
            ticked = self._pressed_state == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)


class ColumnSettings(QWidget):
    changed = Signal(object)  # a Change

    def __init__(self) -> None:
        super().__init__()
        self._position = 0
        self._choices = {
            "role": Choice(_("Role"), [(role, _(name)) for role, name in ROLES.items()]),
            "kind": Choice(_("Type"), [(kind, _(name)) for kind, name in KINDS.items()]),
            "reference": Choice(_("Reference level")),
            "censored": Choice(
                _("Results like <0.01"),
                [(None, _("Ask")), ("limit", _("Use the limit")), ("half", _("Use half the limit"))],
            ),
        }
        self._fields = {
            "label": text_field(_("Display name")),
            "unit": text_field(_("Unit")),
            "missing": text_field(_("Missing codes"), _("such as 0; 999")),
        }
        self._disease, self._names = DiseaseValues(), LevelNames()
        self._one_row = Choice(
            _("A patient's rows"), [(None, _("Use all")), ("first", _("Use the first")), ("last", _("Use the last"))]
        )
        self._one_row.activated.connect(lambda: self.changed.emit(partial(replace, one_row=self._one_row.value)))
        self._names.changed.connect(self.changed)
        for setting, choice in self._choices.items():
            choice.activated.connect(partial(self._chosen, setting))
        for field in self._fields.values():
            field.editingFinished.connect(self.commit)
        self._disease.ticked.connect(self._ticked)
        role, kind, reference, censored = self._choices.values()
        controls = (role, self._one_row, kind, *self._fields.values(), reference, censored)
        self._form = form(*((each.accessibleName(), each) for each in controls), (_("The event"), self._disease))
        self._form.addRow(self._names)
        self.setLayout(self._form)

    def show_column(self, position: int, column: Column, listed: bool, one_row: str | None = None) -> None:
        """`listed` says that its levels are few and ready. `one_row` is the table's."""
        if position != self._position:
            self.commit()
        self._position = position
        texts = {"label": column.label, "unit": column.unit, "missing": "; ".join(column.missing)}
        for setting, field in self._fields.items():
            if not field.isModified():
                field.setText(texts[setting])
        self._fields["label"].setPlaceholderText(column.name)
        for setting, choice in self._choices.items():
            choice.show_value(getattr(column, setting))

        reference = self._choices["reference"]
        has_reference = listed and column.role == "predictor"
        if has_reference:
            reference.offer((name, name) for name in column.levels.names)
            reference.setCurrentIndex(column.levels.find(column.reference or "") or 0)
        decided = listed and column.role == "outcome" and None not in column.meanings
        if decided:
            self._disease.show_column(column)
        self._form.setRowVisible(reference, has_reference)
        self._form.setRowVisible(self._choices["censored"], column.kind == "number" and column.censored is not None)
        self._form.setRowVisible(self._disease, decided)
        self._one_row.show_value(one_row)
        self._form.setRowVisible(self._one_row, column.role == "patient")
        # A saved model works a derived column out again, and would know nothing of its new names.
        in_model = column.role in ("predictor", "outcome") and not column.formula
        can_name = in_model and column.has_at_most(MOST_LEVELS if listed else 2) and bool(column.levels.names)
        if can_name:
            self._names.show_column(position, column)
        self._form.setRowVisible(self._names, can_name)

    def commit(self) -> None:
        """Apply whatever has been typed."""
        self._names.commit()
        for setting, field in self._fields.items():
            if field.isModified():
                field.setModified(False)
                text = field.text().strip()
                if setting == "missing":
                    self.changed.emit(partial(_with_codes, self._position, text))
                else:
                    self._set(setting, text)

    def _chosen(self, setting: str, _index: int) -> None:
        self._set(setting, self._choices[setting].value)

    def _set(self, setting: str, value: Any) -> None:
        self.changed.emit(partial(edits.change_column, column=self._position, **{setting: value}))

    def _ticked(self) -> None:
        """With nothing ticked there is nothing to apply yet: the next tick decides."""
        if values := self._disease.values:
            self.changed.emit(partial(edits.set_positive, column=self._position, values=values))


def _with_codes(position: int, text: str, table: Table) -> Table:
    codes = tuple(dict.fromkeys(filter(None, map(str.strip, _BETWEEN_VALUES.split(text)))))
    for code in codes:
        # 0,999 could be one number or two codes, and the wrong reading would leave both in the data.
        if re.fullmatch(r"-?[\d.]+(?:[, ]+-?[\d.]+)+", code) and code not in table.columns[position].missing:
            message = _("“{text}” is unclear. Put a semicolon between codes, and write decimals with a point.")
            raise Refusal(message.format(text=code))
    return edits.change_column(table, position, missing=codes)

"""The row of drop-downs that say how a file was read."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.i18n import _
from engine.reading.delimited import ENCODINGS, SEPARATORS
from engine.table.table import ReadOptions, Source
from gui.widgets.basics import Choice, column, holding, label, row

MOST_TITLE_ROWS = 30
# What was understood of these no longer holds once the option before them changes.
OUTDATES = {
    "sheet": ("skip_rows", "header", "decimal", "hidden"),
    "separator": ("skip_rows", "header", "decimal"),
    "skip_rows": ("header",),
}


class ReadingOptions(QWidget):
    changed = Signal(str, object)  # a field of ReadOptions, and its value

    def __init__(self) -> None:
        super().__init__()
        names = {
            "sheet": _("Sheet"),
            "encoding": _("Encoding"),
            "separator": _("Separator"),
            "decimal": _("Decimal mark"),
            "skip_rows": _("Title rows"),
            "header": _("First row"),
            "hidden": _("Hidden rows"),
        }
        self._choices = {
            field: Choice(name, letters=6 if field == "skip_rows" else 11) for field, name in names.items()
        }
        self._boxes = {
            field: holding(column(label(names[field], "muted"), choice, spacing=2))
            for field, choice in self._choices.items()
        }
        for field, choice in self._choices.items():
            choice.activated.connect(partial(self._activated, field))
        self._shown = ReadOptions()
        self.setLayout(row(*self._boxes.values(), None, spacing=10))

    def show_options(self, options: ReadOptions, source: Source | None) -> None:
        """With no `source`, the file could not be read, and any option may help."""
        self._shown = options
        sheets = source.sheets if source else tuple(map(str, range(1, 11)))
        offers: dict[str, dict[object, str]] = {
            "sheet": {name: name for name in sheets},
            "encoding": dict(ENCODINGS.items()),
            "separator": {mark: _(name) for mark, name in SEPARATORS.items()},
            "decimal": {".": _("Point: 1.5"), ",": _("Comma: 1,5")},
            "skip_rows": {count: str(count) for count in range(MOST_TITLE_ROWS + 1)},
            "header": {True: _("Column names"), False: _("A patient")},
            "hidden": {None: _("Ask"), "use": _("Use them"), "skip": _("Skip them")},
        }
        is_grid = source is None or bool(source.sheets or source.options.separator)
        for field, choice in self._choices.items():
            value = getattr(options, field)
            offered = {None: _("Automatic")} | offers[field]
            offered.setdefault(value, str(value))
            choice.offer(offered.items())
            choice.show_value(value)
            understood = source is None or getattr(source.options, field) is not None
            self._boxes[field].setVisible(is_grid if field in OUTDATES["separator"] else understood)
        self._boxes["hidden"].setVisible(bool(source and source.hidden_rows) or options.hidden is not None)

    def _activated(self, field: str, _index: int) -> None:
        if (value := self._choices[field].value) != getattr(self._shown, field):
            self._shown = replace(self._shown, **{field: value})
            self.changed.emit(field, value)

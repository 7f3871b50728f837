"""A short list of things to tick."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

MOST_ROWS_SHOWN = 8


class CheckList(QListWidget):
    ticked = Signal(object, bool)  # a value, and whether the user turned it on

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._options: list[tuple[Any, str]] = []
        self.itemChanged.connect(self._changed)

    def offer(self, options: Sequence[tuple[Any, str]], on: Collection[object]) -> None:
        self.blockSignals(True)
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([text for _value, text in options])
        for position, (value, _text) in enumerate(options):
            self.item(position).setCheckState(Qt.CheckState.Checked if value in on else Qt.CheckState.Unchecked)
        self.blockSignals(False)
        self.setFixedHeight(6 + max(self.sizeHintForRow(0), 0) * min(len(options), MOST_ROWS_SHOWN))
        self.setVisible(bool(options))

    def _changed(self, item: QListWidgetItem) -> None:
        self.ticked.emit(self._options[self.row(item)][0], item.checkState() == Qt.CheckState.Checked)

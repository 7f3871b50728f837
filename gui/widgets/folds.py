"""Several groups of expert controls in little room: one is open at a time, and each is built when first opened."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from gui.widgets.basics import column, fold_toggle
from gui.widgets.sections import Lazy

COLUMNS = 2


class Folds(QWidget):
    def __init__(self, *folds: tuple[str, Callable[[], QWidget]]) -> None:
        super().__init__()
        self.toggles = [fold_toggle(title) for title, _make in folds]
        grid = QGridLayout()
        grid.setSpacing(2)
        layout = column(grid, spacing=6)
        self.setLayout(layout)
        for position, (toggle, (_title, make)) in enumerate(zip(self.toggles, folds, strict=True)):
            grid.addWidget(toggle, *divmod(position, COLUMNS), Qt.AlignmentFlag.AlignLeft)
            layout.addWidget(content := Lazy(make, self.toggles[-1]))
            content.hide()
            toggle.toggled.connect(partial(self._toggled, toggle, content))

    def _toggled(self, toggle: QToolButton, content: QWidget, shown: bool) -> None:
        content.setVisible(shown)
        if shown:
            for other in self.toggles:
                other.setChecked(other is toggle)

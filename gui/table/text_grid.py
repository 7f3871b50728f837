"""A read-only grid that asks for the text of just the cells on screen."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtWidgets import QTableView

from gui.table.model import LEFT, ROOT, Index, Role
from gui.table.view import ROW_HEIGHT
from gui.widgets.basics import tip


class _Texts(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.header: Sequence[str] = ()
        self.rows = 0
        self.text: Callable[[int, int], str] | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.text is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self.text(index.row(), index.column())
        return text if role == Role.DisplayRole else tip(text)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.header[section] if orientation == Qt.Orientation.Horizontal else str(section + 1)
        return LEFT if role == Role.TextAlignmentRole else None


class TextGrid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._texts = _Texts(self)
        self.setModel(self._texts)
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setHighlightSections(False)

    def fill(self, header: Sequence[str], rows: int, text: Callable[[int, int], str]) -> None:
        """A grid that keeps its shape keeps its selection and scroll position."""
        texts = self._texts
        reshaped = (len(header), rows) != (len(texts.header), texts.rows)
        if reshaped:
            texts.beginResetModel()
        texts.header, texts.rows, texts.text = header, rows, text
        if reshaped:
            texts.endResetModel()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

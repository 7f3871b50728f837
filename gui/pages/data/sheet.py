"""The sheet of variables: one line for each column. A bar, the gaps or the outliers can be clicked for their rows."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QToolTip

from engine.arrays import Indices
from engine.formatting import percent
from engine.i18n import N_, _, ngettext
from engine.table.cells import NO_ROWS
from gui.dialogs.column_settings import ROLES
from gui.pages.data.profiles import Profile
from gui.table.model import LEFT, RIGHT, ROOT, Index, Role, heading
from gui.theme import colours, font
from gui.widgets.basics import tip
from gui.widgets.histogram import Bars

LINE_HEIGHT = 29
MOST_MARKED = 100_000  # more would slow each repaint


class Field(IntEnum):
    NAME, ROLE, HISTOGRAM, VALUES, GAPS, OUTLIERS = range(6)


TITLES = (N_("Variable"), N_("Role"), N_("Distribution"), N_("Values"), N_("Missing"), N_("Outliers"))
WIDTHS = (190, 90, 170, 0, 104, 70)


def _linked_rows(profile: Profile, field: int) -> Callable[[], Indices] | None:
    outliers = profile.outliers
    if field == Field.OUTLIERS and outliers is not None and len(outliers):
        return lambda: outliers
    return profile.rows_with_gaps if field == Field.GAPS and profile.gaps else None


def _text(profile: Profile, field: int) -> str:
    match field:
        case Field.NAME:
            return heading(profile.column)
        case Field.ROLE:
            return _(ROLES[profile.column.role])
        case Field.VALUES:
            return profile.summary
        case Field.GAPS if profile.gaps:
            share = profile.gaps / profile.rows
            return f"{profile.gaps:,} ({percent(share) if share >= 0.001 else '<0.1%'})"
        case Field.OUTLIERS if profile.outliers is not None and len(profile.outliers):
            return f"{len(profile.outliers):,}"
    return ""


class SheetModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.profiles: Sequence[Profile] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.profiles)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(Field)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return _(TITLES[section])
        return (RIGHT if section >= Field.GAPS else LEFT) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        profile, field = self.profiles[index.row()], index.column()
        is_link = _linked_rows(profile, field) is not None
        match role:
            case Role.DisplayRole:
                return _text(profile, field)
            case Role.TextAlignmentRole:
                return RIGHT if field >= Field.GAPS else LEFT
            case Role.ToolTipRole:
                return tip(_("Click to see these rows in the table.") if is_link else _text(profile, field))
            case Role.FontRole:
                face = font(bold=profile.column.role == "outcome" and field <= Field.ROLE)
                face.setUnderline(is_link)
                return face
            case Role.ForegroundRole if is_link or profile.column.role == "unused":
                return QColor(colours().accent if is_link else colours().muted)
        return None


def _marked_counts(profile: Profile, marked: Indices) -> list[int]:
    if not (any(profile.counts) and 0 < len(marked) <= MOST_MARKED and marked.max() < len(profile.column.cells)):
        return []
    bars = profile.bars_of(np.setdiff1d(marked, profile.excluded, assume_unique=True))
    return list(map(int, np.bincount(bars[bars >= 0])))


class Histograms(QStyledItemDelegate):
    def __init__(self, sheet: VariableSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        profile = self._sheet.profiles[index.row()]
        Bars(profile.counts, _marked_counts(profile, self._sheet.marked)).paint(painter, self._sheet.visualRect(index))


class VariableSheet(QTableView):
    rows_wanted = Signal(object)  # a function that gives the rows; it may be slow
    moved = Signal()  # the user has gone to another variable

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model, self.marked = SheetModel(self), NO_ROWS
        self.setModel(self._model)
        self.setAccessibleName(_("Variables"))
        self.setItemDelegateForColumn(Field.HISTOGRAM, Histograms(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        for field, width in enumerate(WIDTHS):
            header.resizeSection(field, width)
        header.setSectionResizeMode(Field.VALUES, QHeaderView.ResizeMode.Stretch)
        self._bar = -1  # the last that was chosen by keyboard

    @property
    def profiles(self) -> Sequence[Profile]:
        return self._model.profiles

    def show_profiles(self, profiles: Sequence[Profile]) -> None:
        if len(profiles) == len(self.profiles):
            self._model.profiles = profiles
            self.viewport().update()
            return
        position = self.currentIndex().row()
        self._model.beginResetModel()
        self._model.profiles = profiles
        self._model.endResetModel()
        self.go_to(min(max(position, 0), len(profiles) - 1))

    def go_to(self, position: int) -> None:
        self.blockSignals(True)
        self.setCurrentIndex(self._model.index(position, max(self.currentIndex().column(), 0)))
        self.blockSignals(False)

    def mark(self, rows: Indices) -> None:
        self.marked = rows
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.row() != previous.row():
            self._bar = -1
            self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._follow_link(index, self._bar_at(index, event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter follows a link. On a histogram it goes from bar to bar."""
        index = self.currentIndex()
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or not index.isValid():
            super().keyPressEvent(event)
            return
        filled = [bar for bar, count in enumerate(self.profiles[index.row()].counts) if count]
        if index.column() == Field.HISTOGRAM and filled:
            self._bar = next((bar for bar in filled if bar > self._bar), filled[0])
            self._follow_link(index, self._bar)
        else:
            self._follow_link(index, None)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            profile, bar = self.profiles[index.row()], self._bar_at(index, event.x())
            if bar is not None:
                text = ngettext("{value}  ({count:,} row)", "{value}  ({count:,} rows)", profile.counts[bar])
                QToolTip.showText(
                    event.globalPos(), tip(text.format(value=profile.bar_name(bar), count=profile.counts[bar]))
                )
                return True
        return super().viewportEvent(event)

    def _bar_at(self, index: QModelIndex, x: float) -> int | None:
        bars = Bars(self.profiles[index.row()].counts)
        return bars.at(self.visualRect(index), x) if index.column() == Field.HISTOGRAM else None

    def _follow_link(self, index: QModelIndex, bar: int | None) -> None:
        profile = self.profiles[index.row()]
        if rows := _linked_rows(profile, index.column()) if bar is None else partial(profile.rows_in, bar):
            self.rows_wanted.emit(rows)

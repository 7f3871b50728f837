"""What can be done to the chosen cells, rows and columns."""

import csv
import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.arrays import Indices
from engine.errors import Refusal
from engine.i18n import _
from engine.progress import checkpoint
from engine.table import edits
from engine.table.export import inert
from engine.table.names import is_made_up
from engine.table.table import Table
from gui.session import NO_ROWS, Session
from gui.table.model import RISK
from gui.table.sorting import Sorter
from gui.table.view import PatientsView
from gui.widgets.clipboard import copy_table

COPIED_AT_ONCE = 10_000
MOST_COPIED = 1_000_000
Standard = QKeySequence.StandardKey


class Editor(QObject):
    def __init__(self, view: PatientsView, sorter: Sorter, session: Session) -> None:
        super().__init__(view)
        self._view, self._patients, self._sorter, self._session = view, view.patients, sorter, session
        self._on_rows: list[QAction] = []
        cell_actions = [
            self._action(_("Copy"), Standard.Copy, self._copy, on_rows=True),
            self._action(_("Paste"), Standard.Paste, self._paste),
            self._action(_("Clear cells"), Standard.Delete, self._clear, on_rows=True),
            self._action(_("Select all"), Standard.SelectAll, view.selectAll),
        ]
        row_actions = [
            self._action(_("Insert a row"), "Ctrl+Shift+I", self._insert_row),
            self._action(_("Delete rows"), "Ctrl+Del", self._delete_rows, on_rows=True),
            self._action(_("Exclude rows"), "Ctrl+K", partial(self._exclude, True), on_rows=True),
            self._action(_("Include rows"), "Ctrl+Shift+K", partial(self._exclude, False), on_rows=True),
        ]
        self._column_actions = [
            self._action(_("Sort by this column"), "Ctrl+Shift+Y", self._sort),
            self._action(_("Rename this column"), "Shift+F2", self._rename_current),
            self._action(_("Add a column"), "", self._add_column),
            self._action(_("Delete this column"), "", self._delete_column),
        ]
        on_lines = [*cell_actions, self._separator(), *row_actions]
        self.actions = [*on_lines, self._separator(), *self._column_actions]
        view.addActions(self.actions)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.verticalHeader().addActions(on_lines)
        view.verticalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.horizontalHeader().customContextMenuRequested.connect(self._column_menu)
        view.headings.sectionDoubleClicked.connect(self._heading_double_clicked)
        view.headings.renamed.connect(self._renamed)
        self._patients.typed.connect(self._typed)

    def enable(self) -> None:
        for action in self.actions:
            wanted = len(self._session.selection) > 0 or action not in self._on_rows
            action.setEnabled(self._session.table is not None and wanted)

    def _action(self, text: str, keys: Standard | str, run: Callable[[], object], on_rows: bool = False) -> QAction:
        action = QAction(text, self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(self._view.finish_typing)
        action.triggered.connect(lambda _checked=False: run())
        if on_rows:
            self._on_rows.append(action)
        return action

    def _separator(self) -> QAction:
        action = QAction(self)
        action.setSeparator(True)
        return action

    def _column_menu(self, point: QPoint) -> None:
        header = self._view.horizontalHeader()
        self._view.go_to(max(self._view.rowAt(0), 0), max(header.logicalIndexAt(point), RISK))
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self._column_actions)
        menu.popup(header.mapToGlobal(point))

    def _change(self, change: Callable[[Table], Table], reshapes: bool = False) -> None:
        """Until rows or columns have moved, positions on screen are not those that a further edit would meet."""
        if not self._patients.locked:
            self._patients.locked = reshapes
            self._session.edit(change)

    def _typed(self, row: int, column: int, text: str) -> None:
        self._session.edit(
            lambda table: edits.set_cell(edits.add_rows(table, max(row + 1 - len(table), 0)), row, column, text)
        )

    def _copy(self) -> None:
        table, rows, span = self._session.table, self._session.selection, self._patients.chosen_positions
        if table is None:
            return
        if len(rows) * len(span) > MOST_COPIED:
            message = _("At most {limit:,} cells can be copied. Export the table instead.")
            self._session.tasks.refused.emit(Refusal(message.format(limit=MOST_COPIED)))
            return
        if self._patients.order is not None:
            shown = self._patients.rows_at(0, len(table))
            rows = shown[self._patients.chosen[shown]]
        if len(rows) * len(span) <= COPIED_AT_ONCE:
            copy_table([[table.text(row, column) for column in span] for row in rows.tolist()])
        else:
            work = partial(_as_text, table, rows, span)
            self._session.tasks.start("copy", work, QGuiApplication.clipboard().setText, _("Copying…"))

    def _paste(self) -> None:
        """From the top left of the chosen range, or else from the cursor."""
        patients, here = self._patients, self._view.currentIndex()
        line, column = max(here.row(), 0), max(here.column() - 1, 0)
        if len(self._session.selection) > 1 or len(patients.chosen_columns) > 1:
            chosen = patients.chosen[patients.rows_at(0, len(patients.chosen))]
            if chosen.any():
                line, column = int(chosen.argmax()), patients.chosen_columns.start
        if text := QGuiApplication.clipboard().text():
            self._change(partial(_pasted, line, column, text, patients.order, patients.positions), reshapes=True)

    def _clear(self) -> None:
        self._change(partial(_cleared, self._session.selection, self._patients.chosen_positions))

    def _insert_row(self) -> None:
        here = self._view.currentIndex()
        row = min(self._patients.row_at(max(here.row(), 0)), self._patients.lines - 1)
        self._sorter.reset()
        self._session.select(NO_ROWS)
        self._view.go_to(row, 1)
        self._change(lambda table: edits.add_rows(table, 1, min(row, len(table))), reshapes=True)

    def _delete_rows(self) -> None:
        self._change(partial(edits.delete_rows, rows=self._session.selection), reshapes=True)

    def _exclude(self, excluded: bool) -> None:
        self._change(partial(edits.exclude_rows, rows=self._session.selection, excluded=excluded))

    def _sort(self) -> None:
        self._sorter.cycle(max(self._view.currentIndex().column(), RISK))

    def _heading_double_clicked(self, section: int) -> None:
        self._sorter.take_back_click()
        self._rename(section)

    def _rename_current(self) -> None:
        self._view.scrollTo(self._view.currentIndex())
        self._rename(self._view.currentIndex().column())

    def _rename(self, section: int) -> None:
        if column := self._patients.column_at(section):
            self._view.headings.rename(section, column.title)

    def _renamed(self, section: int, title: str) -> None:
        if column := self._patients.column_at(section):
            self._session.edit(partial(_renamed, column.name, title))

    def _add_column(self) -> None:
        self._change(edits.add_column, reshapes=True)

    def _delete_column(self) -> None:
        if (section := self._view.currentIndex().column()) > RISK:
            self._change(partial(edits.delete_column, column=self._patients.position_at(section)), reshapes=True)
        else:
            self._session.tasks.refused.emit(Refusal(_("First click a cell in the column that you want to delete.")))


def _renamed(name: str, title: str, table: Table) -> Table:
    """The column keeps its name, by which files and formulas know it, and gains a display name."""
    position = table.find(name)
    if title and table.named(title) not in (None, position):
        raise Refusal(_("There is already a column “{column}”. Choose another name.").format(column=title))
    return edits.change_column(table, position, label="" if title == name else title)


def _cleared(rows: Indices, columns: list[int], table: Table) -> Table:
    for done, column in enumerate(columns):
        checkpoint(done / len(columns))
        table = edits.set_cells(table, rows, column, "")
    return table


def _pasted(line: int, column: int, text: str, order: Indices | None, positions: list[int], table: Table) -> Table:
    """Several lines pasted into an untouched blank table are read as a file is, names and all."""
    untouched = not len(table) and all(is_made_up(each.name) and not each.label for each in table.columns)
    if untouched and not column and "\t" in text and "\n" in text.strip():
        from engine.reading.opening import table_from_text

        return table_from_text(text)
    as_shown = replace(table, columns=tuple(table.columns[position] for position in positions))
    pasted = edits.paste(as_shown, line, column, text, NO_ROWS if order is None else order)
    return pasted.with_columns(dict(zip(positions, pasted.columns, strict=False)))


def _as_text(table: Table, rows: Indices, columns: list[int]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for done, row in enumerate(rows.tolist()):
        checkpoint(done / len(rows))
        writer.writerow([inert(table.text(row, column)) for column in columns])
    return text.getvalue()

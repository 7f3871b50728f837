"""What was understood of a file, and the place to change it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QHeaderView, QProgressBar, QWidget

from engine.errors import Refusal
from engine.i18n import N_, _
from engine.table.asking import WhichOutcome
from engine.table.names import listing, sentences
from engine.table.row_doubts import reading_doubts
from engine.table.table import ReadOptions, Table
from gui.dialogs.column_settings import KINDS, ROLES, ColumnSettings
from gui.dialogs.prompts import ask
from gui.dialogs.question_card import QuestionCard
from gui.dialogs.reading_options import OUTDATES, ReadingOptions
from gui.table.model import shortened
from gui.table.preview import (
    Change,
    Original,
    Preview,
    Reread,
    changed,
    compared,
    options_in_force,
    read_again,
    with_used,
)
from gui.table.text_grid import TextGrid
from gui.table.view import ROW_HEIGHT
from gui.tasks import Tasks
from gui.widgets.basics import button, column, empty, holding, label, restyle, row, scrolling
from gui.widgets.notice import Notices

LANE = "preview"
FIRST_ROWS = 50
TALLEST_CARD = 330
SET_ASIDE = {
    "row numbers": N_("Numbers the rows"),
    "identifier": N_("Looks like an ID"),
    "date": N_("Dates or times"),
    "text": N_("Names or free text"),
    "pairs": N_("Pairs such as 140/90"),
    "empty": N_("Empty"),
    "nearly empty": N_("Nearly empty"),
    "follow-up": N_("Looks like follow-up time"),
    "computed": N_("Saved by SPSS or Stata"),
    "hidden": N_("Hidden in the workbook"),
}


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget | None,
        tasks: Tasks,
        table: Table | Refusal,
        reread: Reread | None,
        accepted: Callable[[Table], object],
        asks: bool = True,
    ) -> None:
        """Without `asks` it is only about how the file is read, as for patients who are to be scored."""
        super().__init__(parent)
        self._asks, self._full_height = asks, 660 if asks else 420
        self._tasks, self._reread, self._accepted = tasks, reread, accepted
        self.preview: Preview | None = None
        self._table = table if isinstance(table, Table) else None
        self._original: Original | None = None
        self._chosen: dict[str, Any] = {}  # reading options that the user set
        self._unreadable = False  # with those options
        self._changes: list[Change] = []  # not yet in `_table`
        self._accepting = False
        self._lay_out()
        tasks.cancelled.connect(self._cancelled)
        if isinstance(table, Refusal):
            self._not_read(table)
        else:
            self._show_options()
            self._apply()

    def _lay_out(self) -> None:
        name = self._table.source.name if self._table is not None else ""
        self.setWindowTitle(_("Columns of {name}").format(name=name) if name else _("Columns"))
        self.options, self.notices, self.settings = ReadingOptions(), Notices(), ColumnSettings()
        self.options.setEnabled(self._reread is not None)
        self.options.changed.connect(self._set_option)
        self.settings.changed.connect(self._change)
        self.first_rows, self.columns = TextGrid(_("First rows")), TextGrid(_("Columns"))
        self.first_rows.setSelectionMode(TextGrid.SelectionMode.NoSelection)
        self.first_rows.clicked.connect(lambda index: self.columns.selectRow(index.column()))
        self.columns.setSelectionMode(TextGrid.SelectionMode.ExtendedSelection)
        self.columns.horizontalHeader().setStretchLastSection(True)
        self.columns.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.columns.selectionModel().currentRowChanged.connect(self._show_column)
        self._question, self._column_name = column(), label(role="heading")
        details = scrolling(column(self._column_name, self.settings, None))
        details.setFixedWidth(310)
        use = button(_("Use as predictors"), partial(self._set_roles, True), "link")
        drop = button(_("Do not use"), partial(self._set_roles, False), "link")
        listed = column(
            row(label(_("Columns"), "heading"), None, label(_("Selected columns:"), "muted"), use, drop),
            self.columns,
            spacing=2,
        )
        about_columns = holding(row(listed, details, spacing=14))
        self._sample = holding(column(label(_("First rows"), "heading"), self.first_rows, spacing=6))
        body = column(self._question, self._sample, spacing=6)
        body.addWidget(about_columns, 1)
        self._body = holding(body)
        about_columns.setVisible(self._asks)
        if self._asks:
            self.first_rows.setFixedHeight(4 * ROW_HEIGHT + 40)
        self.counts, self._busy = label(wrap=True), QProgressBar(maximum=0, textVisible=False)
        self._busy.setFixedWidth(80)
        self._ok = button(_("OK"), self.accept, "primary")
        footer = row(self._busy, button(_("Cancel"), self.reject), self._ok)
        footer.insertWidget(0, self.counts, 1)
        layout = column(self.options, self.notices, None, footer, spacing=10, margin=14)
        layout.insertWidget(2, self._body, 1000)
        self.setLayout(layout)
        self.resize(940, 200 if self._table is None else self._full_height)

    def accept(self) -> None:
        self.settings.commit()
        if self._tasks.busy(LANE):
            self._accepting = True
        elif self._table is not None and not self._unreadable and self._ok.isEnabled():
            super().accept()
            self._accepted(self._table)

    def done(self, result: int) -> None:
        self.settings.blockSignals(True)
        self._tasks.drop(LANE)
        super().done(result)

    # Changes to the columns

    def _change(self, change: Change) -> None:
        self._changes.append(change)
        self._apply()

    def _set_roles(self, used: bool) -> None:
        chosen = sorted({index.row() for index in self.columns.selectionModel().selectedIndexes()})
        self._change(partial(with_used, chosen, used))

    def _apply(self) -> None:
        assert self._table is not None
        self._busy.show()
        work = partial(changed, self._table, tuple(self._changes))
        self._tasks.start(LANE, work, self._show, refused=self._not_changed)

    def _not_changed(self, refusal: Refusal) -> None:
        self._accepting = False
        if self.preview:
            self._show(self.preview)
        self._busy.hide()
        self.notices.show_messages([("poor", "", str(refusal))])

    def _cancelled(self, lane: str) -> None:
        if lane == LANE:
            self._not_read(Refusal(_("Reading was cancelled.")))

    # Reading the file again

    def _set_option(self, field: str, value: object) -> None:
        self._chosen = dict.fromkeys(OUTDATES.get(field, ())) | self._chosen | {field: value}
        self._start_reading()
        if self._table is None or self._reread is None:
            self._read(self._chosen)
        else:
            work = partial(compared, self._table, tuple(self._changes), self._original, self._reread)
            self._tasks.start(LANE, work, self._compared, _("Reading…"), self._not_read)

    def _compared(self, found: tuple[Preview, Original, bool]) -> None:
        preview, self._original, edited = found
        if edited and not self._unreadable:
            chosen, self._chosen = self._chosen, {}
            self._show(preview)
            message = _("Reading the file again discards your edits to its cells, rows and columns.")
            ask(self, message, (_("Keep my edits"), None), (_("Read it again"), partial(self._read, chosen)))
        else:
            self._table, self._changes = preview.table, []
            self._read(self._chosen)

    def _read(self, chosen: dict[str, Any]) -> None:
        assert self._reread
        self._chosen = chosen
        self._start_reading()
        work = partial(read_again, self._reread, self._options(), self._table, self._original)
        self._tasks.start(LANE, work, self._was_read, _("Reading…"), self._not_read)

    def _options(self) -> ReadOptions:
        options = self._original.options if self._original else ReadOptions()
        if self._table is not None and self._table.source.sheets:  # answers since then, which needed no new reading
            answered = options_in_force(self._table)
            options = replace(options, sheet=answered.sheet, hidden=answered.hidden)
        return replace(options, **self._chosen)

    def _start_reading(self) -> None:
        self._busy.show()
        self._body.setEnabled(False)

    def _was_read(self, found: tuple[Preview, Original]) -> None:
        preview, self._original = found
        self._chosen, self._unreadable = {}, False
        self._show(preview)

    def _not_read(self, refusal: Refusal) -> None:
        self._unreadable, self._accepting = True, False
        self.notices.show_messages([("poor", _("The file cannot be read this way"), str(refusal))])
        self._busy.hide()
        self._body.hide()
        self.counts.setText(_("Try other reading options above.") if self._reread else "")
        self._ok.setEnabled(False)
        self._show_options()

    # Showing it

    def _show_options(self) -> None:
        source = None if self._table is None else self._table.source
        self.options.show_options(self._options() if self._unreadable or source is None else source.options, source)

    def _show(self, preview: Preview) -> None:
        table, first = preview.table, self.preview is None
        answering = first or any(
            card.isAncestorOf(self.focusWidget() or self) for card in self.findChildren(QuestionCard)
        )
        if first:
            self.resize(self.width(), self._full_height)
        self.preview, self._table, self._changes = preview, table, []
        self._busy.hide()
        notes = [("advice", "", message) for code, message in preview.notes if code != "column_not_used"]
        self.notices.show_messages(notes[:3])
        self._show_options()
        self._body.setEnabled(True)
        self._body.show()
        captions = [each.caption for each in table.columns]
        self.first_rows.fill(captions, min(len(table), FIRST_ROWS), lambda line, at: shortened(table.columns[at], line))
        header = (_("Column"), _("Type"), _("Role"), _("Missing"), _("Note"))
        self.columns.fill(header, len(table.columns), partial(_about, preview))
        for section, width in enumerate((180, 76, 96, 62)):
            self.columns.setColumnWidth(section, width)
        if not self.columns.currentIndex().isValid():
            asked = [each.column for each in preview.questions[:1] if not isinstance(each, WhichOutcome)]
            self.columns.selectRow((asked[0] or 0) if asked else 0)
        self._show_column()

        if answering:
            (self.columns if self._asks else self.first_rows).setFocus()
        empty(self._question)
        questions = preview.questions if self._asks else list(reading_doubts(table))
        self._sample.setVisible(len(questions) < 2)  # the questions need the room
        if questions:
            card = QuestionCard(table, questions, self._change, self._set_option if self._reread else None)
            card.setMaximumHeight(TALLEST_CARD)
            self._question.addWidget(card)
            if answering:
                card.show()
                card.setFocus()
        QTimer.singleShot(0, self, lambda: self.columns.scrollTo(self.columns.currentIndex()))
        self.counts.setText(_summary(preview) if self._asks else _("Rows: {count:,}.").format(count=len(table)))
        self._ok.setEnabled(self._asks or not questions)  # a file that is not kept has no later
        self._ok.setText(_("Decide later") if questions and self._asks else _("OK"))
        self._ok.setDefault(not questions)
        restyle(self._ok, role="" if questions else "primary")
        if self._accepting:
            self._accepting = False
            self.accept()

    def _show_column(self) -> None:
        position = self.columns.currentIndex().row()
        if self.preview and 0 <= position < len(self.preview.table.columns):
            shown = self.preview.table.columns[position]
            self._column_name.setText(self.fontMetrics().elidedText(shown.title, self.columns.textElideMode(), 260))
            self.first_rows.scrollTo(self.first_rows.model().index(max(self.first_rows.rowAt(0), 0), position))
            self.settings.show_column(position, shown, self.preview.listed[position], self.preview.table.one_row)


def _about(preview: Preview, position: int, section: int) -> str:
    shown = preview.table.columns[position]
    if section < 4:
        missing = preview.missing[position]
        return (shown.caption, _(KINDS[shown.kind]), _(ROLES[shown.role]), f"{missing:,}" if missing else "")[section]
    if shown.aside and shown.role == "unused":
        return _(SET_ASIDE[shown.aside])
    if shown.role == "patient":
        return _("A patient's rows stay together")
    if strays := len(preview.marks.strays.get(position, ())):
        return _("Not numbers: {count:,}").format(count=strays)
    return listing(shown.levels.names) if preview.listed[position] else ""


def _summary(preview: Preview) -> str:
    table, marks = preview.table, preview.marks
    used = _("Rows used: {used:,} of {rows:,}.").format(used=len(table) - marks.count, rows=len(table))
    lines = [sentences(used, marks.in_words())]
    if table.outcome is not None and preview.listed[table.outcome]:
        outcome = table.columns[table.outcome]
        if any(outcome.meanings) and None not in outcome.meanings:
            values = [name for name, meaning in zip(outcome.levels.names, outcome.meanings, strict=True) if meaning]
            text = _("The event is that “{column}” is: {values}. Predictors: {count:,}.")
            lines.insert(0, text.format(column=outcome.title, values=listing(values), count=len(table.predictors)))
    return "\n".join(lines)

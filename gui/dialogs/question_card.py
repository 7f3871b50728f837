"""One open question about a table, with its possible answers. None of them is chosen in advance."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QLayout, QPushButton

from engine.i18n import _, ngettext
from engine.table import edits
from engine.table.asking import Question, StrayCells, WhichOutcome, WhichPositive
from engine.table.numbers import Censoring, DecimalMark, format_number, is_ambiguous, read_censored, read_number
from engine.table.table import Table
from gui.dialogs.column_settings import DiseaseValues, text_field
from gui.table.preview import Change
from gui.widgets.basics import Choice, button, column, label, restyle, row

MOST_CANDIDATES = 4
LONGEST_NAME = 22


class QuestionCard(QFrame):
    def __init__(
        self,
        table: Table,
        questions: list[Question],
        change: Callable[[Change], object],
        set_decimal: Callable[[DecimalMark], object] | None,
    ) -> None:
        super().__init__()
        self.setProperty("grade", "caution")
        self._table, self._change, self._set_decimal = table, change, set_decimal
        question, later = questions[0], len(questions) - 1
        self.setAccessibleName(question.message)
        if isinstance(question, WhichOutcome):
            answers = self._outcomes(question)
        elif isinstance(question, WhichPositive):
            answers = self._positives(question)
        else:
            answers = self._strays(question)
        heading = row(label(_("Please decide"), "strong"), None)
        if later:
            more = ngettext("{count:,} more question follows", "{count:,} more questions follow", later)
            heading.addWidget(label(more.format(count=later), "muted"))
        self.setLayout(column(heading, label(question.message, wrap=True), answers, spacing=6, margin=10))

    def _answer(self, text: str, change: Change) -> QPushButton:
        return button(text, lambda: self._change(change))

    def _outcomes(self, question: WhichOutcome) -> QLayout:
        columns = self._table.columns
        likely = [
            self._answer(_cut(columns[index].title), partial(edits.with_outcome, index=index))
            for index in question.candidates[:MOST_CANDIDATES]
        ]
        other = Choice(_("Outcome column"), letters=16)
        other.setPlaceholderText(_("Another column…") if likely else _("Choose a column…"))
        other.offer(enumerate(each.title for each in columns))
        other.activated.connect(lambda index: self._change(partial(edits.with_outcome, index=index)))
        return row(*likely, other, None)

    def _positives(self, question: WhichPositive) -> QLayout:
        position, outcome = question.column, self._table.columns[question.column]
        values = DiseaseValues()
        values.show_column(outcome)
        values.setMinimumWidth(260)
        confirm = button(
            _("The ticked values mean disease"),
            lambda: self._change(partial(edits.set_positive, column=position, values=values.values)),
            "primary",
        )
        confirm.setEnabled(bool(values.values))
        values.ticked.connect(lambda: confirm.setEnabled(bool(values.values)))
        odd = Choice(_("Treat a value as missing"), letters=22)
        odd.setPlaceholderText(_("Treat a value as missing…"))
        odd.offer((name, name) for name in outcome.levels.names)
        odd.activated.connect(lambda: self._change(partial(edits.declare_missing, column=position, texts=[odd.value])))
        another = self._answer(
            _("This is not the outcome"), partial(edits.change_column, column=position, role="predictor")
        )
        return row(values, column(row(confirm, None), row(odd, another), None, spacing=6), None)

    def _strays(self, question: StrayCells) -> QLayout:
        position, first, text = question.column, int(question.rows[0]), question.texts[0]
        field = text_field(_("Correct value"), _("Correct value"))
        field.setFixedWidth(120)

        def correct() -> None:
            readable = read_number(field.text()) is not None
            restyle(field, invalid=not readable)
            if readable:
                self._change(partial(edits.set_cell, row=first, column=position, text=field.text()))

        field.returnPressed.connect(correct)
        missing, setting = (
            partial(edits.declare_missing, column=position),
            partial(edits.change_column, column=position),
        )
        for_cell = row(
            field,
            button(_("Correct row {row}").format(row=first + 1), correct),
            self._answer(_("Treat “{text}” as missing").format(text=_cut(text)), partial(missing, texts=[text])),
        )
        if len(question.texts) > 1:
            for_cell.addWidget(
                self._answer(_("Treat all such cells as missing"), partial(missing, texts=question.texts))
            )
        for_cell.addStretch()
        for_column = []
        if question.censored:
            example = next(each for each in question.texts if read_censored(each, "limit") is not None)
            policies: dict[Censoring, str] = {"limit": _("Use the limit"), "half": _("Use half the limit")}
            for policy, words in policies.items():
                value = format_number(read_censored(example, policy) or 0)
                for_column.append(self._answer(f"{words} ({example} → {value})", partial(setting, censored=policy)))
        if is_ambiguous(text) and self._set_decimal:
            for_column += [self._reading(text, "."), self._reading(text, ",")]
        if not for_column:
            for_column.append(self._answer(_("The column holds categories"), partial(setting, kind="category")))
        for_column.append(self._answer(_("Do not use the column"), partial(setting, role="unused")))
        return column(for_cell, row(*for_column, None), spacing=6)

    def _reading(self, text: str, mark: DecimalMark) -> QPushButton:
        words = _("“{text}” means {number}").format(text=text, number=format_number(read_number(text, mark) or 0))
        return button(words, lambda: self._set_decimal and self._set_decimal(mark))


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"

"""Every open question about a table, with its evidence and its answers. None of them is chosen in advance."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QWidget

from engine.i18n import _
from engine.table import edits
from engine.table.asking import Answer, Change, Doubt, Question, Reading, StrayCells, WhichOutcome, WhichPositive
from engine.table.names import shortened
from engine.table.numbers import Censoring, DecimalMark, format_number, is_ambiguous, read_censored, read_number
from engine.table.table import Table
from gui.dialogs.column_settings import DiseaseValues
from gui.dialogs.evidence import evidence, rows_in_words
from gui.widgets.basics import Choice, button, column, holding, label, restyle, row, scrolling, text_field, tip

MOST_CANDIDATES = 4
MOST_QUESTIONS = 30
MARGIN = 10


class QuestionCard(QFrame):
    """As tall as its questions need; given less, it scrolls."""

    def __init__(
        self,
        table: Table,
        questions: Sequence[Question],
        change: Callable[[Change], object],
        reread: Callable[[str, object], object] | None = None,
    ) -> None:
        """`reread` reads the file again with a field of `ReadOptions` set."""
        super().__init__()
        self.setProperty("grade", "caution")
        self.setAccessibleName(questions[0].message)
        self._table, self._change, self._reread = table, change, reread
        title = _("Please decide") if len(questions) == 1 else _("Please decide: {count:,} questions")
        self._heading = row(label(title.format(count=len(questions)), "strong"), None, *self._for_all(questions))
        self._entries = column(*map(self._entry, questions[:MOST_QUESTIONS]), None, spacing=6)
        self.setLayout(column(self._heading, scrolling(self._entries), spacing=6, margin=MARGIN))

    def sizeHint(self) -> QSize:
        width = max(self.width() - 2 * MARGIN, self._entries.minimumSize().width())
        height = self._entries.totalHeightForWidth(width) + self._heading.sizeHint().height() + 2 * MARGIN + 8
        return QSize(self._entries.minimumSize().width() + 2 * MARGIN, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def _for_all(self, questions: Sequence[Question]) -> list[QPushButton]:
        """A file that writes 0 or 999 for "not measured" usually does so in many columns."""
        doubts = [each for each in questions if isinstance(each, Doubt) and each.topic in ("codes", "zeros")]
        changes = [effect for doubt in doubts if not isinstance(effect := doubt.answers[0].effect, Reading)]
        if len(changes) < 2:
            return []
        text = _("Treat the codes in all {count:,} columns as missing").format(count=len(changes))
        return [self._answer(text, lambda table: reduce(lambda table, change: change(table), changes, table))]

    def _entry(self, question: Question) -> QWidget:
        if isinstance(question, WhichOutcome):
            answers = self._outcomes(question)
        elif isinstance(question, WhichPositive):
            answers = self._positives(question)
        elif isinstance(question, StrayCells):
            answers = self._strays(question)
        else:
            answers = row(*map(self._offer, question.answers), None)
        words = column(label(question.message, wrap=True), spacing=4)
        entry = row(spacing=16, margin=MARGIN)
        entry.addLayout(words, 1)
        if isinstance(question, Doubt) and len(question.rows):
            words.addWidget(label(rows_in_words(question.rows), "muted"))
        if isinstance(question, Doubt) and question.column is not None:
            histogram = evidence(self._table.columns[question.column], question.rows)
            entry.addWidget(histogram, alignment=Qt.AlignmentFlag.AlignVCenter)
        words.addLayout(answers)
        return holding(entry, "card")

    def _offer(self, answer: Answer) -> QPushButton:
        effect = answer.effect
        if not isinstance(effect, Reading):
            return self._answer(answer.label, effect)
        offer = button(answer.label, lambda: self._reread and self._reread(effect.option, effect.value))
        if self._reread is None:
            offer.setEnabled(False)
            offer.setToolTip(tip(_("Open the data file again to choose this.")))
        return offer

    def _answer(self, text: str, change: Change) -> QPushButton:
        return button(text, lambda: self._change(change))

    def _outcomes(self, question: WhichOutcome) -> QLayout:
        columns = self._table.columns
        likely = [
            self._answer(shortened(columns[index].title), partial(edits.with_outcome, index=index))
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
            _("The ticked values are the event"),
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
            self._answer(_("Treat “{text}” as missing").format(text=shortened(text)), partial(missing, texts=[text])),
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
        if is_ambiguous(text) and self._reread:
            for_column += [self._reading(text, "."), self._reading(text, ",")]
        if not for_column:
            for_column.append(self._answer(_("The column holds categories"), partial(setting, kind="category")))
        for_column.append(self._answer(_("Do not use the column"), partial(setting, role="unused")))
        return column(for_cell, row(*for_column, None), spacing=6)

    def _reading(self, text: str, mark: DecimalMark) -> QPushButton:
        words = _("“{text}” means {number}").format(text=text, number=format_number(read_number(text, mark) or 0))
        return self._offer(Answer(words, Reading("decimal", mark)))

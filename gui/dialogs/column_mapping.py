"""Opening a file of new patients for a model, and saying which of its columns is which."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from engine.cohort.matching import ColumnMap, outcome_as_meant, outcome_position
from engine.errors import Refusal
from engine.i18n import _
from engine.model.model import Model
from engine.model.new_patients import columns_for
from engine.reading.opening import SUFFIXES, read_table
from engine.table.choices import Choices
from engine.table.column import Column
from engine.table.names import listing
from engine.table.row_doubts import reading_doubts
from engine.table.table import ReadOptions, Table
from gui.dialogs.column_settings import DiseaseValues
from gui.dialogs.import_preview import ImportDialog
from gui.dialogs.prompts import choose_file, present
from gui.session import Session
from gui.tasks import Tasks
from gui.widgets.basics import Choice, button, column, form, label, row, scrolling
from gui.widgets.notice import Notices

Then = Callable[[Path, Table, ColumnMap, Choices], object]
LANE = "match"
MOST_OUTCOME_VALUES = 50


def with_matched_file(
    parent: QWidget,
    session: Session,
    model: Model,
    title: str,
    then: Then,
    as_typed: bool = False,
    outcome: bool = False,
) -> None:
    """Nothing is asked if the names match and, where an `outcome` is needed, it is coded as the model's was."""

    def chosen(path: Path) -> None:
        session.files.protect(path)

        def read(options: ReadOptions) -> Table:
            return read_table(path, options, as_typed)

        def match(get: Callable[[], Table]) -> None:
            reading = _("Reading {name}…").format(name=path.name)
            session.tasks.start(LANE, lambda: _matched(get(), model, outcome), matched, reading, preview)

        def matched(found: tuple[Table, ColumnMap, bool]) -> None:
            table, mapping, clear = found
            if any(reading_doubts(table)):
                preview(table)
            elif clear:
                then(path, table, mapping, Choices())
            else:
                dialog = MappingDialog(
                    parent, session.tasks, model, table, mapping, outcome, partial(then, path, table)
                )
                dialog.setWindowTitle(title)
                dialog.reading.clicked.connect(lambda: preview(table))
                present(dialog)

        def preview(table: Table | Refusal) -> None:
            present(ImportDialog(parent, session.tasks, table, read, lambda found: match(lambda: found), asks=False))

        match(lambda: read(ReadOptions()))

    kinds = {_("Data files"): " ".join(f"*{suffix}" for suffix in SUFFIXES), _("All files"): "*"}
    choose_file(parent, title, kinds, chosen)


def _matched(table: Table, model: Model, outcome: bool) -> tuple[Table, ColumnMap, bool]:
    mapping = columns_for(model, table)
    # Which of several sheets holds the patients is a guess, so it is shown.
    clear = None not in mapping.values() and len(table.source.sheets) < 2
    if clear and outcome:
        position = outcome_position(table, model.outcome, mapping)
        meant = None if position is None else _as_meant(table.columns[position], model)
        clear = meant is not None and None not in meant.meanings
    return table, mapping, clear


def _as_meant(found: Column, model: Model) -> Column | None:
    """None if it has too many values to be an outcome."""
    if not found.has_at_most(MOST_OUTCOME_VALUES):
        return None
    meant = outcome_as_meant(found, model.outcome, Choices())
    # Where some values are new to the model, the others may be coded differently too, as 1/2 is beside 0/1.
    return meant if None not in meant.meanings else replace(found, positive=("",), negative=())


class MappingDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        model: Model,
        table: Table,
        mapping: ColumnMap,
        outcome: bool,
        accepted: Callable[[ColumnMap, Choices], object],
    ) -> None:
        super().__init__(parent)
        self._tasks, self._model, self._table, self._accepted = tasks, model, table, accepted
        self._options = [(position, _with_examples(each)) for position, each in enumerate(table.columns)]
        self._choices = {each.name: self._choice(each.caption, mapping[each.name]) for each in model.inputs}
        unmatched_first = sorted(self._choices.values(), key=lambda choice: choice.value is not None)
        self._form = form(*((choice.accessibleName(), choice) for choice in unmatched_first))
        self._outcome, self._disease, self._problem = None, DiseaseValues(), Notices()
        self._disease.setParent(self)
        self._disease.hide()
        self._disease.ticked.connect(self._check)
        self._ok = button(_("Continue"), self.accept, "primary")
        self._ok.setDefault(True)
        self.reading = button(_("How the file was read…"), self.reject, "link")
        if outcome:
            self._outcome = self._choice(_("Outcome"), outcome_position(table, model.outcome, mapping))
            self._outcome.activated.connect(self._list_values)
            self._form.insertRow(0, label(_("Outcome"), "strong"), self._outcome)
            self._form.insertRow(1, label(_("Means the event")), self._disease)
            self._list_values()
        name = table.source.name
        if len(table.source.sheets) > 1:
            name = _("{file}, sheet “{sheet}”").format(file=name, sheet=table.source.options.sheet)
        advice = _("Choose the column of {name} that holds each of these. Units must be the model's own.")
        self.setLayout(
            column(
                label(_("Which column is which?"), "heading"),
                label(advice.format(name=name), wrap=True),
                scrolling(column(self._form, None)),
                self._problem,
                row(self.reading, None, button(_("Cancel"), self.reject), self._ok),
                spacing=10,
                margin=14,
            )
        )
        self.resize(560, min(200 + 32 * len(self._choices) + 90 * outcome, 640))
        self._check()

    def accept(self) -> None:
        mapping = {name: choice.value for name, choice in self._choices.items()}
        choices = Choices()
        if self._outcome:
            choices = Choices(self._table.columns[self._outcome.value].name, self._disease.values)
        super().accept()
        self._accepted(mapping, choices)

    def _choice(self, name: str, position: int | None) -> Choice:
        choice = Choice(name, letters=24)
        choice.setPlaceholderText(_("Choose a column…"))
        choice.offer(self._options)
        choice.show_value(position)
        choice.activated.connect(self._check)
        return choice

    def _list_values(self) -> None:
        assert self._outcome
        self._show_values(None)
        if self._outcome.value is not None:
            work = partial(_as_meant, self._table.columns[self._outcome.value], self._model)
            self._tasks.start(LANE, work, self._listed)

    def _listed(self, outcome: Column | None) -> None:
        self._show_values(outcome)
        if outcome is None:
            self._problem.show_messages([("caution", "", _("That column has too many values to be the outcome."))])

    def _show_values(self, outcome: Column | None) -> None:
        self._disease.show_column(outcome)
        self._form.setRowVisible(self._disease, outcome is not None)
        self._check()

    def _check(self) -> None:
        chosen = [choice.value for choice in (*self._choices.values(), self._outcome) if choice is not None]
        twice = next((value for value in chosen if value is not None and chosen.count(value) > 1), None)
        message = _("“{column}” is chosen twice. Each needs a column of its own.")
        self._problem.show_messages(
            [] if twice is None else [("caution", "", message.format(column=self._table.columns[twice].title))]
        )
        self._ok.setEnabled(None not in chosen and twice is None and (not self._outcome or bool(self._disease.values)))


def _with_examples(shown: Column) -> str:
    texts = (shown.text(row)[:12] for row in range(min(len(shown.cells), 50)))
    examples = list(dict.fromkeys(filter(None, texts)))[:3]
    return f"{shown.title}   ({listing(examples)})" if examples else shown.title

"""Adding an external validation to the project: of its model, of a model from a file, or of ready-made risks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from engine.cohort.matching import ColumnMap
from engine.errors import Refusal
from engine.evaluation.external_set import ExternalSet, Reading
from engine.i18n import _
from engine.model.model import Model
from engine.model.new_patients import OtherUnit, columns_for
from engine.saving import model_file
from engine.study.externals import project_around, reading_of, ready_made_risks, validate_on
from engine.table.choices import Choices
from engine.table.table import Table
from gui.dialogs.column_mapping import MappingDialog, with_matched_file
from gui.dialogs.prompts import WARNING, ask, choose_file, present
from gui.pages.patients.ward import Ward
from gui.session import Session
from gui.widgets.basics import Choice, button, column, form, label, row

LANE = "add external"


def validate_externally(parent: QWidget, session: Session) -> None:
    """With only a model open, the file's patients become a new project, which keeps the validation."""
    model = session.model if session.project else Ward.of(session).other_model or session.model
    if model is None:
        return
    name = model.title or session.stem

    def matched(path: Path, table: Table, mapping: ColumnMap, choices: Choices) -> None:
        def keep(reading: Reading) -> None:
            if session.project:
                _add(session, ExternalSet(path.name, reading, table))
            else:
                original = session.path
                session.open_project(project_around(model, name, table, reading), path, saved=False)
                if original:
                    session.files.protect(original)
                session.go_to("check", "external")

        _try(parent, session, model, table, reading_of(model, table, mapping, choices), keep)

    with_matched_file(parent, session, model, _("Validate on another file"), matched, outcome=True)


def validate_saved_model(parent: QWidget, session: Session) -> None:
    """On the project's own table."""
    title = _("Validate a saved model")

    def chosen(path: Path) -> None:
        session.files.protect(path)
        session.tasks.start(LANE, partial(model_file.load_model, path), partial(loaded, path.stem))

    def loaded(stem: str, model: Model) -> None:
        if (table := session.table) is None:
            return

        def matched(mapping: ColumnMap, choices: Choices) -> None:
            reading = reading_of(model, table, mapping, choices)
            _try(parent, session, model, table, reading, partial(_add_model, session, model.title or stem, model))

        dialog = MappingDialog(parent, session.tasks, model, table, columns_for(model, table), True, matched)
        dialog.setWindowTitle(title)
        dialog.reading.hide()
        present(dialog)

    choose_file(parent, title, {_("LogitDesk model"): f"*{model_file.SUFFIX}"}, chosen)


class RisksDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, table: Table) -> None:
        super().__init__(parent)
        self._session, self._table = session, table
        self.setWindowTitle(_("Validate a column of risks"))
        self.setMinimumWidth(440)
        name = _("Column of risks")
        numbers = [each for each in table.columns if each.kind == "number" and each.role in ("predictor", "unused")]
        self._column = Choice(name, [(each.name, each.caption) for each in numbers], letters=20)
        self._percent, self._problem = (
            QCheckBox(_("They are percentages, from 0 to 100")),
            label(role="error", wrap=True),
        )
        validate = button(_("Validate"), self._validate, "primary")
        validate.setDefault(True)
        validate.setEnabled(bool(numbers))
        why = _("Choose the column that holds each patient's risk from another model or calculator.")
        buttons = row(None, button(_("Cancel"), self.reject), validate)
        parts = label(why, wrap=True), form((name, self._column)), self._percent, self._problem, buttons
        self.setLayout(column(*parts, spacing=10, margin=18))

    def _validate(self) -> None:
        work = partial(ready_made_risks, self._table, self._column.value, Choices(), self._percent.isChecked())
        self._session.tasks.start(LANE, work, self._made, refused=self._refused)

    def _made(self, made: tuple[Model, Reading]) -> None:
        model, reading = made
        self.accept()
        _add_model(self._session, model.title, model, reading)

    def _refused(self, refusal: Refusal) -> None:
        self._problem.setText(str(refusal))


def _try(
    parent: QWidget, session: Session, model: Model, table: Table, reading: Reading, keep: Callable[[Reading], object]
) -> None:
    """Only what can be validated is kept."""

    def refused(refusal: Refusal) -> None:
        if isinstance(refusal, OtherUnit):
            confirm = partial(_try, parent, session, model, table, replace(reading, units_confirmed=True), keep)
            ask(parent, str(refusal), (_("Cancel"), None), (_("It is right as it stands"), confirm), icon=WARNING)
        else:
            session.tasks.refused.emit(refusal)

    title = _("Validating on {name}…").format(name=table.source.name)
    session.tasks.start(
        LANE, partial(validate_on, model, table, reading), lambda _result: keep(reading), title, refused
    )


def _add_model(session: Session, name: str, model: Model, reading: Reading) -> None:
    _add(session, ExternalSet(name, reading, model=model))


def _add(session: Session, external: ExternalSet) -> None:
    session.revise(lambda project: project.with_external(external))
    session.go_to("check", "external")

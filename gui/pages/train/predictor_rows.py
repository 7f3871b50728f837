"""The rows of the predictor list: use, shape or reference, step, and forced."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from engine.errors import Refusal
from engine.formatting import number
from engine.i18n import _
from engine.table.choices import with_role
from engine.table.column import Column, Role
from engine.table.edits import change_column
from engine.table.numbers import parse_number
from engine.table.table import Table
from gui.session import Session
from gui.table.model import ROOT, Index
from gui.theme import colours
from gui.widgets.basics import compact, tip

NAME, FORM, STEP, FORCED = range(4)
Data, Flag = Qt.ItemDataRole, Qt.ItemFlag


class PredictorRows(QAbstractTableModel):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.names: list[str] = []
        self._columns: dict[str, Column] = {}
        self._levels: dict[str, tuple[str, ...]] = {}  # of the categories in use, the reference first
        self._measurements: set[str] = set()  # numbers in use that have more than two values
        self._dropped: set[str] = set()

    def show_columns(self, names: list[str]) -> None:
        session, cohort, fit = self.session, self.session.cohort, self.session.fit
        assert session.table is not None
        self._columns = {each.name: each for each in session.table.columns}
        if cohort and session.training_range:
            pairs = zip(cohort.variables, session.training_range.two_valued, strict=True)
            self._measurements = {each.name for each, two_valued in pairs if not (each.levels or two_valued)}
            self._levels = {each.name: each.levels for each in cohort.variables if each.levels}
        elif not session.settling:
            self._measurements, self._levels = set(), {}
        self._dropped = set()
        if fit and fit.workflow.selection.chain:
            self._dropped = {each.name for each in fit.candidates.variables} - {v.name for v in fit.model.variables}
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0, NAME), self.index(len(names) - 1, FORCED))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return FORCED + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole) -> Any:
        if role == Data.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return (_("Use"), _("Enters as"), _("Per"), _("Force"))[section]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Flag.NoItemFlags
        name, field = self.names[index.row()], index.column()
        if self._checked(name, field) is not None:
            return Flag.ItemIsEnabled | Flag.ItemIsUserCheckable
        editable = self._forms(name) if field == FORM else field == STEP and self._has_step(name)
        return Flag.ItemIsEnabled | Flag.ItemIsEditable if editable else Flag.ItemIsEnabled

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        name, field = self.names[index.row()], index.column()
        if role == Data.DisplayRole:
            return self._text(name, field)
        if role == Data.CheckStateRole and (checked := self._checked(name, field)) is not None:
            return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked
        if role == Data.EditRole:
            return self._form(name) if field == FORM else self._step(name)
        if role == Data.UserRole:
            return self._forms(name)
        if role == Data.AccessibleDescriptionRole:
            return self._hint(name, field)
        if role == Data.ToolTipRole:
            hint, text = self._hint(name, field), self._text(name, field) if field == FORM else ""
            return tip(_("{heading}: ").format(heading=text) + hint if text else hint)
        if role == Data.ForegroundRole:
            faint = not self._is_used(name) or name in self._dropped or (field == STEP and not self._step(name))
            return QColor(colours().muted if faint else colours().accent if field == FORM else colours().text)
        return None

    def setData(self, index: Index, value: Any, role: int = Data.EditRole) -> bool:
        name, field, workflow = self.names[index.row()], index.column(), self.session.spec.workflow
        if field == NAME:
            self.use([name], Qt.CheckState(value) == Qt.CheckState.Checked)
        elif field == FORCED:
            forced = toggled(workflow.selection.forced, name, Qt.CheckState(value) == Qt.CheckState.Checked)
            self.session.change(selection=replace(workflow.selection, forced=forced))
        elif field == STEP:
            self._set_step(name, value.strip())
        elif value is None or value == self._form(name):
            return False
        elif name in self._levels:
            self.session.edit(lambda table: change_column(table, table.find(name), reference=value))
        else:
            self.session.change(recipe=replace(workflow.recipe, splines=toggled(workflow.recipe.splines, name, value)))
        return True

    def use(self, names: Sequence[str], used: bool) -> None:
        """Ticking many at once passes over identifiers, free text and the like, which were set aside for a reason."""
        role: Role = "predictor" if used else "unused"
        chosen = {name for name in names if len(names) == 1 or not self._columns[name].aside}

        def change(table: Table) -> Table:
            columns = enumerate(table.columns)
            return table.with_columns({at: with_role(each, role) for at, each in columns if each.name in chosen})

        self.session.edit(change)

    def _is_used(self, name: str) -> bool:
        return self._columns[name].role == "predictor"

    def _checked(self, name: str, field: int) -> bool | None:
        if field == FORCED and self._is_used(name):
            return name in self.session.spec.workflow.selection.forced
        return self._is_used(name) if field == NAME else None

    def _forms(self, name: str) -> list[tuple[object, str]]:
        recipe = self.session.spec.workflow.recipe
        if self._is_used(name) and (name in self._measurements or name in recipe.splines):
            plain = _("Straight") if recipe.degree == 1 else _("Degree {degree}").format(degree=recipe.degree)
            return [(False, plain), (True, _("Curved"))]
        levels = self._levels.get(name, ()) if self._is_used(name) else ()
        return [(level, _("vs {reference}").format(reference=level)) for level in levels]

    def _form(self, name: str) -> object:
        splines = self.session.spec.workflow.recipe.splines
        return self._levels[name][0] if name in self._levels and name not in splines else name in splines

    def _has_step(self, name: str) -> bool:
        return self._is_used(name) and name in self._measurements and not self._form(name)

    def _step(self, name: str) -> str:
        step = dict(self.session.spec.steps).get(name)
        return number(step, 6) if step else ""

    def _set_step(self, name: str, text: str) -> None:
        steps = {other: step for other, step in self.session.spec.steps if other != name}
        try:
            if text and steps.setdefault(name, parse_number(text)) <= 0:
                raise Refusal(_("The step for an odds ratio must be above zero."))
        except Refusal as refusal:
            self.session.tasks.refused.emit(refusal)
        else:
            self.session.change(steps=tuple(steps.items()))

    def _text(self, name: str, field: int) -> str:
        if field == NAME:
            return compact(self._columns[name].title)
        if field == STEP and self._has_step(name):
            return self._step(name) or _("auto")
        if field == FORM and name in self._dropped:
            return _("dropped")
        return dict(self._forms(name)).get(self._form(name), "") if field == FORM else ""

    def _hint(self, name: str, field: int) -> str:
        return (
            self._columns[name].caption,
            _("The category that the others are compared with") if name in self._levels else _("Straight or curved"),
            _("The rise that the odds ratio is given for"),
            _("Stays in the model whatever the selection finds"),
        )[field]


def toggled(members: tuple[Any, ...], member: object, on: bool) -> tuple[Any, ...]:
    others = tuple(each for each in members if each != member)
    return (*others, member) if on else others

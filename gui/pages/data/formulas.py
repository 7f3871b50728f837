"""Derived columns: the list of them, and the form that adds or changes one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from engine.errors import Refusal
from engine.formatting import listed
from engine.formulas.binding import Bound, bind
from engine.formulas.columns import bound_column, derive, without_outcome_relatives
from engine.formulas.interpreter import gaps
from engine.formulas.naming import titled
from engine.formulas.rules import with_rules_applied
from engine.i18n import N_, _, ngettext
from engine.table import edits
from engine.table.asking import Change
from engine.table.column import Role
from engine.table.table import Table
from gui.dialogs.column_settings import ROLES
from gui.pages.data.editor import FormulaEditor, Preview, entry
from gui.pages.data.profiles import profile_of
from gui.pages.data.section import LinkedPanel
from gui.session import Session
from gui.table.model import shortened
from gui.widgets.basics import Choice, button, column, empty, label, row, scrolling

SAMPLES = 3
EXAMPLES = (
    (N_("Logarithm"), "ln(CRP)"),
    (N_("Bands"), "cut(age, 35, 50)"),
    ("BMI", "weight / (height / 100)^2"),
    (N_("Age from dates"), "years(born, admitted)"),
    (N_("The first number of 140/90"), "part(BP, 1)"),
    (N_("Either of two events"), "died = 1 or stroke = 1"),
)


def _undefined(bound: Bound, table: Table) -> str:
    """`table` has its rules applied."""
    rows = np.setdiff1d(np.flatnonzero(bound.undefined), table.excluded, assume_unique=True)
    if not len(rows):
        return ""
    return ngettext(
        "{count:,} row has no result, as for ln(0) or x/0, so a model with this column omits it: row {row}.",
        "{count:,} rows have no result, as for ln(0) or x/0, so a model with this column omits them, first row {row}.",
        len(rows),
    ).format(count=len(rows), row=rows[0] + 1)


def _defined(editing: str, name: str, formula: str, role: Role, table: Table) -> Table:
    """`editing` names the column to redefine. Its name stays, since others may use it, and `name` is its label."""
    name = name.strip() or titled(bind(table, formula).canonical, table)
    position = table.named(editing) if editing else None
    if table.named(name) not in (None, position):
        raise Refusal(_("There is already a column “{column}”. Choose another name.").format(column=name))
    table = derive(table, name if position is None else editing, formula)
    position = len(table.columns) - 1 if position is None else position
    derived, former_outcome = table.columns[position], table.outcome
    if name != derived.title:
        table = table.with_columns({position: replace(derived, label="" if name == derived.name else name)})
    if derived.kind == "date" or role == derived.role:
        return table
    table = edits.change_column(table, position, role=role)
    if role == "outcome" and former_outcome is not None:
        table = edits.change_column(table, former_outcome, role="unused")
    return without_outcome_relatives(table) if role == "outcome" else table


def _previewed(editing: str, formula: str, table: Table) -> Preview:
    name = editing if table.named(editing) is not None else "\0"  # no column has this name
    table = with_rules_applied(derive(table, name, formula))
    position = table.find(name)
    result, bound = table.columns[position], bound_column(table, position)
    profile = profile_of(result, table.excluded)
    lines = [profile.summary]
    if profile.gaps:
        lines[0] += " · " + _("Missing: {count:,}").format(count=profile.gaps)
    shown = ~gaps(bound.values)
    shown[table.excluded] = False
    for line in np.flatnonzero(shown)[:SAMPLES].tolist():
        inputs = listed(f"{each.title} {shortened(each, line) or '–'}" for each in [*bound.columns.values()][:4])
        lines.append(
            _("Row {row}: {inputs} → {result}").format(row=line + 1, inputs=inputs, result=shortened(result, line))
        )
    return Preview(lines, _undefined(bound, table), profile)


def _entries(table: Table) -> list[tuple[str, str, str, str]]:
    """Each derived column's name, title, formula and caution."""
    table = with_rules_applied(table)
    return [
        (each.name, each.title, titled(each.formula, table), _undefined(bound_column(table, position), table))
        for position, each in enumerate(table.columns)
        if each.formula
    ]


class ColumnEditor(FormulaEditor):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Formula"), _("such as weight / (height / 100)^2"), _("The new column's name"))
        self._editing = ""
        self.role = Choice(_("Role"), [(role, _(ROLES[role])) for role in ("predictor", "outcome", "unused")])
        self.fields.addRow(label(_("Role")), self.role)
        examples, menu = button(_("Examples"), lambda: None), QMenu(self)
        for title, formula in EXAMPLES:
            menu.addAction(f"{_(title)}\t{formula}", partial(self.field.show_text, formula))
        examples.setMenu(menu)
        self.buttons.addWidget(examples)
        self.reset()

    def edit(self, name: str) -> None:
        table = self.session.table
        if table is not None and (position := table.named(name)) is not None:
            derived, self._editing = table.columns[position], name
            self.start(derived.title, titled(derived.formula, table), _("Change column"))
            self.role.show_value(derived.role)
            self.setFocus()

    def reset(self) -> None:
        self._editing = ""
        self.start("", "", _("Add column"))
        self.role.show_value("predictor")

    def change(self) -> Change:
        return partial(_defined, self._editing, self.name.text(), self.field.text, self.role.value or "unused")

    def describer(self) -> Callable[[Table], Preview]:
        return partial(_previewed, self._editing, self.field.text)


class FormulasPanel(LinkedPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor, self._list = ColumnEditor(session), column(spacing=6)
        self._shown: list[tuple[str, str, str, str]] | None = None
        self._table: Table | None = None
        layout = row(scrolling(column(self.editor)), scrolling(column(self._list, None)), spacing=16, margin=10)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        self.setFocusProxy(self.editor)
        session.opened.connect(self._opened)
        self.follow(session.data_changed)

    def refresh(self) -> None:
        if self.session.table is not None and self.session.table is not self._table:
            self._table = self.session.table
            self.editor.preview()
            self.session.tasks.start("derived columns", partial(_entries, self._table), self._show)

    def _opened(self) -> None:
        self._shown = self._table = None
        self.session.tasks.drop("derived columns")
        empty(self._list)
        self.editor.reset()

    def _show(self, entries: list[tuple[str, str, str, str]]) -> None:
        if entries == self._shown:
            return
        if self._table is not None and self._shown is not None and len(entries) > len(self._shown):
            self.column_wanted.emit(self._table.find(entries[-1][0]))
        self._shown = entries
        empty(self._list)
        for name, title, formula, caution in entries:
            edit, delete = partial(self.editor.edit, name), partial(self._delete, name)
            self._list.addWidget(entry(title, f"= {formula}", caution, edit, delete))
        if not entries:
            about = _(
                "A formula makes a new column from others. It follows your edits and is saved with the model, "
                "which then asks for the raw values."
            )
            self._list.addWidget(label(about, "muted", wrap=True))

    def _delete(self, name: str) -> None:
        self.session.edit(lambda table: edits.delete_column(table, table.find(name)))

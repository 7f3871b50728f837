"""The author's words about a model and, when it is handed on, the data's text that goes with it."""

from collections.abc import Callable
from datetime import date
from typing import Any

from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from engine.cohort.inputs import SecondUnit
from engine.errors import Refusal
from engine.explain.disclosure import disclosure_heading, disclosure_lines
from engine.i18n import _
from engine.model.model import Model
from engine.model.risk_groups import RiskGroup, checked_groups
from engine.table.numbers import parse_number
from engine.table.vocabulary import tidy
from gui.widgets.basics import Fold, button, column, form, label, row, scrolling, text_field, with_name

FEWEST_GROUP_ROWS = 4


class IntendedUseDialog(QDialog):
    """`then` gets the words by the names in AUTHORS_WORDS."""

    def __init__(
        self, parent: QWidget, model: Model, title: str, then: Callable[[dict[str, Any]], object], leaving: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._then = then
        self.title = text_field(_("Title"), model.outcome.event, model.title)
        self.author = text_field(_("Author"), text=model.author)
        self.date = text_field(_("Date"), text=model.date or date.today().isoformat())
        self.note = with_name(QPlainTextEdit(model.note, tabChangesFocus=True), _("Intended use"))
        self.note.setPlaceholderText(_("For example: adults referred with chest pain and no known heart disease."))
        self.note.setFixedHeight(64)
        lines = [(each.accessibleName(), each) for each in (self.title, self.author, self.date, self.note)]
        self.groups, self.units = self._group_rows(model), self._unit_rows(model)
        content = column(form(*lines), self._groups_fold(model), spacing=10, margin=2)
        if self.units:
            content.addWidget(self._units_fold(model))
        content.addStretch(1)
        self.problem = label(role="error", wrap=True)
        done = button(_("Continue") if leaving else _("OK"), self._continue, "primary")
        done.setDefault(True)
        heading = label(_("Who is this model for?"), "heading")
        explanation = label(_("All optional. Colleagues see this beside the form."), "muted", wrap=True)
        buttons = row(None, button(_("Cancel"), self.reject), done)
        layout = column(heading, explanation, scrolling(content), margin=16)
        if leaving:
            self.disclosed = with_name(QPlainTextEdit("\n".join(disclosure_lines(model))), disclosure_heading())
            self.disclosed.setReadOnly(True)
            self.disclosed.setTabChangesFocus(True)
            self.disclosed.setFixedHeight(190)
            layout.addLayout(column(label(disclosure_heading(), "strong", wrap=True), self.disclosed, spacing=4))
        layout.addLayout(column(self.problem, buttons))
        self.setLayout(layout)
        self.resize(600, 620 if leaving else 500)

    def _group_rows(self, model: Model) -> list[tuple[QLineEdit, ...]]:
        rows = [(f"{100 * group.start:.10g}", group.name, group.advice) for group in model.risk_groups]
        rows += [("", "", "")] * max(FEWEST_GROUP_ROWS - len(rows), 1)
        names = _("Group {number}: from risk"), _("Group {number}: name"), _("Group {number}: advice")
        return [
            tuple(text_field(name.format(number=number), text=text) for name, text in zip(names, texts, strict=True))
            for number, texts in enumerate(rows, 1)
        ]

    def _unit_rows(self, model: Model) -> dict[str, tuple[QLineEdit, QLineEdit]]:
        rows = {}
        for field in model.inputs:
            if field.kind == "number" and not field.is_yes_or_no:
                second = field.second_unit
                factor, unit = (f"{second.factor:.10g}", second.unit) if second else ("", "")
                rows[field.name] = (
                    text_field(_("Factor for {field}").format(field=field.title), _("factor"), factor),
                    text_field(_("Second unit of {field}").format(field=field.title), _("second unit"), unit),
                )
        return rows

    def _groups_fold(self, model: Model) -> Fold:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (heading, stretch) in enumerate(((_("From risk (%)"), 1), (_("Name"), 2), (_("Advice"), 4))):
            grid.addWidget(label(heading, "muted"), 0, place)
            grid.setColumnStretch(place, stretch)
        for line, fields in enumerate(self.groups, 1):
            for place, field in enumerate(fields):
                grid.addWidget(field, line, place)
        fold = Fold(_("Risk groups"), grid)
        fold.toggle.setChecked(bool(model.risk_groups))
        return fold

    def _units_fold(self, model: Model) -> Fold:
        fields = [field for field in model.inputs if field.name in self.units]
        self._own_units = {field.name: field.own_unit for field in fields}
        lines = [
            (f"{field.bare_title}: 1 {field.own_unit or _('usual unit')} =", row(*self.units[field.name]))
            for field in fields
        ]
        fold = Fold(_("Second units"), form(*lines))
        fold.toggle.setChecked(bool(model.second_units))
        return fold

    def _risk_groups(self) -> tuple[RiskGroup, ...]:
        rows = [[field.text().strip() for field in fields] for fields in self.groups]
        groups = [(start.rstrip("%％") or "0", name, advice) for start, name, advice in rows if start or name or advice]
        return checked_groups([RiskGroup(parse_number(start) / 100, name, advice) for start, name, advice in groups])

    def _second_units(self) -> tuple[SecondUnit, ...]:
        units = []
        for name, fields in self.units.items():
            factor, unit = (field.text().strip() for field in fields)
            if not (factor or unit):
                continue
            if not factor or parse_number(factor) <= 0 or tidy(unit) in ("", tidy(self._own_units[name])):
                raise Refusal(_("A second unit needs a name of its own and a factor above zero."))
            units.append(SecondUnit(name, unit, parse_number(factor)))
        return tuple(units)

    def _continue(self) -> None:
        words: dict[str, Any] = {name: getattr(self, name).text().strip() for name in ("title", "author", "date")}
        try:
            words |= {"risk_groups": self._risk_groups(), "second_units": self._second_units()}
        except Refusal as refusal:
            self.problem.setText(str(refusal))
            return
        words["note"] = self.note.toPlainText().strip()
        self.accept()
        self._then(words)

"""Inclusion rules, and the flow chart of patients that they draw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.formulas.interpreter import gaps
from engine.formulas.naming import titled
from engine.formulas.rules import bind_condition, with_rule, with_rules_applied, without_rule
from engine.i18n import _
from engine.table.asking import Change
from engine.table.table import Rule, Table
from gui.pages.data.editor import FormulaEditor, Preview, entry
from gui.pages.panel import Panel
from gui.plots.figure import Figure
from gui.plots.flow import draw_flow, flow_height
from gui.session import Session
from gui.widgets.basics import column, empty, label, row, scrolling


def _place_of(rule: Rule | None, table: Table) -> int | None:
    return table.rules.index(rule) if rule in table.rules else None


def _previewed(editing: Rule | None, condition: str, table: Table) -> Preview:
    """The rows that reach a rule are those that the rules before it have left."""
    values = bind_condition(table, condition).values
    reaching = np.ones(len(table), bool)
    reaching[with_rules_applied(replace(table, rules=table.rules[: _place_of(editing, table)])).excluded] = False
    rows, staying, unknown = (int(np.count_nonzero(reaching & flags)) for flags in (True, values == 1, gaps(values)))
    lines = [
        _("Keeps {staying:,} of {rows:,} rows, and leaves out {count:,}.").format(
            staying=staying, rows=rows, count=rows - staying
        )
    ]
    caution = _("Left out because a value is missing: {count:,}. To keep them, add “or missing(…)”.")
    return Preview(lines, caution.format(count=unknown) if unknown else "")


def _removed(rule: Rule, table: Table) -> Table:
    place = _place_of(rule, table)
    return table if place is None else without_rule(table, place)


class RuleEditor(FormulaEditor):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Keep if"), _("such as age >= 18"), _("For the flow chart, such as Adults"))
        self._editing: Rule | None = None
        self.reset()

    def edit(self, rule: Rule, condition: str) -> None:
        self._editing = rule
        self.start(rule.name, condition, _("Change rule"))
        self.setFocus()

    def reset(self) -> None:
        self._editing = None
        self.start("", "", _("Add rule"))

    def change(self) -> Change:
        condition, name, editing = self.field.text, self.name.text(), self._editing
        return lambda table: with_rule(table, condition, name, _place_of(editing, table))

    def describer(self) -> Callable[[Table], Preview]:
        return partial(_previewed, self._editing, self.field.text)


class RulesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor, self._list = RuleEditor(session), column(spacing=6)
        self.figure = Figure(session.tasks, _("Flow of patients"), height=80)
        self.problem = label(role="muted", wrap=True)
        self._table: Table | None = None
        self._rules: list[tuple[Rule, str]] = []
        about = _("A rule says who stays in the study. Rules apply in order, and each is a step of the flow chart.")
        left = scrolling(column(self.editor, self._list, label(about, "muted", wrap=True), None))
        layout = row(left, scrolling(column(self.figure, self.problem, None)), spacing=16, margin=10)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.editor)
        session.opened.connect(self.editor.reset)
        self.follow(session.data_changed)

    def refresh(self) -> None:
        table = self.session.table
        if table is not self._table:
            self._table = table
            self.editor.preview()
            self._show_rules([] if table is None else [(rule, titled(rule.condition, table)) for rule in table.rules])
        self._show_flow()

    def _show_rules(self, rules: list[tuple[Rule, str]]) -> None:
        """Each comes with its condition as it is shown."""
        if rules != self._rules:
            self._rules = rules
            empty(self._list)
            for rule, condition in rules:
                edit, delete = partial(self.editor.edit, rule, condition), partial(self._delete, rule)
                self._list.addWidget(entry(rule.name or condition, condition if rule.name else "", "", edit, delete))

    def _delete(self, rule: Rule) -> None:
        self.session.edit(partial(_removed, rule))

    def _show_flow(self) -> None:
        cohort = self.session.cohort
        self.figure.setVisible(cohort is not None)
        self.problem.setText(self.session.problem_text if cohort is None else "")
        if cohort is not None and self.session.analysis:
            sets = self.session.analysis.sets
            self.figure.plot.setFixedHeight(flow_height(*sets))
            self.figure.show_drawing(lambda plot: draw_flow(plot, *sets))

"""Conditions as a report may quote them. One on names, notes or identifiers could point to a patient."""

from dataclasses import replace

from engine.cohort.cohort import Cohort
from engine.formatting import listed
from engine.formulas.naming import titled
from engine.formulas.parsing import parse
from engine.i18n import _
from engine.table.table import Table

IDENTIFYING = ("row numbers", "identifier", "text")


def discreet(condition: str, table: Table) -> str:
    columns = [table.columns[table.find(name)] for name in parse(condition).names]
    if any(column.kind == "text" or column.role == "patient" or column.aside in IDENTIFYING for column in columns):
        return _("a condition on {columns}").format(columns=listed(column.title for column in columns))
    return titled(condition, table)


def with_discreet_flow(cohort: Cohort, table: Table) -> Cohort:
    """A rule that the user has named goes by that name."""
    steps = cohort.exclusions.flow
    quoted = {titled(rule.condition, table): discreet(rule.condition, table) for rule in table.rules if not rule.name}
    for shown in sorted(quoted, key=len, reverse=True):
        steps = tuple(replace(step, reason=step.reason.replace(shown, quoted[shown])) for step in steps)
    return replace(cohort, exclusions=replace(cohort.exclusions, flow=steps))

"""Inclusion rules: conditions that a row must meet to stay in the study."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Flags
from ..table.table import Rule, Table
from .binding import Bound, bind
from .interpreter import numbers
from .naming import titled

# An edit is followed by several questions about who passes.
_latest: WeakKeyDictionary[Rule, tuple[object, Flags]] = WeakKeyDictionary()


def with_rule(table: Table, condition: str, name: str = "", replacing: int | None = None) -> Table:
    """Add a rule after the others, or put it in the place of one."""
    rule = Rule(bind_condition(table, condition).canonical, name.strip())
    place = len(table.rules) if replacing is None else replacing
    return replace(table, rules=(*table.rules[:place], rule, *table.rules[place + 1 :]))


def without_rule(table: Table, position: int) -> Table:
    return replace(table, rules=table.rules[:position] + table.rules[position + 1 :])


def passing(table: Table) -> list[tuple[Rule, Flags]]:
    """Each rule, and the rows of which it is true. It is not true where it has no result."""
    return [(rule, _passes(rule, bound)) for rule, bound in zip(table.rules, bound_rules(table), strict=True)]


def _passes(rule: Rule, bound: Bound) -> Flags:
    latest, origin = _latest.get(rule), (bound.origin, len(bound.table))
    if latest is None or latest[0] != origin:
        latest = _latest[rule] = (origin, numbers(bound.values) == 1)
        latest[1].flags.writeable = False
    return latest[1]


def with_rules_applied(table: Table) -> Table:
    """The table with the rows that fail a rule among its `excluded`, for code that knows nothing of rules."""
    if not table.rules:
        return table
    wanted = np.logical_and.reduce([flags for _rule, flags in passing(table)])
    wanted[table.excluded] = False
    return replace(table, excluded=np.flatnonzero(~wanted))


def bind_condition(table: Table, condition: str) -> Bound:
    """A typed condition. Its `values` are 1, 0 or NaN for each row."""
    bound = bind(table, condition, is_test=True)
    bound.check_for_slips()
    return bound


def bound_rules(table: Table) -> list[Bound]:
    return [bind(table, rule.condition, typed=False, is_test=True) for rule in table.rules]


def rule_title(rule: Rule, table: Table) -> str:
    return rule.name or titled(rule.condition, table)

"""Which rows are left out or held out, and which cells are stray. This exists even while questions are open."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Indices
from engine.cohort.building import exclusion_reason, gaps_in
from engine.cohort.cohort import Cohort
from engine.cohort.sets import in_validation_set
from engine.formulas.rules import passing, rule_title
from engine.i18n import _
from engine.progress import checkpoint
from engine.table.names import sentences
from engine.table.table import Rule, Table


@dataclass(frozen=True, eq=False)
class Marks:
    table: Table
    left_out: Flags
    count: int
    costliest: tuple[str, int] | None  # a column's title and the rows it lacks
    strays: dict[int, Indices]  # a predictor's position, and its rows that hold text among numbers
    rules: list[tuple[Rule, Flags]]
    by_rules: int
    held_out: Flags | None  # the test set

    def is_stray(self, row: int, column: int) -> bool:
        return column in self.strays and place_in(self.strays[column], row) is not None

    def is_held_out(self, row: int) -> bool:
        return self.held_out is not None and row < len(self.held_out) and bool(self.held_out[row])

    def reason(self, row: int) -> tuple[str, str]:
        """Why a row is left out, in a word and in full."""
        if place_in(self.table.excluded, row) is not None:
            return _("excluded"), _("Excluded by hand")
        for rule, passes in self.rules:
            if not passes[row]:
                return _("by rule"), _("It does not meet the rule “{rule}”").format(rule=rule_title(rule, self.table))
        if lacking := exclusion_reason(self.table, row):
            return _("no value"), lacking
        return _("excluded"), _("Further rows of the same patient") if self.table.one_row else _("Its count is 0")

    def in_words(self) -> str:
        """Empty when every row is used."""
        parts = [_("Left out: {count:,}.").format(count=self.count)] if self.count else []
        if self.by_rules:
            parts.append(_("By the rules: {count:,}.").format(count=self.by_rules))
        if self.costliest:
            title, rows = self.costliest
            parts.append(_("“{column}” costs the most rows ({count:,}).").format(column=title, count=rows))
        if by_hand := len(self.table.excluded):
            parts.append(_("Excluded by hand: {count:,}.").format(count=by_hand))
        return sentences(*parts)


def marks_of(table: Table, everyone: Cohort | None = None, holdout: str = "") -> Marks:
    """Without a cohort it is not yet known whether rows that lack a predictor will be left out or imputed."""
    used, rules = np.ones(len(table), bool), passing(table)
    used[table.excluded] = False
    for _rule, passes in rules:
        used &= passes
    by_rules = len(table) - len(table.excluded) - int(np.count_nonzero(used))
    eligible = used.copy()
    if everyone is not None:
        used[:] = False
        used[everyone.rows] = True
    elif table.outcome is not None and (gaps := gaps_in(table.columns[table.outcome])) is not None:
        used &= ~gaps
    costs, strays = [], {}
    for position, column in enumerate(table.columns):
        checkpoint()
        if column.role not in ("predictor", "outcome") or (gaps := gaps_in(column)) is None:
            continue
        if cost := int(np.count_nonzero(gaps & eligible & ~used)):
            costs.append((column.title, cost))
        if column.role == "predictor" and column.kind == "number":
            strays[position] = column.measurements.stray_rows
    costliest = max(costs, key=lambda cost: cost[1], default=None)
    held_out = in_validation_set(table, holdout) if holdout and table.named(holdout) is not None else None
    return Marks(table, ~used, int(np.count_nonzero(~used)), costliest, strays, rules, by_rules, held_out)


def place_in(ascending: Indices, row: int) -> int | None:
    place = int(ascending.searchsorted(row))
    return place if place < len(ascending) and ascending[place] == row else None

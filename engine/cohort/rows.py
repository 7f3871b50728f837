"""Which rows of a table are in the study, and who each of them is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Flags, Indices, any_of
from ..errors import Refusal
from ..formulas.rules import passing, rule_title
from ..i18n import _
from ..table.asking import Hinted
from ..table.table import Table, check_size
from .cohort import Exclusions, FlowStep

Gaps = Sequence[tuple[str, Flags | None]]  # a column's title and the rows that lack it; None if there are none


@dataclass
class Flow:
    """The rows that remain as one reason after another removes some."""

    table: Table
    remaining: Flags = field(init=False)
    steps: list[FlowStep] = field(default_factory=list)
    missing: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.remaining = np.ones(len(self.table), dtype=bool)
        self.counts = _counts(self.table)
        if len(self.table.excluded):
            by_hand = np.zeros(len(self.table), dtype=bool)
            by_hand[self.table.excluded] = True
            self.remove(_("Excluded by hand"), by_hand)
        for rule, passes in passing(self.table):
            self.remove(_("Not meeting: {rule}").format(rule=rule_title(rule, self.table)), ~passes)
        if self.table.one_row:
            self._keep_one_row_each()

    def size(self, rows: Flags) -> int:
        return int(np.count_nonzero(rows) if self.counts is None else self.counts[rows].sum())

    def remove(self, reason: str, rows: Flags) -> None:
        removed = self.size(rows & self.remaining)
        self.remaining = self.remaining & ~rows
        self.steps.append(FlowStep(reason, removed, self.size(self.remaining)))

    def remove_incomplete(self, reason: str, gaps: Gaps) -> None:
        for title, flags in gaps:
            if flags is not None and (count := self.size(flags & self.remaining)):
                self.missing[title] = count
        if (lacking := any_gap(gaps)) is not None and (lacking & self.remaining).any():
            self.remove(reason, lacking)

    def finish(self) -> tuple[Indices, Exclusions]:
        """A row that stands for several patients is there once for each."""
        rows, costs = np.flatnonzero(self.remaining), sorted(self.missing.items(), key=lambda cost: -cost[1])
        if self.counts is not None:
            rows = rows.repeat(self.counts[rows])
        if not len(rows) and costs:
            message = _("No row is complete. “{column}” lacks the most values ({count:,}).")
            raise Refusal(message.format(column=costs[0][0], count=costs[0][1]))
        if not len(rows):
            raise Refusal(_("Every row is excluded."))
        by_hand = self.steps[0].removed if len(self.table.excluded) else 0
        return rows, Exclusions(sum(step.removed for step in self.steps), by_hand, tuple(costs), tuple(self.steps))

    def _keep_one_row_each(self) -> None:
        if self.table.in_role("patient") is None:
            message = _("To use one row for each patient, a column must be the patient ID.")
            raise Hinted((message, _("Name it with --patient.")))
        rows = np.flatnonzero(self.remaining)[:: 1 if self.table.one_row == "first" else -1]
        others = np.ones(len(self.table), dtype=bool)
        others[rows[np.unique(patient_numbers(self.table)[rows], return_index=True)[1]]] = False
        self.remove(_("Further rows of the same patient"), others)


def any_gap(gaps: Gaps) -> Flags | None:
    flagged = [flags for _title, flags in gaps if flags is not None]
    return any_of(flagged, len(flagged[0])) if flagged else None


def patient_numbers(table: Table) -> Indices:
    """Per row, a number from 0 that all the rows of one patient share. A row with no ID is a patient of its own."""
    position = table.in_role("patient")
    if position is None:
        return np.arange(len(table))
    levels = table.columns[position].levels
    return np.where(levels.codes < 0, len(levels.names) + np.arange(len(table)), levels.codes)


def _counts(table: Table) -> Indices | None:
    position = table.in_role("count")
    if position is None:
        return None
    column = table.columns[position]
    counts = column.measurements.values.copy()
    counts[table.excluded] = 0
    if len(faulty := np.flatnonzero(~(counts >= 0) | (counts % 1 > 0))):
        message = _("Row {row} of “{column}” holds “{text}”, which is not a number of patients.")
        raise Refusal(message.format(row=faulty[0] + 1, column=column.title, text=column.text(int(faulty[0]))))
    check_size(rows=int(counts.sum()))
    return counts.astype(np.intp)

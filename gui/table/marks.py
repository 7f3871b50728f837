"""Which rows are left out and which cells are stray. Unlike a cohort, this exists while questions are open."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Indices
from engine.cohort.building import gaps_in
from engine.i18n import _
from engine.progress import checkpoint
from engine.table.table import Table


@dataclass(frozen=True, eq=False)
class Marks:
    table: Table
    left_out: Flags
    count: int
    costliest: tuple[str, int] | None  # a column's title and the rows it lacks
    strays: dict[int, Indices]  # a predictor's position, and its rows that hold text among numbers

    def is_stray(self, row: int, column: int) -> bool:
        return column in self.strays and place_in(self.strays[column], row) is not None

    def in_words(self) -> str:
        """Empty when every row is used."""
        sentences = [_("Left out: {count:,}.").format(count=self.count)] if self.count else []
        if self.costliest:
            title, rows = self.costliest
            sentences.append(_("“{column}” costs the most rows ({count:,}).").format(column=title, count=rows))
        if by_hand := len(self.table.excluded):
            sentences.append(_("Excluded by hand: {count:,}.").format(count=by_hand))
        return " ".join(sentences)


def marks_of(table: Table) -> Marks:
    by_hand = np.zeros(len(table), bool)
    by_hand[table.excluded] = True
    left_out, costs, strays = by_hand.copy(), [], {}
    for position, column in enumerate(table.columns):
        checkpoint()
        if column.role == "unused" or (gaps := gaps_in(column)) is None:
            continue
        left_out |= gaps
        if cost := int(np.count_nonzero(gaps & ~by_hand)):
            costs.append((column.title, cost))
        if column.role == "predictor" and column.kind == "number":
            strays[position] = column.measurements.stray_rows
    return Marks(table, left_out, int(left_out.sum()), max(costs, key=lambda cost: cost[1], default=None), strays)


def place_in(ascending: Indices, row: int) -> int | None:
    place = int(ascending.searchsorted(row))
    return place if place < len(ascending) and ascending[place] == row else None

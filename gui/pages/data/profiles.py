"""What the sheet of variables says of each column: its distribution, range, gaps and outliers."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Indices
from engine.errors import Refusal
from engine.formatting import number, span
from engine.formulas.dates import format_date
from engine.formulas.inputs import read_column
from engine.formulas.interpreter import numbers
from engine.i18n import _
from engine.table.cells import NO_ROWS, Codes
from engine.table.column import Column

BARS = 24
FENCE = 3  # interquartile ranges beyond a quartile: Tukey's "far out"
MOST_LEVELS = 1000


@dataclass(frozen=True, eq=False)
class Profile:
    """Of the rows that are not excluded. A row's bar is worked out when it is asked for, to keep this small."""

    column: Column
    excluded: Indices
    summary: str
    gaps: int
    values: Floats | Codes | None = None  # per row: numbers or dates, or positions among the levels
    edges: Floats | None = None  # of the bars, for numbers and dates
    counts: tuple[int, ...] = ()
    outliers: Indices | None = None  # only measurements can have any

    @property
    def rows(self) -> int:
        return len(self.column.cells) - len(self.excluded)

    def bars_of(self, rows: Indices | slice) -> Indices:
        """-1 for a row that is in no bar."""
        assert self.values is not None
        values = self.values[rows]
        if self.edges is None:
            return np.where(values < len(self.counts), values, -1).astype(np.intp)
        return np.where(np.isnan(values), -1, self.edges[1:-1].searchsorted(values, side="right"))

    def rows_in(self, bar: int) -> Indices:
        return self._included(self.bars_of(slice(None)) == bar)

    def rows_with_gaps(self) -> Indices:
        return self._included(_gaps(self.column))

    def bar_name(self, bar: int) -> str:
        if self.edges is None:
            return self.column.levels.names[bar]
        low, high = self.edges[bar : bar + 2].tolist()
        if self.column.kind == "date":
            return span(np.ceil(low), np.floor(high), format_date)
        return number(low + 0.5) if high - low == 1 and low % 1 == 0.5 else span(low, high, number)

    def _included(self, flags: Flags) -> Indices:
        return np.setdiff1d(np.flatnonzero(flags), self.excluded, assume_unique=True)


def profile_of(column: Column, excluded: Indices = NO_ROWS) -> Profile:
    included = np.ones(len(column.cells), bool)
    included[excluded] = False
    gaps = int(np.count_nonzero(_gaps(column) & included))
    if column.kind == "number":
        return _of_measurements(column, column.measurements.values, excluded, gaps)
    if column.kind == "date":
        try:
            return _of_measurements(column, numbers(read_column(column, "date")[0]), excluded, gaps)
        except Refusal:
            return Profile(column, excluded, _("The order of day and month is unclear"), gaps)
    if not _is_listed(column):
        return Profile(column, excluded, _("Text"), gaps)
    levels = column.levels
    counts = np.bincount(levels.codes[included].astype(np.intp) + 1, minlength=len(levels.names) + 1)[1:].tolist()
    named = [f"{name} ({count:,})" for name, count in zip(levels.names[:BARS], counts, strict=False)]
    return Profile(column, excluded, ", ".join(named), gaps, levels.codes, counts=tuple(counts[:BARS]))


def _is_listed(column: Column) -> bool:
    return column.kind == "category" and column.has_at_most(MOST_LEVELS)


def _gaps(column: Column) -> Flags:
    if column.kind == "number":
        return np.isnan(column.measurements.values)
    return column.levels.codes < 0 if column.kind == "date" or _is_listed(column) else column.cells.empty()


def _of_measurements(column: Column, values: Floats, excluded: Indices, gaps: int) -> Profile:
    included = ~np.isnan(values)
    included[excluded] = False
    present = values[included]
    if not len(present):
        return Profile(column, excluded, "", gaps)
    low, first, median, third, high = np.quantile(present, [0, 0.25, 0.5, 0.75, 1]).tolist()
    edges = _edges(present, low, high)
    counts = tuple(np.histogram(present, edges)[0].tolist())
    if column.kind == "date":
        return Profile(column, excluded, span(low, high, format_date), gaps, values, edges, counts)
    if len(counts) == 2 and edges[0] == low - 0.5:
        names = [column.labels.get(number(value), number(value)) for value in (low, high)]
        summary = ", ".join(f"{name} ({count:,})" for name, count in zip(names, counts, strict=True))
        return Profile(column, excluded, summary, gaps, values, edges, counts)
    summary = _("{range}; median {median}").format(range=span(low, high, number), median=number(median))
    lower, upper = _fences(present, first, third)
    outliers = np.flatnonzero(included & ((values < lower) | (values > upper)))
    return Profile(column, excluded, summary, gaps, values, edges, counts, outliers)


def _edges(values: Floats, low: float, high: float) -> Floats:
    """Whole numbers get bars of a whole width, or some bars would hold more values than their neighbours."""
    if high - low < 10 * BARS and high < 1e15 and (values == np.rint(values)).all():
        width = np.ceil((high - low + 1) / BARS)
        return np.arange(low - 0.5, high + width, width, dtype=float)
    share = np.linspace(0, 1, BARS + 1 if high > low else 2)
    return np.sort(low * (1 - share) + high * share)  # rounding can put them out of order


def _fences(values: Floats, first: float, third: float) -> tuple[float, float]:
    """A high value must be far out on the log scale too, since laboratory values are skewed by nature."""
    if third == first:
        return -np.inf, np.inf
    lower, upper = first - FENCE * (third - first), third + FENCE * (third - first)
    if first == 0:
        first, third = np.quantile(values[values > 0], [0.25, 0.75]).tolist()
    return lower, max(upper, third * min(third / first, 1e6) ** FENCE) if first > 0 else upper

"""What a question about a table rests on: a small histogram, and the rows in doubt."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.i18n import _
from engine.table.column import Column
from engine.table.names import listing
from gui.widgets.basics import with_name
from gui.widgets.histogram import Bars, Histogram

SAMPLE = 20_000
BINS = 28
MOST_NAMED_BARS = 6


def rows_in_words(rows: Indices) -> str:
    return _("Rows: {rows}").format(rows=listing([str(row + 1) for row in rows[:6].tolist()], 5))


def evidence(column: Column, doubted_rows: Indices) -> Histogram:
    """A column's values, with the bars in doubt picked out. Gaps in doubt get a bar of their own."""
    step = len(column.cells) // SAMPLE + 1
    rows = np.union1d(np.arange(0, len(column.cells), step), doubted_rows[:BINS])
    in_doubt = np.zeros(len(column.cells), bool)
    in_doubt[doubted_rows] = True
    if column.kind == "number" and not column.has_at_most(MOST_NAMED_BARS):
        bars, captions = _binned(column.measurements.values[rows])
        size = BINS
    else:
        bars, names = column.levels.codes[rows].astype(np.intp), column.levels.names
        size = len(names)
        captions = list(names) if size <= MOST_NAMED_BARS else [names[0], names[-1]]
    if in_doubt[rows][bars < 0].any():
        if size > MOST_NAMED_BARS:
            bars, captions = np.where(bars < 0, -1, 0), [_("has a value")]
        bars[bars < 0], size = len(captions), len(captions) + 1
        captions.append(_("no value"))
    counts = np.bincount(bars[bars >= 0], minlength=size)
    doubted = np.bincount(bars[(bars >= 0) & in_doubt[rows]], minlength=size) > 0
    histogram = Histogram(242, 62, Bars(counts.tolist(), (counts * doubted).tolist(), captions, in_doubt=True))
    return with_name(histogram, _("Values of {column}").format(column=column.title))


def _binned(values: Floats) -> tuple[Indices, list[str]]:
    """Each value's bin, or -1 for a gap, and the two ends of the axis."""
    bins, known = np.full(len(values), -1, np.intp), ~np.isnan(values)
    if not known.any():
        return bins, []
    low, high = values[known].min(), values[known].max()
    bins[known] = np.linspace(low, high, BINS + 1)[1:-1].searchsorted(values[known])
    return bins, [f"{low:.6g}", f"{high:.6g}"]

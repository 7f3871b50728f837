"""A column's cells, as the numbers, dates or texts that a formula reads."""

from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Indices, Values
from ..errors import Refusal
from ..i18n import _
from ..table.cells import NO_ROWS, Coded, per_row
from ..table.column import Column
from .dates import read_dates
from .interpreter import Operand, as_objects
from .kinds import Use

_dates: WeakKeyDictionary[Column, Floats] = WeakKeyDictionary()


def kind_held(column: Column) -> Use:
    return "number" if column.kind == "number" else "date" if column.kind == "date" else "text"


def read_column(column: Column, use: Use) -> tuple[Operand, Indices]:
    """Its values, and the rows whose text cannot be read in that way."""
    if use == "number":
        return column.measurements.values, column.measurements.stray_rows
    levels = column.levels
    if use == "text":
        return Coded(levels.codes, levels.names), NO_ROWS
    if column not in _dates:
        try:
            _dates[column] = per_row(read_dates(levels.names), levels.codes, np.nan, float)
        except Refusal as refusal:
            raise Refusal(_("{field}: {problem}").format(field=column.title, problem=refusal)) from None
    return _dates[column], np.flatnonzero(np.isnan(_dates[column]) & (levels.codes >= 0))


def column_values(column: Column, use: Use) -> tuple[Values, Indices]:
    """`read_column`, in the form that `evaluate` takes."""
    values, unreadable = read_column(column, use)
    return as_objects(values) if isinstance(values, Coded) else values, unreadable

"""A pandas DataFrame as a table."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import Refusal
from ..i18n import _
from ..table.cells import Cells, Coded, Numbers, paced
from ..table.column import Kind
from ..table.guessing import guess_column, with_default_outcome
from ..table.names import distinct_names
from ..table.numbers import format_number
from ..table.table import ReadOptions, Source, Table, check_size

_SOURCE = Source(options=ReadOptions(header=True))


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Columns of float64 are shared with `frame`, not copied."""
    rows, width = frame.shape
    check_size(rows, width)
    if not width:
        raise Refusal(_("The table has no columns."))
    names = distinct_names(str(name).strip() for name in frame.columns.tolist())
    columns = []
    # The public ways to a column build a Series each, which takes longer than a small fit.
    for index, array in enumerate(frame._iter_column_arrays()):  # type: ignore[operator]
        cells, kind = _cells(array)
        columns.append(guess_column(names[index], cells, index == 0, kind))
    return Table(with_default_outcome(columns), _SOURCE)


def _cells(array: Any) -> tuple[Cells, Kind | None]:
    dtype = array.dtype
    if dtype.kind in "fiu":
        plain = isinstance(array, np.ndarray)
        numbers = Numbers(array.astype(float, copy=False) if plain else array.to_numpy(float, na_value=np.nan))
        if dtype.kind != "f" and numbers.complete and len(array) and array.max() >= 10**15:
            return Coded.of(map(str, paced(array))), "number"
        return numbers if numbers.complete else _naming_infinities(numbers), "number"
    if isinstance(array, np.ndarray) and dtype.kind == "b":
        return Coded(array.view(np.int8), ("False", "True")), "category"
    categorical = isinstance(dtype, pd.CategoricalDtype)
    codes, distinct = (array.codes, array.categories) if categorical else pd.factorize(array)
    texts = (format_number(value) if isinstance(value, float) else str(value).strip() for value in paced(distinct))
    return Coded(codes, tuple(texts)), "category" if categorical else None


def _naming_infinities(numbers: Numbers) -> Numbers:
    rows = np.flatnonzero(np.isinf(numbers.values))
    if not len(rows):
        return numbers
    values = numbers.values.copy()
    values[rows] = np.nan
    return Numbers(values, rows, Coded((numbers.values[rows] > 0).astype(np.int32), ("-inf", "inf")))

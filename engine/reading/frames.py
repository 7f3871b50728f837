"""A pandas DataFrame as a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import Refusal
from ..i18n import _
from ..table.cells import Cells, Coded, Numbers, paced
from ..table.column import Kind
from ..table.guessing import guess_column, with_default_roles
from ..table.names import distinct_names
from ..table.numbers import format_number
from ..table.table import ReadOptions, Source, Table, check_size

_SOURCE = Source(options=ReadOptions(header=True))


def table_from_frame(frame: pd.DataFrame) -> Table:
    """The cells are copied, so that later changes to `frame` change nothing."""
    rows, width = frame.shape
    check_size(rows, width)
    if not width:
        raise Refusal(_("The table has no columns."))
    names = distinct_names(str(name).strip() for name in frame.columns.tolist())
    dtypes = frame.dtypes.tolist()
    # One copy of all plain numbers: a Series for each column would take longer than a small fit.
    plain = [index for index, dtype in enumerate(dtypes) if isinstance(dtype, np.dtype) and dtype.kind in "fiu"]
    numeric = frame if len(plain) == width else frame.iloc[:, plain]
    numbers = dict(zip(plain, np.ascontiguousarray(numeric.to_numpy(float, copy=True).T), strict=True))
    columns = []
    for index, dtype in enumerate(dtypes):
        cells, kind = _cells(frame, index, dtype, numbers.get(index))
        column = guess_column(names[index], cells, index == 0, kind)
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            column = replace(column, level_order=cells.as_coded.texts)
        columns.append(column)
    return Table(with_default_roles(columns), _SOURCE)


def _cells(frame: pd.DataFrame, index: int, dtype: Any, values: Floats | None) -> tuple[Cells, Kind | None]:
    if dtype.kind in "fiu":
        numbers = Numbers(frame.iloc[:, index].to_numpy(float, True, np.nan) if values is None else values)
        if dtype.kind != "f" and numbers.complete and len(numbers) and numbers.values.max() >= 10**15:
            return Coded.of(map(str, paced(frame.iloc[:, index]))), "number"
        return numbers if numbers.complete else _naming_infinities(numbers), "number"
    series = frame.iloc[:, index]
    if dtype == np.dtype(bool):
        return Coded(series.to_numpy(np.int8, copy=True), ("False", "True")), "category"
    categorical = isinstance(dtype, pd.CategoricalDtype)
    codes, distinct = (series.cat.codes.to_numpy(), dtype.categories) if categorical else pd.factorize(series)
    texts = (format_number(value) if isinstance(value, float) else str(value).strip() for value in paced(distinct))
    return Coded(codes.astype(np.int32), tuple(texts)), "category" if categorical else None


def _naming_infinities(numbers: Numbers) -> Numbers:
    rows = np.flatnonzero(np.isinf(numbers.values))
    if not len(rows):
        return numbers
    values = numbers.values.copy()
    values[rows] = np.nan
    return Numbers(values, rows, Coded((numbers.values[rows] > 0).astype(np.int32), ("-inf", "inf")))

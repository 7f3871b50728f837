"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from ..table.cells import Cells, Coded, Numbers, paced
from ..table.column import Column
from ..table.guessing import guess_column, with_default_outcome
from ..table.names import distinct_names
from ..table.numbers import format_number
from ..table.table import ReadOptions, Source, Table, check_size
from ..table.vocabulary import fold
from .cancellable import awaited, start
from .layout import cell_text

_READERS = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".sas7bdat": "read_sas7bdat"}


class _Yielding(io.BufferedReader):
    """pyreadstat never releases the GIL, but every call back into Python lets the window run."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)


def _load(path: Path, encoding: str | None) -> tuple[dict[str, Any], Any]:
    suffix = path.suffix.lower()
    reader = getattr(pyreadstat, _READERS.get(suffix, "read_xport"))
    settings: dict[str, Any] = {"output_format": "dict", "encoding": encoding}
    if suffix in (".sav", ".zsav"):
        settings["user_missing"] = True
    try:
        with _Yielding(io.FileIO(path)) as stream:
            meta = reader(stream, metadataonly=True, **settings)[1]
            rows = meta.number_rows or 0
            check_size(rows, meta.number_columns, 8 * rows * meta.number_columns)
            stream.seek(0)
            data, meta = reader(stream, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise Refusal(_("{name} cannot be read: {reason}").format(name=path.name, reason=error)) from None
    return data, meta


def read_statistical(path: Path, options: ReadOptions) -> Table:
    data, meta = awaited(start(lambda: _load(path, options.encoding)))
    if not data or not len(next(iter(data.values()))):
        raise Refusal(_("The file holds no data."))
    columns = []
    for index, name in enumerate(distinct_names(meta.column_names)):
        checkpoint(index / meta.number_columns)
        columns.append(_column(name, data.pop(meta.column_names[index]), meta, index == 0))
    check_size(rows=len(columns[0].cells))
    understood = ReadOptions(encoding=meta.file_encoding, header=True)
    return Table(with_default_outcome(columns), Source(options=understood))


def _column(name: str, values: Any, meta: Any, first: bool) -> Column:
    cells: Cells
    if all(value is None or (isinstance(value, (int, float)) and abs(value) != np.inf) for value in paced(values)):
        cells = Numbers(np.array(values, float))
    else:
        cells = Coded.of((cell_text(value).strip() for value in paced(values)), ".")
    missing = [text for span in meta.missing_ranges.get(name, ()) for text in _within(cells, span["lo"], span["hi"])]
    labels = {fold(cell_text(code)): str(label) for code, label in meta.variable_value_labels.get(name, {}).items()}
    if len(set(map(fold, labels.values()))) < len(labels):
        labels = {code: f"{label} ({code})" for code, label in labels.items()}
    column = replace(
        guess_column(name, cells, first),
        label=(meta.column_names_to_labels.get(name) or "").strip(),
        missing=tuple(missing),
        value_labels=tuple(labels.items()),
    )
    if not labels or column.kind != "number":
        return column
    if column.has_at_most(len(labels)) and labels.keys() >= set(column.levels.keys):
        return replace(column, kind="category")
    # Labels on only some values of a measurement explain them, as in 999 = "refused"; they make no categories.
    return column


def _within(cells: Cells, low: float | str, high: float | str) -> list[str]:
    if isinstance(low, str) or isinstance(high, str) or low == high:
        return [cell_text(low)]
    values = cells.as_numbers.values
    return [format_number(value) for value in np.unique(values[(values >= low) & (values <= high)])]

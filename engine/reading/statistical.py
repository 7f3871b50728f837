"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import io
import re
from contextlib import suppress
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
from ..table.guessing import guess_column, is_follow_up, with_default_roles
from ..table.missing import range_text
from ..table.names import distinct_names
from ..table.table import ReadOptions, Source, Table, check_size
from ..table.vocabulary import fold
from .cancellable import awaited, start
from .delimited import usual_encoding
from .layout import cell_text

_READERS = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".sas7bdat": "read_sas7bdat"}
_ICONV_NAMES = {"big5hkscs": "BIG5-HKSCS", "utf-8-sig": "UTF-8"}
_DATE_FORMAT = re.compile(r"^%-?[td]|^(?:[AEJS]?DATE|D?TIME|DT[A-Z]|YYMM|MMDD|DDMM|MONYY|[EB]8601|IS8601|YMDHMS)")
_MOST_NOMINAL_CODES = 12


class _Yielding(io.BufferedReader):
    """pyreadstat never releases the GIL, but every call back into Python lets the window run."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)


def _load(path: Path, encoding: str | None) -> tuple[dict[str, Any], Any]:
    suffix = path.suffix.lower()
    reader = getattr(pyreadstat, _READERS.get(suffix, "read_xport"))
    settings: dict[str, Any] = {"output_format": "dict", "encoding": _ICONV_NAMES.get(encoding or "", encoding)}
    if suffix in (".sav", ".zsav"):
        settings["user_missing"] = True

    def read(**more: object) -> Any:
        with _Yielding(io.FileIO(path)) as stream:
            return reader(stream, **settings, **more)

    try:
        meta = read(metadataonly=True)[1]
        rows = meta.number_rows or 0
        check_size(rows, meta.number_columns, 8 * rows * meta.number_columns)
        with suppress(OverflowError, ValueError):
            return tuple(read())
        # One date that Python cannot hold fails the whole call. Its column stays in the file's own numbers.
        data, meta = read(disable_datetime_conversion=True)
        for name in filter(lambda name: _is_date(name, meta), meta.column_names):
            with suppress(OverflowError, ValueError):
                data |= read(usecols=[name])[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise Refusal(_("{name} cannot be read: {reason}").format(name=path.name, reason=error)) from None
    return data, meta


def _is_date(name: str, meta: Any) -> bool:
    return _DATE_FORMAT.search(meta.original_variable_types.get(name) or "") is not None


def _unstated_encoding(path: Path) -> str | None:
    """SAS transport files, and Stata's before version 14, do not say how their text is encoded."""
    with path.open("rb") as stream:
        is_old_stata = path.suffix.lower() == ".dta" and not re.search(rb"<release>1(?:1[89]|2)", stream.read(40))
    return (usual_encoding() or "cp1252") if is_old_stata or path.suffix.lower() == ".xpt" else None


def read_statistical(path: Path, options: ReadOptions) -> Table:
    encoding = options.encoding or _unstated_encoding(path)
    data, meta = awaited(start(lambda: _load(path, encoding)))
    if not data or not len(next(iter(data.values()))):
        raise Refusal(_("The file holds no data."))
    columns = []
    for index, name in enumerate(distinct_names(meta.column_names)):
        checkpoint(index / meta.number_columns)
        columns.append(_column(name, data.pop(meta.column_names[index]), meta, index == 0))
    check_size(rows=len(columns[0].cells))
    source = Source(
        options=ReadOptions(encoding=encoding or meta.file_encoding, header=True),
        declared_missing=tuple((column.name, code) for column in columns for code in column.missing),
    )
    return Table(with_default_roles(columns), source)


def _column(name: str, values: Any, meta: Any, first: bool) -> Column:
    cells: Cells
    if all(value is None or (isinstance(value, (int, float)) and abs(value) != np.inf) for value in paced(values)):
        cells = Numbers(np.array(values, float))
    else:
        cells = Coded.of((cell_text(value).strip() for value in paced(values)), ".")
    missing = [_missing_code(span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, ())]
    labels = {fold(cell_text(code)): str(label) for code, label in meta.variable_value_labels.get(name, {}).items()}
    if len(set(map(fold, labels.values()))) < len(labels):
        labels = {code: f"{label} ({code})" for code, label in labels.items()}
    column = replace(
        guess_column(name, cells, first, "date" if _is_date(name, meta) else None),
        label=(meta.column_names_to_labels.get(name) or "").strip(),
        missing=tuple(missing),
        value_labels=tuple(labels.items()),
    )
    if column.kind != "number" or column.aside:
        return column
    # Labels on only some values of a measurement explain them, as in 999 = "refused"; they make no categories.
    is_labelled = labels and column.has_at_most(len(labels)) and labels.keys() >= set(column.levels.keys)
    if is_labelled or (meta.variable_measure.get(name) == "nominal" and _could_be_codes(column)):
        return replace(column, kind="category")
    return replace(column, role="unused", aside="follow-up") if is_follow_up(column.label) else column


def _could_be_codes(column: Column) -> bool:
    """SPSS calls any column of a few values nominal until it is told otherwise, even a small study's ages."""
    if not column.has_at_most(min(_MOST_NOMINAL_CODES, len(column.cells) // 5)):
        return False
    return len(column.levels.keys) > 2 and all(key.lstrip("-").isdecimal() for key in column.levels.keys)


def _missing_code(low: float | str, high: float | str) -> str:
    return cell_text(low) if isinstance(low, str) or isinstance(high, str) or low == high else range_text(low, high)

"""A table as a CSV file or an Excel workbook."""

import codecs
import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..arrays import Values
from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..limits import SHEET_ROWS as EXCEL_ROWS
from ..progress import checkpoint
from .cells import Numbers
from .column import Column
from .guarding import inert
from .names import distinct_names
from .table import Table
from .vocabulary import fold
from .workbook_writing import write_workbook

__all__ = ["EXCEL_ROWS", "Extra", "inert", "write_table"]

Extra = Mapping[str, Values | Sequence[str]]
Batch = list[list[str]]  # the texts of some rows, column by column

_BATCH_CELLS = 20_000


def write_table(table: Table, path: Path, extra: Extra | None = None) -> None:
    """The suffix picks the format. `extra` columns follow the table's, and keep their names if any clash."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise Refusal(_("{name} must end in .csv or .xlsx.").format(name=path.name))
    if suffix == ".xlsx" and len(table) >= EXCEL_ROWS:
        raise Refusal(
            _("An Excel sheet holds at most {limit:,} rows, and this table has {rows:,}. Save it as CSV.").format(
                limit=EXCEL_ROWS - 1, rows=len(table)
            )
        )
    extra = extra or {}
    names = distinct_names([*extra, *(column.name for column in table.columns)])
    header = names[len(extra) :] + names[: len(extra)]
    with replacing(path) as stream:
        if suffix == ".csv":
            _write_csv(stream, header, _batches(table, extra))
        else:
            write_workbook(stream, header, _batches(table, extra), len(table))


def _batches(table: Table, extra: Extra) -> Iterator[Batch]:
    step = _BATCH_CELLS // len(table.columns) + 1
    for start in range(0, len(table), step):
        checkpoint(start / len(table))
        rows = slice(start, start + step)
        yield [_shown(column, rows) for column in table.columns] + [_added(values[rows]) for values in extra.values()]


def _shown(column: Column, rows: slice) -> list[str]:
    texts = column.cells.take(rows).all_texts()
    if not column.shows_labels:
        return texts
    shown = {text: column.labels.get(fold(text), text) for text in set(texts)}
    return [shown[text] for text in texts]


def _added(values: Values | Sequence[str]) -> list[str]:
    return Numbers(values).all_texts() if isinstance(values, np.ndarray) and values.dtype.kind == "f" else list(values)


def _fields(texts: list[str]) -> list[str]:
    """Columns of unsigned numbers, which most are, need no look at each cell."""
    if not "".join(texts).encode(errors="replace").translate(None, b"0123456789."):
        return texts
    fields = {text: inert(text) for text in set(texts)}
    return list(map(fields.__getitem__, texts))


def _write_csv(stream: BinaryIO, header: list[str], batches: Iterator[Batch]) -> None:
    # The byte order mark is what tells Excel that the file is UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream, "replace"))
    writer.writerow(map(inert, header))
    for batch in batches:
        writer.writerows(zip(*map(_fields, batch), strict=True))

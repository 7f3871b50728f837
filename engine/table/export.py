"""A table as a CSV file or an Excel workbook."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..arrays import Values
from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..progress import checkpoint
from .cells import Numbers
from .column import Column
from .names import distinct_names
from .numbers import read_number
from .table import Table

Extra = Mapping[str, Values | Sequence[str]]
Batch = list[list[str]]  # the texts of some rows, column by column

EXCEL_ROWS = 1_048_576
_BATCH_CELLS = {".csv": 40_000, ".xlsx": 5_000}
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_WRITTEN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+))?(?:e[+-][0-9]+)?")


def write_table(table: Table, path: Path, extra: Extra | None = None) -> None:
    """The suffix picks the format. `extra` columns follow the table's, and keep their names if any clash."""
    suffix = path.suffix.lower()
    if suffix not in _BATCH_CELLS:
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
        (_write_csv if suffix == ".csv" else _write_xlsx)(stream, header, _batches(table, extra, _BATCH_CELLS[suffix]))


def _batches(table: Table, extra: Extra, cells: int) -> Iterator[Batch]:
    step = cells // len(table.columns) + 1
    for start in range(0, len(table), step):
        checkpoint(start / len(table))
        rows = slice(start, start + step)
        yield [_shown(column, rows) for column in table.columns] + [_added(values[rows]) for values in extra.values()]


def _shown(column: Column, rows: slice) -> list[str]:
    texts = column.cells.take(rows).all_texts()
    return [column.labels.get(text, text) for text in texts] if column.shows_labels else texts


def _added(values: Values | Sequence[str]) -> list[str]:
    return Numbers(values).all_texts() if isinstance(values, np.ndarray) and values.dtype.kind == "f" else list(values)


def inert(text: str) -> str:
    """A spreadsheet would run =1+1, but not -5, ++ or '=1+1."""
    if _FORMULA.match(text) and text.strip("+- ") and read_number(text, ".") is None and read_number(text, ",") is None:
        return "'" + text
    return text


def _field(text: str) -> str:
    text = inert(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(texts: list[str]) -> list[str]:
    """Plain numbers, which most columns are, need no look at each cell."""
    joined = ("|" + "|".join(texts)).encode(errors="replace")
    marks = joined.translate(None, b"0123456789.")
    if marks.replace(b"-", b"") == b"|" * len(texts) and (
        b"-" not in marks or marks.count(b"-") == joined.count(b"|-")
    ):
        return texts
    fields = {text: _field(text) for text in set(texts)}
    return list(map(fields.__getitem__, texts))


def _write_csv(stream: BinaryIO, header: list[str], batches: Iterator[Batch]) -> None:
    """Joined by hand, which is six times as fast as `csv.writer`."""
    # The byte order mark is what tells Excel that the file is UTF-8.
    stream.write((",".join(map(_field, header)) + "\r\n").encode("utf-8-sig", errors="replace"))
    for batch in batches:
        lines = map(",".join, zip(*map(_fields, batch), strict=True))
        stream.write(("\r\n".join(lines) + "\r\n").encode(errors="replace"))


def _write_xlsx(stream: BinaryIO, header: list[str], batches: Iterator[Batch]) -> None:
    import xlsxwriter

    # XlsxWriter's scratch files hold patients' rows, and it leaves them behind if it is interrupted.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        padded = {places: book.add_format({"num_format": "0." + "0" * places}) for places in range(1, 31)}
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        rows = (texts for batch in batches for texts in zip(*batch, strict=True))
        for row, texts in enumerate(rows, 1):
            for column, text in enumerate(texts):
                if (number := _WRITTEN_NUMBER.fullmatch(text)) and np.isfinite(value := float(text)):
                    zeros = number[1] and text.endswith("0") and "e" not in text
                    sheet.write_number(row, column, value, padded.get(len(number[1])) if zeros else None)
                elif text:
                    sheet.write_string(row, column, text)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None

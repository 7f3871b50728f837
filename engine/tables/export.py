"""A table as a CSV file or an Excel workbook."""

import csv
import io
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..arrays import Values
from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..progress import checkpoint
from .cells import Coded, Numbers
from .column import Column
from .names import distinct_names
from .numbers import format_number, read_number
from .table import Table

Extra = Mapping[str, Values | Sequence[Any]]
Batch = list[list[str]]  # the texts of some rows, column by column

EXCEL_ROWS = 1_048_576
_BATCH_CELLS = 10_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_WRITTEN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+))?(?:e[+-][0-9]+)?")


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
        (_write_csv if suffix == ".csv" else _write_xlsx)(stream, header, _batches(table, extra))


def _batches(table: Table, extra: Extra) -> Iterator[Batch]:
    step = _BATCH_CELLS // len(table.columns) + 1
    for start in range(0, len(table), step):
        checkpoint(start / len(table))
        rows = slice(start, start + step)
        yield [_shown(column, rows) for column in table.columns] + [_added(values[rows]) for values in extra.values()]


def _shown(column: Column, rows: slice) -> list[str]:
    texts = column.cells.take(rows).all_texts()
    return [column.labels.get(text, text) for text in texts] if column.shows_labels else texts


def _added(values: Values | Sequence[Any]) -> list[str]:
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return Numbers(values).all_texts()
    return [
        format_number(value) if isinstance(value, float) else "" if value is None else str(value) for value in values
    ]


def inert(text: str) -> str:
    """A spreadsheet would run =1+1, but not -5, ++ or '=1+1."""
    if _FORMULA.match(text) and text.strip("+- ") and read_number(text, ".") is None and read_number(text, ",") is None:
        return "'" + text
    return text


def _guarded(texts: list[str]) -> list[str]:
    if not "".join(texts).encode(errors="replace").translate(None, b"0123456789.-"):
        return texts if not any("-" in text[1:] for text in texts) else list(map(inert, texts))
    coded = Coded.of(texts)
    return Coded(coded.codes, tuple(map(inert, coded.texts))).all_texts()


def _write_csv(stream: BinaryIO, header: list[str], batches: Iterator[Batch]) -> None:
    def lines(rows: Any) -> str:
        buffer = io.StringIO()
        csv.writer(buffer).writerows(rows)
        return buffer.getvalue()

    # The byte order mark is what tells Excel that the file is UTF-8.
    stream.write(lines([map(inert, header)]).encode("utf-8-sig", errors="replace"))
    for batch in batches:
        stream.write(lines(zip(*map(_guarded, batch), strict=True)).encode(errors="replace"))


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

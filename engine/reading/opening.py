"""Any supported file, a pasted range or nothing at all, as a table."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from ..errors import Refusal, unreadable
from ..i18n import _
from ..progress import checkpoint
from ..table.cells import Numbers
from ..table.column import Column
from ..table.names import EXAM_NAMES
from ..table.table import ReadOptions, Table, check_size
from .cancellable import awaited, start
from .delimited import read_delimited, read_stream

__all__ = ["SUFFIXES", "ReadOptions", "blank_table", "read_table", "sha256_of", "table_from_text"]

_STATISTICAL = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
SUFFIXES = (".txt", ".csv", ".tsv", ".data", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *_STATISTICAL)

# Hospital systems name text files .xls, so a workbook is known by its first bytes.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DETECT = ReadOptions()


def read_table(path: Path | str, options: ReadOptions = _DETECT, as_typed: bool = False) -> Table:
    """With `as_typed`, every cell keeps its spelling (1.50, NA), at a cost in time and memory."""
    path = Path(path)
    abandoned = Event()
    try:
        if path.exists() and not path.is_file():
            raise Refusal(_("{path} is not a file.").format(path=path))
        check_size(size=path.stat().st_size)
        checksum = start(lambda: sha256_of(path, abandoned))
        table = _read(path, options, as_typed)
        return replace(table, source=replace(table.source, name=path.name, sha256=awaited(checksum)))
    except OSError as error:
        raise unreadable(path, error) from None
    finally:
        abandoned.set()


def _read(path: Path, options: ReadOptions, as_typed: bool) -> Table:
    if path.suffix.lower() in _STATISTICAL:
        from .statistical import read_statistical

        return read_statistical(path, options)
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature in _WORKBOOK_SIGNATURES:
        from .workbooks import read_workbook

        return read_workbook(path, options, as_typed)
    return read_delimited(path, replace(options, sheet=None), as_typed)


def sha256_of(path: Path, abandoned: Event | None = None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while not (abandoned and abandoned.is_set()) and (chunk := stream.read(1 << 21)):
            checkpoint()
            digest.update(chunk)
    return digest.hexdigest()


def table_from_text(text: str, options: ReadOptions = _DETECT) -> Table:
    """A range copied from a spreadsheet, or any delimited text."""
    table = read_stream(io.StringIO(text, newline=None), options, False, text.count("\n") + 1)
    checksum = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return replace(table, source=replace(table.source, sha256=checksum))


def blank_table() -> Table:
    """Two exams and an outcome, with no rows yet."""
    nothing = Numbers(np.empty(0))
    first, second, disease = EXAM_NAMES
    return Table((Column(first, nothing), Column(second, nothing), Column(disease, nothing, role="outcome")))

"""The fast way through a large text file: blocks of lines, parsed by pandas on two threads."""

import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Values
from ..table.cells import Coded
from .grid import Grid, Store

Columns = list[Floats | Coded]
Batch = tuple[Columns, dict[int, Values]]  # with the numbers' spellings, where those are wanted

_THREADS = 2
_LONGEST_NUMBER = 32
_GAPS = ["", "?", ".", "-", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "未查"]


def parsed_blocks(blocks: Iterator[str], delimiter: str, grid: Grid) -> Iterator[tuple[str, Batch | None]]:
    """Each block with its columns, or with None if it is irregular and must be read row by row."""
    with ThreadPoolExecutor(_THREADS) as pool:
        pending: deque[tuple[str, Future[Batch | None]]] = deque()
        for block in blocks:
            pending.append((block, pool.submit(_parse, block, delimiter, grid)))
            if len(pending) > _THREADS:
                block, job = pending.popleft()
                yield block, job.result()
        for block, job in pending:
            yield block, job.result()


def _parse(block: str, delimiter: str, grid: Grid) -> Batch | None:
    stores = grid.stores
    if "\0" in block or not delimiter.isascii():
        return None
    # A first row of the right width makes pandas reject every longer one, where it would shift or cut it.
    data = (delimiter.join("0" * len(stores)) + "\n").encode() + block.encode()
    zeros = any(store.may_be_id and store.numeric for store in stores) and _has_leading_zeros(data, delimiter)
    other_mark = "." if grid.decimal == "," else ","
    textual = {
        index
        for index, store in enumerate(stores)
        if not store.numeric or store.decimal == other_mark or (zeros and store.may_be_id)
    }
    try:
        arrays = _arrays(data, delimiter, grid, textual)
        if spoilt := {i for i, array in enumerate(arrays) if i not in textual and not _is_faithful(array, stores[i])}:
            arrays = _arrays(data, delimiter, grid, textual | spoilt)
        spellings = _spellings(data, delimiter, grid, len(arrays[0])) if grid.as_typed else {}
    except ValueError, OverflowError:
        return None
    # Between two stray quotation marks, pandas would take whole rows for one cell.
    if '"' in block and len(arrays[0]) != data.rstrip(b"\n").count(b"\n") + 1:
        return None
    batch: Columns = [array[1:] if array.dtype.kind in "fi" else _coded(array[1:]) for array in arrays]
    return None if _is_irregular(batch, delimiter, grid) else (batch, spellings)


def _spellings(data: bytes, delimiter: str, grid: Grid, rows: int) -> dict[int, Values]:
    """The text of each column of numbers, with no Python object made for a cell. Latin-1 leaves the bytes alone."""
    if delimiter == " " and not data.isascii():
        raise ValueError("some bytes of UTF-8 are spaces in Latin-1")
    cells = np.loadtxt(
        io.BytesIO(data),
        f"S{_LONGEST_NUMBER}",
        comments=None,
        delimiter=delimiter.strip(" ") or None,
        quotechar='"',
        encoding="latin-1",
        ndmin=2,
    )
    numeric = [index for index, store in enumerate(grid.stores) if store.numeric]
    if len(cells) != rows or cells.view(np.uint8)[:, _LONGEST_NUMBER - 1 :: _LONGEST_NUMBER][:, numeric].any():
        raise ValueError("rows or cells were cut differently")
    if f"{delimiter} ".encode() in data or b"\n " in data:
        cells = np.strings.lstrip(cells, b" ")
    return {index: cells[1:, index] for index in numeric}


def _arrays(data: bytes, delimiter: str, grid: Grid, textual: set[int]) -> list[Any]:
    gaps: dict[Any, list[str]] = {index: [""] if index in textual else _GAPS for index in range(len(grid.stores))}
    frame = pd.read_csv(
        io.BytesIO(data),
        sep=r"\s+" if delimiter == " " else delimiter,
        header=None,
        decimal=grid.decimal,
        dtype=dict.fromkeys(textual, object) or None,
        keep_default_na=False,
        na_values=gaps if textual else _GAPS,
        skipinitialspace=b" " in data,
        low_memory=False,
    )
    return [column.to_numpy() for _name, column in frame.items()]


def _is_faithful(array: Any, store: Store) -> bool:
    """False where pandas has made a number of "inf", a long ID or a doubtful 1.234, and so lost its text."""
    if array.dtype.kind == "f" and store.decimal == "?":
        return False
    if array.dtype.kind in "fi":
        return bool(np.fmax.reduce(array) < 1e15 and np.fmin.reduce(array) > -1e15)
    return isinstance(array[0], str)


def _coded(array: Any) -> Coded:
    codes, texts = pd.factorize(array)
    return Coded(codes, tuple(texts))


def _has_leading_zeros(data: bytes, delimiter: str) -> bool:
    octets = np.frombuffer(data, np.uint8)
    zeros = np.flatnonzero((octets[1:-1] == ord("0")) & (octets[:-2] != ord(".")) & (octets[:-2] - ord("0") > 9))
    starts = np.isin(octets[zeros], list(f'{delimiter}\n" '.encode()))
    return bool((starts & (octets[zeros + 2] - ord("0") <= 9)).any())


def _is_irregular(batch: Columns, delimiter: str, grid: Grid) -> bool:
    """Whether it may hold a blank row, a repeated header, or a short row between spaces."""
    empty = (column.empty() if isinstance(column, Coded) else np.isnan(column) for column in reversed(batch))
    blank = next(empty)
    if delimiter == " " and blank.any():
        return True
    for flags in empty:
        if not blank.any():
            break
        blank &= flags
    repeated = any(
        all(isinstance(cells, Coded) and name in cells.texts for name, cells in zip(row, batch, strict=False) if name)
        for row in grid.header_rows[:1]
    )
    return repeated or bool(blank.any())

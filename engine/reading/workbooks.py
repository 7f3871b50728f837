"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..errors import Refusal
from ..i18n import _
from ..limits import SHEET_ROWS
from ..progress import checkpoint
from ..table.names import listing, name_key
from ..table.table import ReadOptions, Source, Table, check_size
from .cancellable import awaited, start
from .grid import Grid
from .layout import Row, is_blank
from .sheet_scan import Hidden, scan_archive, scan_xlsx_sheet

_BATCH_CELLS = 20_000
_LEAST_DATA_ROWS = 20
_CODEBOOK_NAME = re.compile(
    r"code ?book|dictionary|legend|read ?me|^(?:variables?|notes?|key|coding)$|[说說]明|[赋賦]值|字典|[编編][码碼]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Sheet:
    cells: CalamineSheet
    hidden: Hidden


@dataclass(frozen=True)
class _Outline:
    """Enough of a sheet to tell data from a cover or a codebook."""

    name: str
    height: int
    width: int
    header: frozenset[str]
    listed: frozenset[str]  # the texts down its first columns


class _Workbook:
    def __init__(self, book: CalamineWorkbook, archive: zipfile.ZipFile | None, hidden: dict[str, Hidden]) -> None:
        self._book, self._archive, self._hidden = book, archive, hidden
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sheets)
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> _Sheet:
        hidden = self._hidden.get(name) or (scan_xlsx_sheet(self._archive, name) if self._archive else Hidden())
        try:
            return _Sheet(self._book.get_sheet_by_name(name, load_merged_cells=True), hidden)
        except MergedCellsNotSupported:  # .ods
            return _Sheet(self._book.get_sheet_by_name(name, load_merged_cells=False), hidden)


def _load(path: Path, wanted: str | None) -> tuple[_Sheet, Source]:
    try:
        with path.open("rb") as stream, zipfile.ZipFile(path) if zipfile.is_zipfile(path) else nullcontext() as archive:
            hidden = scan_archive(archive) if archive else {}
            with CalamineWorkbook.from_filelike(stream) as opened:
                book = _Workbook(opened, archive, hidden)
                sheet, rivals = _data_sheet(book) if wanted is None else (_named(book, str(wanted)), ())
                return sheet, Source(sheets=book.names, rival_sheets=rivals)
    except Refusal:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        ParseError,
        ExpatError,
    ) as error:
        raise Refusal(
            _("{name} cannot be read as a workbook. It may be damaged or protected by a password ({reason}).").format(
                name=path.name, reason=error
            )
        ) from None


def read_workbook(path: Path, options: ReadOptions, as_typed: bool) -> Table:
    loaded, source = awaited(start(lambda: _load(path, options.sheet)))
    sheet, hidden_rows, hidden_count = loaded.cells, set(chain(*_within(loaded.hidden.rows, SHEET_ROWS))), 0
    check_size(sheet.height - 1, sheet.width)
    options = replace(options, sheet=sheet.name, encoding=None, separator=None)

    def wanted_rows() -> Iterator[Row]:
        nonlocal hidden_count
        for number, row in _rows(sheet):
            hidden_count += number in hidden_rows
            if options.hidden != "skip" or number not in hidden_rows:
                yield row

    rows, batch = wanted_rows(), max(200, _BATCH_CELLS // max(sheet.width, 1))
    grid = Grid(list(islice(rows, batch + (options.skip_rows or 0))), options, as_typed, sheet.height)
    while more := list(islice(rows, batch)):
        checkpoint(grid.size / sheet.height)
        grid.add_rows(more)
    left = sheet.start[1] if sheet.start else 0
    hidden_columns = {column - left for column in chain(*_within(loaded.hidden.columns, left + sheet.width))}
    return grid.finish(replace(source, hidden_rows=hidden_count), hidden_columns)


def _within(spans: list[range], end: int) -> Iterator[range]:
    return (range(span.start, min(span.stop, end)) for span in spans)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, Row]]:
    """The rows that are not blank, each with its position. A cell merged over several rows belongs to each."""
    if sheet.start is None:
        return
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        merged = []
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in merged:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            starts.setdefault(top, []).append((left - sheet.start[1], bottom))
    spans: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows()):
        if not is_blank(row):
            spans = [span for span in spans if span[1] >= number]
            for column, _bottom, value in spans:
                row[column] = value
            spans += [(column, bottom, row[column]) for column, bottom in starts.get(number, ())]
            yield number, row


def _data_sheet(book: _Workbook) -> tuple[_Sheet, tuple[str, ...]]:
    """The first sheet that is big enough to be data, or else the biggest; and any others that hold data too."""
    if len(book.visible) == 1:
        return book.sheet(book.visible[0]), ()
    outlines, first_big = [], None
    for name in book.visible:
        sheet = book.sheet(name)
        outlines.append(_outline(sheet.cells))
        first_big = first_big or (sheet if _is_big(outlines[-1]) else None)  # only one stays in memory
    tables = [outline for outline in outlines if outline.height and not _is_codebook(outline, outlines)] or outlines
    if not tables:
        raise Refusal(_("The file holds no data."))
    chosen = next(filter(_is_big, tables), None) or max(tables, key=lambda outline: outline.height * outline.width)
    rivals = tuple(
        other.name
        for other in tables
        if other is not chosen and (_is_big(other) or (other.height > 1 and other.header == chosen.header))
    )
    return first_big if first_big and first_big.cells.name == chosen.name else book.sheet(chosen.name), rivals


def _outline(sheet: CalamineSheet) -> _Outline:
    def keys(cells: Row) -> frozenset[str]:
        return frozenset(name_key(cell) for cell in cells if isinstance(cell, str) and cell.strip())

    rows = [row for _number, row in islice(_rows(sheet), 300)]
    header = max(map(keys, rows[:5]), key=len, default=frozenset())
    return _Outline(sheet.name, sheet.height, sheet.width, header, keys([cell for row in rows for cell in row[:3]]))


def _is_big(outline: _Outline) -> bool:
    return outline.height >= _LEAST_DATA_ROWS and outline.width >= 2


def _is_codebook(outline: _Outline, sheets: list[_Outline]) -> bool:
    """It is named like one, or it lists another sheet's column names down the page."""
    listed = outline.listed - outline.header
    describes = any(2 * len(other.header & listed) > len(other.header) > 2 for other in sheets)
    return describes or (bool(_CODEBOOK_NAME.search(outline.name)) and outline.height < 300)


def _named(book: _Workbook, wanted: str) -> _Sheet:
    names = book.names
    known = {str(position): name for position, name in enumerate(names, 1)} | {name_key(name): name for name in names}
    name = wanted if wanted in names else known.get(name_key(wanted))
    if name is None:
        raise Refusal(
            _("There is no sheet “{sheet}”. The sheets are: {names}.").format(sheet=wanted, names=listing(names, 40))
        )
    return book.sheet(name)

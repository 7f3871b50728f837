"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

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
from ..progress import checkpoint
from ..table.names import listing, name_key
from ..table.table import ReadOptions, Source, Table, check_size
from .cancellable import awaited, start
from .grid import Grid
from .layout import Row, is_blank

_BATCH_CELLS = 20_000
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


def _load(path: Path, wanted: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    """One sheet, and the names of all."""
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in sheets)
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            return _first_table(book, visible) if wanted is None else _named(book, names, str(wanted)), names
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise Refusal(
            _("{name} cannot be read as a workbook. It may be damaged or protected by a password ({reason}).").format(
                name=path.name, reason=error
            )
        ) from None


def read_workbook(path: Path, options: ReadOptions, as_typed: bool) -> Table:
    sheet, names = awaited(start(lambda: _load(path, options.sheet)))
    check_size(sheet.height - 1, sheet.width)
    rows = _rows(sheet)
    batch = max(200, _BATCH_CELLS // max(sheet.width, 1))
    options = replace(options, sheet=sheet.name, encoding=None, separator=None)
    grid = Grid(list(islice(rows, batch + (options.skip_rows or 0))), options, as_typed, sheet.height)
    while more := list(islice(rows, batch)):
        checkpoint(grid.size / sheet.height)
        grid.add_rows(more)
    return grid.finish(Source(sheets=names))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """The rows that are not blank. A cell merged over several rows belongs to each of them."""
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
            yield row


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(size=sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/") and not member.flag_bits & 1:
                with archive.open(member) as stream:
                    corner = _LAST_CELL.search(stream.read(4096))
                if corner:
                    # A sheet is held in memory as a full rectangle, however few of its cells are filled.
                    columns = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                    check_size(size=8 * columns * int(corner[2]))


def _first_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """The first sheet that is big enough to be data, or else the biggest: a cover or notes may come first."""
    small = []
    for name in names:
        sheet = _sheet(book, name)
        if sheet.height >= 20 and sheet.width >= 2:
            return sheet
        small.append(sheet)
    if not small:
        raise Refusal(_("The file holds no data."))
    return max(small, key=lambda sheet: sheet.height * sheet.width)


def _named(book: CalamineWorkbook, names: tuple[str, ...], wanted: str) -> CalamineSheet:
    known = {str(position): name for position, name in enumerate(names, 1)} | {name_key(name): name for name in names}
    name = wanted if wanted in names else known.get(name_key(wanted))
    if name is None:
        raise Refusal(
            _("There is no sheet “{sheet}”. The sheets are: {names}.").format(sheet=wanted, names=listing(names, 40))
        )
    return _sheet(book, name)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # .ods
        return book.get_sheet_by_name(name, load_merged_cells=False)

"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from .background import awaited, start
from .grid import Grid
from .layout import is_blank
from .names import listing, name_key
from .table import ReadOptions, Source, Table, check_size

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
    rows = (row for row in sheet.iter_rows() if not is_blank(row)) if sheet.height else iter(())
    batch = max(200, _BATCH_CELLS // max(sheet.width, 1))
    options = replace(options, sheet=sheet.name, encoding=None, separator=None)
    grid = Grid(list(islice(rows, batch + (options.skip_rows or 0))), options, as_typed, sheet.height)
    while more := list(islice(rows, batch)):
        checkpoint(grid.size / sheet.height)
        grid.add_rows(more)
    return grid.finish(Source(sheets=names))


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
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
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
    return book.get_sheet_by_name(name, load_merged_cells=False)

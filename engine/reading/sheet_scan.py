"""What calamine does not tell of an .xlsx or .ods sheet: what is hidden, and how far it reaches before it is loaded."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from ..errors import Refusal
from ..i18n import _
from ..limits import MAX_COLUMNS, SHEET_ROWS
from ..table.table import check_size

_HARMLESS_CELLS = 5_000_000
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)><(?!/)')
_ROW_OR_COLUMN = re.compile(rb"<(?:\w+:)?(row|col)\b([^>]*)>")
_HIDDEN = re.compile(rb'\bhidden="(?:1|true)"')
_ATTRIBUTE = re.compile(rb'\b(r|min|max)="([0-9]{1,9})"')


@dataclass
class Hidden:
    """Positions from 0, as ranges."""

    rows: list[range] = field(default_factory=list)
    columns: list[range] = field(default_factory=list)


def scan_archive(archive: ZipFile) -> dict[str, Hidden]:
    """Refuse a workbook that is too large to load. For an .ods, also give what each sheet hides."""
    check_size(size=sum(member.file_size for member in archive.infolist()))
    if "content.xml" not in archive.namelist():
        return {}
    scan, parser = _OdsScan(), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = scan.start
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    return scan.hidden


def _check_reach(sheet: str, rows: int, columns: int, filled: int) -> None:
    """A sheet is held in memory as a full rectangle, however few of its cells are filled."""
    if rows * columns > max(_HARMLESS_CELLS, 20 * filled):
        message = _(
            "The sheet “{sheet}” has a cell far from its table: it reaches row {row:,} and column {column:,}. "
            "Delete that cell, or copy the table to a new workbook."
        )
        raise Refusal(message.format(sheet=sheet, row=rows, column=columns))
    check_size(size=8 * rows * columns)


class _OdsScan:
    """An .ods says how often a row or cell repeats, so a small file can stand for a huge sheet."""

    def __init__(self) -> None:
        self.hidden: dict[str, Hidden] = {}
        self._begin("")

    def _begin(self, sheet: str) -> None:
        self._sheet, self._rows, self._declared_columns = sheet, range(0), 0
        self._column = self._width = self._filled = 0

    def start(self, tag: str, qualified: dict[str, str]) -> None:
        tag = tag.rpartition(" ")[2]
        if not tag.startswith(("table", "covered")):
            return
        attributes = {name.rpartition(" ")[2]: value for name, value in qualified.items()}
        repeats = int(attributes.get("number-rows-repeated") or attributes.get("number-columns-repeated") or 1)
        hidden = attributes.get("visibility", "visible") != "visible"
        if tag == "table":
            self._begin(attributes.get("name", ""))
        elif tag == "table-row":
            self._rows, self._column = range(self._rows.stop, self._rows.stop + repeats), 0
            if hidden:
                self.hidden.setdefault(self._sheet, Hidden()).rows.append(self._rows)
        elif tag == "table-column":
            columns = range(self._declared_columns, self._declared_columns + repeats)
            self._declared_columns = columns.stop
            if hidden:
                self.hidden.setdefault(self._sheet, Hidden()).columns.append(columns)
        elif tag.endswith("table-cell"):
            self._column += repeats
            if "value-type" in attributes:
                self._add_cells(repeats * len(self._rows))

    def _add_cells(self, count: int) -> None:
        self._filled += count
        self._width = max(self._width, self._column)
        _check_reach(self._sheet, self._rows.stop, self._width, self._filled)
        if self._rows.stop > SHEET_ROWS:  # calamine would drop the rest without a word
            message = _("The sheet “{sheet}” has more than {limit:,} rows, the limit for a workbook. Save it as CSV.")
            raise Refusal(message.format(sheet=self._sheet, limit=SHEET_ROWS))


def scan_xlsx_sheet(archive: ZipFile, sheet: str) -> Hidden:
    """Refuse a sheet that is too large to load, and give what it hides. Other formats hide nothing."""
    hidden = Hidden()
    if (member := _member_of(archive, sheet)) is None:
        return hidden
    is_small, rows, columns, filled = None, 0, 0, 0
    for chunk in _chunks(archive, member):
        if is_small is None:  # the declared corner takes in cells that have only formatting
            corner = _DIMENSION.search(chunk)
            is_small = bool(corner and _column_number(corner[1]) * int(corner[2]) <= _HARMLESS_CELLS)
        if not is_small and (cells := _FILLED_CELL.findall(chunk)):
            filled, rows = filled + len(cells), max(rows, int(cells[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _row in cells}))
        if b'hidden="' in chunk and _HIDDEN.search(chunk):
            _add_hidden(chunk, hidden)
    _check_reach(sheet, rows, columns, filled)
    return hidden


def _add_hidden(chunk: bytes, hidden: Hidden) -> None:
    for tag, attributes in _ROW_OR_COLUMN.findall(chunk):
        if _HIDDEN.search(attributes):
            numbers = {name: int(value) for name, value in _ATTRIBUTE.findall(attributes)}
            if tag == b"col":
                hidden.columns.append(range(numbers.get(b"min", 1) - 1, min(numbers.get(b"max", 0), 8 * MAX_COLUMNS)))
            elif b"r" in numbers:
                hidden.rows.append(range(numbers[b"r"] - 1, numbers[b"r"]))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**power) for power, letter in enumerate(letters[::-1]))


def _member_of(archive: ZipFile, sheet: str) -> str | None:
    members = archive.namelist()
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(members):
        return None
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for name, value in entry.items() if name.endswith("}id")), None)
            member = posixpath.normpath(posixpath.join("/xl", targets.get(link, ""))).lstrip("/")
            return member if member in members else None
    return None


def _chunks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """Cut after a row, so that no cell is cut in two."""
    rest = b""
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 18):
            whole, end, tail = (rest + chunk).rpartition(b"row>")
            yield whole + end
            rest = tail[-(1 << 22) :]
    yield rest

"""Rows of text as an .xlsx file.

XlsxWriter makes the workbook and its header, and the rows are streamed into its sheet. Given the rows too, it would
hold every cell in memory or leave patients in a scratch file, and take several times as long.
"""

import io
import re
from collections.abc import Iterable, Sequence
from html import escape
from math import isfinite
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

_SHEET = "xl/worksheets/sheet1.xml"
_LONGEST_TEXT = 32_767
_MOST_PLACES = 30
_LARGE_SHEET_CELLS = 10_000_000  # its XML may pass 2 GB
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]{1,30}))?(?:e[+-][0-9]+)?")
_UNPADDED_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]{0,14}+)(?:\.[0-9]{1,30}+(?<!0))?(?:e-[0-9]+)?)?\0)*+")
# The format writes what XML cannot hold as _xHHHH_, so an underscore that starts such a text is written that way too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(stream: BinaryIO, header: list[str], batches: Iterable[Sequence[list[str]]], rows: int) -> None:
    """Each batch holds the texts of some rows, column by column."""
    from xlsxwriter.utility import xl_col_to_name

    letters = [xl_col_to_name(column) for column in range(len(header))]
    empty, styles = _empty_workbook(header)
    with ZipFile(empty) as parts, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.namelist():
            if name != _SHEET:
                archive.writestr(name, parts.read(name))
        whole = re.sub(r'(?<=<dimension ref=")[^"]*', f"A1:{letters[-1]}{rows + 1}", parts.read(_SHEET).decode())
        head, end, tail = whole.partition("</sheetData>")
        with archive.open(_SHEET, "w", force_zip64=rows * len(header) > _LARGE_SHEET_CELLS) as sheet:
            sheet.write(head.partition('<row r="2"')[0].encode())
            first = 2
            for batch in batches:
                sheet.write(_rows(batch, first, letters, styles).encode())
                first += len(batch[0])
            sheet.write((end + tail).encode())


def _empty_workbook(header: list[str]) -> tuple[io.BytesIO, dict[int, int]]:
    """With the style that shows each number of decimal places."""
    import xlsxwriter

    empty = io.BytesIO()
    with xlsxwriter.Workbook(empty, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        for column, name in enumerate(header):
            sheet.write_string(0, column, name.encode(errors="replace").decode(), bold)
        padded = {places: book.add_format({"num_format": "0." + "0" * places}) for places in range(1, _MOST_PLACES + 1)}
        for places, style in padded.items():  # only a format that some cell has is saved
            sheet.write_blank(places, 0, None, style)
    return empty, {places: style.xf_index for places, style in padded.items()}


def _rows(batch: Sequence[list[str]], first: int, letters: list[str], styles: dict[int, int]) -> str:
    numbers = list(map(str, range(first, first + len(batch[0]))))
    columns = []
    for letter, texts in zip(letters, batch, strict=True):
        cells = zip(numbers, texts, strict=True)
        if _UNPADDED_NUMBERS.fullmatch("\0".join(texts) + "\0") and "\0" not in "".join(texts):
            columns.append([f'<c r="{letter}{number}"><v>{text}</v></c>' if text else "" for number, text in cells])
        else:
            contents = {text: _content(text, styles) for text in set(texts)}
            columns.append([f'<c r="{letter}{number}"{contents[text]}</c>' if text else "" for number, text in cells])
    return "".join(
        f'<row r="{number}">{"".join(cells)}</row>' for number, *cells in zip(numbers, *columns, strict=True)
    )


def _content(text: str, styles: dict[int, int]) -> str:
    """What follows a cell's address. 1.50 stays 1.50 on screen, and 007 stays text."""
    if (number := _NUMBER.fullmatch(text)) and ("e" not in text or isfinite(float(text))):
        is_padded = number[1] and text.endswith("0") and "e" not in text
        return f' s="{styles[len(number[1])]}"><v>{text}</v>' if is_padded else f"><v>{text}</v>"
    written = _UNWRITABLE.sub(lambda odd: f"_x{ord(odd[0]):04X}_", text[:_LONGEST_TEXT])
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(written, quote=False)}</t></is>'

"""A report's tables as one Excel workbook, a sheet each, laid out as in the report."""

import re
from typing import Any, BinaryIO

import xlsxwriter

from engine.explain.italics import runs
from engine.explain.readouts import Readout
from engine.i18n import _
from engine.progress import checkpoint
from gui.report.blocks import Report

WIDEST_COLUMN = 420  # pixels
_FIGURE = re.compile(r"[−-]?(?:0|[1-9][0-9]{0,2}(?:(,)?[0-9]{3}){0,3})(?:\.([0-9]{1,9}))?")


def write_tables(report: Report, stream: BinaryIO) -> None:
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        contents = _Sheet(book, _("Contents"))
        contents.write(0, 0, report.title, bold=True)
        for number, table in enumerate(report.tables, 1):
            checkpoint(number / len(report.tables))
            contents.write(number + 1, 0, table.title)
            _Sheet(book, _("Table {number}").format(number=number)).fill(table)


class _Sheet:
    """Nothing is written in a way that Excel would take for a formula or a link."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self._sheet = book, book.add_worksheet(name)
        self._formats: dict[object, Any] = {}
        self._sheet.hide_gridlines(2)

    def fill(self, table: Readout) -> None:
        top = 1 + len(table.headings)
        for column, heading in enumerate(table.header):
            align = "left" if column < table.labels else "right"
            if table.spans:
                self.write(1, column, "", top=2)
            self.write(top - 1, column, heading, bold=True, align=align, bottom=1, top=0 if table.spans else 2)
            for line, row in enumerate(table.rows, 1):
                write = self.write if column < table.labels else self._write_figure
                write(top + line - 1, column, row[column], align=align, bottom=2 * (line == len(table.rows)))
        self._sheet.autofit(WIDEST_COLUMN)  # before the long texts, which may run over the columns
        for span in table.spans:
            for column in range(span.first, span.first + span.count):
                text = span.text if column == span.first else ""
                self.write(1, column, text, bold=True, align="center_across", top=2, bottom=1)
        self.write(0, 0, table.title, bold=True)
        self.write(top + len(table.rows), 0, table.note)

    def write(self, row: int, column: int, text: str, **look: object) -> None:
        pieces = runs(text)
        if not text:
            self._sheet.write_blank(row, column, None, self._format(**look))
        elif len(pieces) == 1:
            self._sheet.write_string(row, column, str(text), self._format(**look, italic=pieces[0][1]))
        else:
            bold = look.get("bold", False)
            parts = [part for piece, italic in pieces for part in (self._format(bold=bold, italic=italic), piece)]
            self._sheet.write_rich_string(row, column, *parts, self._format(**look))

    def _write_figure(self, row: int, column: int, text: str, **look: object) -> None:
        """A lone number is a number, shown with the report's decimals."""
        if not (figure := _FIGURE.fullmatch(text)):
            self.write(row, column, text, **look)
            return
        shape = ("#,##0" if figure[1] else "0") + ("." + "0" * len(figure[2]) if figure[2] else "")
        value = float(text.replace("−", "-").replace(",", ""))
        self._sheet.write_number(row, column, value, self._format(**look, num_format=shape))

    def _format(self, **look: object) -> Any:
        if (key := frozenset(look.items())) not in self._formats:
            self._formats[key] = self._book.add_format(look)
        return self._formats[key]

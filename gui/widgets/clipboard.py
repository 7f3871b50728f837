"""Putting a table on the clipboard, so that it pastes as a table into Excel and Word."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from engine.explain.italics import as_html
from engine.table.export import inert


def copy_table(rows: Sequence[Sequence[str]]) -> None:
    """Text that a spreadsheet would run as a formula is marked as text in both forms."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([map(inert, cells) for cells in rows])

    def cell(content: str) -> str:
        as_text = "" if inert(content) == content else " style='mso-number-format:\"\\@\"' sdnum='1033;0;@'"
        return f"<td{as_text}>{as_html(content)}</td>"

    data = QMimeData()
    data.setText(text.getvalue())
    data.setHtml(
        "<meta charset='utf-8'><table>"
        + "".join(f"<tr>{''.join(map(cell, cells))}</tr>" for cells in rows)
        + "</table>"
    )
    QGuiApplication.clipboard().setMimeData(data)

"""Totals and notes under a table, which are not patients."""

import re
from collections.abc import Sequence

import numpy as np

from ..table.cells import Cells, Coded, Numbers
from ..table.vocabulary import tidy
from .layout import is_numeric

_MOST_ROWS = 12
_SUBTOTALS = ("小计", "小計", "合计", "合計", "Subtotal")
_NAMES_TOO = ("max", "min", "sd", "sum")  # alone, these may be a patient's name or initials
_SUMMARY = re.compile(
    r"(?:(?:grand|sub)?totals?|sum|mean|average|avg|median|sd|stdev|count|max(?:imum)?|min(?:imum)?|[合总總小共][计計]"
    r"|[总總求]和|[汇匯][总總]|平均[值数數]?|均[值数數]|中位[数數]|[标標][准準]差|最[大小]值)(?:[:(].*)?"
)
_NOTE = re.compile(r"[^\d:]{1,20}:.*|共.*[条條笔筆例人].*|\(\d+(?:rows?|行).*\)|[`=_*-]{3,}")


def without_footers(columns: Sequence[Cells]) -> Sequence[Cells]:
    size = end = len(columns[0])
    if not any(isinstance(cells, Numbers) for cells in columns):
        return columns
    labels = []
    while end > max(1, size - _MOST_ROWS) and (label := _footer_label(columns, end - 1)):
        labels.append(label)
        end -= 1
    if labels and labels[-1] in _NAMES_TOO and not any(map(_SUMMARY.fullmatch, labels[:-1])):
        end += 1
    subtotals = [
        row for label in _SUBTOTALS if _is_no_category(label, columns[0]) for row in _rows_with(columns[0], label)
    ]
    if not subtotals and end == size:
        return columns
    patients = np.setdiff1d(np.arange(end), subtotals, assume_unique=True) if subtotals else slice(end)
    return [cells.take(patients) for cells in columns]


def _footer_label(columns: Sequence[Cells], row: int) -> str:
    filled = [(cells, text) for cells in columns if (text := cells.text(row)).strip()]
    if not filled:
        return ""
    cells, text = filled[0]
    label = tidy(text).replace(" ", "")
    is_note = _NOTE.fullmatch(label) and not any(is_numeric(text) for _cells, text in filled)
    is_summary = _SUMMARY.fullmatch(label) and _is_no_category(label, cells)
    return label if (is_note or is_summary) and len(_rows_with(cells, text)) == 1 else ""


def _is_no_category(label: str, cells: Cells) -> bool:
    """Outside a column of numbers or IDs, "Total" and "Subtotal" may be kinds of operation."""
    return not label.isascii() or isinstance(cells, Numbers) or len(cells.texts) > max(10, len(cells) / 2)


def _rows_with(cells: Cells, text: str) -> list[int]:
    words = cells if isinstance(cells, Coded) else cells.words
    if text not in words.texts:
        return []
    places = np.flatnonzero(words.codes == words.texts.index(text))
    return list(places if isinstance(cells, Coded) else cells.word_rows[places])

"""What is worth knowing about how a table was understood, but needs no answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..i18n import _, ngettext
from .column import Aside, Column
from .missing import declared_numbers
from .names import listing
from .table import Table
from .vocabulary import fold, is_missing_mark


@dataclass(frozen=True)
class SetAside:
    column: int
    title: str
    reason: Aside

    @property
    def message(self) -> str:
        messages = {
            "row numbers": _("“{column}” is not used as a predictor: it numbers the rows."),
            "identifier": _("“{column}” is not used as a predictor: it looks like an ID."),
            "date": _("“{column}” is not used as a predictor: it holds dates or times."),
            "text": _("“{column}” is not used as a predictor: it holds names or free text."),
            "pairs": _("“{column}” is not used as a predictor: it holds pairs such as 140/90. Split it to use them."),
            "empty": _("“{column}” is not used as a predictor: it is empty."),
            "nearly empty": _("“{column}” is not used as a predictor: it is nearly empty."),
            "follow-up": _(
                "“{column}” is not used as a predictor: it looks like follow-up time, which is not known in advance."
            ),
            "computed": _(
                "“{column}” is not used as a predictor: it is a filter or a result that SPSS or Stata saved."
            ),
            "hidden": _("“{column}” is not used as a predictor: it is hidden in the workbook."),
        }
        return messages[self.reason].format(column=self.title)


def set_aside_columns(table: Table) -> list[SetAside]:
    """The columns that the program, not the user, left out of the predictors."""
    if table.order:
        return []
    return [
        SetAside(index, column.title, column.aside)
        for index, column in enumerate(table.columns)
        if column.aside and column.role == "unused"
    ]


def table_notes(table: Table) -> list[tuple[str, str]]:
    """Each note's finding code and message."""
    return [
        *(("column_not_used", aside.message) for aside in set_aside_columns(table)),
        *(("rows_not_read", message) for message in _rows_not_read(table)),
        *(("unmatched_missing_code", message) for message in _unmatched_codes(table)),
    ]


def _rows_not_read(table: Table) -> Iterator[str]:
    source = table.source
    if count := source.footer_rows:
        yield ngettext(
            "{count:,} row of totals or notes was not read as a patient.",
            "{count:,} rows of totals or notes were not read as patients.",
            count,
        ).format(count=count)
    if (count := source.hidden_rows) and source.options.hidden == "skip":
        message = ngettext("{count:,} hidden row was skipped.", "{count:,} hidden rows were skipped.", count)
        yield message.format(count=count)


def _unmatched_codes(table: Table) -> Iterator[str]:
    """A code declared for every column need match in only one."""
    declaring: dict[str, list[Column]] = {}
    for column in table.columns:
        for code in column.missing:
            if not is_missing_mark(code) and (column.name, code) not in table.source.declared_missing:
                declaring.setdefault(code, []).append(column)
    for code, columns in declaring.items():
        if len(columns) >= sum(not column.formula for column in table.columns):
            if not any(_holds(column, code) for column in columns):
                yield _("The missing code “{code}” matches no cell.").format(code=code)
        elif unmatched := [column.title for column in columns if not _holds(column, code)]:
            yield _("The missing code “{code}” matches no cell of “{column}”.").format(
                code=code, column=listing(unmatched)
            )


def _holds(column: Column, code: str) -> bool:
    if column.kind != "number":
        plain = replace(column, missing=(), merged=())
        return len(replace(plain, missing=(code,)).levels.keys) < len(plain.levels.keys)
    numbers = column.cells.as_numbers
    words = numbers.words.compact()
    in_words = any(fold(text, words.decimal) == fold(code) for text in words.texts)
    return in_words or bool(declared_numbers(numbers.values, column.with_codes_of([code])).any())

"""Rows of raw cells, arriving in batches, become a table."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from ..arrays import Floats, Indices, Values
from ..errors import Refusal
from ..i18n import _
from ..progress import checkpoint
from ..table.cells import NO_ROWS, Cells, Coded, Numbers, Spelt, per_row
from ..table.guarding import unguarded
from ..table.guessing import guess_column, kind_of, with_default_roles
from ..table.numbers import Convention, DecimalMark
from ..table.table import ReadOptions, Source, Table, check_size
from ..table.vocabulary import is_code, is_missing_mark, tidy
from .footers import without_footers
from .layout import Row, cell_text, column_names, convention, find_layout, is_blank, shown_marks

_SAMPLED_CELLS = 8000


class Store:
    """One column as it grows. Room is reserved once, and pages that are never filled cost no memory."""

    def __init__(self, sample: Sequence[object], decimal: Convention | None, as_typed: bool, room: int) -> None:
        counts = Counter(tidy(text) for text in map(cell_text, sample) if not is_missing_mark(text))
        coded = 10 * sum(map(is_code, counts)) > len(counts)
        self.numeric = bool(counts) and not coded and kind_of(counts) == "number"
        self.may_be_id = len(counts) > 0.9 * len(sample) and all(map(str.isdecimal, counts))
        self.decimal, self._as_typed = decimal, as_typed
        self._size = 0
        self._data = np.empty(room, float if self.numeric else np.int32)
        self._known = {"": -1}
        self._word_rows: list[Indices] = []
        self._word_codes: list[Indices] = []
        self._spellings: Values = np.empty(room if as_typed and self.numeric else 0, np.dtypes.StringDType())

    def add_cells(self, cells: Sequence[object]) -> None:
        if self.numeric and self._as_typed:
            self.add_spellings(list(map(cell_text, cells)))
        if self.numeric and all(type(cell) is float and abs(cell) < 1e15 for cell in cells):
            self.add(np.array(cells))
        elif self.decimal == ",":
            self.add(Coded.of(cell_text(c).replace(".", ",") if type(c) is float else cell_text(c) for c in cells))
        else:
            self.add(Coded.of(map(cell_text, cells)))

    def add_spellings(self, texts: Sequence[str] | Values) -> None:
        """Those of the batch that is added next."""
        self._spellings = self._with_room(self._spellings, len(texts))
        self._spellings[self._size : self._size + len(texts)] = texts

    def _with_room(self, array: Values, more: int) -> Values:
        end = self._size + more
        return array if end <= len(array) else np.concatenate([array[: self._size], np.empty(end, array.dtype)])

    def add(self, batch: Floats | Coded) -> None:
        end = self._size + len(batch)
        self._data = self._with_room(self._data, len(batch))
        if not isinstance(batch, Coded):
            self._data[self._size : end] = batch
        elif self.numeric:
            numbers = replace(batch, decimal=self.decimal).as_numbers
            self._data[self._size : end] = numbers.values
            self._word_rows.append(numbers.word_rows + self._size)
            self._word_codes.append(self._codes(numbers.words))
        else:
            self._data[self._size : end] = self._codes(batch)
        self._size = end

    def _codes(self, batch: Coded) -> Indices:
        known = self._known
        texts = batch.texts if self._as_typed else map(str.strip, batch.texts)
        if "'" in "".join(batch.texts):
            texts = map(unguarded, texts)
        return per_row([known.setdefault(text, len(known) - 1) for text in texts], batch.codes, -1, np.int32)

    def finish(self) -> Cells:
        data, texts = self._data[: self._size], tuple(self._known)[1:]
        self._known.clear()
        if not self.numeric:
            return Coded(data, texts, self.decimal)
        rows = np.concatenate([NO_ROWS, *self._word_rows])
        words = Coded(np.concatenate([NO_ROWS, *self._word_codes]), texts, self.decimal)
        if not self._as_typed:
            return Numbers(data, rows, words)
        return Spelt(data, rows, words, spellings=self._spellings[: self._size])


class Grid:
    """Learns the layout and the columns' types from the first rows, which it also takes in."""

    def __init__(self, first_rows: Sequence[Row], options: ReadOptions, as_typed: bool, expected_rows: int) -> None:
        rows = [row for row in first_rows if not is_blank(row)]
        self.layout = layout = find_layout(rows, options)
        self.header_rows = rows[layout.skip_rows : layout.first_row]
        self._by_spaces = options.separator in (" ", "  ")
        body = rows[layout.first_row :]
        spread = body[:: len(body) * layout.width // max(_SAMPLED_CELLS, 100 * layout.width) + 1]
        samples = self._columns(spread)
        typed = [[cell.strip() for cell in sample if isinstance(cell, str)] for sample in samples]
        marks = shown_marks([text for texts in typed for text in texts[:100]]).most_common(1)
        in_file = options.decimal or (marks[0][0] if marks else None)
        self.stores = []
        for sample, texts in zip(samples, typed, strict=True):
            checkpoint()
            # A workbook's own numbers show a column's size, but not how the text beside them is spelt.
            whole = [cell_text(cell) for cell in sample if isinstance(cell, (int, float)) and cell % 1 == 0]
            decimal = options.decimal or convention(texts + whole, in_file, options.separator)
            self.stores.append(Store(sample, decimal, as_typed, expected_rows))
        self.decimal: DecimalMark = in_file or "."
        self._options = replace(options, header=layout.header is not None, skip_rows=layout.skip_rows, decimal=in_file)
        self.size, self.as_typed = 0, as_typed
        self.add_rows(body)

    def _columns(self, rows: Sequence[Row]) -> list[Sequence[object]]:
        width = self.layout.width
        columns: list[Sequence[object]] = list(zip_longest(*(row[:width] for row in rows), fillvalue=""))
        return columns + [[""] * len(rows)] * (width - len(columns))

    def add_rows(self, rows: Sequence[Row]) -> None:
        # Exports that were joined together, or printed in pages, repeat their header.
        rows = [row for row in rows if row not in self.header_rows and not is_blank(row)]
        width = self.layout.width
        for number, row in enumerate(rows, self.size + 1):
            # Between spaces a gap leaves no trace, so the values after it would land in the wrong columns.
            shifted = self._by_spaces and len(row) < width
            if shifted or (len(row) > width and not is_blank(row[width:])):
                raise Refusal(
                    _("Row {row} has {values} values where the other rows have {width}: {text}").format(
                        row=number, values=len(row), width=width, text=" | ".join(map(cell_text, row))[:120]
                    )
                )
        self._grow(len(rows))
        for store, cells in zip(self.stores, self._columns(rows), strict=True):
            checkpoint()
            store.add_cells(cells)

    def add_columns(self, columns: Sequence[Floats | Coded], spellings: Mapping[int, Values]) -> None:
        for index, texts in spellings.items():
            self.stores[index].add_spellings(texts)
        self._grow(len(columns[0]))
        for store, batch in zip(self.stores, columns, strict=True):
            store.add(batch)

    def _grow(self, rows: int) -> None:
        self.size += rows
        check_size(rows=self.size)

    def finish(self, source: Source, hidden_columns: Container[int] = ()) -> Table:
        header = self.layout.header
        finished = []
        for store in self.stores:
            checkpoint()
            finished.append(store.finish())
        body = without_footers(finished)
        headings = [unguarded(name) for name in header or [""] * len(body)]
        places = [
            place
            for place, cells in enumerate(body)
            if headings[place] or isinstance(cells, Numbers) or not cells.empty().all()
        ]
        names = column_names([headings[place] for place in places] if header else None, len(places))
        columns = []
        for index, place in enumerate(places):
            checkpoint()
            # R and pandas leave the name above their row names blank.
            hint = "row.names" if header and not headings[place] and not index else names[index]
            column = guess_column(hint, body[place], first=index == 0)
            if place in hidden_columns and not column.aside:
                column = replace(column, role="unused", aside="hidden")
            columns.append(column if hint == names[index] else replace(column, name=names[index]))
        source = replace(source, options=self._options, footer_rows=self.size - len(body[0]))
        return Table(with_default_roles(columns), source)

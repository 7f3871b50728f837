"""A column's cells, stored as numbers or as coded text. Either can be viewed as the other."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices
from ..progress import checkpoint
from .numbers import Convention, format_number, read_number
from .vocabulary import is_code, is_missing_mark

Codes = NDArray[np.signedinteger[Any]]

NO_ROWS: Indices = np.empty(0, np.intp)


def paced[Item](items: Iterable[Item]) -> Iterator[Item]:
    """`items`, with a chance to cancel every few thousand."""
    for count, item in enumerate(items, 1):
        if not count % 4096:
            checkpoint()
        yield item


def per_row(by_code: Sequence[Any] | NDArray[Any], codes: Codes, empty: Any, dtype: type) -> NDArray[Any]:
    """Each row's entry of `by_code`, and `empty` where its code is -1."""
    lookup: NDArray[Any] = np.empty(len(by_code) + 1, dtype)
    lookup[:-1], lookup[-1] = by_code, empty
    entries: NDArray[Any] = lookup[codes]
    return entries


def extremes_of(values: Floats) -> tuple[float, float]:
    return (float(values[values.argmin()]), float(values[values.argmax()])) if len(values) else (0.0, 0.0)


def tally(codes: Codes, size: int) -> list[int]:
    if size <= 8:
        return [int(np.count_nonzero(codes == code)) for code in range(size)]
    counts: list[int] = np.bincount(codes.astype(np.intp) + 1, minlength=size + 1)[1:].tolist()
    return counts


@dataclass(frozen=True, eq=False)
class Coded:
    """Each cell is a position in `texts`, or -1 when it is empty. Edits may leave texts unused or repeated."""

    codes: Codes
    texts: tuple[str, ...]
    decimal: Convention | None = None  # how numbers among the texts are spelt

    @staticmethod
    def of(texts: Iterable[str], decimal: Convention | None = None) -> Coded:
        known = {"": -1}
        codes = np.fromiter((known.setdefault(text, len(known) - 1) for text in texts), np.int32)
        return Coded(codes, tuple(known)[1:], decimal)

    def __len__(self) -> int:
        return len(self.codes)

    def text(self, row: int) -> str:
        code = self.codes[row]
        return self.texts[code] if code >= 0 else ""

    def all_texts(self) -> list[str]:
        texts = self.texts
        return [texts[code] if code >= 0 else "" for code in self.codes.tolist()]

    def empty(self) -> Flags:
        return self.codes < 0

    def take(self, rows: Indices | slice) -> Coded:
        """The cells at `rows`."""
        return Coded(self.codes[rows], self.texts, self.decimal)

    def compact(self) -> Coded:
        """The same cells without the texts that none of them holds."""
        used = np.zeros(len(self.texts) + 1, bool)
        used[self.codes] = True
        used = used[:-1]
        if used.all():
            return self
        codes = per_row(used.cumsum() - 1, self.codes, -1, np.int32)
        return Coded(codes, tuple(self.texts[code] for code in paced(np.flatnonzero(used).tolist())), self.decimal)

    @property
    def as_coded(self) -> Coded:
        return self

    @cached_property
    def as_numbers(self) -> Numbers:
        values = np.full(len(self.texts), np.nan)
        kept = np.zeros(len(self.texts), bool)
        for code, text in enumerate(paced(self.texts)):
            value = read_number(text, self.decimal)
            if value is None:
                kept[code] = not is_missing_mark(text)
            else:
                values[code], kept[code] = value, is_code(text)
        rows = np.flatnonzero(per_row(kept, self.codes, False, bool))
        return Numbers(per_row(values, self.codes, np.nan, float), rows, self.take(rows).compact())


_NO_WORDS = Coded(np.empty(0, np.int32), ())


@dataclass(frozen=True, eq=False)
class Numbers:
    """Finite values or NaN. The few cells whose text a value cannot stand for (<0.01, 007) also keep that text."""

    values: Floats
    word_rows: Indices = field(default_factory=lambda: NO_ROWS)  # ascending
    words: Coded = _NO_WORDS  # one cell for each of `word_rows`

    def __len__(self) -> int:
        return len(self.values)

    def text(self, row: int) -> str:
        if len(self.word_rows):
            place = int(self.word_rows.searchsorted(row))
            if place < len(self.word_rows) and self.word_rows[place] == row:
                return self.words.text(place)
        return format_number(self.values[row])

    def all_texts(self) -> list[str]:
        texts = list(map(repr, self.values.tolist()))  # what `format_number` gives for a fraction, but sooner
        for row in np.flatnonzero(~(self.values % 1 > 0)).tolist():
            texts[row] = format_number(self.values[row])
        for row, text in zip(self.word_rows.tolist(), self.words.all_texts(), strict=True):
            texts[row] = text
        return texts

    def empty(self) -> Flags:
        empty: Flags = np.isnan(self.values)
        empty[self.word_rows] = False
        return empty

    def take(self, rows: Indices | slice) -> Numbers:
        """The cells at `rows`, which ascend."""
        if not len(self.word_rows):
            return Numbers(self.values[rows])
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        places = wanted.searchsorted(self.word_rows)
        kept = np.flatnonzero(np.append(wanted, -1)[places] == self.word_rows)
        return Numbers(self.values[rows], places[kept], self.words.take(kept))

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """NaN if any value is."""
        return extremes_of(self.values)

    @property
    def complete(self) -> bool:
        low, high = self.extremes
        return -math.inf < low and high < math.inf

    @property
    def as_numbers(self) -> Numbers:
        return self

    @cached_property
    def as_coded(self) -> Coded:
        distinct, codes = _factorise(self.values, *self.extremes)
        texts = tuple(map(format_number, paced(distinct)))
        if len(self.word_rows):
            codes = codes.astype(np.int32)
            codes[self.word_rows] = self.words.codes + len(texts)
        return Coded(codes, texts + self.words.texts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Spelt(Numbers):
    """Numbers that remember how each was typed (1.50, NA), for a file that must come out as it went in."""

    spellings: NDArray[Any]

    def text(self, row: int) -> str:
        return str(self.spellings[row])

    def all_texts(self) -> list[str]:
        texts: list[str] = self.spellings.tolist()
        return texts

    def take(self, rows: Indices | slice) -> Spelt:
        taken = super().take(rows)
        return Spelt(taken.values, taken.word_rows, taken.words, spellings=self.spellings[rows])


def _factorise(values: Floats, low: float, high: float) -> tuple[list[float], Codes]:
    if len(values):
        # An outcome has two values, and finding that out needs no sort.
        is_high = values == high
        if np.count_nonzero(is_high) + np.count_nonzero(values == low) == len(values):
            return [low, high], is_high.view(np.int8)
    absent = np.isnan(values)
    distinct = np.unique(values[~absent])
    codes = distinct.searchsorted(values).astype(np.int32)
    codes[absent] = -1
    return distinct.tolist(), codes


Cells = Numbers | Coded

"""One column: its cells, and the settings that say how they are to be understood."""

import heapq
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from .cells import NO_ROWS, Cells, Coded, Codes, paced, per_row, tally
from .names import title_of
from .numbers import Censoring, read_censored, read_number
from .vocabulary import MISSING_MARKS, fold, plain_meanings

Kind = Literal["number", "category", "text", "date"]
# "patient" says which rows are of one person; "count" says how many people a row stands for.
Role = Literal["predictor", "outcome", "patient", "count", "unused"]
Aside = Literal["row numbers", "identifier", "date", "text", "empty"]


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as categories: the values that occur, in sorted order, and each row's position among them (-1: none)."""

    names: tuple[str, ...]
    counts: tuple[int, ...]
    codes: Codes
    keys: tuple[str, ...]  # each level folded; for a labelled value, its code

    def find(self, text: str) -> int | None:
        key = fold(text)
        for spellings in (map(fold, self.names), self.keys):
            for position, spelling in enumerate(spellings):
                if spelling == key:
                    return position
        return None


@dataclass(frozen=True, eq=False)
class Measurements:
    """A column as numbers: NaN where there is none, and the rows whose text still awaits a decision."""

    values: Floats
    stray_rows: Indices
    complete: bool


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    kind: Kind = "number"
    role: Role = "predictor"
    label: str = ""
    unit: str = ""
    reference: str | None = None  # None: the first level in sorted order
    missing: tuple[str, ...] = ()
    censored: Censoring | None = None
    positive: tuple[str, ...] = ()  # as the user chose; `meanings` also knows the plain cases
    negative: tuple[str, ...] = ()
    value_labels: tuple[tuple[str, str], ...] = ()  # codes and their labels, from SPSS, Stata or SAS
    aside: Aside | None = None  # why the program, not the user, made it no predictor
    formula: str = ""  # of a derived column, whose cells are worked out from other columns

    @property
    def title(self) -> str:
        return self.label or title_of(self.name)

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.value_labels)

    @property
    def shows_labels(self) -> bool:
        return bool(self.value_labels) and self.kind != "number"

    def text(self, row: int) -> str:
        text = self.cells.text(row)
        return self.labels.get(text, text) if self.shows_labels else text

    @cached_property
    def measurements(self) -> Measurements:
        numbers = self.cells.as_numbers
        if not self.missing and not len(numbers.word_rows):
            return Measurements(numbers.values, NO_ROWS, numbers.complete)
        values, rows, words = numbers.values, numbers.word_rows, numbers.words
        declared = {fold(text) for text in self.missing}
        absent = np.isin(values, [value for key in declared if (value := read_number(key)) is not None])
        stray = np.isnan(values[rows])
        if declared:
            dropped = [fold(text, words.decimal) in declared for text in paced(words.texts)]
            absent[rows] |= per_row(dropped, words.codes, False, bool)
            stray &= ~absent[rows]
        if absent.any():
            values = np.where(absent, np.nan, values)
        if self.censored and stray.any():
            limits = [read_censored(text, self.censored, words.decimal) for text in paced(words.texts)]
            values = values.copy()
            values[rows[stray]] = per_row(limits, words.codes[stray], np.nan, float)
            stray &= np.isnan(values[rows])
        return Measurements(values, rows[stray], not np.isnan(values).any())

    @cached_property
    def levels(self) -> Levels:
        coded = self.cells.as_coded
        counts = tally(coded.codes, len(coded.texts))
        spellings: dict[str, list[int]] = {}
        for code, text in enumerate(paced(coded.texts)):
            if counts[code]:
                spellings.setdefault(fold(text, coded.decimal), []).append(code)
        # Among results such as + and ++, a dash is a negative result and not a gap.
        graded = "-" in spellings and any(key.strip("+±-0123456789") == "" and "+" in key for key in spellings)
        gaps = MISSING_MARKS - {"-"} if graded else MISSING_MARKS
        declared = {fold(text) for text in self.missing}
        declared.update(code for code, label in self.value_labels if fold(label) in declared)
        keys = _in_order([key for key in spellings if key not in gaps and key not in declared])

        names, totals, positions = [], [], [-1] * len(counts)
        for position, key in enumerate(paced(keys)):
            commonest = coded.texts[max(spellings[key], key=counts.__getitem__)].strip()
            names.append(self.labels.get(key) or (commonest if read_number(key) is None else key))
            totals.append(sum(counts[code] for code in spellings[key]))
            for code in spellings[key]:
                positions[code] = position
        unchanged = positions == list(range(len(positions)))
        codes = coded.codes if unchanged else per_row(positions, coded.codes, -1, np.int32)
        return Levels(tuple(names), tuple(totals), codes, tuple(keys))

    def has_at_most(self, count: int) -> bool:
        """Whether it has no more than `count` different values; quick to say no for measurements and names."""
        enough = count + len(self.missing) + 40  # room for marks of missing values and for other spellings
        head = self.cells.take(slice(2 * enough))
        seen = head.codes.tolist() if isinstance(head, Coded) else head.values.tolist()
        return len({value for value in seen if value == value}) <= enough and len(self.levels.names) <= count

    @cached_property
    def meanings(self) -> tuple[bool | None, ...]:
        """For each level, whether it means disease; None where that is neither plain nor chosen."""
        levels = self.levels
        if not self.positive:
            plain = plain_meanings(levels.names) or plain_meanings(levels.keys)
            return tuple(plain or [None] * len(levels.names))
        chosen = {fold(text): False for text in self.negative} | {fold(text): True for text in self.positive}
        return tuple(
            chosen.get(fold(name), chosen.get(key)) for name, key in zip(levels.names, levels.keys, strict=True)
        )

    @cached_property
    def sort_key(self) -> Floats:
        """A number for each row that sorts as the column should; NaN for a gap."""
        if self.kind == "number":
            return self.measurements.values
        if self.kind == "category" and self.has_at_most(1000):
            return np.where(self.levels.codes < 0, np.nan, self.levels.codes)
        if not isinstance(self.cells, Coded):
            return self.cells.values
        texts = [text.casefold() for text in paced(self.cells.texts)]
        ranks = {text: rank for rank, text in enumerate(paced(_in_order(texts)))}
        return per_row(np.fromiter((ranks[text] for text in paced(texts)), float), self.cells.codes, np.nan, float)


def _in_order(texts: list[str], run: int = 5000) -> list[str]:
    """Numbers by size, then words. Sorted in short runs, since one long sort would freeze the window."""

    def place(text: str) -> tuple[bool, float, str, str]:
        number = read_number(text, ".")
        return number is None, number or 0.0, text.casefold(), text

    if len(texts) <= run:
        return sorted(texts, key=place)
    runs = [sorted(map(place, paced(texts[start : start + run]))) for start in range(0, len(texts), run)]
    return [entry[-1] for entry in paced(heapq.merge(*runs))]

"""One column: its cells, and the settings that say how they are to be understood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from ..limits import MAX_TERMS
from .cells import NO_ROWS, Cells, Coded, Codes, Numbers, paced, per_row, tally
from .missing import declared_numbers, numeric_codes
from .names import title_of
from .numbers import Censoring, read_censored, read_number
from .ordering import in_sorted_order, natural_order
from .outcomes import evident_meanings
from .vocabulary import MISSING_MARKS, fold, is_note, means_none

_SAMPLED = 2000  # rows

Kind = Literal["number", "category", "text", "date"]
# "patient" says which rows are of one person; "count" says how many people a row stands for.
Role = Literal["predictor", "outcome", "patient", "count", "unused"]
Aside = Literal[
    "row numbers", "identifier", "date", "text", "pairs", "empty", "nearly empty", "follow-up", "computed", "hidden"
]


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as categories: the values that occur, in order, and each row's position among them (-1: none)."""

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
    reference: str | None = None  # None: the first level
    missing: tuple[str, ...] = ()
    censored: Censoring | None = None
    positive: tuple[str, ...] = ()  # as the user chose; `meanings` also knows the plain cases
    negative: tuple[str, ...] = ()
    value_labels: tuple[tuple[str, str], ...] = ()  # codes and their labels
    aside: Aside | None = None  # why the program, not the user, made it no predictor
    formula: str = ""  # of a derived column, whose cells are worked out from other columns
    merged: tuple[tuple[str, str], ...] = ()  # values, with "" for a blank, and the level that each counts as
    level_order: tuple[str, ...] = ()  # empty: the natural order
    accepted: tuple[str, ...] = ()  # topics of the doubts answered with "as it stands", or "all"

    @property
    def title(self) -> str:
        return self.label or title_of(self.name)

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def as_outcome(self) -> Column:
        """Its levels do not depend on its role, so they are not worked out again."""
        outcome = replace(self, role="outcome")
        vars(outcome)["levels"] = self.levels
        return outcome

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.value_labels)

    @property
    def shows_labels(self) -> bool:
        return bool(self.value_labels) and self.kind != "number"

    def text(self, row: int) -> str:
        text = self.cells.text(row)
        return self.labels.get(fold(text), text) if self.shows_labels else text

    def with_codes_of(self, texts: Sequence[str]) -> list[str]:
        """`texts`, and the codes of those that are labels."""
        keys = set(map(fold, texts))
        return [*texts, *(code for code, label in self.value_labels if fold(label) in keys)]

    @property
    def missing_codes(self) -> tuple[str, ...]:
        """What a model may remember of `missing`. Numbers, a label's code, and limits that would pass for numbers."""
        limits = [text for text in self.missing if self.censored and read_censored(text, self.censored) is not None]
        return (*numeric_codes(list(dict.fromkeys(self.with_codes_of(self.missing)))), *limits)

    @cached_property
    def measurements(self) -> Measurements:
        numbers = self.cells.as_numbers
        if not self.missing and not self.merged and not len(numbers.word_rows):
            return Measurements(numbers.values, NO_ROWS, numbers.complete)
        values, rows, words = numbers.values, numbers.word_rows, numbers.words
        declared = {fold(text) for text in self.missing}
        absent = declared_numbers(values, self.with_codes_of(self.missing))
        if (blank := read_number(self._merges.get("", ""))) is not None:
            values = np.where(numbers.empty(), blank, values)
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
        counts.append(len(coded) - sum(counts))  # so that code -1, an empty cell, has a count and a position too
        spellings = self._spellings(counts)

        def name_of(key: str) -> str:
            if key in self.labels or read_number(key) is not None:
                return self.labels.get(key) or key
            own = [code for code in spellings[key] if code >= 0]
            if self.merged:
                own = [code for code in own if fold(coded.texts[code]) == key]
            if own:
                return coded.texts[max(own, key=counts.__getitem__)].strip()
            return next(target for _source, target in self.merged if fold(target) == key)

        names = {key: name_of(key) for key in paced(in_sorted_order(list(spellings)))}
        keys = self._ordered(names)
        positions = [-1] * len(counts)
        for position, key in enumerate(paced(keys)):
            for code in spellings[key]:
                positions[code] = position
        unchanged = positions == [*range(len(coded.texts)), -1]
        codes = coded.codes if unchanged else per_row(positions[:-1], coded.codes, positions[-1], np.int32)
        totals = tuple(sum(counts[code] for code in spellings[key]) for key in paced(keys))
        return Levels(tuple(map(names.__getitem__, keys)), totals, codes, tuple(keys))

    def _spellings(self, counts: list[int]) -> dict[str, list[int]]:
        """Each level's key, with the codes of the cells that belong to it."""
        coded = self.cells.as_coded
        written: dict[str, list[int]] = {"": [-1]} if counts[-1] else {}
        for code, text in enumerate(paced(coded.texts)):
            if counts[code]:
                written.setdefault(fold(text, coded.decimal), []).append(code)
        # Among results such as + and ++, a dash is a negative result and not a gap.
        graded = "-" in written and any(key.strip("+±-0123456789") == "" and "+" in key for key in written)
        gaps = MISSING_MARKS - {"-"} if graded else MISSING_MARKS
        declared = set(map(fold, self.with_codes_of(self.missing)))
        if declared:
            numbers = np.array([read_number(key, ".") for key in paced(written)], float)
            declared.update(compress(written, declared_numbers(numbers, self.missing)))
        spellings: dict[str, list[int]] = {}
        for key, codes in paced(written.items()):
            if key not in declared and (level := self._merged_key(key)) not in gaps:
                spellings.setdefault(level, []).extend(codes)
        return spellings

    @cached_property
    def _merges(self) -> dict[str, str]:
        codes = {fold(label): code for code, label in self.value_labels}
        return {fold(source): codes.get(fold(target), fold(target)) for source, target in self.merged}

    def _merged_key(self, key: str) -> str:
        """A labelled value goes by its label, since another file may give its code another meaning."""
        return self._merges.get(fold(self.labels[key]) if key in self.labels else key, key)

    def _ordered(self, names: dict[str, str]) -> list[str]:
        keys = list(names)
        if self.level_order:
            places = {fold(name): place for place, name in enumerate(self.level_order)}
            return sorted(keys, key=lambda key: places.get(fold(names[key]), places.get(key, len(places))))
        if len(keys) > MAX_TERMS or (isinstance(self.cells, Numbers) and self.kind == "number" and not self.labels):
            return keys
        return [keys[place] for place in natural_order(list(names.values()), coded=bool(self.labels))]

    def level_of(self, value: str) -> str:
        """The name of the level that a cell's value counts as, or "" if none."""
        names = dict(zip(self.levels.keys, self.levels.names, strict=True))
        return names.get(self._merged_key(fold(value)), "")

    @property
    def aliases(self) -> tuple[tuple[str, str], ...]:
        """Other spellings of its levels, for reading new patients as these were read. "" is a blank cell."""
        if self.kind == "number":
            return tuple(pair for pair in self.merged if not pair[0])
        names = dict(zip(self.levels.keys, self.levels.names, strict=True))
        merged = {source: self._merges[fold(source)] for source, _target in self.merged}
        keys = {code: self._merged_key(code) for code in self.labels} | merged
        taken = set(map(fold, (*names.values(), *self.missing)))
        spellings = ((text, key) for text, key in keys.items() if fold(text) not in taken and not is_note(text))
        return tuple((text, names[key]) for text, key in spellings if key in names)

    @property
    def is_ticked(self) -> bool:
        """Whether its only value is one such as 1, yes or √, which people write where blank means no."""
        if not self.has_at_most(1) or not self.levels.names:
            return False
        (name,) = self.levels.names
        return name == "1" if read_number(name) is not None else not (means_none(name) or is_note(name))

    def has_at_most(self, count: int) -> bool:
        """Whether it has no more than `count` different values; quick to say no for measurements and names."""
        if "levels" in vars(self):  # already worked out
            return len(self.levels.names) <= count
        enough = count
        if isinstance(self.cells, Coded) or self.missing or self.merged:
            enough += 40 + len(self.missing) + len(self.merged)  # room for gaps and other spellings
        values = self.cells.codes if isinstance(self.cells, Coded) else self.cells.values
        if len({value for value in values[: 2 * enough + 2].tolist() if value == value}) > enough:
            return False
        # The first rows may be gaps or ties, and spelling out every measurement as a level is slow.
        if (step := len(values) // _SAMPLED) and np.count_nonzero(~np.isnan(np.unique(values[::step]))) > enough:
            return False
        return len(self.levels.names) <= count

    @cached_property
    def meanings(self) -> tuple[bool | None, ...]:
        """For each level, whether it means disease; None where that is neither plain nor chosen."""
        levels = self.levels
        if not self.positive:
            plain = evident_meanings(self.title, levels.names, levels.keys)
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
        ranks = {text: rank for rank, text in enumerate(paced(in_sorted_order(texts)))}
        return per_row(np.fromiter((ranks[text] for text in paced(texts)), float), self.cells.codes, np.nan, float)

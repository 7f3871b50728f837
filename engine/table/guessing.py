"""A first opinion on what each column is: its kind, and whether it is a predictor, the outcome or only kept."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from .cells import Cells, Coded, Numbers
from .column import Aside, Column, Kind
from .names import is_made_up
from .numbers import is_ambiguous, read_censored, read_number
from .vocabulary import UNIT, is_code, is_missing_mark, tidy

_SAMPLE = 2000
_MOST_CATEGORIES = 60

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{{4}}|\d\d)|\d{{2,4}}年\d\d?月(?:\d\d?日)?"
    rf"|\d\d?[ -]?{_MONTH}[ ,-]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ t]\d\d?:\d\d.*)?|\d\d?:\d\d(?::\d\d)?"
)
_WITH_UNIT = re.compile(r"[$€£¥(]?\s?[+-]?[\d.,]*\d\s?[^\d]{0,10}")
_WITH_KNOWN_UNIT = re.compile(rf"[+-]?[\d.,]*\d\s?(?:{UNIT})")
_ID_NAME = re.compile(
    r"(?:.*[ _.-])?(?:id|uid|mrn)|id[ _.-].*|#|no\.?|nr\.?|index|idx|obs|seq|seqn|serial|eid|pid|unnamed: 0|row\.?names"
    r"|\.\.\.1|身[份分][证證]"
    r"|(?:patient|pt(?=.)|pat|subject|subj|case|record|sample|study|participant|row|serial|hospital|chart)"
    r"[ _.-]?(?:id|no\.?|nr\.?|num|number|code|#)?|.*(?:phone|zip code|postcode).*"
    r"|.*(?:[编編序院案历歷诊診证證卡本记記床]号|[編序院案歷診證卡本記床]號|[号號][码碼]|电话|電話|[^a-z]id)"
)
_CAMEL_CASE_ID = re.compile(r"[a-z]I[Dd]$")
_PERSON_NAME = re.compile(r"(?:(?:patient|first|last|full|given|family|sur)[ _.-]?)?name|.*姓名|名字")
_DATE_NAME = re.compile(r"(?:.*[ _.-])?(?:date|dob)(?:[ _.-].*)?|.*(?:日期|时间|時間)")


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(tidy(name)) or _CAMEL_CASE_ID.search(name))


def _sample(cells: Cells) -> Cells:
    return cells.take(slice(None, None, len(cells) // _SAMPLE + 1))


def guess_kind(cells: Cells) -> Kind:
    if isinstance(cells, Numbers) and not len(cells.word_rows):
        return "number"
    coded = _sample(cells).as_coded
    if coded.empty().all():
        coded = _sample(cells.take(np.flatnonzero(~cells.empty()))).as_coded
    counts: Counter[str] = Counter()
    for code, count in Counter(coded.codes.tolist()).items():
        if code >= 0 and not is_missing_mark(coded.texts[code]):
            counts[tidy(coded.texts[code])] += count
    return kind_of(counts)


def kind_of(counts: Counter[str]) -> Kind:
    """The kind of a column in which each text occurs so many times."""
    total = counts.total()
    numbers = {text for text in counts if read_number(text) is not None or is_ambiguous(text)}
    if len(numbers) == len(counts):
        return "number"
    if 2 * sum(count for text, count in counts.items() if _DATE.fullmatch(text)) > total:
        return "date"
    if numbers:
        numbers |= {text for text in counts if read_censored(text, "limit") is not None}
    if len(counts) > 2:  # among a few values, 2+ or 3rd is a grade
        numbers |= set(filter((_WITH_UNIT if len(counts) > 12 else _WITH_KNOWN_UNIT).fullmatch, counts))
    if 2 * sum(counts[text] for text in numbers) > total or len(numbers) >= max(5, len(counts) - len(numbers)):
        return "number"
    mostly_distinct = len(counts) > 0.8 * total >= 4 or (len(counts) > 20 and 2 * len(counts) > total)
    return "text" if mostly_distinct or len(counts) > _MOST_CATEGORIES else "category"


def _counts_rows(values: Floats, first: bool) -> bool:
    """Whether whole numbers number the rows. Short runs and runs from elsewhere may be doses or ages."""
    low, high = values.min(), values.max()
    if len(values) < 20 or high - low != len(values) - 1 or not (low in (0, 1) or low > 100):
        return False
    return bool((np.diff(np.sort(values) if first else values) == 1).all())


def _spell_dates(values: Floats) -> bool:
    """Whether all are like 20260131."""
    parts = ((values // 10_000, 1900, 2100), (values // 100 % 100, 1, 12), (values % 100, 1, 31))
    return all(low <= part.min() and part.max() <= high for part, low, high in parts)


def _numbers_aside(name: str, cells: Cells, first: bool) -> Aside | None:
    if isinstance(cells, Numbers) and any(value < 10_000 and value % 1 > 0 for value in cells.values[:3].tolist()):
        return None
    sample = _sample(cells).as_numbers
    values = sample.values[~np.isnan(sample.values)]
    if not len(values):
        return "empty" if cells.empty().all() else None
    key = tidy(name)
    if values.min() > 10_000 and (_DATE_NAME.fullmatch(key) or _spell_dates(values)):
        return "date"
    distinct = len(np.unique(values))
    if distinct <= 2 or (values != np.rint(values)).any():
        return None
    named = is_id_name(name)
    # An ID repeats when patients have several visits. A vaguer name, such as "index" or "NO", may be a measurement.
    if named and key.endswith(("id", "mrn", "号", "號")) and distinct > min(20, len(values) / 2):
        return "identifier"
    if named and values.min() > 1e14:  # Excel rounds a long ID to 1.10101E+17, so that many are alike
        return "identifier"
    if distinct < 0.8 * len(values):
        return None
    if named:
        return "identifier"
    unnamed = first and is_made_up(name)
    if (any(map(is_code, sample.words.texts)) and len(values) >= 20) or (unnamed and np.median(values) > 500_000):
        return "identifier"
    every = cells.as_numbers.values
    return "row numbers" if _counts_rows(every[~np.isnan(every)], first) else None


def guess_column(name: str, cells: Cells, first: bool = False, kind: Kind | None = None) -> Column:
    kind = kind or guess_kind(cells)
    aside: Aside | None = None
    if kind == "number":
        aside = _numbers_aside(name, cells, first)
    elif kind == "category":
        if isinstance(cells, Coded) and len(cells.texts) > 2 and _PERSON_NAME.fullmatch(tidy(name)):
            kind, aside = "text", "text"
        elif isinstance(cells, Coded) and len(cells.texts) > 12 and is_id_name(name):
            kind, aside = "text", "identifier"
    else:
        aside = "identifier" if kind == "text" and is_id_name(name) else kind
    return Column(name, cells, kind, "unused" if aside else "predictor", aside=aside)


def with_default_outcome(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The last column is the outcome if it has two values. No other is ever taken without asking."""
    *others, last = columns
    if last.role == "predictor" and last.has_at_most(2) and len(last.levels.names) == 2:
        last = replace(last, role="outcome")
    if len(others) == 1 and others[0].aside == "row numbers":
        others = [replace(others[0], role="predictor", aside=None)]
    return (*others, last)

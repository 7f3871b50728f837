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
from .outcomes import outcome_likeness
from .vocabulary import UNIT, is_code, is_missing_mark, is_note, name_words, tidy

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
    r"|.*(?:serial|accession)[ _.-]?(?:no\.?|num|number)?|.*barcode"
    r"|.*(?:流水|[单單]|[条條][码碼]|住院|[检檢][查验驗])[号號]|.*[条條]形?[码碼]"
    r"|.*(?:[编編序院案历歷诊診证證卡本记記床]号|[編序院案歷診證卡本記床]號|[号號][码碼]|电话|電話|[^a-z]id)"
)
_CAMEL_CASE_ID = re.compile(r"[a-z]I[Dd]$")
_PERSON_NAME = re.compile(r"(?:(?:patient|first|last|full|given|family|sur)[ _.-]?)?name|.*姓名|名字")
_DATE_NAME = re.compile(r"(?:.*[ _.-])?(?:date|dob)(?:[ _.-].*)?|.*(?:日期|时间|時間)")
_PATIENT_ID = re.compile(
    r"(?:patient|pt|pat|subject|subj|participant|person) ?(?:id|no|nr|num|number|code)|patient|subject|participant"
    r"|mrn|pid|usubjid|(?:患者|病人|病患|受[试試]者).{0,2}(?:id|[号號])|(?:住院|病案|病[历歷]|[门門][诊診])[号號][码碼]?|身[份分][证證].*"
)
_PLAIN_ID = re.compile(r"(?:study |record |case )?(?:id|uid)|[编編][号號]|column 1")
_FOLLOW_UP = re.compile(
    r"(?:.* )?(?:follow ?up|fu|surv|survival|os|pfs|dfs|rfs) ?(?:time|days?|weeks?|months?|years?|duration|period)\b.*"
    r"|(?:(?:length|duration|days|months|years) (?:of )?)?follow ?up|time(?: days| months| years)?|lenfol"
    r"|(?:time|days|months|years) to (?:death|event|relapse|recurrence|progression|outcome|last .*)"
    r"|(?:[随隨][访訪]|追[踪蹤]|生存|存活)(?:[时時][间間长長]|期|[天月年][数數]).*"
)
_SAVED_BY_SOFTWARE = re.compile(r"filter_\$|(?:PRE|PGR|RES|ZRE|SRE|LRE|DEV|COO|LEV|DFB\d+)_\d+|_est_\w+|_merge")
_REMARKS = re.compile(r"(?:.* )?(?:remarks?|notes?|comments?|memo)|.*(?:[备備附][注註]|[说說]明)")
_PAIR = re.compile(r"\d{2,3} ?/ ?\d{2,3}(?: ?mmhg)?")


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(tidy(name)) or _CAMEL_CASE_ID.search(name) or _names_patients(name))


def _names_patients(name: str) -> bool:
    return _PATIENT_ID.fullmatch(name_words(name)) is not None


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
    if first and len(values) >= 100 and low <= 5 and high < 1.5 * len(values) and (np.diff(values) > 0).all():
        return True  # with some rows deleted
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
    if _names_patients(name):
        return "identifier"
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
    if len(values) >= 20 and values.min() >= 1e8 and values.max() < 1.1 * values.min():  # as 20260321001535
        return "identifier"
    every = cells.as_numbers.values
    return "row numbers" if _counts_rows(every[~np.isnan(every)], first) else None


def guess_column(name: str, cells: Cells, first: bool = False, kind: Kind | None = None) -> Column:
    column = Column(name, cells, kind or guess_kind(cells))
    aside = _aside(column, first)
    if not aside:
        return column
    is_text = column.kind == "category" and aside in ("text", "identifier")
    return replace(column, kind="text" if is_text else column.kind, role="unused", aside=aside)


def _aside(column: Column, first: bool) -> Aside | None:
    name, cells = column.name, column.cells
    if _SAVED_BY_SOFTWARE.fullmatch(name):
        return "computed"
    if column.kind == "date":
        return "date"
    if column.kind == "text":
        pairs = sum(bool(_PAIR.fullmatch(tidy(text))) for text in _sample(cells).all_texts()[:50])
        return "identifier" if is_id_name(name) else "pairs" if 2 * pairs > min(len(cells), 50) else "text"
    if aside := _numbers_aside(name, cells, first) if column.kind == "number" else _categories_aside(column):
        return aside
    if column.kind == "number" and is_follow_up(name) and not column.has_at_most(6):
        return "follow-up"
    is_whole = isinstance(cells, Numbers) and cells.complete
    if not is_whole and 20 * np.count_nonzero(~cells.empty()) < len(cells):
        return None if column.is_ticked and not is_made_up(name) else "nearly empty"
    return None


def is_follow_up(name: str) -> bool:
    return _FOLLOW_UP.fullmatch(name_words(name)) is not None


def _categories_aside(column: Column) -> Aside | None:
    name, size = column.name, len(column.cells.as_coded.texts)
    if (size > 2 and _PERSON_NAME.fullmatch(tidy(name))) or _REMARKS.fullmatch(name_words(name)):
        return "text"
    if (size > 12 and is_id_name(name)) or (size > 2 and _names_patients(name)):
        return "identifier"
    if len(column.cells) < 20 or not column.has_at_most(_MOST_CATEGORIES):
        return None
    # Remarks under any name: one stock entry such as "none", and a few things said of one or two patients.
    rare = [name for name, count in zip(column.levels.names, column.levels.counts, strict=True) if count <= 2]
    return "text" if len(column.levels.names) - len(rare) <= 1 and (len(rare) > 2 or any(map(is_note, rare))) else None


def with_default_roles(columns: Sequence[Column]) -> tuple[Column, ...]:
    chosen = list(columns)
    if (outcome := _default_outcome(columns)) is not None:
        chosen[outcome] = columns[outcome].as_outcome()
    if len(columns) == 2 and columns[0].aside in ("row numbers", "follow-up"):
        chosen[0] = replace(columns[0], role="predictor", aside=None)
    if (patient := _repeated_id(columns)) is not None:
        chosen[patient] = replace(columns[patient], role="patient")
    return tuple(chosen)


def _default_outcome(columns: Sequence[Column]) -> int | None:
    """The last column, if it has two values and no other's name has a better claim.

    Columns that are set aside may follow it, if its own name says that it is an outcome.
    """
    candidates = [index for index, column in enumerate(columns) if column.role == "predictor"]
    if not candidates:
        return None
    last = columns[candidates[-1]]
    likeness = outcome_likeness(last.title)
    if likeness < (0 if last is columns[-1] else 2) or not last.has_at_most(2) or len(last.levels.names) != 2:
        return None
    rivals = (column for column in columns if outcome_likeness(column.title) > max(likeness, 1) and not column.aside)
    return None if any(rival.has_at_most(6) for rival in rivals) else candidates[-1]


def _repeated_id(columns: Sequence[Column]) -> int | None:
    """Of the IDs, only one that is the patient's: a bed, a hospital or a postcode is shared by many."""
    ids = [index for index, column in enumerate(columns) if column.aside == "identifier"]
    named = [index for index in ids if _names_patients(columns[index].name)]
    for index in named or [index for index in ids if _PLAIN_ID.fullmatch(name_words(columns[index].name))]:
        cells = columns[index].cells
        values = cells.codes[cells.codes >= 0] if isinstance(cells, Coded) else cells.values[~np.isnan(cells.values)]
        # Excel rounds a long ID to 1.10101E+17, so that many are alike.
        is_rounded = all(_is_rounded(cells.text(row)) for row in range(min(len(cells), 5)))
        if not is_rounded and (np.diff(np.sort(values)) == 0).any():
            return index
    return None


def _is_rounded(text: str) -> bool:
    return "e+" in text.lower() or (len(text) > 14 and text.endswith("000"))

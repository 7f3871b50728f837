"""Values in a column of numbers that are probably no measurements: codes, placeholder zeros and slipped decimals."""

import re
from dataclasses import dataclass
from math import log
from typing import Literal

import numpy as np

from ..arrays import Flags, Floats, Indices
from .vocabulary import name_words

_SAMPLE = 2000
_NINES = (99, 999, 9999)
_HIGH_CODES = frozenset(
    [8, 9, 77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998, 99999, 999999, 9999999, *_NINES]
) | {9.99, 99.9, 99.99, 999.9, 999.99, 9999.9}
_CODES = _HIGH_CODES | {-code for code in _HIGH_CODES} | {-1, -7, -9.9}
_NEVER_ZERO = re.compile(
    r"\b(?:glucose|insulin|bmi|weight|height|chol|cholesterol|creatinine|albumin|sodium|ha?emoglobin|[sd]bp)\b"
    r"|血糖|[体體]重|身高|[胆膽]固醇|肌酐|白蛋白|收[缩縮][压壓]|舒[张張][压壓]"
)
_OFTEN_ZERO = re.compile(
    r"dose|dosage|pack|cig|smok|tobacco|alcohol|drink|score|duration|\b(?:days|months|loss|gain|change|transfus\w*)\b"
    r"|[剂劑]量|[吸抽][烟菸]|[饮飲]酒|[评評]分|[输輸]血|出血|[变變]化"
)


@dataclass(frozen=True)
class Oddity:
    topic: Literal["codes", "zeros", "slips"]
    values: tuple[float, ...]
    usual: tuple[float, float]  # the range of the other values
    corrected: tuple[float, ...] = ()  # of slips


def oddities(title: str, values: Floats, low: float, high: float) -> list[Oddity]:
    """`values` has no gaps. A sample and the two extremes clear most columns, so that few are ever sorted."""
    if len(values) < 10 or (low < 0 and high <= _NINES[0] and not _is_code(low) and not _is_code(high)):
        return []
    sample = np.sort(values[:: len(values) // _SAMPLE + 1])
    if low == 0 and high == 1 and sample.searchsorted(0, "right") == sample.searchsorted(1):  # only 0 and 1
        return []
    if not (low == 0 or _is_code(low) or _is_code(high) or _has_nines(sample) or _has_far_values(sample, low, high)):
        return []
    distinct, counts = np.unique(values, return_counts=True)
    odd = []
    if (is_code := _codes(distinct, counts)).any():
        codes, distinct, counts = distinct[is_code], distinct[~is_code], counts[~is_code]
        odd.append(Oddity("codes", tuple(codes.tolist()), (distinct[0], distinct[-1])))
    if distinct[0] == 0 and _zero_stands_apart(name_words(title), distinct, counts):
        odd.append(Oddity("zeros", (0.0,), (distinct[1], distinct[-1])))
    if distinct[0] >= 0 and (slips := _slips(distinct[distinct > 0], counts[distinct > 0])):
        odd.append(slips)
    return odd


def _is_code(value: float) -> bool:
    return value in _CODES or (value % 1 > 0 and float(f"{value:.7g}") in _CODES)  # Stata's 99.9 is 99.90000153


def _has_nines(sample: Floats) -> bool:
    thirds = (place + 2 for place in sample.searchsorted(_NINES).tolist())
    return sample[-1] > 99 and any(
        third < len(sample) and sample[third] == nines for third, nines in zip(thirds, _NINES, strict=True)
    )


def _has_far_values(sample: Floats, low: float, high: float) -> bool:
    if low <= 0:
        return False
    lower, median, upper = (log(sample[len(sample) * tenths // 10]) for tenths in (1, 5, 9))
    return max(log(high) - median, median - log(low)) > max(log(3), 1.8 * (upper - lower))


def _codes(distinct: Floats, counts: Indices) -> Flags:
    is_code = np.zeros(len(distinct), bool)
    above = _codes_at_end(distinct[::-1], counts[::-1])
    end = len(distinct) - above
    is_code[end:] = True
    is_code[: _codes_at_end(distinct[:end], counts[:end])] = True
    for place in (place for place in distinct[:-1].searchsorted(_NINES).tolist() if distinct[place] in _NINES):
        neighbours = np.delete(counts[max(place - 5, 0) : place + 6], min(place, 5))
        is_code[place] |= len(neighbours) == 10 and counts[place] >= 6 * neighbours.max(initial=2)
    return is_code


def _codes_at_end(distinct: Floats, counts: Indices) -> int:
    """How many of the first values, which run from one extreme inwards, are codes that stand apart from the rest."""
    run = next((place for place, value in enumerate(distinct[:5].tolist()) if not _is_code(value)), 5)
    for size in range(min(run, len(distinct) - 2), 0, -1):
        code, rest, count = distinct[size - 1], distinct[size:], counts[:size].sum()
        gap, spread = abs(code - rest[0]), abs(rest[0] - rest[-1])
        piled = len(rest) > 5 and count >= 3 * counts[size : size + 5].max()
        if code < 0 <= min(rest[0], rest[-1]):
            apart = code < -1 or piled or rest[0] > 1 or rest[-1] == 1
        elif abs(code) < 10 and not code % 1:  # 9 is an ordinary count or age, except above a short scale
            is_scale = 0 <= rest[-1] < rest[0] <= 5 < code and not (rest % 1).any()
            apart = is_scale and (count > 2 or (code == 9 and len(rest) < 4))
        else:
            apart = gap > spread or (piled and gap > 3 * np.median(np.abs(np.diff(rest[:6]))))
        if apart:
            return size
    return 0


def _quantiles(distinct: Floats, counts: Indices, shares: list[float]) -> Floats:
    places: Indices = counts.cumsum().searchsorted(np.multiply(shares, counts.sum()))
    return distinct[places]


def _zero_stands_apart(name: str, distinct: Floats, counts: Indices) -> bool:
    """True zeros have neighbours: 1 cigarette, 0.1 mm. Nobody's glucose is anywhere near 0."""
    positive = distinct[1:]
    if len(positive) < 10 or _OFTEN_ZERO.search(name) or counts[0] > 0.55 * counts.sum():
        return False
    step = (positive[9] - positive[0]) / 9
    least_share = 0.25 if (positive % 1).any() else 0.1  # whole numbers would have run down to 1
    apart = positive[0] >= max(4 * step, least_share * _quantiles(positive, counts[1:], [0.5])[0])
    return bool(apart or (_NEVER_ZERO.search(name) and positive[0] > 2 * step))


def _slips(positive: Floats, counts: Indices) -> Oddity | None:
    """Judged on the log scale, where a skewed laboratory value has no outliers and 61 among 6.1s is one."""
    if len(positive) < 10 or counts.sum() < 20:
        return None
    logs = np.log10(positive)
    # A slip lies past an empty stretch in which values triple, and at least five standard deviations out.
    breaks = np.flatnonzero(np.diff(logs) > np.log10(3)) + 1
    if not len(breaks):
        return None
    lower, median, upper = _quantiles(logs, counts, [0.1, 0.5, 0.9])
    width = upper - lower  # 2.6 standard deviations
    below, above = (3 * width, 2 * width) if width < np.log10(3) else (np.inf, 3 * width)
    start = max((place for place in breaks if logs[place - 1] < median - below), default=0)
    end = min((place for place in breaks if logs[place] > median + above), default=len(logs))
    far = np.r_[:start, end : len(logs)]
    if not len(far) or not width:
        return None
    corrected = 10 ** (logs[far] - np.rint(logs[far] - median))
    low, high = positive[start], positive[end - 1]
    if not (fits := (corrected > low / 1.25) & (corrected < high * 1.25)).any():
        return None
    rounded = tuple(float(f"{value:.10g}") for value in corrected[fits])
    return Oddity("slips", tuple(positive[far][fits].tolist()), (low, high), rounded)

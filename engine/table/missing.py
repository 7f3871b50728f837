"""A column's declared missing values: texts, numbers, and ranges written as in SPSS ("990 thru 999", "lo thru -1")."""

import re
from collections.abc import Sequence
from math import inf

import numpy as np

from ..arrays import Flags, Floats
from .numbers import Convention, format_number, read_number
from .vocabulary import fold, tidy

_RANGE = re.compile(r"(\S+) thru (\S+)")


def range_text(low: float, high: float) -> str:
    return f"{'lo' if low < -1e300 else format_number(low)} thru {'hi' if high > 1e300 else format_number(high)}"


def _range(text: str) -> tuple[float, float] | None:
    if not (ends := _RANGE.fullmatch(tidy(text))):
        return None
    low, high = -inf if ends[1] == "lo" else read_number(ends[1]), inf if ends[2] == "hi" else read_number(ends[2])
    return None if low is None or high is None else (low, high)


def missing_ranges(missing: Sequence[str]) -> list[tuple[float, float]]:
    """The ranges among `missing`. Each includes its ends, which may be infinite."""
    return [ends for text in missing if (ends := _range(text))]


def numeric_codes(missing: Sequence[str]) -> tuple[str, ...]:
    """The ranges and short numbers alone. Anything else may be a note or a phone number from one patient's cell."""
    return tuple(text for text in missing if _range(text) or (read_number(text) is not None and len(text) < 7))


def declared_numbers(values: Floats, missing: Sequence[str]) -> Flags:
    """Which of `values` are declared missing."""
    codes = [code for text in missing if (code := read_number(text)) is not None]
    declared: Flags = np.isin(values, codes)
    if fractions := [code for code in codes if code % 1]:
        # Stata stores 99.9 in single precision, as 99.90000153.
        with np.errstate(over="ignore"):
            declared |= np.isin(values.astype(np.float32), np.array(fractions, np.float32))
    for low, high in missing_ranges(missing):
        declared |= (values >= low) & (values <= high)
    return declared


def is_declared_missing(text: str, missing: Sequence[str], decimal: Convention | None = None) -> bool:
    if fold(text, decimal) in map(fold, missing):
        return True
    number = read_number(text, decimal)
    return number is not None and bool(declared_numbers(np.array([number]), missing)[0])

"""The one number parser, for files, forms and arguments."""

import re
from math import isfinite
from typing import Literal

from ..errors import Refusal
from ..i18n import _

DecimalMark = Literal[".", ","]
Convention = Literal[".", ",", "?"]  # "?": a file gives no clue, so neither 1,234 nor 1.234 can be read
Censoring = Literal["limit", "half"]

# Mapped one by one: Unicode normalisation would also turn 10² into 102.
NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans("\u3000\xa0\u202f\u2009−–", "    --")
_NUMERIC = NARROW | str.maketrans("。’", ".'")
_FLAGS = "↑↓"  # a laboratory's marks for a result outside its reference range

_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]*)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_CENSORED = re.compile(r"(<=?|>=?|[≤≥≦≧⩽⩾])\s*(.+)")


def _with_point(text: str) -> float | None:
    if not _PLAIN.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            return None
        text = text.replace(grouped[1], "")
    value = float(text)
    return value if isfinite(value) else None


def read_number(text: str, decimal: Convention | None = None) -> float | None:
    """The number that `text` spells, if any. With no mark given, 5.5 and 5,5 are both read and 1,234 is not."""
    text = (text if text.isascii() else text.translate(_NUMERIC).strip().strip(_FLAGS)).strip()
    if decimal == "." or (decimal is None and "," not in text):
        return _with_point(text)
    with_comma = _with_point(text.translate(_SWAP_MARKS))
    if decimal == ",":
        return with_comma
    with_point = _with_point(text)
    if with_point is None:
        return with_comma
    return with_point if with_comma in (None, with_point) else None


def is_ambiguous(text: str) -> bool:
    """Whether `text` is one number with a decimal point and another with a decimal comma."""
    readings = {read_number(text, "."), read_number(text, ",")}
    return len(readings) == 2 and None not in readings


def read_censored(text: str, policy: Censoring, decimal: Convention | None = None) -> float | None:
    """What stands in for a result such as <0.01. Only an upper bound is halved: half of >100 would contradict it."""
    found = _CENSORED.fullmatch(text.translate(NARROW).strip())
    if not found or (limit := read_number(found[2], decimal)) is None:
        return None
    return limit / 2 if policy == "half" and found[1][0] in "<≤≦⩽" and limit > 0 else limit


def parse_number(text: str) -> float:
    value = read_number(text)
    if value is not None:
        return value
    if not text.strip():
        raise Refusal(_("A number is needed."))
    if is_ambiguous(text):
        raise Refusal(
            _("“{text}” could mean {whole} or {fraction}. Type the one you mean.").format(
                text=text,
                whole=format_number(read_number(text, ".") or 0),
                fraction=format_number(read_number(text, ",") or 0),
            )
        )
    raise Refusal(_("“{text}” is not a number.").format(text=text))


def format_number(value: float) -> str:
    """The shortest text that reads back as `value`; empty for NaN."""
    return repr(float(value) + 0.0).removesuffix(".0") if value == value else ""

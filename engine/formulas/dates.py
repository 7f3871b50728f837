"""Dates, as whole days since 1970-01-01. A time of day is ignored, and nothing ambiguous is guessed."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from ..arrays import Floats
from ..errors import Refusal
from ..i18n import _
from ..table.cells import paced
from ..table.vocabulary import tidy

_EPOCH = date(1970, 1, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR, _DAY = r"(?P<year>[12][0-9]{3})", r"(?P<day>[0-9][0-9]?)"
_TIME = r"(?:[ t][0-9][0-9]?:[0-9][0-9].*)?"
_PLAIN = [
    re.compile(pattern + _TIME)
    for pattern in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>[0-9][0-9]?) ?[-/.月] ?{_DAY}(?: ?[日号號])?",
        rf"{_YEAR}(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})",
        rf"{_DAY}[ -]?{_MONTH}[ ,-]*{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_YEAR_LAST = re.compile(rf"([0-9][0-9]?)[-/.]([0-9][0-9]?)[-/.]{_YEAR}{_TIME}")


def _days(year: str, month: str, day: str) -> float:
    try:
        return (date(int(year), _MONTHS.index(month) + 1 if month in _MONTHS else int(month), int(day)) - _EPOCH).days
    except ValueError:
        return np.nan


def readings(text: str) -> tuple[float, float]:
    """The date if days come before months, and if months come first. NaN where that gives none."""
    text = tidy(text)
    for pattern in _PLAIN:
        if match := pattern.fullmatch(text):
            days = _days(match["year"], match["month"], match["day"])
            return days, days
    if match := _YEAR_LAST.fullmatch(text):
        return _days(match["year"], match[2], match[1]), _days(match["year"], match[1], match[2])
    return np.nan, np.nan


def read_dates(texts: Sequence[str]) -> Floats:
    """The dates of one column, NaN for a text that is none. 25/04/2020 among them settles what 03/04/2020 means."""
    day_first, month_first = np.array([readings(text) for text in paced(texts)], float).reshape(-1, 2).T
    needs_day_first = np.isnan(month_first) & ~np.isnan(day_first)
    needs_month_first = np.isnan(day_first) & ~np.isnan(month_first)
    if needs_day_first.any() and needs_month_first.any():
        raise Refusal(
            _("“{one}” has the day first and “{other}” the month. Write dates year first, as in 2020-01-31.").format(
                one=texts[needs_day_first.argmax()], other=texts[needs_month_first.argmax()]
            )
        )
    ambiguous = np.abs(day_first - month_first) > 0
    if ambiguous.any() and not (needs_day_first | needs_month_first).any():
        first = int(ambiguous.argmax())
        raise Refusal(
            _("“{text}” could mean {one} or {other}. Write dates year first.").format(
                text=texts[first], one=format_date(day_first[first]), other=format_date(month_first[first])
            )
        )
    days: Floats = month_first if needs_month_first.any() else day_first
    return days


def parse_date(text: str) -> float:
    """One typed date."""
    days = float(read_dates([text])[0])
    if np.isnan(days):
        raise Refusal(_("“{text}” is not a date such as 2020-01-31.").format(text=text))
    return days


def format_date(days: float) -> str:
    return (_EPOCH + timedelta(days)).isoformat() if days == days else ""


def years_between(start: Floats, end: Floats) -> Floats:
    """Calendar years and the share of the next, so that an age is whole on each birthday."""
    known = ~np.isnan(start + end)
    first, last = (np.where(known, days, 0).astype("datetime64[D]") for days in (start, end))
    month = first.astype("datetime64[M]")

    def anniversary(years: Floats) -> Floats:
        later = month + (12 * years).astype(int).astype("timedelta64[M]")
        days: Floats = (later.astype("datetime64[D]") + (first - month)).astype(float)
        return days

    whole = (last.astype("datetime64[Y]") - first.astype("datetime64[Y]")).astype(float)
    whole -= anniversary(whole) > end
    before = anniversary(whole)
    years: Floats = np.where(known, whole + (end - before) / (anniversary(whole + 1) - before), np.nan)
    return years

"""The apostrophe that stops a spreadsheet from running a CSV file's text as a formula."""

import re

from .numbers import read_number

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NEGATIVE = re.compile(r"-[0-9]+\.?[0-9]*")  # by far the commonest match, and quicker to tell this way


def inert(text: str) -> str:
    """A spreadsheet would run =1+1, but not -5, ++ or '=1+1."""
    if not _FORMULA.match(text) or _NEGATIVE.fullmatch(text) or not text.strip("+- "):
        return text
    return "'" + text if read_number(text, ".") is None and read_number(text, ",") is None else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and inert(text[1:]) == text else text

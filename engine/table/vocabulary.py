"""What the words in a cell mean: the same value, no value, disease or no disease."""

import re
import unicodedata
from collections.abc import Sequence

from .numbers import NARROW, Convention, format_number, read_number


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split("|"))


# "None" and "无" are left out on purpose: they are answers, as in "pain: none".
MISSING_MARKS = _words(
    "|?|??|.|-|--|---|—|——|/|na|n/a|n.a.|#n/a|<na>|nan|null|#null!|\\n|missing|not done|not measured|not available"
    "|#div/0!|#value!|#ref!|#name?|#num!"
    "|未查|未测|未測|未检|未檢|未做|未检测|未檢測|未检查|未檢查|缺失|缺|不详|不詳"
)
UNIT = r"%|‰|℃|°c|mmhg|bpm|years?|yrs?|days?|kg|cm|mm|fl|pg|[岁歲]|[^\s\d]{1,5}/[^\s\d]{1,5}2?"
_DISEASE = _words(
    "1|yes|y|true|t|positive|pos|+|(+)|disease|diseased|sick|ill|case|present|malignant|abnormal|affected|cancer"
    "|event|dead|died|death|deceased|阳性|陽性|阳|陽|是|有|患病|有病|发病|發病|罹病|恶性|惡性|异常|異常|病例|死亡"
)
_HEALTH = _words(
    "0|-1|no|n|false|f|negative|neg|-|(-)|healthy|well|control|absent|benign|normal|unaffected|alive|survived"
    "|阴性|陰性|阴|陰|否|无|無|无病|無病|健康|良性|正常|对照|對照|存活|生存"
)
_NEGATION = re.compile(r"(?:not?[ _-]|non[ _-]?|un|不|非|未|无|無|没有|沒有)(.+)")
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)
_INVISIBLE = str.maketrans("", "", "\u200b\u200e\u200f\ufeff")
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


def tidy(text: str) -> str:
    """`text` without regard to letter case, character width or spacing."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(NARROW).translate(_INVISIBLE)
    return " ".join(text.casefold().split())


def is_code(text: str) -> bool:
    """Digits that would not survive as a number, such as 007 or an 18-digit identity number."""
    return _CODE.fullmatch(text) is not None


def fold(text: str, decimal: Convention | None = None) -> str:
    """A key that every spelling of one value shares: Male and male, 1 and 1.0, but not AA, Aa and aa."""
    text = text.strip()
    number = read_number(text, decimal)
    if number is not None and abs(number) < 1e15:
        return format_number(number)
    if _GENOTYPE.fullmatch(text):
        return text
    key = tidy(text)
    return key[:-1] if key.endswith((".", "。")) and key[:-1].replace(" ", "").isalpha() else key


def is_missing_mark(text: str) -> bool:
    return tidy(text) in MISSING_MARKS


def _means_disease(word: str) -> bool | None:
    if word in _DISEASE or word in _HEALTH:
        return word in _DISEASE
    negated = _NEGATION.fullmatch(word)
    if negated and (negated[1] in _DISEASE or negated[1] in _HEALTH):
        return negated[1] in _HEALTH
    return None


def plain_meanings(values: Sequence[str]) -> list[bool] | None:
    """Whether each value means disease, or None unless that is plain for all of them."""
    words = [fold(value) for value in values]
    if set(words) == {"m", "b"}:
        return [word == "m" for word in words]
    # Beside 0, a -1 is as likely to be a code for "unknown" or for "true".
    if {"0", "-1"} <= set(words):
        return None
    meanings = [_means_disease(word) for word in words]
    return None if None in meanings else [bool(meaning) for meaning in meanings]

"""What the words in a cell mean: the same value, no value, disease or no disease."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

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
_NONE = _HEALTH - _words("-1|0|f|n|well|normal|正常") | _words(
    "none|never|nil|not|without|placebo|从不|從不|从未|從未|没有|沒有|未见|未見|安慰剂|安慰劑"
)
_NONE_OF = re.compile(r"(?:no[nt]?|never)[ _-]|nonsmok|不(?!良)|[从從][不未]|[无無非]")
_UNKNOWN = re.compile(
    r"unk(?:nown)?|invalid|indeterminate|inconclusive|equivocal|unclear|uncertain|undetermined|pending|refused|declined"
    r"|lost(?: to .*)?|ltfu|withdrawn|withdrew|(?:don'?t|do not) know|no (?:answer|data|response given)|missing .*"
    r"|not (?:known|applicable|assessed|recorded|tested|stated|reported|evaluable|evaluated|answered|asked)"
    r"|未知|不明|不清楚|不知道|不[确確]定|失[访訪联聯]|拒[绝絕答].{0,2}|[无無]法.{2}|未[记記][录錄]|不[适適]用|待[查定]"
)
_SYNONYMS = tuple(
    map(
        _words,
        (
            "m|male|man|men|男|男性",
            "f|female|woman|women|女|女性",
            "y|yes|true|1|是|有|√|✓",
            "n|no|false|0|否|无|無|没有|沒有",
            "pos|positive|+|(+)|+ve|阳性|陽性|阳|陽",
            "neg|negative|-|(-)|-ve|阴性|陰性|阴|陰",
            "l|left|左|左侧|左側",
            "r|right|右|右侧|右側",
        ),
    )
)
_JOINERS = re.compile(r"(?<=[^\W\d])[ _.-]+(?=[^\W_])")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_NOTE = re.compile(r"\S+ \S+ \S|[\u4e00-\u9fff]{6}|\d{3}[ -]?\d{3}|@|[，；]")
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


@lru_cache(4096)
def name_words(name: str) -> str:
    """A column's name as lower-case words: "followUp_days" is "follow up days"."""
    return tidy(_WORD_BREAK.sub(" ", name))


def means_none(text: str) -> bool:
    """Whether a category is the absence of something, as "No", "never" and "non-smoker" are."""
    word = tidy(text)
    return word in _NONE or (bool(_NONE_OF.match(word)) and not means_unknown(word))


def means_unknown(text: str) -> bool:
    word = tidy(text)
    return word in MISSING_MARKS - {"-"} or _UNKNOWN.fullmatch(word) is not None


def are_synonyms(first: str, second: str) -> bool:
    words = {fold(first), fold(second)}
    return any(words <= group for group in _SYNONYMS) or len({_JOINERS.sub("", word) for word in words}) == 1


def is_note(text: str) -> bool:
    """Whether it reads like a remark: several words, or a phone or record number."""
    return _NOTE.search(text) is not None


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

"""Which column is the outcome, and which of its values means disease, where that is plain."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .vocabulary import fold, name_words, plain_meanings, tidy

_THE_OUTCOME = re.compile(r"outcome|y|target|label|class|(?:临床|臨床)?[结結]局|因[变變][量數]")
_AN_OUTCOME = re.compile(
    r"\b(?:outcome|died|death|dead|mortality|surviv(?:ed|al)|event|status)\b|[结結]局|死亡|[转轉][归歸]"
)
_MAYBE_OUTCOME = re.compile(r"diagnosis|disease|target|label|result|response|[诊診][断斷]|患病|[预預][后後]|[结結]果")
_BACKGROUND = re.compile(r"\b(?:marital|smoking|family|history|employment|performance|previous|prior)\b|史")
_SEX = re.compile(r"sex|gender|male|female|性[别別]")

_GOOD = re.compile(
    r"\b(?:surviv(?:ed|al|or|ors|e)|alive|living|healthy|cured?|recover(?:ed|y)|good|favou?rable|success(?:ful)?|benign"
    r"|normal|controls?|remission|discharged|free|censored|negative|absent)\b"
    r"|存活|生存|健康|治[愈癒]|痊[愈癒]|好[转轉]|良好|良性|正常|[对對]照|成功|[缓緩]解|[阴陰]性"
)
_BAD = re.compile(
    r"\b(?:died|dead|death|deceased|expired|mortality|poor|bad|unfavou?rable|fail(?:ed|ure)|malignant|abnormal|cases?"
    r"|diseased?|ill|sick|cancer|relapsed?|recurrence|event|positive|present|yes)\b"
    r"|死亡|不良|[恶惡]|[异異]常|病|癌|[复復][发發]|失[败敗]|[阳陽]性|[发發]生"
)
_NEGATED = re.compile(r"(?:no|not|non|without|never)\b|不(?!良)|[非未无無否没沒]")
_LEGEND = re.compile(r"(?<![\d.])([01]) ?[=:] ?([^\d,;=()]+)")
_BARE_ANSWERS = re.compile(r"-?[01]|yes|no|true|false|[yntf是否有无無]")


@lru_cache(4096)
def outcome_likeness(title: str) -> int:
    """How strongly a name suggests the outcome: 3 for "outcome", 2 for "died", 1 for "diagnosis", -1 for "sex"."""
    words = name_words(title)
    if _SEX.fullmatch(words):
        return -1
    if _BACKGROUND.search(words):
        return 0
    return (
        3 if _THE_OUTCOME.fullmatch(words) else 2 if _AN_OUTCOME.search(words) else bool(_MAYBE_OUTCOME.search(words))
    )


def _sounds_ill(text: str) -> bool | None:
    words = name_words(text)
    good, bad = bool(_GOOD.search(words)), bool(_BAD.search(words))
    if _NEGATED.match(words):
        return good
    return False if "free" in words.split() else None if good == bad else bad


def evident_meanings(title: str, names: Sequence[str], keys: Sequence[str]) -> list[bool] | None:
    """Whether each level means disease. None if the labels or the header cast doubt on 1 or "yes" meaning it."""
    if plain := plain_meanings(names):
        if not all(_BARE_ANSWERS.fullmatch(fold(name)) for name in names):
            return plain
        legend = dict(_LEGEND.findall(tidy(title)))
        if legend:
            return plain if _agree(list(legend.values()), [code == "1" for code in legend]) else None
        return None if _GOOD.search(name_words(title)) and not _sounds_ill(title) else plain
    by_code = plain_meanings(keys)
    return by_code if by_code and _agree(names, by_code) else None


def _agree(labels: Sequence[str], meanings: Sequence[bool]) -> bool:
    """Whether some label bears its meaning out, and none goes against it."""
    signs = zip(map(_sounds_ill, labels), meanings, strict=True)
    return {sign == meaning for sign, meaning in signs if sign is not None} == {True}

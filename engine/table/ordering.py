"""The order of a column's categories. The first is the reference, so "No" comes before "Yes"."""

import heapq
import re
from collections.abc import Sequence
from math import inf

from .cells import paced
from .numbers import read_number
from .vocabulary import means_none, tidy

# Each scale's steps, lowest first. The words of one step are joined by |.
_SCALES = (
    "minimal|trace|slight|微量 mild|light|轻|輕|轻度|輕度 moderate|中|中度 severe|heavy|marked|重|重度 "
    "verysevere|critical|profound|极重|極重|极重度|極重度|危重",
    "verylow|极低|極低 low|低|低危|低度|偏低 medium|mid|middle|moderate|intermediate|normal|中|中等|中危|中度|正常 "
    "high|高|高危|高度|偏高 veryhigh|极高|極高|极高危|極高危",
    "small|小 medium|中 large|大",
    "young|青年 middle|middleaged|中年 old|elderly|老年",
    "early|早期 middle|intermediate|中期 late|advanced|晚期",
    "poor|差 fair|average|中|一般 good|良|好 verygood excellent|优|優",
    "well|高分化 moderate|moderately|中分化 poor|poorly|低分化 undifferentiated|未分化",
    "former|ex|past|exsmoker|formersmoker|已戒|已戒烟|已戒菸 current|currentsmoker|smoker|吸烟|吸菸",
    "rarely|seldom|很少 occasionally|sometimes|偶尔|偶爾|有时|有時 "
    "often|frequently|经常|經常 always|daily|总是|總是|每天",
    "underweight|偏瘦 normal|正常 overweight|超重|過重 obese|肥胖",
    "primary|小学|小學 middleschool|初中|國中 secondary|highschool|高中 "
    "college|大专|大專 university|tertiary|本科|大学|大學",
    "±|+-|+/-|trace +|1+ ++|2+ +++|3+ ++++|4+",
    "i ii iii iv v vi vii viii ix x xi xii",
    "一|一级|一級|一期 二|二级|二級|二期 三|三级|三級|三期 四|四级|四級|四期 五|五级|五級|五期",
)
_STEPS = [{word: step for step, words in enumerate(scale.split()) for word in words.split("|")} for scale in _SCALES]
_FIRST_NUMBER = re.compile(r"(\D*?)((?<![a-z])-)?(\d+(?:\.\d+)?)(.*)")
_BELOW = re.compile(r"[<≤≦]|under|below|less|up to|以下|小[于於]")
_ABOVE = re.compile(r"[>≥≧]|over|above|more|大[于於]")


def natural_order(names: Sequence[str], coded: bool) -> list[int]:
    """Positions in `names`, which are sorted. If they label codes, the codes' order stands but for "No"."""
    words = [tidy(name) for name in names]
    nothing = [position for position, word in enumerate(words) if means_none(word)]
    rest = [position for position in range(len(words)) if position not in nothing]
    if not coded and (ranks := _ranks([words[position] for position in rest])):
        rest = [position for _rank, position in sorted(zip(ranks, rest, strict=True))]
    return nothing + rest


def _ranks(words: Sequence[str]) -> Sequence[tuple[str, float, int]]:
    joined = [re.sub(r"[ _]|(?<=\w)-(?=\w)", "", word) for word in words]
    for steps in _STEPS:
        if all(word in steps for word in joined):
            return [("", steps[word], 0) for word in joined]
    return [_band(word) for word in words]


def _band(word: str) -> tuple[str, float, int]:
    """Puts <50 before 50-59 and ≥60, and T2 before T10."""
    parts = _FIRST_NUMBER.fullmatch(word)
    if (number := read_number(word, ".")) is not None:
        return "", number, 0
    if not parts:
        return word, -inf, 0
    side = -1 if _BELOW.search(word) else 1 if _ABOVE.search(word) else 0
    stem = _ABOVE.sub("", _BELOW.sub("", parts[1])).replace("than", "").strip(" =([")
    return stem, float((parts[2] or "") + parts[3]), side


def in_sorted_order(texts: list[str], run: int = 5000) -> list[str]:
    """Numbers by size, then words. Sorted in short runs, since one long sort would freeze the window."""

    def place(text: str) -> tuple[bool, float, str, str]:
        number = read_number(text, ".")
        return number is None, number or 0.0, text.casefold(), text

    if len(texts) <= run:
        return sorted(texts, key=place)
    runs = [sorted(map(place, paced(texts[start : start + run]))) for start in range(0, len(texts), run)]
    return [entry[-1] for entry in paced(heapq.merge(*runs))]

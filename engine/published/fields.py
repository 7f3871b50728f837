"""The inputs of a published equation: which are categories, and the values that each may take."""

import re

from ..cohort.inputs import Input, Span
from ..errors import Refusal
from ..formulas.syntax import Call, Name, Number, Text, walk
from ..i18n import _
from ..table.numbers import NARROW, format_number, parse_number, read_number
from ..table.vocabulary import fold
from .equation import Equation

# An equation that names one of a pair implies the other. Any third answer is then refused at the bedside.
PAIRS = (
    *("No Yes", "Absent Present", "Negative Positive", "Female Male", "False True", "0 1"),
    *("否 是", "无 有", "無 有", "阴性 阳性", "陰性 陽性", "女 男", "女性 男性"),
)
_FIGURE = r"-?[0-9.,]*[0-9]"
_RANGE = re.compile(rf"({_FIGURE}) ?(?:to|-|~|\.\.|至|到) ?({_FIGURE})")
_EITHER = re.compile(rf"({_FIGURE})(?: or |/|, | ?或 ?)({_FIGURE})")


def tested_values(equation: Equation, name: str) -> list[str]:
    """The levels that the equation asks about. A number has none, even one that is also tested for a value."""
    nodes = [node for _coefficient, term in equation.terms for node in walk(term)]
    tests = [node.arguments for node in nodes if isinstance(node, Call) and node.function in ("=", "!=")]
    values = [each for sides in tests if Name(name) in sides for each in sides if isinstance(each, Text | Number)]
    if len(values) < nodes.count(Name(name)) and not any(isinstance(each, Text) for each in values):
        return []
    return list(dict.fromkeys(each.value if isinstance(each, Text) else format_number(each.value) for each in values))


def implied_values(equation: Equation, name: str) -> str:
    """What the text itself says of an input's values, as a user would type it."""
    tested = tested_values(equation, name)
    if name in equation.notes.values or len(tested) != 1:
        return equation.notes.values.get(name, "")
    for pair in map(str.split, PAIRS):
        if len(others := [word for word in pair if fold(word) != fold(tested[0])]) == 1:
            return f"{others[0].lower() if tested[0].islower() else others[0]}, {tested[0]}"
    return ""


def input_of(equation: Equation, name: str, unit: str, values: str) -> Input:
    """`values` is a range (20 to 80), two numbers (0 or 1), levels (never, former) or coded levels (no=0, yes=1)."""
    tested, text = tested_values(equation, name), " ".join(values.translate(NARROW).split())
    if tested or "=" in text:
        return _category(name, unit, text, tested)
    if not text:
        return Input(name, unit=unit)
    if not (ends := _RANGE.fullmatch(text) or _EITHER.fullmatch(text)):
        raise Refusal(_("Give a range such as 20 to 80, two values such as 0 or 1, or codes such as female=0, male=1."))
    low, high = map(parse_number, ends.groups())
    if low >= high:
        raise Refusal(_("Give the smaller value first."))
    return Input(name, unit=unit, span=Span(low, high, two_valued=ends.re is _EITHER))


def _category(name: str, unit: str, text: str, tested: list[str]) -> Input:
    entries = [entry.strip() for entry in re.split(";" if ";" in text else "[,、]| or ", text) if entry.strip()]
    coded = list(map(_coded, entries))
    levels, codes = tuple(level for level, _code in coded), tuple(code for _level, code in coded)
    if len(levels) < 2 or len(set(map(fold, levels))) < len(levels):
        raise Refusal(_("List all its categories once each, the reference too, such as never, former, current."))
    if None in codes and not tested:
        raise Refusal(_("Give every category its number, such as female=0, male=1."))
    field = Input(name, levels, unit=unit, kind="category", codes=() if None in codes else codes)
    for level in tested:
        if field.position(level) is None and read_number(level) not in field.codes:
            message = _("The equation asks for “{level}”, which is not among its categories ({levels}).")
            raise Refusal(message.format(level=level, levels=", ".join(levels)))
    return field


def _coded(entry: str) -> tuple[str, float | None]:
    """A level and its number, from male=1, 1=male or plain 1."""
    first, equals, second = map(str.strip, entry.rpartition("="))
    if equals and first and not first.endswith(("<", ">")):
        for level, code in ((first, second), (second, first)):
            if level and read_number(code) is not None:
                return level, read_number(code)
    return entry, read_number(entry)

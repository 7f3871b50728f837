"""From arithmetic as papers print it to the formula language."""

import re
from dataclasses import dataclass, field

from ..errors import Refusal
from ..formulas.functions import FUNCTIONS
from ..formulas.syntax import KEYWORDS, quote_name, quote_text
from ..i18n import _
from ..table.numbers import NARROW
from ..table.vocabulary import UNIT, tidy

_SIGNS = NARROW | str.maketrans("×✕∗⋅∙＊÷—‐‑﹣⩾⩽≧≦【】{}、", "******/----≥≤≥≤[](),", "\u200b\u2062\ufeff")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_RAISED + "₀₁₂₃₄₅₆₇₈₉", "0123456789-0123456789")
_WORD = rf"[^\W\d{_RAISED}](?:[^\W{_RAISED}]|\.(?=\w)|-(?=[^\W\d]))*"  # LDL-C is one word
_KEYWORD = rf"(?i:{'|'.join(KEYWORDS)})\b"
_TOKEN = re.compile(
    r"""(?P<quoted>'(?:[^']|'')*'|"[^"]*"|“[^”]*”|‘[^’]*’|\[[^\[\]]*\])"""
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-][0-9]+)?)"
    rf"|(?P<keyword>{_KEYWORD})|(?P<name>{_WORD}(?: +(?!{_KEYWORD}){_WORD})*)"
    rf"|(?P<power>[{_RAISED}]+)|(?P<symbol>[=!<>]=|\S)"
)
_ARITHMETIC = re.compile(r"[*=<>≤≥]| [-+] |^-|/\s*[0-9]|[0-9]\.[0-9]")  # which makes square brackets a grouping
_ORDERS = ("<", "<=", "≤", ">", ">=", "≥")
_THRESHOLD_UNIT = re.compile(r" ?([^\s()\]]+)")
_NOTE = re.compile(r"\s*\(([^()]*)\)")
_PER = re.compile(r"(?:per|每(?:增加|升高)?)\s*([0-9.]*)[ -]?(.*?)(?: increase| increment)?", re.IGNORECASE)
_OTHER_UNITS = re.compile(r"y|months?|weeks?|hours?|h|min|points?|units?|[年月天分个個]|.*[0-9²³]/[a-zμµ]+|\S+/m[²2]")


@dataclass
class Notes:
    """What the text itself says about its inputs, by name, worded as a user would give it."""

    units: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)


def plain_signs(text: str) -> str:
    text = re.sub(r"(?<![0-9.])([0-9]+)·(?=[0-9])", r"\1.", text.translate(_SIGNS))  # the Lancet's decimal point
    text = re.sub("[₀-₉]", lambda digit: digit[0].translate(_LOWERED), text.replace("·", "*"))
    return re.sub(r"(?<=[0-9)]) +[xX] +(?=[\w(\[])", " * ", text)


def as_formula(printed: str, notes: Notes) -> str:
    """`printed` has plain signs. A unit or a coding in brackets after a name goes into `notes`."""
    parts: list[str] = []
    place, previous = 0, ""
    while token := _TOKEN.search(printed, place):
        kind, text, place = token.lastgroup or "", token[0], token.end()
        if text[0] == "[" and (kind == "symbol" or _ARITHMETIC.search(text[1:-1])):
            kind, text, place = "symbol", "(", token.start() + 1
        elif text == "]":
            text = ")"
        elif kind == "number" and parts[-1:] and parts[-1] in _ORDERS:
            place = _past_unit(printed, place, parts[-2] if len(parts) > 1 else "", notes)
        elif kind == "power":
            text = f"^({text.translate(_LOWERED)})"
        elif kind == "name" and previous == "function":
            text = f"({quote_name(text)})"
        elif kind == "name" and text.split()[0].lower() in (*FUNCTIONS, "log", "lg") and _is_called(printed, token):
            kind, text = "function", text.split()[0]
            place = token.start() + len(text)
        elif kind == "name" and parts[-1:] in (["="], ["=="], ["!="], ["≠"]):
            text = quote_text(text)
        elif kind == "name":
            text, place = _named(printed, text, place, notes)
        elif text[0] == "[":
            text, place = (f"({text})", place) if previous == "function" else _noted(printed, text[1:-1], place, notes)
        if previous == "number" and (kind in ("name", "function") or text[0] in "(["):
            parts.append("*")
        parts.append(text)
        previous = kind
    return " ".join(parts)


def _is_called(printed: str, token: re.Match[str]) -> bool:
    """As in ln(CRP) or ln CRP, but not in "max heart rate"."""
    function, *rest = token[0].split()
    if rest:
        return function.lower() in ("ln", "log", "lg", "log10", "log2", "sqrt")
    return printed[token.end() :].lstrip().startswith(("(", "["))


def _past_unit(printed: str, place: int, name: str, notes: Notes) -> int:
    """As in (LDL ≥ 3.4 mmol/L)."""
    if not ((unit := _THRESHOLD_UNIT.match(printed, place)) and _is_unit(unit[1])):
        return place
    if re.fullmatch(r"\w+|\[.*\]", name):
        notes.units[name.strip("[]")] = unit[1]
    return unit.end()


def _named(printed: str, name: str, place: int, notes: Notes) -> tuple[str, int]:
    if re.search("[A-Z][0-9]*$", name) and (tail := re.compile(r"-[0-9]+(?![0-9.])").match(printed, place)):
        message = _("“{text}” may be one name or a subtraction. Write [{text}] or {name} - {number}.")
        raise Refusal(message.format(text=name + tail[0], name=name, number=tail[0][1:]))
    return _noted(printed, name, place, notes)


def _noted(printed: str, name: str, place: int, notes: Notes) -> tuple[str, int]:
    if note := _NOTE.match(printed, place):
        return with_note(name, note[1].strip(), notes), note.end()
    return quote_name(name), place


def with_note(name: str, note: str, notes: Notes) -> str:
    """The formula for a name with a note in brackets, such as (mmol/L), (per 10 years) or (no=0, yes=1)."""
    if (per := _PER.fullmatch(note)) and (not per[2] or _is_unit(per[2])):
        notes.units |= {name: per[2]} if per[2] else {}
        return f"({quote_name(name)} / {per[1]})" if per[1] not in ("", "1") else quote_name(name)
    if note.count("=") > 1:
        notes.values[name] = note
    elif _is_unit(note):
        notes.units[name] = note
    else:
        message = _(
            "It is not clear what “{note}” says about {name}. Write a category as ({name} = 'yes'), "
            "a step as ({name} / 10), and a name that has brackets as [{name} ({note})]."
        )
        raise Refusal(message.format(name=name, note=note))
    return quote_name(name)


def _is_unit(text: str) -> bool:
    """Not a pair of answers, such as yes/no, which does not say which one counts."""
    word = tidy(text)
    if re.fullmatch(r"(?:yes|no|y|n|m|f|male|[男女是否有无無])/(?:yes|no|y|n|m|f|male|[男女是否有无無])", word):
        return False
    measured = "/" not in word or re.search(r"/\w?(?:l|g|m[²2]?|min|h|d|day|s|week)$|[次/][分天日]", word)
    return bool(measured and (re.fullmatch(UNIT, word) or _OTHER_UNITS.fullmatch(word)))

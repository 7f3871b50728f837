"""One field of one patient, as typed into a form or given as an argument. parsing.js follows the same rules."""

from math import nan

from ..errors import Refusal
from ..formulas.dates import parse_date
from ..i18n import _
from ..table.missing import is_declared_missing
from ..table.numbers import parse_number, read_censored, read_number
from ..table.vocabulary import MISSING_MARKS, tidy
from .cohort import Variable
from .inputs import Input

NOT_AVAILABLE = "?"
GAP_MARKS = MISSING_MARKS - {"-"}  # a dash may be a negative result
YES_OR_NO = {"yes": 1, "y": 1, "true": 1, "是": 1, "有": 1, "no": 0, "n": 0, "false": 0, "否": 0, "无": 0, "無": 0}

Entry = float | str | None  # a number, a date in days, a category's position in its levels, or a text


def parse_entry(field: Input, text: str) -> Entry:
    """A value that is not available becomes the input's own kind of gap."""
    if not text.strip():
        raise Refusal(_("{field} is empty. Enter a value.").format(field=field.title))
    if tidy(text) == NOT_AVAILABLE:
        return None if field.kind == "text" else -1 if field.kind == "category" else nan
    if is_declared_missing(text, field.missing) or (field.kind == "text" and tidy(text) in GAP_MARKS):
        raise Refusal(stands_for_missing(field, text))
    if field.kind == "text":
        return text.strip()
    if field.kind == "category":
        if (position := field.position(text)) is None:
            raise Refusal(unknown_category(field, text))
        return position
    try:
        return parse_date(text) if field.kind == "date" else _measurement(field, text)
    except Refusal as refusal:
        raise Refusal(_("{field}: {problem}").format(field=field.title, problem=refusal)) from None


def parse_value(variable: Variable, text: str) -> float:
    """The number typed, or the category's position in `variable.levels`. A value must be given."""
    entry = parse_entry(Input.of(variable), "" if tidy(text) == NOT_AVAILABLE else text)
    assert isinstance(entry, int | float)
    return float(entry)


def unit_factors(field: Input) -> dict[str, float]:
    """Each unit that may follow the number, and what to divide by. The longest is first, as mg/dL ends in g/dL."""
    factors = {field.second_unit.unit: field.second_unit.factor} if field.second_unit else {}
    factors[field.own_unit] = 1.0
    return {tidy(unit): factors[unit] for unit in sorted(factors, key=len, reverse=True) if unit.strip()}


def in_second_unit(field: Input, text: str) -> str:
    """What was typed while the second unit was chosen. A unit that was typed outranks the choice."""
    if (
        field.second_unit is None
        or tidy(text) in ("", NOT_AVAILABLE)
        or tidy(text).endswith(tuple(unit_factors(field)))
    ):
        return text
    return f"{text} {field.second_unit.unit}"


def stands_for_missing(variable: Variable, text: str) -> str:
    message = _("{field}: “{text}” is a code for a missing value in this model. Enter a measured value.")
    return message.format(field=variable.title, text=text)


def unknown_category(variable: Variable, text: str) -> str:
    message = _("{field}: “{text}” is not one of the model's categories ({levels}).")
    return message.format(field=variable.title, text=text, levels=", ".join(variable.levels))


def _measurement(field: Input, text: str) -> float:
    if field.is_yes_or_no and tidy(text) in YES_OR_NO:
        return float(YES_OR_NO[tidy(text)])
    digits, factor = text, 1.0
    if read_number(text) is None:
        for unit, size in unit_factors(field).items():
            if (rest := tidy(text).removesuffix(unit).strip()) not in ("", tidy(text)):
                digits, factor = rest, size
                break
    if is_declared_missing(digits, field.missing):
        raise Refusal(_("“{text}” is a code for a missing value.").format(text=digits))
    limit = read_censored(digits, field.censored) if field.censored else None
    return (parse_number(digits) if limit is None else limit) / factor

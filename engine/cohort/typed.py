"""One field of one patient, as typed into a form or given as an argument."""

from ..errors import Refusal
from ..i18n import _
from ..table.missing import is_declared_missing
from ..table.numbers import parse_number, read_censored
from .cohort import Variable


def parse_value(variable: Variable, text: str) -> float:
    """The number typed, or the category's position in `variable.levels`."""
    field = variable.title
    if not text.strip():
        raise Refusal(_("{field} is empty. Enter a value.").format(field=field))
    if is_declared_missing(text, variable.missing):
        raise Refusal(
            _("{field}: “{text}” stands for “not measured” in this model. Enter a measured value.").format(
                field=field, text=text
            )
        )
    if variable.levels:
        position = variable.position(text)
        if position is None:
            raise Refusal(
                _("{field}: “{text}” is not one of the model's categories ({levels}).").format(
                    field=field, text=text, levels=", ".join(variable.levels)
                )
            )
        return float(position)
    if variable.censored and (value := read_censored(text, variable.censored)) is not None:
        return value
    try:
        return parse_number(text)
    except Refusal as refusal:
        raise Refusal(_("{field}: {problem}").format(field=field, problem=refusal)) from None

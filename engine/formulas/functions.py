"""The functions that a formula may call: what each takes, and how it is described."""

from dataclasses import dataclass

from ..i18n import N_


@dataclass(frozen=True)
class Function:
    example: str
    description: str
    arguments: int = 1
    takes_more: bool = False


FUNCTIONS = {
    "ln": Function("ln(x)", N_("Natural logarithm")),
    "log10": Function("log10(x)", N_("Logarithm to base 10")),
    "log2": Function("log2(x)", N_("Logarithm to base 2")),
    "exp": Function("exp(x)", N_("e to the power of x")),
    "sqrt": Function("sqrt(x)", N_("Square root")),
    "abs": Function("abs(x)", N_("The value without its sign")),
    "floor": Function("floor(x)", N_("Rounded down to a whole number")),
    "logit": Function("logit(p)", N_("Log odds of a probability")),
    "min": Function("min(a, b)", N_("The smallest value or earliest date"), 2, takes_more=True),
    "max": Function("max(a, b)", N_("The largest value or latest date"), 2, takes_more=True),
    "if": Function("if(x > 5, a, b)", N_("a where the test is true, otherwise b"), 3),
    "missing": Function("missing(x)", N_("1 where there is no value, otherwise 0")),
    "days": Function("days(from, to)", N_("Days between two dates"), 2),
    "years": Function("years(from, to)", N_("Years between two dates"), 2),
    "cut": Function("cut(x, 35, 50)", N_("Bands, each including its lower end"), 2, takes_more=True),
    "part": Function("part(x, 1)", N_("The first or second number of a text such as 140/90"), 2),
}

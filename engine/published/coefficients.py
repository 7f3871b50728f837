"""A pasted table of coefficients or odds ratios, read as an equation."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ..errors import Refusal
from ..formulas.syntax import Call, Name, Node, Text, names_in
from ..i18n import _
from ..table.numbers import parse_number, read_number
from ..table.vocabulary import tidy
from .equation import Equation, Term, no_intercept, read_expression
from .notation import Notes, plain_signs

Scale = Literal["coefficients", "odds-ratios"]

_HEADINGS: dict[Scale, re.Pattern[str]] = {
    "coefficients": re.compile(
        r"(?:b|β|beta|(?:β|beta|regression)?[ -]?coef\w*\.?|estimate|log[ -]?(?:odds|or)|.{0,3}[系係][数數]\w?)值?"
    ),
    "odds-ratios": re.compile(
        r"(?:adjusted |multivari\w+ |a|[调調]整[后後]?)?(?:or|odds ratios?|exp ?\([bβ]\)|比值比|优势比|勝算比)值?"
    ),
}
_OTHER_MODEL = re.compile(r"a?hr|a?rr|.*(?:hazard|risk) ratio|[风風][险險]比")
_INTERCEPT = re.compile(
    r"\(?(?:intercept|constant|_?cons|常[数數量][项項]?|截距[项項]?)\)?(?P<logged> ?\(log[ -]?odds\))?"
)
_BASELINE_ODDS = re.compile(r"baseline odds|基线比值|基線勝算")
_REFERENCE = re.compile(r"(?:[01](?:\.0*)? ?)?[(\[]?(?:ref\w*\.?|[参參][照考][组組]?)[)\]]?")
_FIGURE = re.compile(r"(-? ?[0-9][0-9.,]*(?:e-?[0-9]+)?|-?\.[0-9]+)[*†‡]*(?: ?[(\[](.*)[)\]])?[*†‡]*")
_WORDS = re.compile(r"\b(?!to\b|n[as]\b)[a-z]{2}|(?!至)[\u4e00-\u9fff]")
_LEVEL = re.compile(r"([^()=:<>!*]+?)\s*[=:]\s*(.+)")
_TERMS_HEADING = re.compile(
    r"^(?:(?:variable|predictor|(?:risk )?factor|term|characteristic)s?|\S{0,2}(?:变量|變[項數]|因素|项目))"
)
_FIRST_FIGURE = re.compile(r"(.*?[^<>≤≥=:\s]) +(-?[0-9]*\.[0-9]+|(?i:ref\w*\.?))((?:[ (].*)?)")
_LARGEST_POWER = 700  # of e, in a float


@dataclass(frozen=True)
class _Row:
    label: str  # as pasted, with its indent
    figure: str
    odds_ratio: str = ""  # that stands beside a coefficient


def is_table(text: str) -> bool:
    """An equation that runs over several lines has no line that is a name and then a figure of its own."""
    lines = _lines(text)
    return len(lines) > 1 and any(
        len(cells) > 1
        and not re.search(r"[-+*=]$", cells[0])
        and any(_FIGURE.fullmatch(tidy(cell)) for cell in cells[1:])
        for cells in lines
    )


def read_coefficients(text: str, scale: Scale | None) -> Equation:
    """`scale` is needed only if no heading says what the figures are."""
    scale, rows = _rows(_lines(text), scale)
    notes, levels = Notes(), dict[str, list[str]]()
    intercepts: list[float] = []
    terms: list[Term] = []
    for row in _with_headings(rows):
        try:
            if _INTERCEPT.fullmatch(tidy(row.label)) or _BASELINE_ODDS.fullmatch(tidy(row.label)):
                intercepts.append(_intercept(row, scale))
                continue
            node = _term(row.label, notes, levels)
            is_reference = _REFERENCE.fullmatch(tidy(row.figure))
            if not names_in(node) or (is_reference and not _LEVEL.fullmatch(row.label)):
                raise Refusal(_("Write a category as its name, a colon and its level, such as Sex: male."))
            if not is_reference:
                terms.append((_coefficient(row, scale), node))
        except Refusal as refusal:
            raise Refusal(_("{field}: {problem}").format(field=row.label, problem=refusal)) from None
    if len(intercepts) != 1:
        raise Refusal(_("The table has more than one intercept.") if intercepts else no_intercept())
    for name, own in levels.items():
        weighted = {node for coefficient, node in terms if coefficient}
        if any(Call("=", (Name(name), Text(level))) not in weighted for level in own):  # the reference is listed
            notes.values[name] = "; ".join(own) + ";"
    return Equation(intercepts[0], tuple(terms), notes)


def _lines(text: str) -> list[list[str]]:
    lines = [line for line in plain_signs(text).splitlines() if re.search(r"\w", line)]
    return _run_together(lines) or list(map(_cells, lines))


def _run_together(lines: list[str]) -> list[list[str]]:
    """Text copied from a PDF has no columns, so only a first figure that is headed B or OR can be told apart."""
    words = _TERMS_HEADING.sub("", tidy(lines[0])).split() if lines else []
    headings = next((each for each in _HEADINGS.values() if words and each.fullmatch(words[0])), None)
    if not headings or "\t" in "".join(lines) or (len(_cells(lines[0])) > 2 and _cells(lines[0])[0]):
        return []
    header = ["", *filter(headings.fullmatch, words)]
    rows = [parts.groups() if (parts := _FIRST_FIGURE.fullmatch(line)) else (line, "", "") for line in lines[1:]]
    counts = {
        len(re.findall(r"\.[0-9]", rest))
        for label, figure, rest in rows
        if read_number(figure) is not None and not _INTERCEPT.fullmatch(tidy(label))
    }
    # Where rows differ in length, a figure may be part of a name, or a cell may be empty.
    return [header, *([label, figure] for label, figure, _rest in rows)] if len(counts) == 1 else []


def _cells(line: str) -> list[str]:
    """The first keeps its indent."""
    if "\t" in line or "|" in line:
        first, *rest = re.split(r"[\t|]", re.sub(r"^\s*\| ?", "", line))
    elif re.search(r"\S {2,}\S", line):
        first, *rest = re.split(r"(?<=\S) {2,}", line)
    elif parts := re.fullmatch(r"([^,]*[^,\s]) (-?[0-9.]+(?: ?\(.*\))?|(?i:ref\w*\.?))", line.rstrip()):
        first, *rest = parts.groups()
    else:
        first, *rest = next(csv.reader([line]))
    return [first.rstrip(), *map(str.strip, rest)]


def _rows(lines: list[list[str]], stated: Scale | None) -> tuple[Scale, list[_Row]]:
    headings = [re.sub(r" ?[(\[,]? ?(?:95 ?%.*|s\.?e\.?\))", "", tidy(cell)) for cell in lines[0]]
    places = {
        scale: [at for at, cell in enumerate(headings) if at and words.fullmatch(cell)]
        for scale, words in _HEADINGS.items()
    }
    if any(map(_OTHER_MODEL.fullmatch, headings[1:])):
        raise Refusal(_("Hazard ratios and risk ratios do not come from a logistic model, so they cannot be entered."))
    if any(len(own) > 1 for own in places.values()):
        raise Refusal(
            _("The table has the figures of more than one model. Keep only the multivariable model's columns.")
        )
    headed = [scale for scale, own in places.items() if own]
    if headed and stated and stated not in headed:
        raise Refusal(_("The table's heading contradicts what its figures were said to be."))
    if not (scale := headed[0] if headed else stated):
        raise Refusal(_("Are the figures coefficients or odds ratios? Give their column the heading B or OR."))
    wanted = [own[0] for own in places.values() if own] or [1]
    width = len(lines[0]) if headed else 2
    for cells in lines:
        if any(cells[width:]) or (len(cells) < width and any(cells[1:]) and len(cells) <= wanted[0]):
            message = _("The row “{row}” does not line up with the headings. Give every column a heading.")
            raise Refusal(message.format(row=cells[0].strip()))
    for cells in lines[bool(headed) :]:
        if remarks := [
            cell for cell in cells[1:] if _WORDS.search(tidy(cell)) and not _REFERENCE.fullmatch(tidy(cell))
        ]:
            message = _("“{text}” may change what the row “{row}” means. Move it into the row's name, or delete it.")
            raise Refusal(message.format(text=remarks[0], row=cells[0].strip()))
    padded = [cells + [""] * width for cells in lines[bool(headed) :]]
    return scale, [_Row(cells[0], *(cells[at] for at in wanted)) for cells in padded]


def _with_headings(rows: Sequence[_Row]) -> Iterator[_Row]:
    """A row without a figure names the category of the indented rows below it."""
    heading, members = "", 0
    for row in [*rows, _Row("end", "")]:
        label = row.label.strip()
        if heading and row.label[:1].isspace():
            members += 1
            yield _Row(f"{heading}: {label}", row.figure, row.odds_ratio)
            continue
        if heading and not members:
            message = _(
                "“{name}” has no figure. If it is a category, indent its levels or write each as {name}: level."
            )
            raise Refusal(message.format(name=heading))
        heading, members = "" if row.figure else label, 0
        if row.figure:
            yield _Row(label, row.figure, row.odds_ratio)


def _term(label: str, notes: Notes, levels: dict[str, list[str]]) -> Node:
    if category := _LEVEL.fullmatch(label):
        name, level = category[1].strip("[]"), category[2].strip("'\"“”‘’")
        if re.search(r"\bvs\b|\bversus\b|\*", level):
            raise Refusal(_("Write a category as its name, a colon and its level, such as Sex: male."))
        levels.setdefault(name, []).append(level)
        return Call("=", (Name(name), Text(level)))
    if re.fullmatch(r"[^\W\d][\w ]*(?:-\w[\w ]*)+", label):  # a row has no subtraction, so IL-6 is a name
        return Name(label)
    return read_expression(re.sub(r", *([^,()]+)$", r" (\1)", label), notes)  # "Age, years"


def _figure(cell: str) -> tuple[float, float, list[float]]:
    """Its value, how far rounding can have moved it, and its interval if that follows in brackets."""
    parts = _FIGURE.fullmatch(tidy(cell))
    digits = parts[1].replace(" ", "") if parts else cell
    value = parse_number(digits)
    limits = re.fullmatch(r"(-?[0-9.]+) ?(?:to|[-,;~]) ?(-?[0-9.]+)", parts[2] or "") if parts else None
    ends = [end for text in (limits.groups() if limits else ()) if (end := read_number(text)) is not None]
    return value, half_digit(digits), ends


def half_digit(digits: str) -> float:
    """Half a unit in the last printed place."""
    decimals = re.search(r"[.,]([0-9]*)(?:[eE](-?[0-9]+))?", digits)
    return float(Decimal(5).scaleb(int(decimals[2] or 0) - len(decimals[1]) - 1)) if decimals else 0.5


def _coefficient(row: _Row, scale: Scale) -> float:
    value, slack, ends = _figure(row.figure)
    if len(ends) == 2 and not ends[0] - slack <= value <= ends[1] + slack:
        raise Refusal(_("The figure lies outside its own interval."))
    if scale == "odds-ratios":
        if value <= 0:
            raise Refusal(_("An odds ratio is above zero. Is this a coefficient?"))
        return math.log(value)
    if (
        len(ends) == 2
        and ends[0] > 0
        and abs(math.sqrt(ends[0] * ends[1]) - value) <= 2 * slack < sum(ends) / 2 - value - 2 * slack
    ):
        raise Refusal(_("This interval is that of an odds ratio, not of a coefficient."))
    if _FIGURE.fullmatch(tidy(row.odds_ratio)):
        ratio, ratio_slack, _ends = _figure(row.odds_ratio)
        least, most = (math.exp(min(value + side * slack, _LARGEST_POWER)) for side in (-1, 1))
        if not least - ratio_slack <= ratio <= most + ratio_slack:
            message = _(
                "The coefficient {value} does not give the odds ratio {ratio} beside it. Check both, and the sign."
            )
            raise Refusal(message.format(value=row.figure, ratio=row.odds_ratio))
    return value


def _intercept(row: _Row, scale: Scale) -> float:
    """Beside odds ratios, some papers print the intercept and others its exponential."""
    named = _INTERCEPT.fullmatch(tidy(row.label))
    if not named:
        return _coefficient(row, "odds-ratios")
    if scale == "odds-ratios" and not named["logged"] and _figure(row.figure)[0] >= 0:
        raise Refusal(
            _("Beside odds ratios this has two meanings. Name its row “Baseline odds” or “Intercept (log odds)”.")
        )
    return _coefficient(row, "coefficients")

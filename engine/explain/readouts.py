"""Results as tables of text, worded once for the window, the command line and the report."""

from dataclasses import dataclass

from ..formatting import UNDEFINED, fixed, number, p_value, threshold
from ..i18n import _
from ..model.inference import ChiSquare
from ..model.model import Model
from ..workflow.recipe import METHOD_NAMES
from .italics import Marked

INDENT = "\u2003"  # ordinary spaces would vanish in a page or a pasted table


@dataclass(frozen=True)
class Span:
    """A heading over several columns."""

    text: str
    first: int
    count: int


@dataclass(frozen=True)
class Readout:
    """The first `labels` columns name a row; the rest are figures. `italics.runs` gives any cell's italics."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    labels: int = 1
    spans: tuple[Span, ...] = ()

    @property
    def headings(self) -> tuple[tuple[str, ...], ...]:
        """The header, under a line with each span's text in its first column if there are spans."""
        texts = {span.first: span.text for span in self.spans}
        upper = tuple(texts.get(position, "") for position in range(len(self.header)))
        return (upper, self.header) if self.spans else (self.header,)


def p_heading() -> str:
    # Translators: stars enclose italics.
    return Marked.of(_("*p*"))


def method_text(model: Model) -> str:
    name = _(METHOD_NAMES[model.training.method])
    if not model.recipe.penalised:
        return name
    text = _("{method}, λ = {value}") if model.recipe.strength else _("{method}, λ = {value} by cross-validation")
    return text.format(method=name, value=number(model.training.strength, 3))


def cohort_text(rows: int, events: int, patients: int | None = None) -> str:
    if patients is not None and patients < rows:
        text = _("{rows:,} rows of {patients:,} patients, {events:,} rows with the outcome")
        return text.format(rows=rows, patients=patients, events=events)
    return _("{rows:,} patients, {events:,} with the outcome").format(rows=rows, events=events)


def cutoff_text(model: Model) -> str:
    rule, value = model.cutoff_rule, threshold(model.cutoff)
    if rule.kind == "youden":
        return _("{cutoff} (Youden's index)").format(cutoff=value)
    if rule.kind == "sensitivity":
        return _("{cutoff} (for a sensitivity of {target})").format(cutoff=value, target=threshold(rule.value))
    return value


def test_text(test: ChiSquare | None) -> str:
    if test is None:
        return UNDEFINED
    return f"χ²({test.freedom}) = {fixed(test.statistic, 2)}, {p_text(test.p)}"


def p_text(p: float) -> str:
    return f"{p_heading()} {'< 0.001' if p < 0.001 else '= ' + p_value(p)}"

"""Results as tables of text, worded once for the window, the command line and the report."""

from dataclasses import dataclass

from ..formatting import UNDEFINED, fixed, number, p_value, threshold
from ..i18n import _
from ..model.inference import ChiSquare
from ..model.model import Model
from ..workflow.recipe import METHOD_NAMES


@dataclass(frozen=True)
class Readout:
    """The first `labels` columns name a row; the rest are figures."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    labels: int = 1


def method_text(model: Model) -> str:
    name = _(METHOD_NAMES[model.training.method])
    if not model.recipe.penalised:
        return name
    text = _("{method}, λ = {value}") if model.recipe.strength else _("{method}, λ = {value} by cross-validation")
    return text.format(method=name, value=number(model.training.strength, 3))


def cohort_text(rows: int, events: int) -> str:
    return _("{rows:,} patients, {events:,} with the disease").format(rows=rows, events=events)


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
    p = p_value(test.p)
    return f"χ²({test.freedom}) = {fixed(test.statistic, 2)}, p {'< ' + p[1:] if p.startswith('<') else '= ' + p}"

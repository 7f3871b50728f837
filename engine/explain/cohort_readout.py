"""Table 1 as text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..cohort.cohort import Cohort, Outcome
from ..cohort.summary import Summary, Test, VariableSummary, summarise
from ..formatting import UNDEFINED, fixed, listed, p_value
from ..i18n import N_, _
from ..table.names import sentences
from .contributions import value_text
from .italics import Marked
from .readouts import INDENT, Readout, p_heading

Grouping = Literal["outcome", "set", "development"]

TITLES: dict[Grouping, str] = {
    "outcome": N_("Characteristics by outcome"),
    "set": N_("Characteristics of the development and validation sets"),
    "development": N_("Characteristics of the development set, by outcome"),
}
TESTS: dict[Test, tuple[str, str]] = {
    "welch": ("t", N_("Welch's t test")),
    "mann-whitney": ("Z", N_("Mann–Whitney U test")),
    "chi-squared": ("χ²", N_("Chi-squared test")),
    "fisher": ("", N_("Fisher's exact test")),
}


@dataclass(frozen=True)
class Baseline:
    """It holds no wording, so it serves every language."""

    grouping: Grouping
    summary: Summary
    outcome: Outcome
    analysed: int  # how many of its patients the model uses


def baseline_table(baseline: Baseline) -> Readout:
    summary, event = baseline.summary, baseline.outcome.event
    rows: list[tuple[str, ...]] = []
    for index, variable in enumerate(summary.variables):
        difference = variable.difference
        closing = (
            _missing(variable),
            _statistic(difference.test, difference.statistic),
            p_value(difference.p),
            fixed(difference.standardised, 2),
        )
        first, *levels = summary_lines(variable)
        if baseline.grouping == "set" and not index:
            first, levels = (_counted(event), *levels[-1][1:]), []
        rows += [(*first, *closing), *((*line, "", "", "", "") for line in levels)]
    by_set = baseline.grouping == "set"
    groups = (_("Development set"), _("Validation set")) if by_set else (_("Without the outcome"), event)
    sizes = (
        Marked.of(_("{group} (*n* = {size})"), group=group, size=f"{size:,}")
        for group, size in zip((_("Total"), *groups), summary.sizes, strict=True)
    )
    header = (_("Characteristic"), *sizes, _("Missing"), _("Statistic"), p_heading(), _("SMD"))
    return Readout(_(TITLES[baseline.grouping]), header, tuple(rows), _note(baseline))


def summary_lines(summary: VariableSummary) -> Iterator[tuple[str, ...]]:
    """The variable's own line, then one for each category."""
    variable = summary.variable
    if summary.style == "counts":
        totals = [sum(counts[group] for _level, counts in summary.counts) for group in range(3)]
        yield _counted(variable.caption), "", "", ""
        for level, counts in summary.counts:
            shares = (fixed(100 * n / total if total else math.nan, 1) for n, total in zip(counts, totals, strict=True))
            cells = (f"{n:,} ({share})" for n, share in zip(counts, shares, strict=True))
            yield INDENT + value_text(variable, level), *cells
        return
    whole = summary.spreads[0]
    places = min(
        max(2 - math.floor(math.log10((whole.high - whole.low) or whole.sd or 1) + 0.5), 0), summary.decimals + 1
    )
    if summary.style == "mean":
        label, form = _("{variable}, mean (SD)"), _("{mean} ({sd})")
    else:
        label, form = _("{variable}, median [IQR]"), _("{median} [{low}, {high}]")
    figures = ({name: fixed(value, places) for name, value in vars(spread).items()} for spread in summary.spreads)
    cells = (UNDEFINED if each["mean"] == UNDEFINED else form.format(**each) for each in figures)
    yield Marked.of(label, variable=variable.caption), *cells


def _counted(name: str) -> str:
    return Marked.of(_("{variable}, *n* (%)"), variable=name)


def _missing(summary: VariableSummary) -> str:
    total, first, second = summary.missing
    return f"{total:,} ({first:,} / {second:,})" if total else "0"


def _statistic(test: Test | None, value: float) -> str:
    if test is None:
        return UNDEFINED
    return Marked.of(f"*{symbol}* = {fixed(value)}") if (symbol := TESTS[test][0]) else _("Exact")


def _note(baseline: Baseline) -> str:
    summary = baseline.summary
    used = {variable.difference.test for variable in summary.variables}
    tests = listed(f"{symbol or _('Exact')} = {_(name)}" for test, (symbol, name) in TESTS.items() if test in used)
    notes = [tests and _("Tests: {tests}.").format(tests=tests), _("SMD is the standardised mean difference.")]
    if summary.clustered:
        notes.append(_("Some patients have several rows. The table counts rows, and so gives no tests."))
    if any(variable.missing[0] for variable in summary.variables):
        notes.append(
            _("Each line describes the values that were recorded. Missing gives the total, then each group's.")
        )
    if summary.sizes[0] > baseline.analysed:
        text = _("The model uses the {count:,} of these patients who lack no predictor.")
        notes.append(text.format(count=baseline.analysed))
    return sentences(*filter(None, notes))


def cohort_table(cohort: Cohort) -> Readout:
    """Of a cohort's own predictors, by outcome."""
    return baseline_table(Baseline("outcome", summarise(cohort, cohort.diseased), cohort.outcome, len(cohort)))

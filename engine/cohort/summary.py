"""The cohort by outcome: a paper's first table, as data."""

from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Flags, Floats, Values
from ..i18n import N_, _
from ..progress import checkpoint
from .cohort import Cohort, Variable

Test = Literal["welch", "mann-whitney", "chi-squared", "fisher"]

TEST_NAMES: dict[Test, str] = {
    "welch": N_("Welch's t test"),
    "mann-whitney": N_("Mann–Whitney U test"),
    "chi-squared": N_("Chi-squared test"),
    "fisher": N_("Fisher's exact test"),
}

_MOST_EXACT_STEPS = 2_000_000


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float | None  # None for a single patient
    median: float
    low: float  # the quartiles
    high: float


@dataclass(frozen=True)
class Line:
    """One line of the table. Its cells are for everyone, for those without the disease and for those with it."""

    label: str
    cells: tuple[str, str, str]


@dataclass(frozen=True)
class VariableSummary:
    """A number has `spreads`; a category, or a number with two values, has `counts`. Groups are ordered as in Line."""

    variable: Variable
    missing: int  # rows of the table that lack it, and so are not in the cohort
    style: Literal["mean", "median", "counts"]
    spreads: tuple[Spread, ...]
    counts: tuple[tuple[str, tuple[int, int, int]], ...]
    test: Test | None  # None where no test is valid
    p: float | None
    difference: float | None  # standardised: with minus without; unsigned for more than two categories

    @property
    def lines(self) -> list[Line]:
        """The variable's own line, then one for each category."""
        caption = self.variable.caption
        if self.style == "counts":
            totals = np.sum([counts for _level, counts in self.counts], axis=0)
            lines = [Line(_("{variable}, n (%)").format(variable=caption), ("", "", ""))]
            for level, counts in self.counts:
                everyone, well, ill = (
                    f"{n:,} ({100 * n / total:.1f})" for n, total in zip(counts, totals, strict=True)
                )
                lines.append(Line(level, (everyone, well, ill)))
            return lines
        whole = self.spreads[0]
        scale = (whole.high - whole.low) or whole.sd or 1
        places = int(np.clip(2 - np.floor(np.log10(scale) + 0.5), 0, 12))
        if self.style == "mean":
            label = _("{variable}, mean (SD)")
            cells = [f"{s.mean:.{places}f} ({'–' if s.sd is None else f'{s.sd:.{places}f}'})" for s in self.spreads]
        else:
            label = _("{variable}, median [IQR]")
            cells = [f"{s.median:.{places}f} [{s.low:.{places}f}, {s.high:.{places}f}]" for s in self.spreads]
        return [Line(label.format(variable=caption), (cells[0], cells[1], cells[2]))]


@dataclass(frozen=True)
class Summary:
    sizes: tuple[int, int, int]  # everyone, without the disease, with it
    variables: tuple[VariableSummary, ...]


def summarise(cohort: Cohort) -> Summary:
    missing = dict(cohort.exclusions.missing)
    summaries = []
    for index, (variable, values) in enumerate(zip(cohort.variables, cohort.columns, strict=True)):
        checkpoint(index / len(cohort.variables))
        lacking = missing.get(variable.title, 0)
        if variable.levels:
            summaries.append(_of_category(variable, lacking, variable.levels, values, cohort.diseased))
        elif ((values == (low := values.min())) | (values == (high := values.max()))).all():
            levels = tuple(f"{value:.15g}" for value in sorted({low, high}))
            summaries.append(_of_category(variable, lacking, levels, (values > low).astype(np.intp), cohort.diseased))
        else:
            summaries.append(_of_number(variable, lacking, values, cohort.diseased))
    return Summary((len(cohort), len(cohort) - cohort.events, cohort.events), tuple(summaries))


def _spread(ordered: Floats) -> Spread:
    checkpoint()
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    low, median, high = (below + (above - below) * (places % 1)).tolist()
    return Spread(float(ordered.mean()), float(ordered.std(ddof=1)) if len(ordered) > 1 else None, median, low, high)


def _is_skewed(values: Floats, spread: Spread) -> bool:
    if not spread.sd:
        return True
    scores = (values - spread.mean) / spread.sd
    return abs(float(np.mean(scores * scores * scores))) > 1


def _of_number(variable: Variable, missing: int, values: Floats, diseased: Flags) -> VariableSummary:
    everyone, well, ill = np.sort(values), np.sort(values[~diseased]), np.sort(values[diseased])
    spreads = (_spread(everyone), _spread(well), _spread(ill))
    shift = spreads[2].mean - spreads[1].mean
    variances = np.array([spread.sd or 0 for spread in spreads[1:]]) ** 2
    sizes = np.array([len(well), len(ill)])
    difference = shift / sqrt(variances.mean()) if variances.any() and sizes.min() > 1 else None
    if _is_skewed(well, spreads[1]) or _is_skewed(ill, spreads[2]):
        p = _mann_whitney(everyone, well, ill)
        return VariableSummary(variable, missing, "median", spreads, (), "mann-whitney", p, difference)
    errors = variances / sizes
    freedom = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    p = float(2 * special.stdtr(freedom, -abs(shift) / sqrt(errors.sum())))
    return VariableSummary(variable, missing, "mean", spreads, (), "welch", p, difference)


def _mann_whitney(everyone: Floats, well: Floats, ill: Floats) -> float:
    """The normal approximation, corrected for ties and continuity. The arguments are sorted."""
    size, pairs = len(everyone), len(well) * len(ill)
    wins = (well.searchsorted(ill, "left").sum() + well.searchsorted(ill, "right").sum()) / 2
    checkpoint()
    ties = np.diff(np.flatnonzero(np.diff(everyone)), prepend=-1, append=size - 1).astype(float)
    variance = pairs / 12 * (size + 1 - (ties * (ties * ties - 1)).sum() / (size * (size - 1)))
    return min(1.0, float(2 * special.ndtr(-(abs(wins - pairs / 2) - 0.5) / sqrt(variance))))


def _of_category(
    variable: Variable, missing: int, levels: tuple[str, ...], codes: Values, diseased: Flags
) -> VariableSummary:
    table = np.bincount(2 * codes + diseased, minlength=2 * len(levels)).reshape(-1, 2)
    counts = tuple((level, (well + ill, well, ill)) for level, (well, ill) in zip(levels, table.tolist(), strict=True))
    table = table[table.any(axis=1)]
    if len(table) < 2:
        return VariableSummary(variable, missing, "counts", (), counts, None, None, None)
    test, p = _association(table)
    return VariableSummary(variable, missing, "counts", (), counts, test, p, _category_difference(table))


def _association(table: Values) -> tuple[Test | None, float | None]:
    """Fisher's test where a count below 5 is expected; if that is out of reach, Cochran's rule decides."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    if expected.min() < 5:
        if (p := _fisher(table)) is not None:
            return "fisher", p
        if expected.min() < 1 or np.mean(expected < 5) > 0.2:
            return None, None
    return "chi-squared", float(special.chdtrc(len(table) - 1, ((table - expected) ** 2 / expected).sum()))


def _fisher(table: Values) -> float | None:
    """The chance of all tables with these margins that are no likelier than this one; None if they are too many."""

    def log_ways(size: Values, chosen: Values) -> Floats:
        ways: Floats = special.gammaln(size + 1) - special.gammaln(chosen + 1) - special.gammaln(size - chosen + 1)
        return ways

    rarer = table[:, table.sum(axis=0).argmin()]
    sizes, events = np.sort(table.sum(axis=1)), rarer.sum()
    placed, ways = np.zeros(1, int), np.zeros(1)
    for size in sizes[:-1]:
        checkpoint()
        choices = np.arange(min(size, events) + 1)
        if len(placed) * len(choices) > _MOST_EXACT_STEPS:
            return None
        placed, ways = np.add.outer(placed, choices).ravel(), np.add.outer(ways, log_ways(size, choices)).ravel()
        placed, ways = placed[placed <= events], ways[placed <= events]
    fits = events - placed <= sizes[-1]
    ways = ways[fits] + log_ways(sizes[-1], np.arange(min(events, sizes[-1]) + 1))[events - placed[fits]]
    observed = log_ways(table.sum(axis=1), rarer).sum()
    return min(1.0, float(np.exp(ways[ways <= observed + 1e-7] - log_ways(sizes.sum(), events)).sum()))


def _category_difference(table: Values) -> float | None:
    """The Mahalanobis distance between the groups' shares, which for two categories is the usual difference."""
    if not table.all(axis=1).any():
        return None  # no category holds both groups, so the distance is infinite
    well, ill = (table / table.sum(axis=0))[1:].T
    covariance = (np.diag(well + ill) - np.outer(well, well) - np.outer(ill, ill)) / 2
    distance = sqrt((ill - well) @ np.linalg.solve(covariance, ill - well))
    return float(np.copysign(distance, ill[0] - well[0])) if len(table) == 2 else distance

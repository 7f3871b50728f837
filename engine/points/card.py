"""From a model's coefficients to a card of whole points. The final card and every resample's are made alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices, Values
from ..cohort.cohort import Cohort, Variable
from ..design.design import Design
from ..design.matrix import spread_sample
from ..design.terms import Factor, is_two_valued
from ..formulas.parsing import parse
from ..formulas.syntax import Call, Name, Number, band_names, unparse
from ..progress import checkpoint
from ..solvers.objective import logit, sigmoid
from ..solvers.recalibration import fit_line
from ..table.numbers import format_number
from ..workflow.joint import Joint
from ..workflow.selection import NothingSelected
from ..workflow.workflow import Lessons, Refit, Workflow
from .bands import Edges, band_of, round_edges

MOST_ROWS = 20_000  # a larger cohort's card comes from a sample of this size
VALUES_PER_BAND = 25  # over which a band's effect is averaged
COMPANIONS = 32  # patients over whom an effect is averaged where it depends on the other predictors
TOP_POINTS = range(3, 21)  # of the strongest item
GRAIN = 2.0**-32  # multiples of it add up exactly in any order, so that equal totals tie
FAITHFUL = 0.98  # the share of the banded logit's variance that must survive rounding


@dataclass(frozen=True)
class Item:
    position: int  # among the candidates
    points: tuple[int, ...]  # per band or level
    edges: Edges = ()  # a category has none
    lower_value: float | None = None  # of a number with just two values, whose only edge is the higher one

    def bands(self, values: Values) -> Indices:
        return band_of(values, self.edges) if self.edges else values

    def variable(self, source: Variable) -> Variable:
        """The item as a category, which is worked out from the source's own inputs."""
        if not self.edges:
            return source
        number = parse(source.formula).tree if source.formula else Name(source.name)
        if self.lower_value is None:
            cut = Call("cut", (number, *map(Number, self.edges)))
            levels, formula = band_names(cut), unparse(cut)
        else:
            levels, formula = (format_number(self.lower_value), format_number(self.edges[0])), unparse(number)
        return Variable(source.name, levels, source.label, source.unit, formula=formula)


@dataclass(frozen=True, eq=False)
class Card:
    """The logit is intercept + slope × total."""

    items: tuple[Item, ...]
    intercept: float
    slope: float = 0.0
    joint: Joint | None = None  # of the items' bands, if the patients had gaps

    def banded(self, candidates: Cohort) -> Cohort:
        variables = tuple(item.variable(candidates.variables[item.position]) for item in self.items)
        columns = tuple(item.bands(candidates.columns[item.position]) for item in self.items)
        return replace(candidates, variables=variables, columns=columns)

    def logits(self, candidates: Cohort) -> Floats:
        """A patient who lacks an item gets the mean risk over its likely bands, as under the full model."""
        if candidates.incomplete is None or not self.items:
            scored = (np.array(item.points)[item.bands(candidates.columns[item.position])] for item in self.items)
            return np.asarray(self.intercept + self.slope * sum(scored, np.zeros(len(candidates))))
        weights = {
            (Factor(place, "level", level),): self.slope * points
            for place, item in enumerate(self.items)
            for level, points in enumerate(item.points)
        }
        design = Design.unscaled(((), *weights), ((),) * len(self.items))
        model = Refit(list(range(len(self.items))), design, np.array([self.intercept, *weights.values()]), self.joint)
        return model.logits(self.banded(candidates))


@dataclass(frozen=True, eq=False)
class CardProcedure:
    """The whole workflow and then the card, for a `Resampler`."""

    workflow: Workflow
    bands: Mapping[str, Edges]

    def refit(self, sample: Cohort) -> Card | None:
        try:
            lessons = self.workflow.learn(sample, resample=True)
        except NothingSelected:
            return Card((), float(logit(sample.diseased.mean())))
        sound = lessons.estimate.converged and np.isfinite(lessons.estimate.theta).all()
        return make_card(lessons, self.bands) if sound else None


def make_card(lessons: Lessons, set_bands: Mapping[str, Edges]) -> Card:
    """`set_bands`, by predictor's name, stay as they are. The outcomes play no part beyond the model's own."""
    design, theta, cohort = lessons.estimate.design, lessons.estimate.theta, lessons.completions[0]
    sample = cohort.take(spread_sample(np.arange(len(cohort)), MOST_ROWS))
    items, effects = [], []
    for place, variable in enumerate(sample.variables):
        checkpoint()
        item, typical = _banding(place, variable, sample.columns[place], cohort.columns[place], set_bands)
        items.append(item)
        effects.append(_band_effects(design, theta, sample.columns, place, typical))
    bands = [item.bands(column) for item, column in zip(items, sample.columns, strict=True)]
    points = _whole_points(effects, bands)
    totals = np.sum([row[band] for row, band in zip(points, bands, strict=True)], axis=0)
    risks = sigmoid(theta @ design.encode(sample.columns))
    if not np.ptp(totals):
        return Card((), float(logit(risks.mean())))
    items = [replace(item, points=tuple(row.tolist())) for item, row in zip(items, points, strict=True) if row.any()]
    items = [item if sample.variables[item.position].name in set_bands else _merged(item) for item in items]
    card = Card(tuple(items), *_line(totals, risks))
    joint = Joint.of(card.banded(sample)) if lessons.completions.imputations else None
    placed = tuple(replace(item, position=lessons.positions[item.position]) for item in items)
    return replace(card, items=placed, joint=joint)


def _banding(
    place: int, variable: Variable, sampled: Values, whole: Values, set_bands: Mapping[str, Edges]
) -> tuple[Item, list[Values]]:
    """An item without its points, and values that stand for each of its bands."""
    if variable.levels:
        return Item(place, ()), list(np.arange(len(variable.levels))[:, None])
    if is_two_valued(whole):
        low, high = float(whole.min()), float(whole.max())
        return Item(place, (), (high,), low), [np.array([low]), np.array([high])]
    ordered = np.sort(sampled)
    edges = set_bands.get(variable.name) or round_edges(ordered) or (float(whole.max()),)
    members = np.split(ordered, band_of(ordered, edges).searchsorted(range(1, len(edges) + 1)))
    middles = (np.arange(VALUES_PER_BAND) + 0.5) / VALUES_PER_BAND
    # A resample can leave a band that was set by hand empty. Its edge then stands for it.
    typical = [
        band[(middles * len(band)).astype(np.intp)] if len(band) else np.array([edge])
        for band, edge in zip(members, (edges[0], *edges), strict=True)
    ]
    return Item(place, (), edges), typical


def _band_effects(
    design: Design, theta: Floats, columns: Sequence[Values], place: int, typical: list[Values]
) -> Floats:
    """How far each band's mean logit lies above the lowest band's, with the other predictors held."""
    interacts = any(len({factor.variable for factor in term}) > 1 for term in design.terms)
    companions = spread_sample(np.arange(len(columns[0])), COMPANIONS if interacts else 1)
    values = np.concatenate(typical)
    grid = [np.tile(column[companions], len(values)) for column in columns]
    grid[place] = values.repeat(len(companions))
    logits = (theta @ design.encode(grid)).reshape(len(values), -1).mean(axis=1)
    means = np.array([band.mean() for band in np.split(logits, np.cumsum([len(each) for each in typical[:-1]]))])
    return np.asarray(means - means.min())


def _whole_points(effects: list[Floats], bands: list[Indices]) -> list[Indices]:
    """The smallest numbers that are faithful to the effects."""
    strongest = max(row.max() for row in effects) or 1
    exact = np.sum([row[band] for row, band in zip(effects, bands, strict=True)], axis=0)
    for top in TOP_POINTS:
        points = [np.rint(row * top / strongest).astype(np.intp) for row in effects]
        totals = np.sum([row[band] for row, band in zip(points, bands, strict=True)], axis=0)
        if not np.ptp(exact) or (np.ptp(totals) and np.corrcoef(exact, totals)[0, 1] ** 2 >= FAITHFUL):
            break
    return points


def _merged(item: Item) -> Item:
    """Neighbouring bands with the same points become one."""
    if not item.edges:
        return item
    steps = [
        (edge, upper) for edge, (lower, upper) in zip(item.edges, pairwise(item.points), strict=True) if lower != upper
    ]
    edges, points = zip(*steps, strict=True)
    return replace(item, edges=edges, points=(item.points[0], *points))


def _line(totals: Indices, risks: Floats) -> tuple[float, float]:
    """Fitted to the model's risks, not to the outcomes, so that the model's shrinkage is kept."""
    values, group = np.unique(totals, return_inverse=True)
    weights = np.concatenate([np.bincount(group, risks), np.bincount(group, 1 - risks)])
    centre, width = totals.mean(), np.ptp(totals)
    scaled, outcomes = np.tile((values - centre) / width, 2), np.arange(len(weights)) < len(values)
    intercept, slope = fit_line(scaled[None], outcomes, weights[None] / weights.mean()).theta[0]
    line = np.rint(np.array([intercept - slope * centre / width, slope / width]) / GRAIN) * GRAIN
    return float(line[0]), float(line[1])

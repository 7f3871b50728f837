"""Drawing the values that patients lack, given those that they have. resources/templates/gaps.js does the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from ..arrays import Flags, Floats, Indices, Values
from ..cohort.gaps import gaps_of
from ..design.design import Design
from ..design.matrix import Matrix
from ..errors import Refusal
from ..i18n import _
from ..parallel import in_parallel
from ..solvers.objective import logit, sigmoid
from .joint import Joint, Margin, discrete_scores, numbers_at, owners_of, scores_of

BLOCK_CELLS = 2**18
# A patient is scored at the points of a Korobov lattice, so the result is the same every time and everywhere.
DRAWS = 101
LATTICE_STEP = 15
SPARE_STEP = 39  # turns a rank into another, for choosing among a category's rare levels


@dataclass(frozen=True, eq=False)
class Block:
    """Some incomplete rows, those that lack most first. A row has one slot for each score that it lacks."""

    rows: Indices
    slots: Values  # rows by slots: which score each holds; 0 beyond a row's last
    depths: list[int]  # per slot, how many rows have it
    # Each is a predictor, the rows here that lack it, and its first slot in each. The numbers' are strung together.
    numbers: tuple[Values, Values, Values]
    categories: list[tuple[int, Values, Values]]

    @property
    def used(self) -> Flags:
        return np.arange(len(self.rows))[:, None] < self.depths


def blocks_of(margins: Sequence[Margin], columns: Sequence[Values], cells_per_row: int) -> Iterator[Block]:
    owners, counts = owners_of(margins), np.zeros(len(columns[0]), np.intp)
    for margin, column in zip(margins, columns, strict=True):
        counts += margin.width * gaps_of(column)
    order, firsts = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)], owners.searchsorted(owners)
    discrete = discrete_scores(margins)
    while len(order):
        most = int(counts[order[0]])
        rows, order = np.split(order, [max(BLOCK_CELLS // max(most**2, len(owners), cells_per_row), 1)])
        lacking = np.array([gaps_of(column[rows]) for column in columns]).T[:, owners]
        slots = np.zeros((len(rows), most), np.int16)
        used = np.arange(most) < counts[rows, None]
        slots[used] = np.nonzero(lacking)[1]
        places = lacking.cumsum(axis=1, dtype=np.int16) - 1
        score, row = np.nonzero((lacking & ~discrete).T)
        numbers = owners[score].astype(np.int16), row.astype(np.int32), places[row, score]
        categories = [
            (int(owners[first]), own, places[own, first])
            for first in np.unique(firsts[discrete])
            if len(own := np.flatnonzero(lacking[:, first]).astype(np.int32))
        ]
        yield Block(rows, slots, used.sum(axis=0).tolist(), numbers, categories)


@cache
def normal_scores(count: int) -> Floats:
    """The middles of `count` equally likely stretches of the standard normal distribution."""
    return np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])


def draw_scores(joint: Joint, block: Block, known: Values, ranks: Indices, count: int) -> Floats:
    """Rows by slots by draws, given the rows' `known` scores. `ranks` below `count` stand for random numbers.

    Slots are drawn last to first, each given those before it. A level is chosen with the probability that is its
    score's conditional mean, unless another level of its category has been.
    """
    # Rows come last here, so that each step works on long runs of numbers.
    slots, used, ranks = block.slots.T.astype(np.intp, order="C"), block.used.T, ranks.transpose(1, 2, 0)
    centred = known - joint.mean[:, None]
    centred[slots[used], np.nonzero(used)[1]] = 0
    pull = -np.take_along_axis(joint.precision @ centred, slots, axis=0)
    root = _cholesky(joint.precision, slots, block.depths)
    for slot, depth in enumerate(block.depths):
        pull[slot, :depth] /= root[slot, slot, :depth]
        pull[slot + 1 :, :depth] -= root[slot, slot + 1 :, :depth] * pull[slot, :depth]

    owners = owners_of(joint.margins)
    discrete = discrete_scores(joint.margins)[slots] & used
    means, drawn = joint.mean[slots], np.zeros(ranks.shape)
    decided = np.full(ranks.shape[1:], -1)  # the category whose level was chosen last
    for slot, depth in reversed(list(enumerate(block.depths))):
        later = np.einsum("sr,sdr->dr", root[slot, slot + 1 :, :depth], drawn[slot + 1 :, :, :depth])
        expected, pivot = pull[slot, :depth] - later, root[slot, slot, :depth]
        drawn[slot, :, :depth] = (expected + normal_scores(count).take(ranks[slot, :, :depth])) / pivot
        if len(rows := np.flatnonzero(discrete[slot])):
            owner, mean = owners[slots[slot, rows]], means[slot, rows]
            chosen = (ranks[slot][:, rows] + 0.5) / count < mean + expected[:, rows] / pivot[rows]
            chosen &= decided[:, rows] != owner
            decided[:, rows], drawn[slot][:, rows] = np.where(chosen, owner, decided[:, rows]), chosen - mean
    drawn += means[:, None]
    return drawn.transpose(2, 0, 1)


def _cholesky(precision: Floats, slots: Indices, depths: list[int]) -> Floats:
    """Slots by slots by rows: for each row, the upper Cholesky factor of the precision among the scores that it lacks.

    LAPACK would pad every row to the longest, and take several times as long. Unused slots hold finite nonsense.
    """
    root = np.zeros((len(slots), *slots.shape))
    for slot, depth in enumerate(depths):
        own, above = slots[slot:, :depth], root[:slot, slot:, :depth]
        line = precision.take(own + own[0] * len(precision)) - np.einsum("sr,str->tr", above[:, 0], above)
        root[slot, slot:, :depth] = line / np.sqrt(line[0])
    return root


def values_of(joint: Joint, block: Block, known: Floats, scores: Floats, ranks: Indices, count: int) -> Floats:
    """Predictors by rows by draws: the `known` values, with each gap filled as the drawn scores say."""
    values = known[:, :, None].repeat(scores.shape[2], axis=2)
    positions, rows, slots = block.numbers
    values[positions, rows] = numbers_at(joint.margins, positions, scores[rows, slots].T).T
    for position, rows, first in block.categories:
        margin = joint.margins[position]
        others, shares = margin.unscored
        drawn = others[shares.searchsorted((ranks[rows, first] * SPARE_STEP % count + 0.5) / count)]
        for level in range(margin.width):
            drawn[scores[rows, first + level] > 0.5] = margin.values[level]
        values[position, rows] = drawn
    return values


def lattice_values(joint: Joint, block: Block, columns: Sequence[Values]) -> Floats:
    """Predictors by rows by `DRAWS`: what these patients' values might be, whatever their outcome."""
    known = np.array([column[block.rows] for column in columns], dtype=float)
    steps = np.array([pow(LATTICE_STEP, slot, DRAWS) for slot in range(len(block.depths))])
    ranks = np.broadcast_to((steps[:, None] * np.arange(DRAWS) + DRAWS // 2) % DRAWS, (*block.slots.shape, DRAWS))
    scores = draw_scores(joint, block, scores_of(joint.margins, list(known)), ranks, DRAWS)
    return values_of(joint, block, known, scores, ranks, DRAWS)


def terms_of(design: Design, values: Floats) -> Floats:
    """Terms by rows by draws."""
    return design.encode(list(values.reshape(len(values), -1))).reshape(-1, *values.shape[1:])


def logits_of_draws(design: Design, theta: Floats, values: Floats) -> Floats:
    """Rows by draws."""
    slopes = theta / design.term_scale
    expanded = design.expand(list(values.reshape(len(values), -1)))
    return np.asarray(slopes @ expanded - slopes @ design.term_centre).reshape(values.shape[1:])


def logit_of_mean_risk(logits: Floats) -> Floats:
    """Over the last axis."""
    return logit(sigmoid(logits).mean(axis=-1).clip(1e-300, 1 - 1e-16))


def required(joint: Joint | None) -> Joint:
    if joint is None:
        raise Refusal(_("This model cannot score a patient who lacks a value. One that is trained anew can."))
    return joint


def logits_despite_gaps(design: Design, theta: Floats, joint: Joint | None, columns: Sequence[Values]) -> Floats:
    """Every patient's logit. For one who lacks a value, it is that of the mean risk over what the value might be."""
    matrix = Matrix(design, columns)
    matrix.rest()
    logits = matrix.times(theta)
    if not any(gaps_of(column).any() for column in columns):
        return logits
    figures = required(joint)

    def score(block: Block) -> None:
        logits[block.rows] = logit_of_mean_risk(logits_of_draws(design, theta, lattice_values(figures, block, columns)))

    list(in_parallel(score, list(blocks_of(figures.margins, columns, DRAWS * len(theta)))))
    return logits

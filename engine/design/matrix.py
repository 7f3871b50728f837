"""The design matrix, worked through in cache-sized blocks of patients so that a large one is never held whole.

Products with a small result use `dot`: for those, `@` keeps the GIL and so idles the other cores.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from ..arrays import Flags, Floats, Indices, Values
from ..parallel import in_parallel
from ..progress import checkpoint
from .design import Design

BLOCK_CELLS = 2**19
BLOCK_ROWS = (2048, 2**15)  # fewest and most
SMALL_CELLS = 2**15  # up to here, plain products beat those that use symmetry
WORTH_SINGLE_PRECISION = 1e8  # multiplications
FAR_FROM_DEPENDENT = 1e-3  # the least eigenvalue, with each term scaled to 1: well above single precision's rounding
OUTLYING = 10  # in a standardised term
MOST_KEPT_CELLS = 2**24
MOST_CELLS_AT_REST = 2**21

Sums = tuple[Any, ...]


def row_blocks(rows: int, width: int) -> list[slice]:
    """One block, or an even number of equal ones, so that two cores finish together."""
    count = math.ceil(rows / min(max(BLOCK_CELLS // width, BLOCK_ROWS[0]), BLOCK_ROWS[1]))
    size = math.ceil(rows / (count + count % 2)) if count > 1 else max(rows, 1)
    return [slice(start, start + size) for start in range(0, rows, size)]


def sum_over(blocks: Sequence[slice], work: Callable[[slice], Sums]) -> Sums:
    """Add up each block's results, in an order that does not depend on the number of cores."""
    if len(blocks) == 1:
        return work(blocks[0])
    return reduce(lambda left, right: tuple(map(add, left, right, strict=True)), in_parallel(work, blocks))


class Matrix:
    def __init__(self, design: Design, columns: Sequence[Values]) -> None:
        self.design, self.columns = design, columns
        self.rows, self.width = len(columns[0]), len(design.terms)
        self.blocks = row_blocks(self.rows, self.width)
        self.small = len(self.blocks) == 1 and self.rows * self.width <= SMALL_CELLS
        self._keeps = self.rows * self.width <= MOST_KEPT_CELLS
        self._kept: dict[int, Floats] = {}
        self._gram: Floats | None = None
        self._pairs: dict[type, tuple[Values, Indices]] = {}

    def block(self, rows: slice) -> Floats:
        """Terms by patients, for one of `blocks`. Read it; do not change it."""
        block = self._kept.get(rows.start)
        if block is None:
            block = self.design.encode([column[rows] for column in self.columns])
            if self._keeps:
                self._kept[rows.start] = block
        return block

    def rest(self) -> None:
        """Stop keeping a large matrix's blocks: a finished fit lives long, and validation needs the room."""
        if self.rows * self.width > MOST_CELLS_AT_REST:
            self._keeps, self._kept = False, {}

    @contextmanager
    def awake(self) -> Iterator[None]:
        """Keep the blocks for a spell of work, even after `rest`."""
        self._keeps = self.rows * self.width <= MOST_KEPT_CELLS
        try:
            yield
        finally:
            self.rest()

    def total(self, work: Callable[[Floats, slice], Sums]) -> Sums:
        return sum_over(self.blocks, lambda rows: work(self.block(rows), rows))

    def times(self, theta: Floats) -> Floats:
        """Every patient's logit, for one vector of coefficients or for each of a batch."""
        return np.concatenate(list(in_parallel(lambda rows: theta @ self.block(rows), self.blocks)), axis=-1)

    def beyond(self, reach: float) -> Flags:
        """Which patients have a term further than this from zero."""

        def flags(rows: slice) -> Flags:
            block = self.block(rows)
            return np.asarray(((block > reach) | (block < -reach)).any(axis=0))

        return np.concatenate(list(in_parallel(flags, self.blocks)))

    def take(self, patients: Indices) -> Matrix:
        return Matrix(self.design, [column.take(patients) for column in self.columns])

    def at(self, patients: Indices) -> Floats:
        """Terms by patients, for a few of them."""
        if len(self.blocks) == 1:
            return self.block(self.blocks[0]).take(patients, axis=1)
        return self.design.encode([column.take(patients) for column in self.columns])

    def gram(self) -> Floats:
        """The mean of x xᵀ over patients. Read it; do not change it.

        For a large matrix whose terms are far from dependent, it is good to only about six digits.
        """
        if self._gram is None:
            large = self.rows > self.width and self.rows * self.width**2 > WORTH_SINGLE_PRECISION
            self._gram = self._single_precision_gram() if large else None
        if self._gram is None:
            self._gram = self.total(lambda block, _rows: (block.dot(block.T),))[0] / self.rows
        return self._gram

    def _single_precision_gram(self) -> Floats | None:
        def sums(block: Floats, _rows: slice) -> Sums:
            single = block.astype(np.float32)
            return (single.dot(single.T).astype(float),)

        try:
            with np.errstate(over="raise", invalid="raise"):
                gram: Floats = self.total(sums)[0] / self.rows
        except FloatingPointError:
            return None
        return gram if _far_from_dependent(gram) else None

    def weighted_grams(self, block: Floats, weights: Floats, single_precision: bool = False) -> Floats:
        """Σ w x xᵀ over a block's patients, for each row of non-negative weights.

        `single_precision` allows it to be good to only about six digits. See `suits_single_precision`.
        """
        if self.small:
            if len(weights) == 1:
                return np.asarray((block * weights).dot(block.T)[None])
            if self._pairs or 4 * len(weights) >= self.width:
                return self._from_pairs(block, weights, np.float32 if single_precision else np.float64)
        grams = np.empty((len(weights), self.width, self.width))
        for gram, root in zip(grams, np.sqrt(weights), strict=True):
            checkpoint()
            scaled = block * root
            np.dot(scaled, scaled.T, out=gram)
        return grams

    def suits_single_precision(self) -> bool:
        """Whether the terms are far from dependent, with no outlier that could make them so by its weight alone."""
        return _far_from_dependent(self.gram()) and not self.beyond(OUTLYING).any()

    def _from_pairs(self, block: Floats, weights: Floats, precision: type) -> Floats:
        """With the products of every two terms at hand, a whole batch takes one matrix product."""
        if precision not in self._pairs:
            first, second = np.triu_indices(self.width)
            place = np.empty((self.width, self.width), dtype=np.intp)
            place[first, second] = place[second, first] = np.arange(len(first))
            terms: Values = block.astype(precision)
            self._pairs[precision] = terms[first] * terms[second], place
        products, place = self._pairs[precision]
        return np.asarray(products.dot(weights.T.astype(precision)).T, dtype=float, order="C").take(place, axis=1)


def _far_from_dependent(gram: Floats) -> bool:
    try:
        np.linalg.cholesky(gram - FAR_FROM_DEPENDENT * np.diag(gram.diagonal()))
    except np.linalg.LinAlgError:
        return False
    return True


def spread_sample(patients: Indices, size: int) -> Indices:
    """At most `size` of them, one from each of as many equal stretches: fair to sorted and to alternating rows."""
    if len(patients) <= size:
        return patients
    edges = np.linspace(0, len(patients), size + 1).astype(np.intp)
    chosen: Indices = edges[:-1] + (np.random.default_rng(0).random(size) * np.diff(edges)).astype(np.intp)
    return patients.take(chosen)


def pilot_sample(diseased: Flags, width: int, remarkable: Flags | None = None) -> tuple[Indices, Floats] | None:
    """A small weighted stand-in for a large cohort; None if it would save little.

    A rare outcome's cases and the `remarkable` patients are sampled apart, so that enough of them are in it.
    """
    size = max(len(diseased) // 16, 250 * width, 4000)
    if 4 * size > len(diseased):
        return None
    strata = [diseased, ~diseased]
    if remarkable is not None:
        strata = [remarkable, *(stratum & ~remarkable for stratum in strata)]
    groups = [group for stratum in strata if len(group := np.flatnonzero(stratum))]
    samples, weights = [], []
    for done, group in enumerate(sorted(groups, key=len)):
        sample = spread_sample(group, size // (len(groups) - done))
        samples.append(sample)
        weights.append(np.full(len(sample), len(group) / len(sample)))
        size -= len(sample)
    return np.concatenate(samples), np.concatenate(weights)

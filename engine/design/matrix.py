"""The design matrix, worked through in cache-sized blocks of patients so that a large one is never held whole."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ..arrays import Flags, Floats, Indices, Values
from ..parallel import in_parallel
from ..progress import checkpoint
from .design import Design

BLOCK_CELLS = 2**17
FEWEST_BLOCK_ROWS = 2048
BLOCKS_PER_TASK = 4
MOST_KEPT_CELLS = 2**24

Sums = tuple[Any, ...]


def row_blocks(rows: int, width: int) -> list[slice]:
    size = max(BLOCK_CELLS // width, FEWEST_BLOCK_ROWS)
    return [slice(start, start + size) for start in range(0, rows, size)]


def sum_over(blocks: Sequence[slice], work: Callable[[slice], Sums]) -> Sums:
    """Add up each block's results, in an order that does not depend on the number of cores."""

    def add(parts: Iterable[Sums]) -> Sums:
        return reduce(lambda left, right: tuple(a + b for a, b in zip(left, right, strict=True)), parts)

    def checked(rows: slice) -> Sums:
        checkpoint()
        return work(rows)

    if len(blocks) == 1:
        return work(blocks[0])
    tasks = [blocks[start : start + BLOCKS_PER_TASK] for start in range(0, len(blocks), BLOCKS_PER_TASK)]
    return add(in_parallel(lambda task: add(map(checked, task)), tasks))


class Matrix:
    def __init__(self, design: Design, columns: Sequence[Values]) -> None:
        self.design, self.columns = design, columns
        self.rows, self.width = len(columns[0]), len(design.terms)
        self.blocks = row_blocks(self.rows, self.width)
        self._kept: dict[int, Floats] = {}
        self._pairs: tuple[Floats, Indices] | None = None

    def block(self, rows: slice) -> Floats:
        """Terms by patients, for one of `blocks`. Read it; do not change it."""
        block = self._kept.get(rows.start)
        if block is None:
            block = self.design.encode([column[rows] for column in self.columns])
            if self.rows * self.width <= MOST_KEPT_CELLS:
                self._kept[rows.start] = block
        return block

    def total(self, work: Callable[[Floats, slice], Sums]) -> Sums:
        return sum_over(self.blocks, lambda rows: work(self.block(rows), rows))

    def times(self, theta: Floats) -> Floats:
        """Every patient's logit, for one vector of coefficients or for each of a batch."""
        return np.concatenate(list(in_parallel(lambda rows: theta @ self.block(rows), self.blocks)), axis=-1)

    def take(self, patients: Indices) -> "Matrix":
        return Matrix(self.design, [column[patients] for column in self.columns])

    def gram(self) -> Floats:
        """The mean of x xᵀ over patients."""
        gram: Floats = self.total(lambda block, _rows: (block @ block.T,))[0] / self.rows
        return gram

    def weighted_grams(self, block: Floats, weights: Floats) -> Floats:
        """Σ w x xᵀ over a block's patients, for each row of non-negative weights."""
        if len(self.blocks) == 1 and 2 * len(weights) >= self.width and len(weights) > 1 and block.size <= 2**15:
            return self._from_pairs(block, weights)
        grams = np.empty((len(weights), self.width, self.width))
        for gram, root in zip(grams, np.sqrt(weights), strict=True):
            scaled = block * root
            np.matmul(scaled, scaled.T, out=gram)
        return grams

    def _from_pairs(self, block: Floats, weights: Floats) -> Floats:
        """With the products of every two terms at hand, a whole batch takes one matrix product."""
        if self._pairs is None:
            first, second = np.triu_indices(self.width)
            place = np.empty((self.width, self.width), dtype=np.intp)
            place[first, second] = place[second, first] = np.arange(len(first))
            self._pairs = (block[first] * block[second]).T, place
        products, place = self._pairs
        return (weights @ products).take(place, axis=1)


def spread_sample(patients: Indices, size: int) -> Indices:
    """At most `size` of them, one from each of as many equal stretches: fair to sorted and to alternating rows."""
    if len(patients) <= size:
        return patients
    edges = np.linspace(0, len(patients), size + 1).astype(np.intp)
    return patients[edges[:-1] + (np.random.default_rng(0).random(size) * np.diff(edges)).astype(np.intp)]


def pilot_sample(diseased: Flags, width: int) -> tuple[Indices, Floats] | None:
    """A small weighted stand-in for a large cohort that keeps a rare outcome's cases; None if it would save little."""
    size = max(len(diseased) // 16, 250 * width, 4000)
    if 4 * size > len(diseased):
        return None
    groups = [np.flatnonzero(diseased), np.flatnonzero(~diseased)]
    rarer = min(size // 2, *map(len, groups))
    samples = [spread_sample(group, rarer if 2 * len(group) <= len(diseased) else size - rarer) for group in groups]
    weights = [np.full(len(sample), len(group) / len(sample)) for group, sample in zip(groups, samples, strict=True)]
    return np.concatenate(samples), np.concatenate(weights)

"""What a design learns from the training rows: centres, scales, and which terms add nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Values
from ..cohort.cohort import Cohort
from .design import Design
from .matrix import Matrix, Sums, pilot_sample, row_blocks, sum_over
from .terms import Knots, Term

# A term is redundant when the terms before it explain all but this share of its variance.
UNEXPLAINED = 1e-10
REMARKABLE = 7  # standard deviations


@dataclass(frozen=True, eq=False)
class Learnt:
    matrix: Matrix  # standardised, without the redundant terms
    constant: tuple[Term, ...]
    collinear: tuple[Term, ...]
    pilot: tuple[Matrix, Flags, Floats] | None  # a large cohort's stand-in: its terms, outcomes and weights
    start: Floats | None = None  # coefficients that are nearly right, (1, terms)


def learn_design(cohort: Cohort, terms: tuple[Term, ...], knots: Knots, penalised: bool) -> Learnt:
    """A penalty copes with dependent terms, so under one only whole redundant columns are set aside."""
    design, varies = _standardised(cohort, Design.unscaled(terms, knots))
    constant = tuple(term for term, keep in zip(terms, varies, strict=True) if not keep)
    if constant:
        design = design.keeping(varies)
    learnt = _assemble(cohort, design, constant, ())

    examined = design.products.count(False) if penalised else len(design.terms)
    if penalised and examined >= len(cohort):
        return learnt
    # Terms that are independent in some of the rows are independent in all of them.
    if learnt.pilot and _independent(learnt.pilot[0].gram(), examined).all():
        return learnt
    kept = _independent(learnt.matrix.gram(), examined)
    if kept.all():
        return learnt
    collinear = tuple(term for term, keep in zip(design.terms, kept, strict=True) if not keep)
    return _assemble(cohort, design.keeping(kept), constant, collinear)


def _assemble(cohort: Cohort, design: Design, constant: tuple[Term, ...], collinear: tuple[Term, ...]) -> Learnt:
    matrix = Matrix(design, cohort.columns)
    pilot = _pilot(matrix, cohort.diseased)
    # A rare category or a heavy tail shows in the sample as an extreme value, or as too little variance.
    if pilot and (pilot[0].beyond(REMARKABLE).any() or pilot[0].gram().diagonal().min() < 0.7):
        pilot = _pilot(matrix, cohort.diseased, matrix.beyond(REMARKABLE))
    return Learnt(matrix, constant, collinear, pilot)


def _pilot(matrix: Matrix, diseased: Flags, remarkable: Flags | None = None) -> tuple[Matrix, Flags, Floats] | None:
    sample = pilot_sample(diseased, matrix.width, remarkable)
    return (matrix.take(sample[0]), diseased[sample[0]], sample[1]) if sample else None


def _standardised(cohort: Cohort, design: Design) -> tuple[Design, Flags]:
    if any(design.products):
        mean, deviation = _moments(cohort.columns, lambda part: np.array(part, dtype=float), len(cohort.columns))
        number = np.array([not variable.levels for variable in cohort.variables])
        # An infinite scale makes a constant's products exactly zero, rather than rounding noise.
        scale = np.where(deviation > 0, deviation, np.inf)
        design = replace(design, centre=np.where(number, mean, 0), scale=np.where(number, scale, 1))
    mean, deviation = _moments(cohort.columns, design.expand, len(design.terms))
    mean[0], deviation[0] = 0, 1
    return replace(design, term_centre=mean, term_scale=deviation), deviation > 0


def _moments(
    columns: Sequence[Values], expand: Callable[[Sequence[Values]], Floats], width: int
) -> tuple[Floats, Floats]:
    """Means and population SDs, measured from the first patient so that a constant's SD is exactly zero."""
    count = len(columns[0])
    origin = expand([column[:1] for column in columns])

    def sums(rows: slice) -> Sums:
        block = expand([column[rows] for column in columns])
        block -= origin
        return block.sum(axis=1), np.vecdot(block, block)

    first, second = (total / count for total in sum_over(row_blocks(count, width), sums))
    mean, deviation = origin[:, 0] + first, np.sqrt(np.maximum(second - first**2, 0))
    deviation[deviation <= 1e-13 * np.abs(mean)] = 0
    return mean, deviation


def well_determined(grams: Floats) -> Flags:
    """For each matrix of a batch, whether every term is clearly independent of the others."""
    diagonal = np.diagonal(grams, axis1=-2, axis2=-1)
    padded = grams + (UNEXPLAINED / 10 * diagonal + 1e-300)[..., None] * np.eye(grams.shape[-1])
    pivots = np.diagonal(np.linalg.cholesky(padded), axis1=-2, axis2=-1)
    return np.asarray((pivots**2 > 1e4 * UNEXPLAINED * diagonal).all(axis=-1))


def _independent(gram: Floats, examined: int) -> Flags:
    """Which terms to keep, preferring earlier ones; only the first `examined` can be dropped."""
    kept = np.ones(len(gram), dtype=bool)
    rest = gram[:examined, :examined].copy()
    if well_determined(rest):
        return kept
    for term in range(examined):
        if rest[term, term] <= UNEXPLAINED * gram[term, term]:
            kept[term] = False
        else:
            later = slice(term + 1, None)
            rest[later, later] -= np.outer(rest[later, term], rest[term, later] / rest[term, term])
    return kept

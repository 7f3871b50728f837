"""Seeded, stratified divisions of the patients."""

import numpy as np

from ..arrays import Flags, Indices
from ..progress import checkpoint


def stratified_folds(diseased: Flags, count: int, random: np.random.Generator) -> Indices:
    """Each patient's fold. Folds differ by at most one in size, and in their number of each outcome."""
    checkpoint()
    dealt = np.concatenate([random.permutation(np.flatnonzero(group)) for group in (diseased, ~diseased)])
    checkpoint()
    folds = np.empty(len(diseased), dtype=np.intp)
    folds[dealt] = np.arange(len(diseased)) % count
    return folds


def stratified_holdout(diseased: Flags, share: float, random: np.random.Generator) -> Flags:
    """Which patients are held out. Both sides get both outcomes, given two patients with each."""
    cases, controls = np.flatnonzero(diseased), np.flatnonzero(~diseased)
    held_cases = round(share * len(cases))
    held = np.zeros(len(diseased), dtype=bool)
    for group, wanted in ((cases, held_cases), (controls, round(share * len(diseased)) - held_cases)):
        held[random.choice(group, min(max(wanted, 1), len(group) - 1), replace=False)] = True
    return held

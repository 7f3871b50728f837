"""Ways of dividing a cohort into rows to learn from and rows to test on. Each keeps a patient's rows together."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..cohort.cohort import Cohort
from ..solvers.folds import stratified_holdout
from ..workflow.folds import patient_folds, patients_of


class Partitions(ABC):
    """In each of `repeats` rounds, each of `folds` folds is held out once. Resamples are numbered in that order."""

    folds: int
    repeats: int

    @abstractmethod
    def fold_of(self, repeat: int) -> Indices:
        """Each row's fold in one round, or -1 for a row that is never held out."""

    def weights(self, members: range) -> Floats:
        """Per resample and row: 1 to learn from it, 0 to hold it out."""
        rounds = {repeat: self.fold_of(repeat) for repeat in {member // self.folds for member in members}}
        return np.array([rounds[member // self.folds] != member % self.folds for member in members], dtype=float)


@dataclass(frozen=True, eq=False)
class RepeatedFolds(Partitions):
    cohort: Cohort
    folds: int
    repeats: int
    seed: int

    def fold_of(self, repeat: int) -> Indices:
        return patient_folds(self.cohort, self.folds, np.random.default_rng([self.seed, repeat]))


@dataclass(frozen=True, eq=False)
class SingleSplit(Partitions):
    cohort: Cohort
    share: float
    seed: int
    folds = repeats = 1

    def fold_of(self, repeat: int) -> Indices:
        patient_of, diseased = patients_of(self.cohort)
        return np.where(stratified_holdout(diseased, self.share, np.random.default_rng(self.seed)), 0, -1)[patient_of]


class LeaveOneGroupOut(Partitions):
    def __init__(self, groups: Indices) -> None:
        """`groups` numbers each row's group, such as its centre, from 0."""
        self.groups, self.folds, self.repeats = groups, int(groups.max()) + 1, 1

    def fold_of(self, repeat: int) -> Indices:
        return self.groups


class Bootstrap:
    def __init__(self, cohort: Cohort, count: int, seed: int) -> None:
        self.count, self.seed = count, seed
        self._patient_of, diseased = patients_of(cohort)
        self._patients = len(diseased)

    def weights(self, members: range) -> Floats:
        """Per resample and row: how often its patient is drawn. A batch is seeded by its first member."""
        random, patients = np.random.default_rng([self.seed, members[0]]), self._patients
        draws = random.integers(patients, size=(len(members), patients)) + patients * np.arange(len(members))[:, None]
        counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        return counts if patients == len(self._patient_of) else counts.take(self._patient_of, axis=1)

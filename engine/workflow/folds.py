"""Folds that keep all of a patient's rows together: repeated visits, and copies in a bootstrap sample."""

import numpy as np

from ..arrays import Flags, Indices
from ..cohort.cohort import Cohort
from ..solvers.folds import stratified_folds


def patients_of(cohort: Cohort) -> tuple[Indices, Flags]:
    """Each row's patient, numbered from 0, and whether each patient ever has the outcome."""
    ids = cohort.patient_ids
    if (ids[1:] > ids[:-1]).all():
        return np.arange(len(ids)), cohort.diseased
    patient_of = np.unique(ids, return_inverse=True)[1]
    return patient_of, np.bincount(patient_of, cohort.diseased) > 0


def clusters_of(cohort: Cohort) -> Indices | None:
    """Each row's patient if some have several rows, and otherwise None."""
    return patients_of(cohort)[0] if cohort.clustered else None


def patient_folds(cohort: Cohort, count: int, random: np.random.Generator) -> Indices:
    """Each row's fold, stratified by outcome. There are fewer folds than `count` if there are fewer patients."""
    patient_of, diseased = patients_of(cohort)
    return stratified_folds(diseased, min(count, len(diseased)), random)[patient_of]

"""Synthetic cohorts with missing values."""

from dataclasses import replace

import numpy as np

from benchmarks.simulation_gaps import STRAIGHT, Scenario
from engine.cohort.gaps import rows_with_gaps
from engine.workflow.recipe import Recipe


def gapped(rows=300, missing=0.2, seed=0):
    """Age is complete; a, b, skewed, smoker (0 or 1) and stage (three levels) have gaps."""
    scenario, random = Scenario("", rows, missing, STRAIGHT, Recipe()), np.random.default_rng(seed)
    return scenario.with_gaps(scenario.draw(rows, random)[0], random)


def flagged(cohort):
    return replace(cohort, incomplete=rows_with_gaps(cohort.columns))

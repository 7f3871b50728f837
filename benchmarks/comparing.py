"""python -m benchmarks.comparing [COHORTS] counts how often one model is called better, where the truth is known."""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from engine import api
from engine.study.rivals import against


@dataclass(frozen=True)
class Scenario:
    name: str
    slopes: tuple[float, ...]  # of the first predictors; the others are noise
    this: range
    rival: range
    false: tuple[str, ...]  # the sides that it would be wrong to call better
    ridge: float | None = None


SCENARIOS = (
    Scenario("Twenty noise predictors added", (1, 1), range(22), range(2), ("this",)),
    Scenario("One noise predictor added", (1, 1), range(3), range(2), ("this",)),
    Scenario("Five added to a ridge model", (1, 1), range(7), range(2), ("this",), 5),
    Scenario("Two equally good models", (0.7,) * 4, range(2), range(2, 4), ("this", "rival")),
    Scenario("Two equally weak models", (0.3,) * 4, range(2), range(2, 4), ("this", "rival")),
    Scenario("Two models of pure noise", (), range(3), range(3, 6), ("this", "rival")),
    Scenario("A real predictor added (a true gain)", (1, 0.7), range(2), range(1), ("rival",)),
)
SIZES = (100, 500)


def verdicts(scenario: Scenario, rows: int, cohorts: int, repeats: int = 10) -> Counter[str | None]:
    random, counts = np.random.default_rng([1, rows]), Counter[str | None]()
    for _cohort in range(cohorts):
        x = random.normal(size=(rows, max(scenario.this.stop, scenario.rival.stop)))
        risk = expit(x[:, : len(scenario.slopes)] @ np.array(scenario.slopes) - 1)
        frame = pd.DataFrame(x).add_prefix("x").assign(y=(random.random(rows) < risk).astype(int))
        this, rival = ([f"x{position}" for position in side] for side in (scenario.this, scenario.rival))
        model = api.train(frame, predictors=this, against=rival, lambda_=scenario.ridge, repeats=repeats, as_is="all")
        result = against.of(model.analysis)
        assert result
        counts[result.better] += 1
    return counts


def main(cohorts: int) -> None:
    print("| Called better: falsely / truly | " + " | ".join(f"{rows:,} patients" for rows in SIZES) + " |")
    print("|---" * (1 + len(SIZES)) + "|")
    for scenario in SCENARIOS:
        cells = []
        for rows in SIZES:
            counts = verdicts(scenario, rows, cohorts)
            false = sum(counts[side] for side in scenario.false)
            cells.append(f"{false / cohorts:.0%} / {(cohorts - counts[None] - false) / cohorts:.0%}")
        print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 150)

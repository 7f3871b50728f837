"""python -m benchmarks.simulation checks, on seeded cohorts with a known truth, that the defaults are honest."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.simulation_cohorts import Scenario, Trial, patient_coverage, trials
from engine.evaluation.scheme import Scheme
from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
from engine.workflow.workflow import Workflow

# Patients, predictors, prevalence and the true model's AUC.
SCENARIOS = [
    Scenario(80, 2, 0.5, 0.9),
    Scenario(80, 5, 0.3, 0.7),
    Scenario(100, 20, 0.5, 0.5),
    Scenario(100, 10, 0.2, 0.8),
    Scenario(150, 25, 0.3, 0.75),
    Scenario(200, 5, 0.05, 0.8),
    Scenario(200, 3, 0.5, 0.6),
    Scenario(300, 10, 0.3, 0.5),
    Scenario(300, 6, 0.3, 0.85),
    Scenario(500, 25, 0.15, 0.7),
    Scenario(500, 6, 0.5, 0.75),
    Scenario(1000, 12, 0.05, 0.8),
    Scenario(1000, 4, 0.2, 0.7),
    Scenario(1000, 10, 0.35, 0.9),
    Scenario(2000, 25, 0.2, 0.8),
    Scenario(2000, 2, 0.05, 0.75),
    Scenario(2000, 8, 0.5, 0.7),
]
CURVED = [Scenario(rows, width, 0.3, 0.75, bend=0.5) for rows, width in ((200, 3), (500, 10), (1000, 4), (2000, 25))]
SEPARATED = [Scenario(80, 25, 0.3, 0.9), Scenario(100, 12, 0.1, 0.9)]
WEAK = Scenario(100, 10, 0.4, 0.7)
ORDINARY = Scenario(100, 6, 0.3, 0.78)
COHORTS = 200


@dataclass(frozen=True)
class Summary:
    trials: Sequence[Trial]

    @property
    def bias(self) -> float:
        return float(np.mean([trial.validated.value - trial.auc for trial in self.trials]))

    @property
    def coverage(self) -> float:
        return float(np.mean([trial.validated.low <= trial.auc <= trial.validated.high for trial in self.trials]))

    def auc_cells(self) -> str:
        error = np.std([trial.validated.value - trial.auc for trial in self.trials]) / np.sqrt(len(self.trials))
        return f"{self.bias:+z.3f} ± {error:.3f} | {self.coverage:.1%}"


def share(flags: Sequence[bool]) -> str:
    return f"{np.mean(flags):.1%} of {len(flags):,}" if flags else "none"


def auc_table(cohorts: int, everything: list[Trial]) -> Iterator[str]:
    """Its trials are added to `everything`."""
    yield "| Patients | Predictors | Prevalence | True AUC | Bias | Coverage | Believed |"
    yield "|---|---|---|---|---|---|---|"
    for scenario in SCENARIOS:
        results = trials(scenario, cohorts)
        everything += results
        setting = f"{scenario.rows:,} | {scenario.width} | {scenario.prevalence:.0%} | {scenario.auc}"
        yield f"| {setting} | {Summary(results).auc_cells()} | {np.mean([trial.believed for trial in results]):.0%} |"
    yield f"| All | | | | {Summary(everything).auc_cells()} | |"


def verdict_table(cohorts: int, straight: list[Trial]) -> Iterator[str]:
    curved = [trial for scenario in CURVED for trial in trials(scenario, cohorts // 4)]
    separated = [trial for scenario in SEPARATED for trial in trials(scenario, cohorts // 20) if trial.separated]
    rows = {
        "Believed, but wrong": [not trial.sound for trial in straight if trial.believed],
        "Sound models that are believed": [trial.believed for trial in straight if trial.sound],
        "“Enough patients”, but a true slope below 0.8": [trial.slope < 0.8 for trial in straight if trial.enough],
        "The slope's interval holds the true slope": [
            trial.validated_slope.low <= trial.slope <= trial.validated_slope.high for trial in straight
        ],
        "A curve is named where there is none": [bool(trial.curved) for trial in straight],
        "A U-shaped effect is named": ["x0" in trial.curved for trial in curved],
        "A model that misses a U-shaped effect is believed": [trial.believed for trial in curved],
        "A separated model is believed": [trial.believed for trial in separated],
    }
    yield "| Verdict | Share of cohorts |\n|---|---|"
    yield from (f"| {claim} | {share(flags)} |" for claim, flags in rows.items())


def other_workflows(cohorts: int) -> Iterator[str]:
    once, screen = Scheme("folds", repeats=1), Selection(("univariable",), p=0.2)
    noise = Scenario(100, 20, 0.5, 0.5)
    cases = {
        "Ridge, λ tuned, one round": (WEAK, Workflow(Recipe(penalty="ridge")), once),
        "Lasso, λ tuned, one round": (WEAK, Workflow(Recipe(penalty="lasso")), once),
        "Univariable screen of noise, one round": (noise, Workflow(selection=screen), once),
        "A tenth of the values imputed, one round": (replace(WEAK, width=4, missing=0.1), Workflow(), once),
        "Optimism bootstrap": (WEAK, Workflow(), Scheme(resamples=200)),
        "Optimism bootstrap, noise": (noise, Workflow(), Scheme(resamples=200)),
    }
    yield "| Workflow, 100 patients | Bias | Coverage |\n|---|---|---|"
    for name, (scenario, workflow, scheme) in cases.items():
        count = 5 * cohorts if workflow.selection.chain else cohorts // 2  # the AUC of noise varies most
        yield f"| {name} | {Summary(trials(scenario, count, workflow, scheme)).auc_cells()} |"


def patient_table(cohorts: int) -> Iterator[str]:
    yield "| Patient intervals | 100 patients | 500 patients |\n|---|---|---|"
    for penalty in ("none", "firth", "ridge", "lasso"):
        workflow = Workflow(Recipe(penalty=penalty))
        shares = [patient_coverage(replace(ORDINARY, rows=rows), 4 * cohorts, workflow) for rows in (100, 500)]
        cells = (f"{100 * each.mean():.1f} ± {100 * each.std() / np.sqrt(len(each)):.1f}%" for each in shares)
        yield f"| {workflow.recipe.method} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=COHORTS, help="per scenario; more give finer figures")
    cohorts: int = parser.parse_args().cohorts
    straight: list[Trial] = []
    tables = (
        auc_table(cohorts, straight),
        verdict_table(cohorts, straight),
        other_workflows(cohorts),
        patient_table(cohorts),
    )
    for table in tables:
        for line in table:
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()

"""Results as plain lists and dictionaries, under the names that JSON output and the Python API share."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from .design.terms import term_name
from .evaluation.performance import AT_CUTOFF, THRESHOLDS, Assessment, Performance
from .explain.effects import Effect
from .model.findings import Finding
from .model.inference import ChiSquare, LogOdds, coefficients, fit_statistics
from .model.model import Model

Record = dict[str, Any]


def coefficient_records(model: Model) -> list[Record]:
    """Terms are named as in the file, whatever the language."""
    names = [variable.name for variable in model.variables]
    return [
        {"term": term_name(term, model.variables, names) if term else "Intercept", **_odds(odds)}
        for term, odds in coefficients(model).items()
    ]


def odds_ratio_records(effects: Sequence[Effect]) -> list[Record]:
    return [
        {
            "predictor": effect.variable.name,
            "change": effect.describe(contrast),
            **_odds(contrast.multivariable),
            **{
                f"univariable_{key}": value
                for key, value in _odds(contrast.univariable or LogOdds(float("nan"))).items()
            },
            "vif": contrast.vif,
            "within": [{"where": stratum.text, **_odds(stratum.odds)} for stratum in contrast.within],
            "overall_p": effect.overall and effect.overall.p,
            "non_linearity_p": effect.non_linearity and effect.non_linearity.p,
        }
        for effect in effects
        for contrast in effect.contrasts
    ]


def fit_record(model: Model) -> Record:
    statistics = fit_statistics(model)
    return {
        "likelihood_ratio": chi_square_record(statistics.likelihood_ratio),
        "aic": statistics.aic,
        "nagelkerke": statistics.nagelkerke,
    }


def performance_record(performance: Performance) -> Record:
    confusion = performance.confusion
    intervals = {name: getattr(confusion, name)._asdict() for name in (*AT_CUTOFF, "positive_ratio", "negative_ratio")}
    cells = {name: count for name, count in asdict(confusion).items() if name != "rows_per_patient"}
    calls = {"baseline_accuracy": confusion.baseline_accuracy, "confusion": cells, "intervals": intervals}
    return {**performance.figures, **calls}


def net_benefit_records(assessment: Assessment) -> list[Record]:
    """Under the bootstrap, `model` is apparent and `corrected` stands beside it."""
    decision = assessment.decision
    columns = {"threshold": THRESHOLDS, "model": decision.model, "all": decision.treat_all}
    if decision.apparent is not None:
        columns |= {"model": decision.apparent, "corrected": decision.model}
    return [{name: float(values[row]) for name, values in columns.items()} for row in range(len(THRESHOLDS))]


def chi_square_record(test: ChiSquare | None) -> Record | None:
    return None if test is None else {"statistic": test.statistic, "df": test.freedom, "p": test.p}


def finding_records(findings: Iterable[Finding]) -> list[Record]:
    return [asdict(finding) for finding in findings]


def _odds(odds: LogOdds) -> Record:
    return {name: getattr(odds, name) for name in ("estimate", "se", "p", "odds_ratio", "low", "high")}

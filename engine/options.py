"""The options of the command line and the Python API, applied to a table and its settings."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from .analysis import Settings
from .cohort.building import build_cohort
from .errors import Refusal
from .evaluation.performance import with_cutoff
from .evaluation.scheme import Scheme, affordable_repeats
from .i18n import _
from .model.findings import Finding
from .model.fitting import Fit, fit
from .model.recipe import CutoffRule, Penalty, Recipe, Solver
from .table.choices import Choices, choose
from .table.numbers import Censoring, parse_number
from .table.questions import set_aside_columns
from .table.table import Table

Several = str | int | Iterable[str | int]  # one, a list, or a text with commas


class Options(TypedDict, total=False):
    """A column is given by its name or its position from 1. None is the same as leaving an option out."""

    outcome: str | int | None
    positive: Several | None
    predictors: Several | None
    categorical: Several | None
    reference: Mapping[str, str] | None  # a category's reference level
    missing: Several | None
    censored: Censoring | None
    degree: int | None
    spline: Several | None
    interaction: Several | None  # each as "A:B"
    penalty: Penalty | None
    lambda_: float | str | None  # a number or "auto"
    standardize: bool | None
    solver: Solver | None
    alpha: float | None
    iterations: int | None
    stop_below: float | None
    cutoff: float | str | None  # a probability or "youden"
    sensitivity: float | None  # set the cut-off to reach it
    step: Mapping[str, float] | None  # the rise that a number's odds ratio is for
    note: str | None
    bootstrap: int | None
    folds: int | None
    repeats: int | None
    holdout: float | None
    seed: int | None
    r_squared: float | None


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    settings: Settings
    fit: Fit

    @property
    def column_findings(self) -> list[Finding]:
        return [Finding("column_not_used", aside.message) for aside in set_aside_columns(self.table)]


def study(table: Table, options: Options, settings: Settings | None = None) -> Study:
    """Fit a model as the options say. They override a project's own `settings`."""
    table, settings = with_columns_chosen(table, options), settings or Settings()
    recipe, rule = _recipe(table, options, settings.recipe), _cutoff_rule(options) or settings.cutoff_rule
    found = with_cutoff(fit(build_cohort(table), recipe), rule)
    steps = tuple((_predictor(table, column), size) for column, size in (options.get("step") or {}).items())
    changes: dict[str, Any] = _given(options, "r_squared", "note") | {
        "scheme": _scheme(options, found) or settings.scheme
    }
    return Study(
        table, replace(settings, recipe=recipe, cutoff_rule=rule, steps=settings.steps + steps, **changes), found
    )


def choices_of(table: Table, options: Options) -> Choices:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    return Choices(
        outcome=options.get("outcome"),
        positive=_several(options.get("positive")),
        predictors=_several(options.get("predictors"), table),
        categorical=_several(options.get("categorical"), table),
        missing=_several(options.get("missing")),
        censored=options.get("censored"),
    )


def with_columns_chosen(table: Table, options: Options) -> Table:
    table = choose(table, choices_of(table, options))
    for name, level in (options.get("reference") or {}).items():
        position = table.find(name)
        column = table.columns[position]
        if column.kind != "category" or column.levels.find(str(level)) is None:
            raise Refusal(_("“{level}” is not a category of “{column}”.").format(level=level, column=column.title))
        table = table.with_columns({position: replace(column, reference=str(level))})
    return table


def _several(given: Several | None, table: Table | None = None) -> list[str]:
    if given is None:
        return []
    if not isinstance(given, str):
        return [str(item) for item in given] if isinstance(given, Iterable) else [str(given)]
    if table is not None and table.named(given) is not None:
        return [given]
    return [part.strip() for part in re.split("[,，]", given) if part.strip()]


def _given(options: Options, *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names and value is not None}


def _predictor(table: Table, column: str) -> str:
    found = table.columns[table.find(column)]
    if found.role != "predictor":
        raise Refusal(_("“{column}” is not one of the predictors.").format(column=found.title))
    return found.name


def _recipe(table: Table, options: Options, base: Recipe) -> Recipe:
    changes = _given(options, "degree", "penalty", "standardize", "solver", "alpha", "iterations", "stop_below", "seed")
    if (strength := options.get("lambda_")) == "auto":
        if changes.get("penalty") in ("none", "firth"):
            raise Refusal(_("λ applies only to ridge and lasso."))
        changes = {"penalty": "lasso" if base.penalty == "lasso" else "ridge", **changes, "strength": None}
    elif strength is not None:
        changes["strength"] = parse_number(strength) if isinstance(strength, str) else float(strength)
    if splines := _several(options.get("spline"), table):
        changes["splines"] = tuple(_predictor(table, column) for column in splines)
    if pairs := [re.split("[:：]", pair) for pair in _several(options.get("interaction"))]:
        if any(len(pair) != 2 for pair in pairs):
            raise Refusal(_("Give an interaction as two predictors with a colon between them, such as age:sex."))
        changes["interactions"] = tuple(
            (_predictor(table, first), _predictor(table, second)) for first, second in pairs
        )
    return replace(base, **changes) if changes else base


def _cutoff_rule(options: Options) -> CutoffRule | None:
    cutoff, sensitivity = options.get("cutoff"), options.get("sensitivity")
    if sensitivity is not None:
        if cutoff is not None:
            raise Refusal(_("Give a cut-off or a target sensitivity, not both."))
        return CutoffRule("sensitivity", sensitivity)
    if isinstance(cutoff, str):
        return CutoffRule("youden") if cutoff.lower() == "youden" else CutoffRule("fixed", parse_number(cutoff))
    return None if cutoff is None else CutoffRule("fixed", cutoff)


def _scheme(options: Options, found: Fit) -> Scheme | None:
    given, seed = _given(options, "bootstrap", "folds", "holdout"), found.model.recipe.seed
    if len(given) > 1:
        raise Refusal(_("Choose one of bootstrap, folds and hold-out."))
    if "folds" in given:
        repeats = {"repeats": affordable_repeats(found.model, given["folds"])} | _given(options, "repeats")
        return Scheme("folds", folds=given["folds"], repeats=repeats["repeats"], seed=seed)
    if options.get("repeats") is not None:
        raise Refusal(_("Repeats apply only to cross-validation; give the number of folds too."))
    if "holdout" in given:
        return Scheme("holdout", share=given["holdout"], seed=seed)
    return Scheme("bootstrap", resamples=given["bootstrap"], seed=seed) if given else None

"""Every option, declared once. Its keyword, its command-line argument, its help and its effect follow from this."""

from functools import cache
from typing import Annotated, Any, TypedDict, get_type_hints

from ..i18n import N_
from ..table.numbers import Censoring
from ..workflow.gaps import Policy
from ..workflow.recipe import Penalty, Solver
from . import option as read
from .option import Option, Pairs, Several

Column = str | int  # a name, or a position from 1


# fmt: off
class Options(TypedDict, total=False):
    """None is the same as leaving an option out."""

    missing: Annotated[Several | None, Option("values", "choices.missing", "TEXT[,TEXT]",
        N_("values that mean missing; COL=TEXT for one column"), read.texts)]
    censored: Annotated[Censoring | None, Option("values", "choices.censored", "limit|half",
        N_("what stands in for a result such as <0.01"))]
    as_is: Annotated[Several | None, Option("values", "choices.as_is", "COL[,COL]|all",
        N_("take these columns' values as they stand"), read.columns)]
    merge: Annotated[Several | None, Option("values", "choices.merge", "COL:FROM=TO",
        N_("read one category as another"), read.lines, "repeated")]
    outcome: Annotated[Column | None, Option("outcome", "choices.outcome", "COL",
        N_("the column to predict"))]
    positive: Annotated[Several | None, Option("outcome", "choices.positive", "VALUE[,VALUE]",
        N_("the values that mean the event"), read.texts)]
    predictors: Annotated[Several | None, Option("columns", "choices.predictors", "COL[,COL]",
        N_("default: all but IDs, names and dates"), read.columns)]
    categorical: Annotated[Several | None, Option("columns", "choices.categorical", "COL[,COL]",
        N_("columns whose numbers are codes"), read.columns)]
    reference: Annotated[Pairs | None, Option("columns", "table.reference", "COL=LEVEL",
        N_("a category's reference level"), read.pairs, "repeated")]
    count: Annotated[Column | None, Option("outcome", "choices.count", "COL",
        N_("the column that says how many patients a row stands for"))]
    patient: Annotated[Column | None, Option("outcome", "choices.patient", "COL|none",
        N_("the column that says which rows are of one patient"))]
    one_row: Annotated[str | None, Option("outcome", "choices.one_row", "first|last",
        N_("use one row for each patient"))]
    derive: Annotated[Pairs | None, Option("columns", "table.derive", "NAME=FORMULA",
        N_("add a column worked out from others"), read.formulas, "repeated")]
    keep: Annotated[Several | None, Option("columns", "table.keep", "CONDITION",
        N_("an inclusion rule"), read.lines, "repeated")]
    gaps: Annotated[Policy | None, Option("columns", "gaps.policy", "auto|drop|impute",
        N_("for missing predictors (default: impute if more than 5% of rows lack one)"))]
    holdout: Annotated[float | str | None, Option("columns", "sets.holdout", "FRACTION|CONDITION",
        N_("a validation set that the model never sees (alone: 0.2)"), bare=0.2)]
    holdout_file: Annotated[Any, Option("columns", "sets.file", "FILE",
        N_("another file as the validation set"))]
    seed: Annotated[int | None, Option("columns", "recipe.seed", "N",
        N_("for every random choice (default: 1)"), read.whole)]
    describe: Annotated[Several | None, Option("columns", "spec.described", "COL[,COL]",
        N_("the columns of Table 1 (default: the predictors)"), read.column_names)]
    imputations: Annotated[int | None, Option("model", "gaps.imputations", "M",
        N_("the number of imputations"), read.whole)]
    select: Annotated[Several | None, Option("model", "selection.chain", "KIND[,KIND]",
        N_("choose predictors by univariable, backward, lasso or lasso-1se"), read.texts)]
    select_p: Annotated[float | None, Option("model", "selection.p", "P",
        N_("the p-value below which a predictor stays"), read.number)]
    force: Annotated[Several | None, Option("model", "selection.forced", "COL[,COL]",
        N_("predictors that selection may not drop"), read.predictors)]
    degree: Annotated[int | None, Option("model", "recipe.degree", "D",
        N_("polynomial degree, from 1 to 6"), read.whole)]
    spline: Annotated[Several | None, Option("model", "recipe.splines", "COL[,COL]",
        N_("numbers to fit with a restricted cubic spline"), read.predictors)]
    knots: Annotated[int | None, Option("model", "recipe.knots", "3|4|5",
        N_("the number of knots in each spline (default: 4)"), read.whole)]
    interaction: Annotated[Several | None, Option("model", "recipe.interactions", "COL:COL[,COL:COL]",
        N_("two-way interactions"), read.interactions)]
    penalty: Annotated[Penalty | None, Option("model", "recipe.penalty", "none|ridge|lasso|firth",
        N_("default: none at degree 1, otherwise ridge"))]
    lambda_: Annotated[float | str | None, Option("model", "recipe.strength", "L|auto",
        N_("the penalty's strength; alone, it means ridge"), read.number_or("auto"))]
    standardize: Annotated[bool | None, Option("model", "recipe.standardize", "",
        N_("work on raw terms"), form="negated")]
    solver: Annotated[Solver | None, Option("model", "recipe.solver", "newton|gd|tnc|bfgs",
        N_("default: newton"))]
    alpha: Annotated[float | None, Option("model", "recipe.alpha", "A",
        N_("gradient descent's step size (default: a safe one)"), read.number)]
    iterations: Annotated[int | None, Option("model", "recipe.iterations", "N",
        N_("the most steps to take"), read.whole)]
    stop_below: Annotated[float | None, Option("model", "recipe.stop_below", "COST",
        N_("stop gradient descent below this cost"), read.number)]
    cutoff: Annotated[float | str | None, Option("model", "cutoff.stated", "P|youden",
        N_("the risk from which a patient is positive (default: 0.5, or the prevalence)"),
        read.number_or("youden"))]
    sensitivity: Annotated[float | None, Option("model", "cutoff.sensitivity", "S",
        N_("set the cut-off to reach this sensitivity"), read.number)]
    step: Annotated[Pairs | None, Option("model", "spec.steps", "COL=SIZE",
        N_("the rise that a number's odds ratio is for"), read.steps, "repeated")]
    bands: Annotated[Pairs | None, Option("model", "spec.bands", "COL=EDGE[,EDGE]",
        N_("where a number's bands start in the points score"), read.bands, "repeated")]
    bootstrap: Annotated[int | None, Option("validation", "scheme.resamples", "B",
        N_("the optimism bootstrap, with this many resamples"), read.whole)]
    folds: Annotated[int | None, Option("validation", "scheme.folds", "K",
        N_("repeated stratified K-fold cross-validation"), read.whole)]
    repeats: Annotated[int | None, Option("validation", "scheme.repeats", "R",
        N_("repeats of the cross-validation (default: up to 10)"), read.whole)]
    centres: Annotated[Column | None, Option("validation", "spec.centres", "COL",
        N_("also leave out each of this column's centres in turn"), read.column_name)]
    subgroup: Annotated[Column | None, Option("validation", "spec.subgroup", "COL",
        N_("show results within each level of this column"), read.column_name)]
    exposure: Annotated[Column | None, Option("validation", "spec.exposure", "COL",
        N_("the predictor whose odds ratio is shown in each subgroup"), read.predictor)]
    markers: Annotated[Several | None, Option("validation", "spec.markers", "COL[,COL]",
        N_("columns to compare with the model (default: the predictors)"), read.column_names)]
    against: Annotated[Several | None, Option("validation", "spec.against", "COL[,COL]",
        N_("compare with a model of these predictors, on the same rows and folds"), read.column_names)]
    r_squared: Annotated[float | None, Option("validation", "spec.r_squared", "R2",
        N_("the Cox-Snell R² assumed for the sample size"), read.number)]
    event_name: Annotated[str | None, Option("words", "spec.event_name", "TEXT",
        N_("what the outcome is called, such as Death in hospital"))]
    title: Annotated[str | None, Option("words", "spec.title", "TEXT",
        N_("the model's title"))]
    note: Annotated[str | None, Option("words", "spec.note", "TEXT",
        N_("the author's note on intended use"))]
    author: Annotated[str | None, Option("words", "spec.author", "TEXT",
        N_("the model's author"))]
    date: Annotated[str | None, Option("words", "spec.date", "TEXT",
        N_("the model's date"))]
    risk_group: Annotated[Pairs | None, Option("words", "spec.risk_groups", "FROM=NAME[:ADVICE]",
        N_("a named band of risk, from this probability up"), read.risk_groups, "repeated")]
    second_unit: Annotated[Pairs | None, Option("words", "spec.second_units", "COL=UNIT:FACTOR",
        N_("another unit for a number, and how many of it make one of its own"), read.second_units, "repeated")]
# fmt: on


@cache
def declared() -> dict[str, Option]:
    return {keyword: hint.__metadata__[0] for keyword, hint in get_type_hints(Options, include_extras=True).items()}


def flag(keyword: str) -> str:
    prefix = "--no-" if declared()[keyword].form == "negated" else "--"
    return prefix + keyword.rstrip("_").replace("_", "-")

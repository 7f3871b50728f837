"""Options applied to a project. Each takes effect or is refused."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ..cohort import sets
from ..errors import Refusal, no_effect
from ..evaluation.scheme import Scheme
from ..formulas.columns import derive, refreshed, sources, without_outcome_relatives
from ..formulas.rules import with_rule
from ..i18n import _
from ..project import Project
from ..spec import Spec
from ..table.choices import Choices, choose, with_gaps_declared, with_role
from ..table.numbers import read_number
from ..table.table import Table
from ..workflow.cutoff import CutoffRule
from ..workflow.recipe import Recipe
from .declared import Options, declared, flag
from .option import Group

Changes = dict[str, Any]


def with_options(project: Project, options: Options) -> Project:
    """They override the choices of the project's current model."""
    _check_names(options)
    table = _prepared(project.table, options)
    spec = _spec(project.with_table(table).spec, table, options)
    table, spec = _with_sets(table, spec, _changes("sets", table, options))
    if not options.get("predictors"):
        table = _without_splitting_columns(table, spec, options)
    return project.with_table(table).with_spec(spec)


def choices_of(table: Table, options: Options, groups: Collection[Group] | None = None) -> Choices:
    """What the options say about the table's columns. One from outside `groups` could have no effect."""
    _check_names(options)
    for keyword, value in options.items():
        if value is not None and groups is not None and declared()[keyword].group not in groups:
            raise Refusal(_("{option} does not apply to a model that is already fitted.").format(option=keyword))
    return Choices(**_changes("choices", table, options))


def _check_names(options: Options) -> None:
    if unknown := options.keys() - declared().keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")


def _changes(part: str, table: Table, options: Options) -> Changes:
    """The fields of one part that the options set."""
    changes = {}
    for keyword, given in options.items():
        option = declared()[keyword]
        owner, _dot, field = option.sets.partition(".")
        if owner == part and given is not None:
            try:
                changes[field] = option.read(given, table)
            except Refusal as refusal:
                raise Refusal(_("{field}: {problem}").format(field=flag(keyword), problem=refusal)) from None
    return changes


def _prepared(table: Table, options: Options) -> Table:
    changes, former = _changes("table", table, options), _outcome_formula(table)
    if "derive" in changes:
        # Formulas must see 999 as missing, and other choices must see the new columns.
        table = with_gaps_declared(table, choices_of(table, options))
        for name, formula in changes["derive"]:
            table = derive(table, name, formula)
    table = refreshed(choose(table, choices_of(table, options)))
    if _outcome_formula(table) not in ("", former) and not options.get("predictors"):
        table = without_outcome_relatives(table)
    for condition in changes.get("keep", ()):
        table = with_rule(table, condition)
    for name, level in changes.get("reference", ()):
        position = table.find(name)
        column = table.columns[position]
        if column.kind != "category" or column.levels.find(str(level)) is None:
            raise Refusal(_("“{level}” is not a category of “{column}”.").format(level=level, column=column.title))
        table = table.with_columns({position: replace(column, reference=str(level))})
    return table


def _outcome_formula(table: Table) -> str:
    return "" if table.outcome is None else table.columns[table.outcome].formula


def _spec(spec: Spec, table: Table, options: Options) -> Spec:
    workflow, changes = spec.workflow, _changes("spec", table, options)
    for name in changes.keys() & {"steps", "bands"}:  # set by predictor, so those of the others stay
        changes[name] = tuple((dict(getattr(spec, name)) | changes[name]).items())
    recipe = _recipe(workflow.recipe, _changes("recipe", table, options))
    spec = spec.changed(
        gaps=replace(workflow.gaps, **_changes("gaps", table, options)),
        selection=replace(workflow.selection, **_changes("selection", table, options)),
        recipe=recipe,
        cutoff=_cutoff(workflow.cutoff, _changes("cutoff", table, options)),
        scheme=_scheme(spec.scheme, _changes("scheme", table, options), recipe.seed, options.get("seed") is not None),
        **changes,
    )
    chain = set(spec.workflow.selection.chain)
    for keyword, applies, needed in (
        ("select_p", chain & {"univariable", "backward"}, "--select univariable|backward"),
        ("force", chain, "--select"),
        ("knots", recipe.splines, "--spline"),
        ("imputations", spec.workflow.gaps.policy != "drop", "--gaps auto|impute"),
        ("exposure", spec.subgroup, "--subgroup"),
    ):
        if options.get(keyword) is not None and not applies:
            raise no_effect(flag(keyword), needed)
    return spec


def _recipe(recipe: Recipe, changes: Changes) -> Recipe:
    """A new penalty or solver drops the saved settings that only the old one had."""
    unpenalised = changes.get("penalty") in ("none", "firth")
    if "strength" in changes and not unpenalised and recipe.penalty in ("none", "firth"):
        changes.setdefault("penalty", None)
    if changes.get("strength") == "auto":
        if unpenalised:
            raise Refusal(_("λ applies only to ridge and lasso."))
        changes |= {"penalty": changes.get("penalty") or ("lasso" if recipe.penalty == "lasso" else "ridge")}
        changes["strength"] = None
    elif unpenalised:
        changes.setdefault("strength", None)
    if changes.get("penalty") in ("lasso", "firth"):
        changes.setdefault("solver", "newton")
    if changes.get("solver", recipe.solver) != recipe.solver:
        changes = dict.fromkeys(("alpha", "iterations", "stop_below")) | changes
    return replace(recipe, **changes) if changes else recipe


def _cutoff(rule: CutoffRule, changes: Changes) -> CutoffRule:
    if len(changes) > 1:
        raise Refusal(_("Give a cut-off or a target sensitivity, not both."))
    if "sensitivity" in changes:
        return CutoffRule("sensitivity", changes["sensitivity"])
    if "stated" in changes:
        return CutoffRule("youden") if changes["stated"] == "youden" else CutoffRule("fixed", changes["stated"])
    return rule


def _scheme(scheme: Scheme | None, changes: Changes, seed: int, reseeded: bool) -> Scheme | None:
    if "resamples" in changes and len(changes) > 1:
        raise Refusal(_("Choose the bootstrap or cross-validation, not both."))
    if changes:
        return Scheme("bootstrap" if "resamples" in changes else "folds", seed=seed, **changes)
    return replace(scheme, seed=seed) if scheme and reseeded else scheme


def _with_sets(table: Table, spec: Spec, changes: Changes) -> tuple[Table, Spec]:
    if not changes:
        return table, spec
    if len(changes) > 1:
        raise Refusal(_("Give --holdout or --holdout-file, not both."))
    if "file" in changes:
        table = refreshed(sets.with_appended_set(table, _as_table(changes["file"])))
    elif isinstance(changes["holdout"], bool):
        raise Refusal(_("The held-out share must be between 0 and 1, such as 0.2."))
    elif (share := read_number(str(changes["holdout"]))) is not None:
        table = sets.with_random_set(table, share, spec.workflow.recipe.seed)
    else:
        table = sets.with_condition_set(table, changes["holdout"])
    return table, replace(spec, holdout=table.columns[-1].name)


def _as_table(given: Any) -> Table:
    """A path, or a data frame."""
    from ..reading.frames import table_from_frame
    from ..reading.opening import read_table

    return table_from_frame(given) if hasattr(given, "columns") else read_table(given)


def _without_splitting_columns(table: Table, spec: Spec, options: Options) -> Table:
    """A model cannot learn the effect of a centre or a period that it is then tested on."""
    positions = [table.find(spec.centres)] if options.get("centres") is not None else []
    if options.get("holdout") is not None:
        positions += sources(table, table.find(spec.holdout))
    unused = {at: with_role(table.columns[at], "unused") for at in positions if table.columns[at].role == "predictor"}
    return table.with_columns(unused) if unused else table

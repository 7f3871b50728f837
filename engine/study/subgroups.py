"""An exposure's odds ratio within each level of another column, and whether the levels differ."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Values
from ..cohort.cohort import Cohort, Variable
from ..errors import Refusal
from ..explain.contributions import value_text
from ..explain.effects import UNKNOWN, Effect, OddsRatios, where_comparable
from ..explain.italics import Marked
from ..explain.lines import FIRTH, Line, ratio_cells
from ..explain.odds_tables import ratio_heading
from ..explain.readouts import INDENT, Readout, p_heading
from ..formatting import UNDEFINED, listed, p_value
from ..i18n import _
from ..model.fitting import fit
from ..model.inference import ChiSquare, LogOdds, joint_test
from ..parts import part
from ..progress import checkpoint, subtask
from ..table.names import sentences
from ..workflow.recipe import Recipe
from ..workflow.workflow import Workflow
from .observed import observed

MOST_LEVELS = 20


@dataclass(frozen=True)
class Level:
    name: str
    rows: int
    events: int
    odds: tuple[LogOdds, ...]  # for each of the exposure's contrasts
    firth: bool = False


@dataclass(frozen=True)
class SubgroupEffects:
    subgroup: Variable
    effect: Effect  # the exposure, and which of its values are compared
    everyone: Level
    levels: tuple[Level, ...]
    interaction: ChiSquare | None
    adjusted_for: tuple[Variable, ...]
    left_out: int  # patients whose subgroup is not known


@part(Analysis.first_fit, "subgroup", "exposure", "steps")
def subgroup_effects(analysis: Analysis) -> SubgroupEffects | None:
    """Each level has its own unpenalised fit of the final predictors. One fit to everyone tests the interaction."""
    spec, full = analysis.spec, analysis.first_fit
    if not (spec.subgroup and spec.exposure):
        return None
    column = observed(analysis.table, [analysis.table.find(spec.subgroup)], full.candidates)
    subgroup, codes = _as_category(column.variables[0], column.columns[0])
    if spec.exposure == subgroup.name or not (exposure := full.candidates.positions([spec.exposure])):
        raise Refusal(_("The exposure must be one of the predictors, and not the column of subgroups."))
    used = {variable.name for at, variable in enumerate(full.model.variables) if at not in full.model.idle}
    others = full.candidates.positions(used - {spec.exposure, subgroup.name})
    rest = full.candidates.with_predictors([*exposure, *others])
    # The subgroup comes second, so that if it repeats a later predictor, that one is set aside.
    variables, columns = (rest.variables[0], subgroup, *rest.variables[1:]), (rest.columns[0], codes, *rest.columns[1:])
    cohort = replace(rest, variables=variables, columns=columns).take(np.flatnonzero(codes >= 0))

    own = full.model.recipe
    splines = tuple(name for name in own.splines if name != subgroup.name)
    plain = Recipe(
        splines=splines, knots=own.knots, penalty="firth" if own.penalty == "firth" else "none", seed=own.seed
    )
    workflow = Workflow(plain, gaps=full.workflow.gaps)
    common = fit(cohort, workflow, profiles=False)
    crossed_recipe = replace(plain, interactions=((spec.exposure, subgroup.name),))
    crossed = fit(cohort, replace(workflow, recipe=crossed_recipe), profiles=False).model
    products = [term for term in crossed.design.terms if len(term) > 1]
    if crossed.variables[:2] != variables[:2] or not products:
        message = _("“{exposure}” does not vary within enough levels of “{subgroup}” to compare them.")
        raise Refusal(message.format(exposure=variables[0].title, subgroup=subgroup.title))
    effect, levels = OddsRatios(common).effect(0, dict(spec.steps)), []
    for code, name in enumerate(subgroup.levels):
        checkpoint(code / len(subgroup.levels))
        with subtask():
            levels.append(_level(name, rest.take(np.flatnonzero(codes == code)), workflow, effect))
    everyone = tuple(contrast.multivariable for contrast in effect.contrasts)
    return SubgroupEffects(
        subgroup,
        effect,
        Level("", len(cohort), cohort.events, everyone, common.model.training.method == "firth"),
        tuple(levels),
        joint_test(crossed, products),
        common.model.variables[2:],
        len(codes) - len(cohort),
    )


def _level(name: str, cohort: Cohort, workflow: Workflow, effect: Effect) -> Level:
    """A fit of its own. A level that is too small for one has no odds ratios."""
    level = Level(name, len(cohort), cohort.events, (UNKNOWN,) * len(effect.contrasts))
    if not 0 < level.events < level.rows:
        return level
    try:
        fitted = fit(cohort, workflow, profiles=False)
    except Refusal:
        return level
    if fitted.model.variables[0] != effect.variable or not fitted.model.training.converged:
        return level
    odds = where_comparable(effect, OddsRatios(fitted).between(0, effect), cohort.columns[0])
    return replace(level, odds=tuple(odds), firth=fitted.model.training.method == "firth")


def _as_category(variable: Variable, values: Values) -> tuple[Variable, Values]:
    if not variable.levels:
        numbers = np.unique(values[~np.isnan(values)])
        names = tuple(value_text(variable, value) for value in numbers[: MOST_LEVELS + 1].tolist())
        variable, values = replace(variable, levels=names), np.where(np.isnan(values), -1, numbers.searchsorted(values))
    if not 2 <= len(variable.levels) <= MOST_LEVELS:
        message = _("Subgroups need a column of 2 to {limit} values. Band a number first, as in cut([{name}], 65).")
        raise Refusal(message.format(limit=MOST_LEVELS, name=variable.name))
    return variable, values


def subgroup_lines(result: SubgroupEffects) -> list[tuple[Line, tuple[int, int] | None]]:
    """Each with its patients and events. Every contrast has a heading, a line for everyone, and one for each level."""
    effect, lines = result.effect, list[tuple[Line, tuple[int, int] | None]]()
    for row, contrast in enumerate(effect.contrasts):
        heading = _("{predictor}, {change}").format(predictor=effect.variable.title, change=effect.describe(contrast))
        lines.append((Line(heading), None))
        for level in (result.everyone, *result.levels):
            name = _("Everyone") if level is result.everyone else f"{result.subgroup.title} = {level.name}"
            line = Line(INDENT + name + FIRTH * level.firth, multivariable=level.odds[row])
            lines.append((line, (level.rows, level.events)))
    return lines


def subgroup_table(result: SubgroupEffects) -> Readout:
    lines = subgroup_lines(result)
    ratio_cell, rows = ratio_cells([line.multivariable for line, _size in lines]), list[tuple[str, ...]]()
    for line, size in lines:
        interaction = "" if rows else p_value(result.interaction.p) if result.interaction else UNDEFINED
        odds, counts = line.multivariable, (f"{count:,}" for count in size) if size else ("", "")
        rows.append((line.label, *counts, ratio_cell(odds), p_value(odds.p) if odds else "", interaction))
    names = listed(variable.title for variable in result.adjusted_for)
    notes = [
        _("Adjusted for {names}.").format(names=names) if names else "",
        _("The interaction's Wald test, not each level's own p, says whether the levels differ."),
        _("‡ By Firth's method.") * any(level.firth for level in (result.everyone, *result.levels)),
        _("Patients left out for lack of a subgroup: {count:,}.").format(count=result.left_out) * bool(result.left_out),
    ]
    title = _("Odds ratio of {exposure} by {subgroup}")
    header = (
        _("Subgroup"),
        _("Patients, n"),
        _("Events"),
        ratio_heading(),
        p_heading(),
        Marked.of(_("*p* for interaction")),
    )
    return Readout(
        title.format(exposure=result.effect.variable.title, subgroup=result.subgroup.title),
        header,
        tuple(rows),
        sentences(*filter(None, notes)),
    )


def subgroup_record(result: SubgroupEffects) -> dict[str, Any]:
    levels = [
        {
            "level": level.name,
            "change": result.effect.describe(contrast),
            "rows": level.rows,
            "events": level.events,
            **{name: getattr(level.odds[row], name) for name in ("odds_ratio", "low", "high", "p")},
        }
        for row, contrast in enumerate(result.effect.contrasts)
        for level in result.levels
    ]
    return {"subgroups": levels, "interaction_p": result.interaction and result.interaction.p}

"""An exposure's odds ratio within each level of another column, and whether the levels differ."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Values
from ..cohort.cohort import Cohort, Variable
from ..errors import Refusal
from ..explain.contributions import value_text
from ..explain.effects import Effect, OddsRatios
from ..explain.italics import Marked
from ..explain.lines import Line, ratio_cells
from ..explain.odds_tables import ratio_heading
from ..explain.readouts import INDENT, Readout, p_heading
from ..formatting import UNDEFINED, listed, p_value
from ..i18n import _
from ..model.fitting import fit
from ..model.inference import ChiSquare, joint_test
from ..parts import part
from ..table.names import sentences
from ..workflow.recipe import Recipe
from ..workflow.workflow import Workflow
from .observed import observed

MOST_LEVELS = 20


@dataclass(frozen=True)
class SubgroupEffects:
    subgroup: Variable
    effect: Effect  # of the exposure; each contrast's `within` has one entry per level
    overall: Effect  # on the same patients, with no interaction
    sizes: tuple[tuple[int, int], ...]  # per level, its patients and events
    interaction: ChiSquare | None
    adjusted_for: tuple[Variable, ...]
    left_out: int  # patients whose subgroup is not known
    firth: bool


@part(Analysis.first_fit, "subgroup", "exposure", "steps")
def subgroup_effects(analysis: Analysis) -> SubgroupEffects | None:
    """From one unpenalised model: the final predictors, the subgroup, and its interaction with the exposure."""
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
    crossed, common = (
        OddsRatios(fit(cohort, Workflow(recipe, gaps=full.workflow.gaps), profiles=False))
        for recipe in (replace(plain, interactions=((spec.exposure, subgroup.name),)), plain)
    )
    model = crossed.model
    if model.variables[:2] != variables[:2] or not crossed.surface.partners(0):
        message = _("“{exposure}” does not vary within enough levels of “{subgroup}” to compare them.")
        raise Refusal(message.format(exposure=variables[0].title, subgroup=subgroup.title))
    return SubgroupEffects(
        subgroup,
        crossed.effect(0, dict(spec.steps)),
        common.effect(0, dict(spec.steps)),
        _sizes(cohort, len(subgroup.levels)),
        joint_test(model, [term for term in model.design.terms if len(term) > 1]),
        model.variables[2:],
        len(codes) - len(cohort),
        model.training.method == "firth",
    )


def _as_category(variable: Variable, values: Values) -> tuple[Variable, Values]:
    if not variable.levels:
        numbers = np.unique(values[~np.isnan(values)])
        names = tuple(value_text(variable, value) for value in numbers[: MOST_LEVELS + 1].tolist())
        variable, values = replace(variable, levels=names), np.where(np.isnan(values), -1, numbers.searchsorted(values))
    if not 2 <= len(variable.levels) <= MOST_LEVELS:
        message = _("Subgroups need a column of 2 to {limit} values. Band a number first, as in cut([{name}], 65).")
        raise Refusal(message.format(limit=MOST_LEVELS, name=variable.name))
    return variable, values


def _sizes(cohort: Cohort, levels: int) -> tuple[tuple[int, int], ...]:
    counts = np.bincount(2 * cohort.columns[1] + cohort.diseased, minlength=2 * levels).reshape(-1, 2).tolist()
    return tuple((without + events, events) for without, events in counts)


def subgroup_lines(result: SubgroupEffects) -> list[tuple[Line, tuple[int, int] | None]]:
    """Each with its patients and events. Every contrast has a heading, a line for everyone, and one for each level."""
    effect, lines = result.effect, list[tuple[Line, tuple[int, int] | None]]()
    total = sum(rows for rows, _events in result.sizes), sum(events for _rows, events in result.sizes)
    for contrast, common in zip(effect.contrasts, result.overall.contrasts, strict=True):
        heading = _("{predictor}, {change}").format(predictor=effect.variable.title, change=effect.describe(contrast))
        lines += [(Line(heading), None), (Line(INDENT + _("Everyone"), multivariable=common.multivariable), total)]
        strata = zip(contrast.within, result.sizes, strict=False)
        lines += [(Line(INDENT + stratum.text, multivariable=stratum.odds), size) for stratum, size in strata]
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
        _("These are Firth's estimates.") if result.firth else "",
        _("Patients left out for lack of a subgroup: {count:,}.").format(count=result.left_out) * bool(result.left_out),
    ]
    title = _("Odds ratio of {exposure} by {subgroup}")
    header = (
        _("Subgroup"),
        _("Patients"),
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
            "level": level,
            "change": result.effect.describe(contrast),
            "rows": rows,
            "events": events,
            **{name: getattr(stratum.odds, name) for name in ("odds_ratio", "low", "high", "p")},
        }
        for contrast in result.effect.contrasts
        for level, stratum, (rows, events) in zip(result.subgroup.levels, contrast.within, result.sizes, strict=False)
    ]
    return {"subgroups": levels, "interaction_p": result.interaction and result.interaction.p}

"""Advice that can be followed with one click: a change to the workflow."""

from dataclasses import dataclass, replace
from typing import Literal

from ..formatting import threshold
from ..i18n import _
from ..model.model import Model
from ..solvers.objective import logit
from ..workflow.cutoff import CutoffRule, rounded_prevalence
from ..workflow.workflow import Workflow
from .curvature import Curve

LEAST_CUTOFF_CHANGE = 0.2  # in log-odds


@dataclass(frozen=True)
class Remedy:
    label: str
    kind: Literal["bend", "shrink", "cutoff"]
    predictors: tuple[str, ...] = ()  # names of those to bend
    cutoff: float = 0.5

    def applied_to(self, workflow: Workflow) -> Workflow:
        recipe = workflow.recipe
        if self.kind == "bend":
            return replace(workflow, recipe=replace(recipe, splines=(*recipe.splines, *self.predictors)))
        if self.kind == "shrink":
            return replace(workflow, recipe=replace(workflow.by_newton().recipe, penalty="ridge", strength=None))
        return replace(workflow, cutoff=CutoffRule("fixed", self.cutoff))


def bend(model: Model, curves: list[Curve]) -> Remedy | None:
    if not curves:
        return None
    names = tuple(curve.name for curve in curves)
    if len(names) > 1:
        return Remedy(_("Let {count} predictors bend").format(count=len(names)), "bend", names)
    return Remedy(_("Let {names} bend").format(names=titles_of(model, curves)[0]), "bend", names)


def shrink(model: Model) -> Remedy | None:
    tuned = model.recipe.penalised and model.recipe.strength is None
    return None if tuned else Remedy(_("Shrink"), "shrink")


def cut_at_prevalence(model: Model) -> Remedy | None:
    """That cut-off weighs a missed case and a false alarm by how rare each outcome is. A learnt one is left alone."""
    cutoff = rounded_prevalence(model.training.events / model.training.rows)
    if model.cutoff_rule.needs_risks or abs(logit(cutoff) - logit(model.cutoff)) < LEAST_CUTOFF_CHANGE:
        return None
    return Remedy(_("Use {cutoff}").format(cutoff=threshold(cutoff)), "cutoff", cutoff=cutoff)


def titles_of(model: Model, curves: list[Curve]) -> tuple[str, ...]:
    titles = {variable.name: variable.title for variable in model.variables}
    return tuple(titles[curve.name] for curve in curves)

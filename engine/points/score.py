"""A card as a model like any other, and its table from total to risk."""

from dataclasses import dataclass, replace

import numpy as np

from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..formulas.naming import titled_by
from ..i18n import _
from ..model.assembly import points_model
from ..model.fitting import Fit
from ..model.model import Model
from ..model.origin import PointsScore
from ..model.risk_groups import RiskGroup
from ..model.trust import strength_of
from ..ranking import Ranking
from ..solvers.objective import logit, sigmoid
from ..workflow.cutoff import rounded_prevalence
from ..workflow.joint import Joint
from .card import Card
from .validation import CardValidation

MOST_ITEMS = 30  # so that the card fits one page
GROUP_ODDS = 2  # the middle risk group runs from half the cohort's odds to twice them


@dataclass(frozen=True, eq=False)
class Score:
    card: Card
    model: Model
    definitions: tuple[str, ...]  # of the derived predictors, which a reader of the card must work out
    validation: CardValidation | None = None

    @property
    def risks(self) -> dict[int, float]:
        """For each total that the items can add up to, from the lowest."""
        totals = {0}
        for item in self.card.items:
            totals = {total + points for total in totals for points in set(item.points)}
        return {
            total: float(sigmoid(self.card.intercept + self.card.slope * np.array(total))) for total in sorted(totals)
        }


def score_of(card: Card, full: Fit) -> Score:
    """It has the full model's inputs with their ranges, and its rule for the cut-off."""
    source, cohort = full.model, full.candidates
    strength, banded = strength_of(source), card.banded(cohort)
    if strength.separated or strength.several_peaks or strength.tiny:
        message = _(
            "This model's probabilities cannot be checked, and a card would hide that. "
            "It needs more patients, fewer predictors or a ridge penalty."
        )
        raise Refusal(message)
    _check(card, banded)
    for item in card.items:
        if item.edges and (number := cohort.variables[item.position]).formula and number.missing:
            message = _("“{name}” has codes for missing, which a card would band. Declare them on its source columns.")
            raise Refusal(message.format(name=number.title))
    inputs = {field.name: field for field in source.inputs_with_idle}
    needed = dict.fromkeys(name for item in card.items for name in source.input_names(cohort.variables[item.position]))
    points = PointsScore(
        tuple(item.points for item in card.items), card.intercept, card.slope, len(cohort), cohort.events
    )
    model = points_model(source.outcome, [inputs[name] for name in needed], banded.variables, points)
    rule = source.cutoff_rule
    if rule.needs_risks:
        cutoff = float(rule.learn(Ranking(card.logits(cohort)[None], cohort.diseased))[0])
    else:
        cutoff = rule.for_prevalence(cohort.events / len(cohort))
    model = replace(model, cutoff=cutoff, cutoff_rule=rule, joint=card.joint or Joint.of(banded))
    sources = (cohort.variables[item.position] for item in card.items)
    return Score(
        card,
        model,
        tuple(f"{each.title} = {titled_by(each.formula, model.inputs)}" for each in sources if each.formula),
    )


def usual_groups(prevalence: float) -> tuple[RiskGroup, ...]:
    low, high = sigmoid(logit(prevalence) + np.log([1 / GROUP_ODDS, GROUP_ODDS])).tolist()
    return (
        RiskGroup(0, _("Lower risk")),
        RiskGroup(rounded_prevalence(low), _("Middle risk")),
        RiskGroup(rounded_prevalence(high), _("Higher risk")),
    )


def _check(card: Card, banded: Cohort) -> None:
    if not card.items or not card.slope > 0:
        raise Refusal(_("In these bands no predictor changes the risk, so there are no points to give."))
    if len(card.items) > MOST_ITEMS:
        message = _("This card would have {count} items; the limit is {limit}. Choose fewer predictors.")
        raise Refusal(message.format(count=len(card.items), limit=MOST_ITEMS))
    for item, variable, bands in zip(card.items, banded.variables, banded.columns, strict=True):
        if item.edges and len(empty := np.setdiff1d(range(len(variable.levels)), bands)):
            message = _("No patient has {name} in the band {band}, so its points cannot be known. Change the bands.")
            raise Refusal(message.format(name=variable.title, band=variable.levels[empty[0]]))

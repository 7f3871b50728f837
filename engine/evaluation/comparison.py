"""Whether one model ranks patients better than another, judged on the same patients, whom neither has seen."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices
from ..cohort.cohort import Cohort
from ..design.terms import Term
from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit
from ..model.inference import ChiSquare, Z, joint_test, two_sided_p
from ..model.model import Model
from ..workflow.folds import clusters_of
from .performance import Performance
from .roc import AucDifference, paired_delong

ALPHA = 0.05
LEAST_LOSS = 0.01  # of AUC; useless terms always cost a little when held out, which is no reason to name a winner

Side = Literal["this", "rival"]


@dataclass(frozen=True)
class Comparison:
    rows: int
    auc: AucDifference  # the second's minus the first's


@dataclass(frozen=True)
class NestedTest:
    """Of the terms that only the larger model has."""

    larger: Side
    test: ChiSquare
    kind: Literal["likelihood-ratio", "wald"]


def compare_logits(first: Cohort, first_logits: Floats, second: Cohort, second_logits: Floats) -> Comparison:
    """Two frozen models, on the patients that both can score."""
    in_first, in_second = shared_places(first, second)
    shared = first.take(in_first)
    difference = paired_delong(first_logits[in_first], second_logits[in_second], shared.diseased, clusters_of(shared))
    return Comparison(len(shared), difference)


def shared_places(first: Cohort, second: Cohort) -> tuple[Indices, Indices]:
    """Where each of two cohorts of one table has the rows that the other has too."""
    in_first, in_second = (np.flatnonzero(np.isin(a.rows, b.rows)) for a, b in ((first, second), (second, first)))
    diseased = first.diseased[in_first]
    if not np.array_equal(diseased, second.diseased[in_second]):
        raise Refusal(_("Some patients have a different outcome in the two models, so there is no paired test."))
    if diseased.all() or not diseased.any():
        raise Refusal(_("These models have too few patients in common to be compared."))
    return in_first, in_second


def nested_test(this: Fit, rival: Fit) -> NestedTest | None:
    """For fits to the same rows, if one has every term of the other. Selection and shrinkage void the test."""
    if any(
        each.workflow.selection.chain or each.model.training.method != "maximum-likelihood" for each in (this, rival)
    ):
        return None
    sides: dict[Side, tuple[Model, Model]] = {"this": (this.model, rival.model), "rival": (rival.model, this.model)}
    for side, (larger, smaller) in sides.items():
        terms, shared = _terms_by_meaning(larger), _terms_by_meaning(smaller).keys()
        if not shared < terms.keys():
            continue
        added = [term for meaning, term in terms.items() if meaning not in shared]
        if this.cohort.clustered or larger.training.pooling:
            # Repeated or imputed rows have no likelihood to take a ratio of.
            wald = joint_test(larger, added)
            return NestedTest(side, wald, "wald") if wald else None
        ratio = max(2 * (larger.training.log_likelihood - smaller.training.log_likelihood), 0)
        return NestedTest(side, ChiSquare(ratio, len(added)), "likelihood-ratio")
    return None


def widened(auc: AucDifference, factor: float) -> AucDifference:
    """With its standard error multiplied, as each model's own is for cross-validation."""
    if not (reach := factor * (auc.high - auc.difference)) > 0:
        return auc
    return AucDifference(
        auc.difference, auc.difference - reach, auc.difference + reach, two_sided_p(Z * auc.difference / reach)
    )


def better_of(this: Performance, rival: Performance, auc: AucDifference, nested: NestedTest | None) -> Side | None:
    """`auc` is this model's minus the rival's. Added terms must pass their own test, and also gain when held out.

    Cross-validation can put noise far below 0.5, so whichever is ahead must also beat chance.
    """
    ahead: Side = "this" if auc.difference > 0 else "rival"
    if nested and nested.larger != ahead and abs(auc.difference) < LEAST_LOSS:
        return None
    p = nested.test.p if nested and nested.larger == ahead else auc.p
    could_be_chance = (this if ahead == "this" else rival).auc_low <= 0.5
    return ahead if auc.difference and p < ALPHA and not could_be_chance else None


def _terms_by_meaning(model: Model) -> dict[object, Term]:
    """Keyed so that a term is the same in two models, wherever its predictors stand."""

    def meaning(term: Term) -> object:
        return frozenset(
            (
                model.variables[factor.variable].name,
                replace(factor, variable=0),
                model.design.knots[factor.variable] if factor.kind == "spline" else (),
            )
            for factor in term
        )

    return {meaning(term): term for term in model.design.terms}

"""A points score as tables and sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..evaluation.confusion import wilson
from ..evaluation.metrics import METRICS
from ..formatting import UNDEFINED, fixed, percent, risk, threshold, with_interval
from ..i18n import _
from ..model.risk_groups import group_positions
from ..points.score import Score
from ..points.validation import CardValidation, Trial
from ..solvers.objective import sigmoid
from ..table.names import sentences
from .readouts import Readout

COMPARED = ("auc", "slope", "brier")


@dataclass(frozen=True)
class GroupRow:
    """A risk group that some total falls in. The patients are those of the best evidence, if there is any yet."""

    name: str
    advice: str
    first_total: int
    last_total: int
    rows: int
    events: int


def score_tables(score: Score) -> list[Readout]:
    loss = [loss_table(score.validation)] if score.validation else []
    return [card_table(score), risk_table(score), group_table(score), *loss]


def card_table(score: Score) -> Readout:
    rows = tuple(
        ("" if place else variable.caption, band, str(points))
        for variable, item in zip(score.model.variables, score.card.items, strict=True)
        for place, (band, points) in enumerate(zip(variable.levels, item.points, strict=True))
    )
    note = "\n".join([_("Add up one line for each predictor."), *score.definitions])
    return Readout(_("Points"), (_("Predictor"), _("Band"), _("Points")), rows, note, labels=2)


def risk_table(score: Score) -> Readout:
    risks, model = score.risks, score.model
    groups = group_positions(model.risk_groups, np.array(list(risks.values())))
    rows = tuple(
        (str(total), model.risk_groups[group].name, risk(probability))
        for (total, probability), group in zip(risks.items(), groups, strict=True)
    )
    return Readout(
        _("From total to risk"), (_("Total points"), _("Risk group"), _("Risk")), rows, cutoff_note(score), labels=2
    )


def cutoff_note(score: Score) -> str:
    cutoff = score.model.cutoff
    first = next((total for total, probability in score.risks.items() if probability >= cutoff), None)
    if first is None:
        return _("No total reaches the cut-off of {cutoff}.").format(cutoff=threshold(cutoff))
    return _("A total of {total} or more reaches the cut-off of {cutoff}.").format(
        total=first, cutoff=threshold(cutoff)
    )


def group_rows(score: Score) -> list[GroupRow]:
    groups, risks = score.model.risk_groups, score.risks
    totals, of_total = np.array(list(risks)), group_positions(groups, np.array(list(risks.values())))
    rows, events = np.zeros((2, len(groups)), int)
    if score.validation:
        trial = score.validation.best
        of_patient = group_positions(groups, sigmoid(trial.logits))
        rows, events = (np.bincount(each, minlength=len(groups)) for each in (of_patient, of_patient[trial.diseased]))
    return [
        GroupRow(group.name, group.advice, int(own[0]), int(own[-1]), int(rows[place]), int(events[place]))
        for place, group in enumerate(groups)
        if len(own := totals[of_total == place])
    ]


def totals_text(group: GroupRow) -> str:
    return "–".join(dict.fromkeys(map(str, (group.first_total, group.last_total))))


def group_table(score: Score) -> Readout:
    def observed(group: GroupRow) -> tuple[str, str]:
        if not group.rows:
            return UNDEFINED, UNDEFINED
        share = wilson(group.events, group.rows - group.events)
        return f"{group.events:,} / {group.rows:,}", with_interval(*share, style=partial(percent, decimals=0))

    rows = tuple((group.name, totals_text(group), *observed(group)) for group in group_rows(score))
    header = _("Risk group"), _("Total points"), _("With the outcome"), _("Observed risk (95% CI)")
    return Readout(_("Risk groups"), header, rows, _groups_note(score.validation), labels=2)


def _groups_note(validation: CardValidation | None) -> str:
    if validation is None:
        return ""
    if validation.on_set:
        return _("Observed in the validation set.")
    if validation.of_model.kind == "bootstrap":
        return _("Observed in the training patients, which flatters the score.")
    return _("Observed in patients who were grouped by cards made without them.")


def loss_table(validation: CardValidation) -> Readout:
    trials = {_("Internal validation"): validation.internal}
    trials |= {_("Validation set"): validation.on_set} if validation.on_set else {}
    rows: list[tuple[str, ...]] = []
    for heading, trial in trials.items():
        rows += [(heading, "", "")] if len(trials) > 1 else []
        for name in COMPARED:
            figures = (with_interval(*each.performance.estimates[name]) for each in (trial.card, trial.full))
            rows.append((_(METRICS[name].title), *figures))
        rows.append((_("Change in AUC"), _change(trial), ""))
    note = _("The model, the bands and the points were made afresh in each resample: {scheme}.")
    header = _("Measure"), _("Points score"), _("Full model")
    return Readout(
        _("What the points lose"), header, tuple(rows), note.format(scheme=validation.of_model.scheme.in_words())
    )


def loss_text(validation: CardValidation) -> str:
    trial = validation.best
    return _("Validated AUC {card} with points, against {full} for the full model: a change of {change}.").format(
        card=fixed(trial.card.performance.auc), full=fixed(trial.full.performance.auc), change=_change(trial)
    )


def _change(trial: Trial) -> str:
    signed: Callable[[float], str] = "{:+z.3f}".format
    return with_interval(trial.change.difference, trial.change.low, trial.change.high, signed)


def methods_text(score: Score) -> str:
    """For a paper."""
    made = _(
        "A points score was derived from the model. Continuous predictors were divided into bands at round values. "
        "Each band's mean contribution to the log odds was scaled and rounded to whole points, and a logistic curve "
        "from the total to the risk was fitted to the model's predictions."
    )
    validated = _(
        "The modelling, banding and rounding were repeated in every resample, except that bands set by the authors "
        "stayed fixed, and the score was compared with the full model on the same resamples."
    )
    return sentences(made, validated) if score.validation else made

"""The points score of an analysis."""

from dataclasses import asdict, replace

from ..analysis import Analysis
from ..errors import Refusal
from ..evaluation.resampling import Resampler
from ..evaluation.verdict import record_of, with_track_record
from ..explain.about import model_title
from ..explain.points_tables import group_rows
from ..i18n import _
from ..model.trust import discrimination, strength_of
from ..parts import part
from ..points.card import CardProcedure, make_card
from ..points.score import Score, score_of, usual_groups
from ..points.validation import CardValidation, trial_on, validate_card


@part(Analysis.fit, "bands")
def points_card(analysis: Analysis) -> Score:
    model, bands = analysis.fit.model, dict(analysis.spec.bands)
    model.require_converged()
    for position, variable in enumerate(model.variables):
        if variable.name in bands and ((span := model.span(position)) is None or span.two_valued):
            raise Refusal(
                _("“{name}” has only categories or two values, so it takes no bands.").format(name=variable.title)
            )
    return score_of(make_card(analysis.fit.lessons, bands), analysis.fit)


@part(Analysis.first_validation, "bands")
def _resampler(analysis: Analysis) -> Resampler:
    """It keeps its cards, which serve every later cut-off."""
    procedure = CardProcedure(analysis.fit.workflow.by_newton(), dict(analysis.spec.bands))
    resampler = Resampler(procedure, analysis.cohort)
    resampler.batch_size = analysis.validation.resampler.batch_size  # the bootstrap seeds its draws by the batch
    return resampler


@part(Analysis.validation, points_card)
def points_validation(analysis: Analysis) -> CardValidation:
    score, held_out, full = points_card.of(analysis), analysis.sets[1], analysis.on_validation_set
    model = with_track_record(analysis.fit.model, analysis.validation)
    ranking = discrimination(model.track_record, strength_of(model))
    if analysis.validation.kind == "bootstrap" and ranking.grade == "poor":
        raise Refusal(ranking.warning)  # the bootstrap flatters noise, and a card has no χ² to tell that by
    result = validate_card(score.card, score.model, analysis.fit, analysis.validation, _resampler.of(analysis))
    if held_out is None or full is None:
        return result
    return replace(result, on_set=trial_on(held_out, score.card, score.model.cutoff, full.assessment, full.logits))


def score_so_far(analysis: Analysis) -> Score:
    """With the author's words, and with its validated performance if that is known by now."""
    score, validation = points_card.of(analysis), points_validation.known(analysis)
    model, cohort = analysis.spec.signed(score.model), analysis.cohort
    model = replace(
        model,
        title=_("{title}: points score").format(title=model_title(model)),
        risk_groups=model.risk_groups or usual_groups(cohort.events / len(cohort)),
    )
    if validation and (inherited := with_track_record(analysis.fit.model, validation.of_model).track_record):
        # The card is no surer than the coefficients that it rounds, and bends no more than they do.
        record = record_of(validation.best.card, validation.of_model.kind)
        model = replace(model, track_record=replace(record, risk_error=inherited.risk_error, curved=inherited.curved))
    return replace(score, model=model, validation=validation)


def validated_score(analysis: Analysis) -> Score:
    """Only a cohort too small for the default validation gives a score without one."""
    points_card.of(analysis)
    try:
        points_validation.of(analysis)
    except Refusal:
        if analysis.spec.scheme:
            raise
    return score_so_far(analysis)


def score_record(score: Score) -> dict[str, list[dict[str, object]]]:
    """The card, the risk of each total, and the risk groups, for programs."""
    return {
        "items": [
            {"predictor": variable.name, "band": band, "points": points}
            for variable, item in zip(score.model.variables, score.card.items, strict=True)
            for band, points in zip(variable.levels, item.points, strict=True)
        ],
        "risks": [{"total": total, "probability": risk} for total, risk in score.risks.items()],
        "groups": [asdict(group) for group in group_rows(score)],
    }

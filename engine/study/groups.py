"""Held-out performance in each centre, left out in turn, and in each subgroup."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats, Indices
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..evaluation.confusion import Interval
from ..evaluation.held_out import cross_validate
from ..evaluation.meta_analysis import Pooled, random_effects
from ..evaluation.metrics import Sample, Scores, mean_over_models
from ..evaluation.performance import Assessment, assess
from ..evaluation.resampling import resampler_for
from ..evaluation.roc import mean_and_error, placements
from ..evaluation.splits import LeaveOneGroupOut
from ..evaluation.validation import auc_widening
from ..explain.readouts import Readout
from ..formatting import UNDEFINED, fixed, percent, with_interval
from ..i18n import _
from ..parts import part
from ..progress import checkpoint
from ..solvers.objective import logit, sigmoid
from ..table.column import Column
from ..table.names import sentences
from ..workflow.folds import clusters_of
from .rivals import held_out, partitioning_scheme

MOST_CENTRES, MOST_SUBGROUPS = 200, 20


@dataclass(frozen=True, eq=False)
class Group:
    level: str
    rows: int
    events: int
    expected: float  # events, by the held-out risks; NaN if no model could be fitted without this group
    assessment: Assessment | None  # None without both outcomes

    def estimate(self, metric: str) -> Interval:
        return self.assessment.performance.estimates[metric] if self.assessment else Interval(*[math.nan] * 3)


@dataclass(frozen=True, eq=False)
class ByGroup:
    title: str
    column: str  # its title
    method: str  # a sentence
    groups: list[Group]
    ungrouped: int  # patients with no value in the column
    pooled: dict[str, Pooled]  # by metric; only centres are pooled


@part(Analysis.fit, "centres")
def centres(analysis: Analysis) -> ByGroup | None:
    """The whole workflow is run again without each centre of the development set."""
    if not analysis.spec.centres:
        return None
    column, cohort, model = _column(analysis, analysis.spec.centres), analysis.cohort, analysis.fit.model
    model.require_converged()
    if column.role == "predictor":
        message = _("“{column}” is a predictor, and no model can know the effect of a centre that it has not seen.")
        raise Refusal(message.format(column=column.title))
    levels, codes = _levels(column, cohort, MOST_CENTRES)
    if cohort.clustered and len(np.unique([cohort.patient_ids, codes], axis=1).T) > cohort.patient_count:
        raise Refusal(_("Some patients have rows in several centres. Give all of a patient's rows one centre."))
    predictions = cross_validate(resampler_for(analysis.fit), LeaveOneGroupOut(codes), model.cutoff_rule)
    groups = _groups(levels, codes, cohort, predictions.logits, predictions.cutoffs)
    method = _("Each centre was scored by a model that the whole workflow built from the other centres.")
    return ByGroup(_("Each centre left out"), column.title, method, groups, int((codes < 0).sum()), _pooled(groups))


@part(Analysis.validation, "subgroup")
def subgroups(analysis: Analysis) -> ByGroup | None:
    """In the validation set if there is one, and otherwise from the cross-validation's held-out risks."""
    if not analysis.spec.subgroup:
        return None
    column, full, external = _column(analysis, analysis.spec.subgroup), analysis.fit, analysis.on_validation_set
    cohort = external.cohort if external else full.cohort
    levels, codes = _levels(column, cohort, MOST_SUBGROUPS)
    if external:
        groups = _groups(levels, codes, cohort, external.logits[None], np.full((1, len(cohort)), full.model.cutoff))
        method = _("The patients are those of the validation set.")
    else:
        scheme = partitioning_scheme(full, analysis.spec.scheme)
        predictions = held_out(analysis, full, scheme)
        folds = np.array([predictions.splits.fold_of(repeat) for repeat in range(len(predictions.logits))])
        widening = auc_widening(full.model)
        groups = _groups(levels, codes, cohort, predictions.logits, predictions.cutoffs, folds, widening)
        method = _("Each patient was scored by models built without them: {scheme}.").format(scheme=scheme.in_words())
    title = _("Performance by {subgroup}").format(subgroup=column.title)
    return ByGroup(title, column.title, method, groups, int((codes < 0).sum()), {})


def can_group_by(column: Column, most: int) -> bool:
    return column.role in ("predictor", "unused") and column.has_at_most(most) and len(column.levels.names) > 1


def _column(analysis: Analysis, name: str) -> Column:
    return analysis.table.columns[analysis.table.find(name)]


def _levels(column: Column, cohort: Cohort, most: int) -> tuple[list[str], Indices]:
    """Those that occur in the cohort, and each row's position among them, or -1."""
    codes = column.levels.codes[cohort.rows] if can_group_by(column, most) else np.zeros(0, int)
    present = np.unique(codes[codes >= 0])
    if len(present) < 2:
        message = _("“{column}” must divide these patients into 2 to {limit} groups, and must not be the outcome.")
        raise Refusal(message.format(column=column.title, limit=most))
    return [column.levels.names[code] for code in present], np.where(codes < 0, -1, present.searchsorted(codes))


def _groups(
    levels: list[str],
    codes: Indices,
    cohort: Cohort,
    logits: Floats,
    cutoffs: Floats,
    folds: Indices | None = None,
    widening: float = 1,
) -> list[Group]:
    """`logits`, `cutoffs` and `folds` are (rounds, rows). Without `folds`, one model scored each whole group."""
    groups = []
    for code, level in enumerate(levels):
        checkpoint()
        places = np.flatnonzero(codes == code)
        scored = ~np.isnan(logits[:, places])
        fullest = scored[scored.sum(axis=1).argmax()]
        if not fullest.any():
            groups.append(Group(level, len(places), int(cohort.diseased[places].sum()), math.nan, None))
            continue
        # A single split scores only some rows, and a round with a failed fit is passed over.
        cells = np.ix_(np.flatnonzero(scored[:, fullest].all(axis=1)), places[fullest])
        members, assessment = cohort.take(places[fullest]), None
        if 0 < members.events < len(members):
            assessment = assess(logits[cells][0], members.diseased, cutoffs[cells][0], False, clusters_of(members))
            if folds is not None:
                assessment = _over_rounds(assessment, members, logits[cells], cutoffs[cells], folds[cells], widening)
        expected = float(sigmoid(logits[cells]).mean(axis=0).sum())
        groups.append(Group(level, len(members), members.events, expected, assessment))
    return groups


def _over_rounds(
    first: Assessment, members: Cohort, logits: Floats, cutoffs: Floats, folds: Indices, widening: float
) -> Assessment:
    """Means over the rounds. As for the whole cohort, a patient is ranked only against others of the same fold."""
    diseased, placed = members.diseased, np.full(logits.shape, np.nan)
    for repeat, fold_of in enumerate(folds):
        for rows in (fold_of == fold for fold in np.unique(fold_of)):
            placed[repeat, rows] = placements(logits[repeat, rows], diseased[rows])
    with np.errstate(invalid="ignore"):
        mean_placed = np.nansum(placed, axis=0) / np.isfinite(placed).sum(axis=0)
    auc = error = math.nan
    if np.isfinite(mean_placed).any():
        auc, error = mean_and_error(mean_placed, diseased, clusters_of(members))
    scores = Scores(logits, diseased, first.smoother)
    measures = mean_over_models([Sample(scores, scores.risks >= cutoffs).measures()])
    return first.moved_to(measures | {"auc": np.array(auc)}, widening * error)


def _pooled(groups: list[Group]) -> dict[str, Pooled]:
    """The AUC is pooled as log-odds, which keeps its interval between 0 and 1."""
    assessed = [group.assessment for group in groups if group.assessment]
    ranked = [(each.performance.auc, each.errors["auc"]) for each in assessed if 0 < each.performance.auc < 1]
    pooled = {}
    if auc := random_effects([float(logit(a)) for a, _e in ranked], [e / (a * (1 - a)) for a, e in ranked]):
        pooled["auc"] = replace(auc, estimate=Interval(*sigmoid(np.array(auc.estimate)).tolist()))
    slopes = [each.performance.slope for each in assessed]
    if slope := random_effects(slopes, [each.errors["slope"] for each in assessed]):
        pooled["slope"] = slope
    return pooled


def two_places(estimate: Interval) -> str:
    return with_interval(*estimate, lambda value: fixed(value, 2))


def group_table(result: ByGroup) -> Readout:
    metrics = {"auc": _("AUC"), "slope": _("Calibration slope"), "intercept": _("Calibration intercept")}
    rows = [
        (
            group.level,
            f"{group.rows:,}",
            f"{group.events:,}",
            fixed(group.expected, 1),
            *(two_places(group.estimate(metric)) for metric in metrics),
        )
        for group in result.groups
    ]
    notes = [result.method, _("95% intervals are in brackets.")]
    if pooled := result.pooled:
        estimates = (two_places(pooled[name].estimate) if name in pooled else UNDEFINED for name in ("auc", "slope"))
        rows.append((_("Pooled"), "", "", "", *estimates, ""))
        shares = (percent(pooled[name].i_squared, 0) if name in pooled else UNDEFINED for name in ("auc", "slope"))
        note = _("Pooled by random effects; I² is {auc} for the AUC and {slope} for the slope.")
        notes.append(note.format(**dict(zip(("auc", "slope"), shares, strict=True))))
    if any(group.events in (0, group.rows) for group in result.groups):
        notes.append(_("A group with only one outcome has no AUC or slope: compare its events with those expected."))
    if any(math.isnan(group.expected) for group in result.groups):
        notes.append(_("A group with no expected events could not be scored by a model built without it."))
    if result.ungrouped:
        notes.append(_("Patients in no group: {count:,}.").format(count=result.ungrouped))
    header = (result.column, _("Patients, n"), _("Events"), _("Expected"), *metrics.values())
    return Readout(result.title, header, tuple(rows), sentences(*notes))


def group_records(result: ByGroup) -> list[dict[str, Any]]:
    """A group with one outcome has the same keys as the others, with no values."""
    figures = [group.assessment.performance.figures if group.assessment else {} for group in result.groups]
    blank = dict.fromkeys(name for each in figures for name in each)
    return [
        {"level": group.level, "rows": group.rows, "events": group.events, "expected": group.expected} | blank | own
        for group, own in zip(result.groups, figures, strict=True)
    ]


def pooled_record(result: ByGroup) -> dict[str, Any]:
    return {name: each.estimate._asdict() | {"i_squared": each.i_squared} for name, each in result.pooled.items()}

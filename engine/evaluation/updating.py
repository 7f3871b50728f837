"""A model updated for local patients, and what each kind of update gains when it is cross-validated on them."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ..arrays import Floats
from ..cohort.cohort import Cohort, Variable
from ..errors import Refusal, require_one_of
from ..formatting import listed
from ..i18n import N_, _
from ..model.fitting import fit
from ..model.inference import Z
from ..model.model import AUTHORS_WORDS, Model
from ..model.track_record import RecordKind
from ..progress import checkpoint, subtask
from ..solvers.objective import sigmoid
from ..solvers.recalibration import fit_intercept, fit_line
from ..workflow.folds import patients_of
from ..workflow.gaps import Gaps
from ..workflow.recipe import Recipe
from ..workflow.workflow import Workflow
from .confusion import Interval
from .external import ExternalValidation, recalibrated, with_new_intercept
from .held_out import HeldOut, cross_validate
from .performance import Assessment
from .resampling import Resampler
from .scheme import FOLDS, MOST_REPEATED_ROWS, REPEATS, Scheme
from .splits import Partitions
from .validation import validate
from .verdict import record_of, with_track_record

UpdateKind = Literal["none", "intercept", "slope", "refit"]

KINDS: tuple[UpdateKind, ...] = get_args(UpdateKind)
NAMES: dict[UpdateKind, str] = {
    "none": N_("Unchanged"),
    "intercept": N_("New intercept"),
    "slope": N_("New intercept and slope"),
    "refit": N_("All coefficients refitted"),
}


@dataclass(frozen=True, eq=False)
class Update:
    model: Model  # with `assessment` as its track record
    assessment: Assessment | None = None  # cross-validated, or as it stands if unchanged; None with too few patients
    losses: Floats | None = None  # each row's squared error when held out, averaged over the rounds


Updates = dict[UpdateKind, Update | Refusal]  # from the least change to the most


def updated(external: ExternalValidation, kind: UpdateKind) -> Update:
    require_one_of(kind, KINDS)
    if kind == "refit":
        return _refitted(external)
    if kind == "none":
        tested = _with_record(external.with_local_ranges, external, external.assessment, "external")
        return Update(tested, external.assessment, _losses(external.logits[None], external.cohort))
    model = recalibrated(external) if kind == "slope" else with_new_intercept(external)
    if (held := _cross_validated_line(external, kind == "slope")) is None:
        return Update(model)
    model = _with_record(model, external, held.assessment, "folds")
    return Update(model, held.assessment, _losses(held.logits, external.cohort))


def all_updates(external: ExternalValidation) -> Updates:
    updates: Updates = {}
    for kind in KINDS:
        checkpoint(len(updates) / len(KINDS))
        try:
            with subtask():
                updates[kind] = updated(external, kind)
        except Refusal as refusal:
            updates[kind] = refusal.with_traceback(None)
    return updates


def gain(cohort: Cohort, before: Update | Refusal, after: Update | Refusal) -> Interval:
    """The fall in the held-out Brier score, paired by patient."""
    if isinstance(before, Refusal) or isinstance(after, Refusal) or before.losses is None or after.losses is None:
        return Interval(np.nan, np.nan, np.nan)
    falls = before.losses - after.losses
    known = ~np.isnan(falls)
    mean = float(falls[known].mean())
    error = float(np.linalg.norm(np.bincount(patients_of(cohort)[0][known], falls[known] - mean)) / known.sum())
    return Interval(mean, mean - Z * error, mean + Z * error)


def suggested(cohort: Cohort, updates: Updates) -> UpdateKind:
    """A larger change must clearly gain over the best smaller one."""
    best: UpdateKind = "none"
    for kind in KINDS[1:]:
        if gain(cohort, updates[best], updates[kind]).low > 0:
            best = kind
    return best


def scheme_of(cohort: Cohort) -> Scheme:
    """Every update is judged on these folds."""
    diseased = patients_of(cohort)[1]
    folds = max(min(FOLDS, int(diseased.sum()), int((~diseased).sum())), 2)
    return Scheme("folds", folds=folds, repeats=REPEATS if len(cohort) <= MOST_REPEATED_ROWS else 1)


@dataclass(frozen=True)
class _Line:
    intercept: float
    slope: float

    def logits(self, candidates: Cohort) -> Floats:
        return np.asarray(self.intercept + self.slope * candidates.columns[0], float)


@dataclass(frozen=True)
class _Recalibration:
    """A procedure for a cohort whose one column is the model's logit."""

    sloped: bool

    def refit(self, sample: Cohort) -> _Line | None:
        logits = np.asarray(sample.columns[0][None], float)
        if not self.sloped:
            return _Line(float(fit_intercept(logits, sample.diseased)[0]), 1)
        line = fit_line(logits, sample.diseased)
        return _Line(*line.theta[0].tolist()) if line.converged[0] else None


def _cross_validated_line(external: ExternalValidation, sloped: bool) -> HeldOut | None:
    cohort = replace(external.cohort, variables=(Variable("logit"),), columns=(external.logits,), incomplete=None)
    try:
        splits = scheme_of(cohort).splits(cohort)
        assert isinstance(splits, Partitions)
        return cross_validate(Resampler(_Recalibration(sloped), cohort), splits, external.model.cutoff_rule)
    except Refusal:
        return None


def _refitted(external: ExternalValidation) -> Update:
    """The same predictors and shapes, with nothing else taken from the old coefficients."""
    old = external.with_local_ranges
    cohort = external.cohort.with_predictors([at for at in range(len(old.variables)) if at not in old.idle])
    for variable, codes in zip(cohort.variables, cohort.columns, strict=True):
        if variable.levels and len(absent := np.setdiff1d(np.arange(len(variable.levels)), codes)):
            message = _("No patient here has “{levels}” for “{column}”, so its effect cannot be refitted.")
            raise Refusal(message.format(levels=listed(variable.levels[at] for at in absent), column=variable.title))
    workflow = Workflow(old.recipe if old.fitted else Recipe(), old.cutoff_rule, gaps=Gaps("impute"))
    full = fit(cohort, workflow.by_newton())
    validation = validate(full, replace(scheme_of(cohort), repeats=None))
    assert validation.predictions
    # Only formulas' inputs are carried over, so that the other predictors get the local patients' ranges.
    behind = {
        name for variable in full.model.variables if old.is_derived(variable) for name in old.input_names(variable)
    }
    inputs = tuple(each for each in old.raw_inputs if each.name in behind)
    words = {name: getattr(old, name) for name in AUTHORS_WORDS}
    words["title"] = old.title and _("{title} (refitted)").format(title=old.title)
    model = replace(with_track_record(full.model, validation), raw_inputs=inputs, **words)
    return Update(model, validation.resampled, _losses(validation.predictions.logits, cohort))


def _with_record(model: Model, external: ExternalValidation, assessment: Assessment, kind: RecordKind) -> Model:
    """The training patients are no test, however they are split. A missed curve outlasts any recalibration."""
    if external.may_be_training:
        return model
    before = external.model.track_record
    return replace(model, track_record=replace(record_of(assessment, kind), curved=before.curved if before else ()))


def _losses(logits: Floats, cohort: Cohort) -> Floats:
    losses = (sigmoid(logits) - cohort.diseased) ** 2
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(losses, axis=0) / np.isfinite(losses).sum(axis=0))

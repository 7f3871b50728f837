"""The user's choice of how a model is validated on its own cohort, and the default."""

from dataclasses import dataclass, replace

import numpy as np

from .. import formatting
from ..cohort.cohort import Cohort
from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit
from ..model.track_record import SchemeKind
from ..workflow.folds import clusters_of
from ..workflow.gaps import FEW_IMPUTATIONS
from ..workflow.recipe import DEFAULT_SEED
from .resampling import can_batch
from .splits import Bootstrap, Partitions, RepeatedFolds, SingleSplit

RESAMPLES = 1000
FOLDS = REPEATS = 10
MOST_RESAMPLES = 100_000
MOST_REPEATED_ROWS = 50_000  # beyond this, another round of folds changes no figure that is shown
# Seconds on one core, as `seconds_per_fit` reckons them.
REPEATS_BUDGET = 20.0
FOLDS_BUDGET = 120.0
WORTH_A_FIRST_ESTIMATE = 2.0


@dataclass(frozen=True)
class Scheme:
    kind: SchemeKind = "bootstrap"
    resamples: int = RESAMPLES
    folds: int = FOLDS
    repeats: int | None = None  # None: as many of REPEATS as are affordable
    share: float = 0.2
    seed: int = DEFAULT_SEED
    economical: bool = False  # less than the usual default, because of the cost

    def __post_init__(self) -> None:
        if not 10 <= self.resamples <= MOST_RESAMPLES:
            raise Refusal(_("The number of resamples must be from 10 to {limit:,}.").format(limit=MOST_RESAMPLES))
        if self.folds < 2 or not 1 <= self.rounds <= 100:
            raise Refusal(_("Cross-validation needs at least 2 folds, and from 1 to 100 repeats."))
        if not 0 < self.share < 1:
            raise Refusal(_("The held-out share must be between 0 and 1, such as 0.2."))
        if self.seed < 0:
            raise Refusal(_("The seed must be zero or more."))

    @property
    def rounds(self) -> int:
        return REPEATS if self.repeats is None else self.repeats

    @property
    def fits(self) -> int:
        return {"bootstrap": self.resamples, "folds": self.folds * self.rounds, "holdout": 1}[self.kind]

    def splits(self, cohort: Cohort) -> Partitions | Bootstrap:
        if self.kind == "bootstrap":
            return Bootstrap(cohort, self.resamples, self.seed)
        needed = self.folds if self.kind == "folds" else 2
        if (count := _rarer_outcome(cohort)) < needed:
            message = _(
                "This validation needs at least {needed} patients with each outcome, and one outcome has {count}."
            )
            raise Refusal(message.format(needed=needed, count=count))
        if self.kind == "folds":
            return RepeatedFolds(cohort, self.folds, self.rounds, self.seed)
        return SingleSplit(cohort, self.share, self.seed)

    def in_words(self) -> str:
        if self.kind == "bootstrap":
            return _("optimism bootstrap, {count:,} resamples").format(count=self.resamples)
        if self.kind == "holdout":
            return _("stratified hold-out of {share}").format(share=formatting.threshold(self.share))
        if self.rounds == 1:
            return _("stratified {folds}-fold cross-validation").format(folds=self.folds)
        return _("stratified {folds}-fold cross-validation, repeated {repeats} times").format(
            folds=self.folds, repeats=self.rounds
        )


def scheme_for(full: Fit, chosen: Scheme | None = None) -> Scheme:
    """The chosen scheme or the default, with its number of repeats settled."""
    if chosen:
        open_ended = chosen.kind == "folds" and chosen.repeats is None
        return replace(chosen, repeats=_affordable_repeats(full, chosen.folds)) if open_ended else chosen
    folds, seed = max(min(FOLDS, _rarer_outcome(full.cohort)), 2), full.model.recipe.seed
    if folds * seconds_per_fit(full) > FOLDS_BUDGET:
        return Scheme("holdout", seed=seed, economical=True)
    repeats = _affordable_repeats(full, folds)
    return Scheme("folds", folds=folds, repeats=repeats, seed=seed, economical=repeats < REPEATS)


def first_part(full: Fit, chosen: Scheme | None) -> Scheme | None:
    """About a tenth of the work of a slow scheme."""
    scheme = scheme_for(full, chosen)
    if scheme.kind == "holdout" or scheme.fits * seconds_per_fit(full) < WORTH_A_FIRST_ESTIMATE:
        return None
    if scheme.kind == "bootstrap":
        return replace(scheme, resamples=scheme.resamples // 10) if scheme.resamples >= 100 else None
    return replace(scheme, repeats=1) if scheme.rounds > 1 else Scheme("holdout", seed=scheme.seed)


def seconds_per_fit(full: Fit) -> float:
    """A formula and not a clock, so that the same file gets the same validation on every computer."""
    workflow, candidates, training = full.workflow, full.candidates, full.model.training
    rows, width = len(candidates), training.candidate_terms + 1
    newton = rows * (1e-7 + 2e-10 * width**2) + 1e-10 * width**3
    if can_batch(full):
        return newton
    plain, search = 1e-3 + 2 * newton, 5e-3 + 50 * newton
    seconds = plain
    if training.method == "firth":
        seconds = 2e-3 + 12 * newton
    elif workflow.recipe.penalised and workflow.recipe.strength is None:
        seconds = search
    stages = {"univariable": width * (3e-4 + 2e-7 * rows), "backward": width * plain / 2}
    selection = sum(stages.get(kind, search) for kind in workflow.selection.chain)
    if candidates.incomplete is None:
        return seconds + selection
    imputing = 15 * plain + 3e-8 * width * (width + 20) * int(candidates.incomplete.sum())
    selections = 2 if workflow.selection.chain == ("backward",) else FEW_IMPUTATIONS  # it solves the copies as a batch
    return imputing + FEW_IMPUTATIONS * seconds + selections * selection


def _affordable_repeats(full: Fit, folds: int) -> int:
    if len(full.cohort) > MOST_REPEATED_ROWS:
        return 1
    return int(min(max(REPEATS_BUDGET / (folds * seconds_per_fit(full)), 1), REPEATS))


def _rarer_outcome(cohort: Cohort) -> int:
    """How many patients have it. With repeated rows, a patient counts for each outcome that they ever have."""
    if (patients := clusters_of(cohort)) is None:
        return min(cohort.events, len(cohort) - cohort.events)
    return min(len(np.unique(patients[outcome])) for outcome in (cohort.diseased, ~cohort.diseased))

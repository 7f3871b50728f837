"""Internal validation: what a model's performance would be on new patients from the same source."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..arrays import Flags, Floats
from ..errors import Refusal
from ..i18n import _
from ..model.fitting import Fit
from ..parallel import in_parallel, sharing_threads
from ..progress import checkpoint, subtask
from ..ranking import Ranking
from ..solvers.folds import stratified_folds, stratified_holdout
from .performance import AUC, SLOPE, Assessment, Performance, Scores, assess
from .resampling import Refits, Resampler, bootstrap_weights
from .scheme import Scheme, default_scheme

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Validation:
    scheme: Scheme
    training: Assessment  # of the model on the patients it was fitted to
    held_out: Assessment | None  # of predictions for patients left out of their fit; the bootstrap has none
    validated: Performance
    failed: int
    refits: tuple[Refits, ...]

    @property
    def apparent(self) -> Performance:
        return self.training.performance

    @property
    def resamples(self) -> int:
        return self.scheme.fits

    @property
    def best_evidence(self) -> Assessment:
        return self.held_out or self.training


@sharing_threads()
def validate(full: Fit, scheme: Scheme | None = None, earlier: Validation | None = None) -> Validation:
    """`earlier`, a validation of the same fit by the same scheme at another cut-off, saves refitting."""
    full.model.require_converged()
    scheme = scheme or default_scheme(full.model)
    with subtask():
        training = assess(full.logits(), full.cohort.diseased, full.model.cutoff, fitted_here=True)
        run = _Run(full, Resampler(full), scheme, earlier.refits if earlier else ())
    return run.bootstrap(training) if scheme.kind == "bootstrap" else run.split(training)


@dataclass(frozen=True, eq=False)
class _Run:
    full: Fit
    resampler: Resampler
    scheme: Scheme
    known: tuple[Refits, ...]

    def bootstrap(self, training: Assessment) -> Validation:
        """Harrell's: optimism is how much better a resample's model does on that resample than on the cohort."""
        diseased = self.full.cohort.diseased

        def draw(members: range) -> Floats:
            return bootstrap_weights(len(diseased), len(members), np.random.default_rng([self.scheme.seed, members[0]]))

        def measure(refits: Refits, weights: Floats, _members: list[int]) -> Floats:
            scores = Scores(self.resampler.logits(refits), diseased, training.smoother)
            positive = scores.risks >= self.full.workflow.cutoff.learn(scores.ranking, weights)[:, None]
            on_resample = scores.measure(positive, weights, calibrated=refits.shared[refits.succeeded])
            return np.stack([on_resample, scores.measure(positive)])

        refits, results = self._each_batch(draw, measure)
        on_resample, on_cohort = np.concatenate(results, axis=1)
        corrected = training.measures - _mean(on_resample - on_cohort)
        if np.isnan(on_resample[:, SLOPE] + training.measures[SLOPE]).any():
            # On patients it separates, a model's slope is infinite, and so is its optimism. The slope on the
            # cohort stands in; for maximum likelihood, whose own slope is 1, that is the same estimate.
            corrected[SLOPE] = _mean(on_cohort)[SLOPE]
        validated = training.performance.moved_to(corrected)
        return Validation(self.scheme, training, None, validated, self.resamples - len(on_cohort), refits)

    def split(self, training: Assessment) -> Validation:
        """Cross-validation or hold-out: each patient is scored by a model, and a cut-off, learnt without them."""
        diseased, rule, held_out = self.full.cohort.diseased, self.full.model.cutoff_rule, self._held_out()
        per_repeat = self.scheme.folds if self.scheme.kind == "folds" else 1
        logits, cutoffs = np.full((2, self.resamples // per_repeat, len(diseased)), np.nan)

        def record(refits: Refits, weights: Floats, members: list[int]) -> list[float]:
            areas = []
            for member, row, weight in zip(members, self.resampler.logits(refits), weights, strict=True):
                held = weight == 0
                if rule.needs_risks:
                    cutoff = rule.learn(Ranking(row[None, ~held], diseased[~held]))[0]
                else:
                    cutoff = rule.for_prevalence(float(diseased[~held].mean()))
                logits[member // per_repeat, held], cutoffs[member // per_repeat, held] = row[held], cutoff
                ranking = Ranking(row[None, held], diseased[held])
                areas.append(float(ranking.auc(*ranking.split(None))[0]))
            return areas

        refits, results = self._each_batch(lambda members: np.array([~held_out(m) for m in members], float), record)
        areas = np.concatenate(results)
        repeats = [
            (row[seen], diseased[seen], cut[seen])
            for row, cut in zip(logits, cutoffs, strict=True)
            if (seen := ~np.isnan(row)).any()
        ]
        with subtask():
            first = assess(*repeats[0], fitted_here=False)
            rows = [first.measures]
            for row, outcomes, cutoff in repeats[1:]:
                scores = Scores(row[None], outcomes, first.smoother)
                rows.append(scores.measure(scores.risks >= cutoff)[0])
        mean = _mean(np.array(rows))
        # Pooling folds would rank one model's patients against another's, which biases a weak model's AUC down.
        mean[AUC] = areas.mean()
        validated = first.performance.moved_to(mean) if per_repeat > 1 else first.performance
        return Validation(self.scheme, training, first, validated, self.resamples - len(areas), refits)

    @property
    def resamples(self) -> int:
        return self.scheme.fits

    def _held_out(self) -> Callable[[int], Flags]:
        scheme, diseased = self.scheme, self.full.cohort.diseased
        random = np.random.default_rng(scheme.seed)
        needed = scheme.folds if scheme.kind == "folds" else 2
        rarer = min(self.full.cohort.events, len(diseased) - self.full.cohort.events)
        if rarer < needed:
            raise Refusal(
                _(
                    "This validation needs at least {needed} patients with each outcome, and one outcome has {count}."
                ).format(needed=needed, count=rarer)
            )
        if scheme.kind == "holdout":
            held = stratified_holdout(diseased, scheme.share, random)
            return lambda _member: held
        folds = [stratified_folds(diseased, scheme.folds, random) for _repeat in range(scheme.repeats)]
        return lambda member: np.asarray(folds[member // scheme.folds] == member % scheme.folds)

    def _each_batch(
        self, draw: Callable[[range], Floats], use: Callable[[Refits, Floats, list[int]], Result]
    ) -> tuple[tuple[Refits, ...], list[Result]]:
        """`use` is given a batch's models, and the weights and numbers of the resamples that succeeded."""
        size = self.resampler.batch_size
        batches = [range(start, min(start + size, self.resamples)) for start in range(0, self.resamples, size)]

        def work(members: range) -> tuple[Refits, list[Result]]:
            with subtask():
                weights = draw(members)
                refits = self.known[members[0] // size] if self.known else self.resampler.refit(weights)
                kept = refits.succeeded
                return refits, [use(refits, weights[kept], np.array(members)[kept].tolist())] if kept.any() else []

        all_refits, results = [], []
        for refits, result in (in_parallel if self.resampler.parallel else map)(work, batches):
            all_refits.append(refits)
            results += result
            checkpoint(len(all_refits) / len(batches))
        if not results:
            raise Refusal(
                _("The model could not be fitted to any resample. There are too few patients to validate it.")
            )
        return tuple(all_refits), results


def _mean(rows: Floats) -> Floats:
    """Per column, over the rows where it is defined."""
    defined = np.isfinite(rows)
    count = defined.sum(axis=0)
    return np.asarray(
        np.divide(rows.sum(axis=0, where=defined), count, out=np.full(len(count), np.nan), where=count > 0)
    )

"""The ways to validate a model on its own cohort, and which of them is the default."""

from dataclasses import dataclass
from typing import Literal

from .. import formatting
from ..errors import Refusal
from ..i18n import _
from ..model.model import Model
from ..workflow.recipe import DEFAULT_SEED

RESAMPLES = 1000
MOST_RESAMPLES = 100_000
MOST_BOOTSTRAP_ROWS = 50_000
BUDGET = 120.0  # seconds on one core, as `_seconds_per_fit` reckons them


@dataclass(frozen=True)
class Scheme:
    kind: Literal["bootstrap", "folds", "holdout"] = "bootstrap"
    resamples: int = RESAMPLES
    folds: int = 10
    repeats: int = 10
    share: float = 0.2
    seed: int = DEFAULT_SEED
    economical: bool = False  # chosen in place of the bootstrap because of the cost

    def __post_init__(self) -> None:
        if not 10 <= self.resamples <= MOST_RESAMPLES:
            raise Refusal(_("The number of resamples must be from 10 to {limit:,}.").format(limit=MOST_RESAMPLES))
        if self.folds < 2 or not 1 <= self.repeats <= 100:
            raise Refusal(_("Cross-validation needs at least 2 folds, and from 1 to 100 repeats."))
        if not 0 < self.share < 1:
            raise Refusal(_("The held-out share must be between 0 and 1, such as 0.2."))
        if self.seed < 0:
            raise Refusal(_("The seed must be zero or more."))

    @property
    def fits(self) -> int:
        return {"bootstrap": self.resamples, "folds": self.folds * self.repeats, "holdout": 1}[self.kind]

    def in_words(self) -> str:
        if self.kind == "bootstrap":
            return _("optimism bootstrap, {count:,} resamples").format(count=self.resamples)
        if self.kind == "holdout":
            return _("stratified hold-out of {share}").format(share=formatting.threshold(self.share))
        if self.repeats == 1:
            return _("stratified {folds}-fold cross-validation").format(folds=self.folds)
        return _("stratified {folds}-fold cross-validation, repeated {repeats} times").format(
            folds=self.folds, repeats=self.repeats
        )


def default_scheme(model: Model) -> Scheme:
    training, seed = model.training, model.recipe.seed
    if training.rows <= MOST_BOOTSTRAP_ROWS and RESAMPLES * _seconds_per_fit(model) <= BUDGET:
        return Scheme(seed=seed)
    folds = min(10, training.events, training.rows - training.events)
    if folds >= 2 and folds * _seconds_per_fit(model) <= BUDGET:
        return Scheme("folds", folds=folds, repeats=affordable_repeats(model, folds), seed=seed, economical=True)
    return Scheme("holdout", seed=seed, economical=True)


def affordable_repeats(model: Model, folds: int) -> int:
    if model.training.rows > MOST_BOOTSTRAP_ROWS:
        return 1
    return int(min(max(BUDGET / 4 / (max(folds, 1) * _seconds_per_fit(model)), 1), 10))


def _seconds_per_fit(model: Model) -> float:
    """A formula and not a clock, so that the same file gets the same validation on every computer."""
    rows, width = model.training.rows, len(model.theta)
    once = rows * (1e-7 + 2e-10 * width**2) + 1e-10 * width**3
    if model.training.method == "firth":
        return 2e-3 + 10 * once + 1e-9 * min(rows * width**3, 3e8)
    if model.recipe.penalised and model.recipe.strength is None:
        return 2e-2 + 80 * once + 1e-7 * width**3
    return once

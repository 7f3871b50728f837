"""A whole analysis: what the user decided, and all that follows from it."""

from dataclasses import dataclass, field, replace

from .errors import Refusal
from .evaluation.sample_size import SampleSize, sample_size_for
from .evaluation.scheme import Scheme
from .evaluation.validation import Validation, validate
from .evaluation.verdict import with_track_record
from .explain.effects import Effect, effects
from .model.fitting import Fit
from .model.model import Model
from .model.recipe import CutoffRule, Recipe
from .table.table import Table


@dataclass(frozen=True)
class Settings:
    """Every decision that is not about the table. It is saved, field for field, in a project."""

    recipe: Recipe = field(default_factory=Recipe)
    cutoff_rule: CutoffRule = field(default_factory=CutoffRule)
    scheme: Scheme | None = None  # None: the default for the cohort
    r_squared: float | None = None  # assumed for the sample size
    steps: tuple[tuple[str, float], ...] = ()  # a predictor's name, and the rise that its odds ratio is for
    note: str = ""


@dataclass(frozen=True, eq=False)
class Analysis:
    table: Table
    settings: Settings
    fit: Fit
    validation: Validation
    size: SampleSize
    effects: list[Effect]


def analyse(table: Table, settings: Settings, fit: Fit, earlier: Validation | None = None) -> Analysis:
    validation = validate(fit, settings.scheme, earlier)
    size = sample_size_for(fit.model, settings.r_squared)
    return Analysis(table, settings, fit, validation, size, effects(fit, dict(settings.steps)))


def for_colleagues(settings: Settings, fit: Fit, earlier: Validation | None = None) -> Model:
    """The model as it is handed on: with the author's note and, if it can be validated, its validated performance."""
    fit.model.require_converged()
    model = replace(fit.model, note=settings.note)
    try:
        return with_track_record(model, validate(fit, settings.scheme, earlier))
    except Refusal:
        return model

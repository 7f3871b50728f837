"""The regression table's rows: every candidate, whether or not it reached the model."""

from ..analysis import Analysis
from ..explain.effects import Effect, dropped_effects
from ..parts import part


@part(Analysis.effects)
def candidate_effects(analysis: Analysis) -> list[Effect]:
    """In the candidates' order. One that never varies has no odds ratio, and is left out."""
    fit = analysis.first_fit
    effects = dict(zip(fit.lessons.positions, analysis.effects, strict=True))
    effects |= dropped_effects(fit, dict(analysis.spec.steps))
    return [effects[position] for position in sorted(effects)]

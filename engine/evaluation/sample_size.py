"""Riley's minimum sample size for developing a prediction model with a binary outcome."""

import math
from dataclasses import dataclass

from .. import formatting
from ..errors import Refusal
from ..i18n import _
from ..model.inference import null_log_likelihood
from ..model.model import Model
from ..model.trust import strength_of

SHRINKAGE = 0.9
MARGIN = 0.05
# Shares of the largest possible R².
ASSUMED_SHARE = 0.15  # where the cohort cannot tell
ESTIMATED_SHARES = (0.01, 0.99)  # the cohort's own is held within these, where the formulas have an answer


@dataclass(frozen=True)
class SampleSize:
    r_squared: float  # Cox-Snell's, as assumed
    parameters: int
    prevalence: float
    for_shrinkage: int
    for_optimism: int
    for_prevalence: int

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_prevalence)


def largest_r_squared(prevalence: float) -> float:
    return -math.expm1(2 * null_log_likelihood(prevalence))


def riley(parameters: int, prevalence: float, r_squared: float | None = None) -> SampleSize:
    largest = largest_r_squared(prevalence)
    assumed = ASSUMED_SHARE * largest if r_squared is None else r_squared
    if not 1e-9 < assumed < largest:
        raise Refusal(
            _("At this prevalence the assumed Cox-Snell R² must be above 0 and below {largest}.").format(
                largest=formatting.fixed(largest)
            )
        )

    def for_shrinkage(factor: float) -> int:
        return math.ceil(parameters / ((factor - 1) * math.log1p(-assumed / factor)))

    return SampleSize(
        assumed,
        parameters,
        prevalence,
        for_shrinkage(SHRINKAGE),
        for_shrinkage(assumed / (assumed + MARGIN * largest)),
        math.ceil((1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


def sample_size_for(model: Model, r_squared: float | None = None) -> SampleSize:
    """Every candidate term counts. Unless R² is given it is the cohort's own, less the share that noise would give."""
    training, prevalence = model.training, model.training.events / model.training.rows
    separated = training.separation and training.separation.kind == "complete"  # its R² is the largest by definition
    if r_squared is None and not separated:
        fit, (least, most) = strength_of(model), ESTIMATED_SHARES
        apparent = -math.expm1(-fit.chi_square / training.patients)
        adjusted = apparent * (1 - fit.freedom / fit.chi_square)
        largest = largest_r_squared(prevalence)
        r_squared = min(max(adjusted, least * largest), most * largest)
    return riley(training.candidate_terms, prevalence, r_squared)

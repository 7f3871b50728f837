"""The last step: the risk from which a patient is called positive."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..errors import Refusal
from ..formatting import threshold
from ..i18n import _
from ..progress import checkpoint
from ..ranking import SURE, Ranking
from ..solvers.objective import sigmoid

BALANCED = 1 / 3  # the least share of each outcome for which 50% is the default


def rounded_prevalence(prevalence: float) -> float:
    """To two digits, and never to 1."""
    return float(f"{prevalence:.2g}") if prevalence < 0.99 else 1 - float(f"{1 - prevalence:.2g}")


@dataclass(frozen=True)
class CutoffRule:
    """By the prevalence, at `value`, by Youden's index, or to reach the sensitivity `value`."""

    kind: Literal["automatic", "fixed", "youden", "sensitivity"] = "automatic"
    value: float = 0.5

    def __post_init__(self) -> None:
        if self.kind == "sensitivity" and not 0 < self.value <= 1:
            raise Refusal(_("The target sensitivity must be above 0 and at most 1 (100%)."))
        if self.kind == "fixed" and not 0 < self.value < 1:
            raise Refusal(_("The cut-off must be a probability between 0 and 1, such as 0.3."))

    @property
    def needs_risks(self) -> bool:
        return self.kind in ("youden", "sensitivity")

    def for_prevalence(self, prevalence: float) -> float:
        """The cut-off of a rule that does not need the patients' risks."""
        if self.kind == "fixed":
            return self.value
        return 0.5 if BALANCED <= prevalence <= 1 - BALANCED else rounded_prevalence(prevalence)

    def learn(self, ranking: Ranking, weights: Floats | None = None) -> Floats:
        """One cut-off per model. One found from the risks lies midway between two of them, as in R's pROC."""
        if not self.needs_risks:
            return np.array([self.for_prevalence(prevalence) for prevalence in ranking.prevalences(weights).tolist()])
        cases, controls = ranking.split(weights)
        sensitivity, specificity = ranking.rates(cases, controls)
        checkpoint()
        if self.kind == "youden":
            merit = np.round(sensitivity + specificity, 12)
        else:
            merit = np.where(sensitivity >= self.value - 1e-12, specificity, -1)
        first = np.where(ranking.starts_group, merit, -1).argmax(axis=1, keepdims=True)
        positive, present = np.arange(cases.shape[1]) >= first, cases + controls > 0
        checkpoint()
        lower = ranking.logits.max(axis=1, where=present & ~positive, initial=-np.inf)
        upper = ranking.logits.min(axis=1, where=present & positive, initial=np.inf)
        return np.clip((sigmoid(lower) + sigmoid(upper)) / 2, SURE, 1 - SURE)

    def describe(self, cutoff: float) -> str:
        """For a paper's methods."""
        return {
            "automatic": _(
                "The model gives a probability, and a positive call at or above {cutoff}. That is 50% if each outcome "
                "makes up at least a third of the patients, and otherwise the prevalence."
            ),
            "fixed": _("The model gives a probability, and a positive call at or above a cut-off fixed at {cutoff}."),
            "youden": _(
                "The model gives a probability, and a positive call at or above {cutoff}, "
                "which maximised Youden's index."
            ),
            "sensitivity": _(
                "The model gives a probability, and a positive call at or above {cutoff}, "
                "which was chosen to reach a sensitivity of {target}."
            ),
        }[self.kind].format(cutoff=threshold(cutoff), target=threshold(self.value))

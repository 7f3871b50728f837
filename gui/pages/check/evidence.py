"""What is known of the model's performance by now. Nothing here draws, so the strip can read it too."""

from engine.errors import Refusal
from engine.evaluation.performance import Assessment
from engine.evaluation.sample_size import SampleSize, sample_size_for
from engine.evaluation.verdict import Statement, verdict
from engine.i18n import _
from engine.model.model import Model
from gui.session import Session


def curves_of(session: Session) -> dict[str, Assessment]:
    """By label, the most honest first. Until validation ends there is at best a first estimate."""
    if session.validation:
        return session.validation.curves
    if first := session.first_estimate:
        return first.curves if first.on_set else {_("First estimate"): first.resampled, _("Apparent"): first.training}
    return {_("Apparent"): session.assessment} if session.assessment else {}


def sample_size_of(model: Model, r_squared: float | None) -> tuple[SampleSize, str]:
    """With the reason why `r_squared` was not used: one that was possible when typed may not be for other patients."""
    try:
        return sample_size_for(model, r_squared), ""
    except Refusal as refusal:
        return sample_size_for(model), str(refusal)


def statements_of(session: Session) -> list[Statement]:
    """The verdict so far. While a new cut-off is being validated, what depends on it is left out."""
    if not (session.model and session.validation):
        return []
    statements = verdict(session.model, session.validation, sample_size_of(session.model, session.spec.r_squared)[0])
    return [each for each in statements if session.validated or each.topic not in ("cutoff", "advice")]

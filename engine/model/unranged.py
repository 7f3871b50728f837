"""The guard against slips in inputs whose range a model does not know: only an absurd logit can give them away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Flags, Floats, Values
from ..cohort.cohort import Variable
from ..cohort.inputs import Span
from ..formatting import listed
from ..formulas.parsing import parse
from ..formulas.syntax import Call
from ..i18n import _
from .findings import Finding
from .model import Model

ABSURD_LOGIT = 10  # a risk within 1 in 22,000 of certainty
ABSURD = "absurd_risk"


@dataclass(frozen=True)
class Suspect:
    """A term that a slip can make as large as it likes."""

    term: int
    inputs: tuple[int, ...]  # the positions of those behind it that have no range
    finding: Finding


def suspects(model: Model) -> list[Suspect]:
    """A fitted model has none, since it knows the range of every variable."""
    if model.fitted:
        return []
    unranged = {
        field.name: position
        for position, field in enumerate(model.inputs)
        if field.kind in ("number", "date") and field.span is None
    }
    terms = []
    for term, (factor, *_others) in enumerate(model.design.terms[1:], 1):
        variable = model.variables[factor.variable]
        inputs = tuple(unranged[name] for name in model.input_names(variable) if name in unranged)
        if inputs and not variable.levels and not _is_ready_made_risk(variable):
            terms.append(Suspect(term, inputs, _absurd(listed(model.inputs[at].title for at in inputs))))
    return terms


def absurd_rows(model: Model, columns: Sequence[Values], logits: Floats) -> list[tuple[Suspect, Flags]]:
    """The patients with an absurd logit, each under the suspect whose term is largest."""
    absurd = np.abs(logits) > ABSURD_LOGIT
    if not (absurd.any() and (candidates := suspects(model))):
        return []
    terms = [suspect.term for suspect in candidates]
    sizes = np.abs(model.theta[terms, None] * model.design.encode([column[absurd] for column in columns])[terms])
    largest = np.full(len(logits), -1)
    largest[absurd] = sizes.argmax(axis=0)
    return [(suspect, largest == place) for place, suspect in enumerate(candidates)]


def with_spans(model: Model, spans: Mapping[str, Span | None]) -> Model:
    """A range that the model already has stays."""
    inputs = tuple(replace(field, span=field.span or spans.get(field.name)) for field in model.raw_inputs)
    return replace(model, raw_inputs=inputs)


def guard_for_calculator(model: Model) -> dict[str, Any]:
    terms = [{"term": each.term, "inputs": each.inputs, "message": each.finding.message} for each in suspects(model)]
    return {"absurdLogit": ABSURD_LOGIT, "suspects": terms}


def _is_ready_made_risk(variable: Variable) -> bool:
    """The logit of a given risk is extreme only if that risk is."""
    tree = parse(variable.formula).tree if variable.formula else None
    return isinstance(tree, Call) and tree.function == "logit"


def _absurd(names: str) -> Finding:
    message = _(
        "These values give a risk of practically 0 or 100%, and the model knows no range for {name}. "
        "Check every value and its unit, that one first."
    )
    return Finding(ABSURD, message.format(name=names))

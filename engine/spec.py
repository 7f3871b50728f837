"""Every decision about one model."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from .evaluation.scheme import Scheme
from .workflow.workflow import Workflow

STEPS = frozenset(step.name for step in fields(Workflow))


@dataclass(frozen=True)
class Spec:
    """Columns are given by name; an empty name is no column."""

    workflow: Workflow = field(default_factory=Workflow)
    scheme: Scheme | None = None  # None: the default for the cohort
    holdout: str = ""  # the column that marks the validation set
    centres: str = ""  # the column of centres, each of which is left out in turn
    subgroup: str = ""
    exposure: str = ""  # the predictor whose odds ratio is shown in each subgroup
    against: tuple[str, ...] = ()  # the predictors of a rival model
    r_squared: float | None = None  # assumed for the sample size
    steps: tuple[tuple[str, float], ...] = ()  # a predictor, and the rise that its odds ratio is for
    event_name: str = ""
    title: str = ""
    note: str = ""

    def changed(self, **changes: Any) -> Self:
        """Like `replace`, but it also takes the workflow's steps."""
        if steps := {name: changes.pop(name) for name in STEPS.intersection(changes)}:
            changes["workflow"] = replace(self.workflow, **steps)
        return replace(self, **changes)

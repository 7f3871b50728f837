"""Every decision about one model."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from .cohort.inputs import SecondUnit
from .evaluation.scheme import Scheme
from .model.model import AUTHORS_WORDS, Model
from .model.risk_groups import RiskGroup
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
    described: tuple[str, ...] = ()  # the columns of Table 1; none is every candidate predictor
    markers: tuple[str, ...] = ()  # the columns compared with the model; none is every candidate predictor
    against: tuple[str, ...] = ()  # the predictors of a rival model
    r_squared: float | None = None  # assumed for the sample size
    steps: tuple[tuple[str, float], ...] = ()  # a predictor, and the rise that its odds ratio is for
    bands: tuple[tuple[str, tuple[float, ...]], ...] = ()  # a predictor, and where its bands start in the points score
    references: tuple[tuple[str, float], ...] = ()  # a predictor, and the value that its curve is drawn against
    whole_range: bool = False  # curves and the nomogram show every value, not the central range
    event_name: str = ""
    title: str = ""
    note: str = ""
    author: str = ""
    date: str = ""
    risk_groups: tuple[RiskGroup, ...] = ()
    second_units: tuple[SecondUnit, ...] = ()

    def signed(self, model: Model) -> Model:
        """The model with the author's words."""
        return replace(model, **{name: getattr(self, name) for name in AUTHORS_WORDS})

    def changed(self, **changes: Any) -> Self:
        """Like `replace`, but it also takes the workflow's steps."""
        if steps := {name: changes.pop(name) for name in STEPS.intersection(changes)}:
            changes["workflow"] = replace(self.workflow, **steps)
        return replace(self, **changes)

"""An external validation as a project keeps it: the patients, and how they are to be read."""

from dataclasses import dataclass

from ..cohort.cohort import Outcome
from ..model.model import Model
from ..table.choices import Choices
from ..table.table import Table


@dataclass(frozen=True, eq=False)
class Reading:
    """The user's answers on how a table holds a model's inputs and outcome."""

    outcome: Outcome  # the model's, for which `choices` were made
    columns: tuple[tuple[str, str], ...]  # each input's name, and its column's
    choices: Choices = Choices()  # noqa: RUF009 (frozen)
    units_confirmed: bool = False  # of these inputs, though some column looked as if it were in another unit


@dataclass(frozen=True, eq=False)
class ExternalSet:
    """The project's current model on another table, or a model from elsewhere on the project's table."""

    name: str
    reading: Reading
    table: Table | None = None
    model: Model | None = None

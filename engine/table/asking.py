"""The forms that a question about a table takes, and the refusals that options would mend."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..arrays import Indices
from ..errors import Refusal
from .cells import NO_ROWS
from .names import sentences
from .table import Table

Change = Callable[[Table], Table]


@dataclass(frozen=True)
class WhichOutcome:
    candidates: tuple[int, ...]  # columns, likeliest first
    message: str
    hint: str  # how to answer on the command line


@dataclass(frozen=True)
class WhichPositive:
    column: int
    values: tuple[tuple[str, int], ...]  # each value and its number of rows
    message: str
    hint: str


@dataclass(frozen=True, eq=False)
class StrayCells:
    """Text in a column of numbers. `Table.text(row, column)` gives each cell's."""

    column: int
    rows: Indices
    texts: tuple[str, ...]  # the different texts, or the first hundred of them
    censored: bool  # some are results such as <0.01
    ambiguous: bool  # some are numbers such as 1,234, which `ReadOptions.decimal` settles
    message: str
    hint: str


@dataclass(frozen=True)
class Reading:
    """Read the file again, with this field of `ReadOptions` set."""

    option: str
    value: str


@dataclass(frozen=True)
class Answer:
    label: str
    effect: Change | Reading


@dataclass(frozen=True, eq=False)
class Doubt:
    """Something that reads cleanly but may not mean what it seems to."""

    topic: str
    message: str
    hint: str
    answers: tuple[Answer, ...]
    column: int | None = None
    rows: Indices = field(default_factory=lambda: NO_ROWS)  # those in doubt


Question = WhichOutcome | WhichPositive | StrayCells | Doubt


class Hinted(Refusal):
    """Each problem is a message and a hint that names options. The hints stay out of its text, which a window shows."""

    def __init__(self, *problems: tuple[str, str]) -> None:
        super().__init__("\n".join(message for message, _hint in problems))
        self._problems = problems
        for _message, hint in problems:
            self.add_note(hint)  # for Python's traceback

    @property
    def with_hints(self) -> str:
        return "\n".join(sentences(*problem) for problem in self._problems)


class Unanswered(Hinted):
    def __init__(self, *questions: Question) -> None:
        super().__init__(*((question.message, question.hint) for question in questions))
        self.questions, self.question = questions, questions[0]

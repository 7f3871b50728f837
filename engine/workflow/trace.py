"""The steps of one training run, readable from another thread while it goes on."""

from dataclasses import dataclass

from ..arrays import Floats
from ..cohort.cohort import Variable
from ..design.design import Design

EVERY_STEP_UNTIL = 200


@dataclass(frozen=True, eq=False)
class Step:
    iteration: int
    cost: float
    design: Design
    theta: Floats


class Trace:
    """Keeps every early step and ever fewer later ones: about 1,500 out of a million."""

    def __init__(self) -> None:
        self.variables: tuple[Variable, ...] = ()
        self.steps: list[Step] = []
        self._due = 0

    def start(self, design: Design) -> None:
        self.steps, self._design, self._due = [], design, 0

    def __call__(self, iteration: int, cost: float, theta: Floats) -> None:
        if iteration >= self._due:
            self.steps.append(Step(iteration, cost, self._design, theta))
            self._due = iteration + 1 + iteration // EVERY_STEP_UNTIL

    def finish(self, iteration: int, cost: float, theta: Floats) -> None:
        earlier = [step for step in self.steps if step.iteration < iteration]
        self.steps = [*earlier, Step(iteration, cost, self._design, theta)]

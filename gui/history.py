"""Undo and redo. Tables are immutable and share their unchanged columns, so a step is just a table."""

from engine.tables.table import Table

MOST_STEPS = 200
FEWEST_STEPS = 5
MOST_CELLS = 400_000_000  # over all the steps, should each have copied the whole table


class History:
    def __init__(self) -> None:
        self.past: list[Table] = []
        self.future: list[Table] = []

    def record(self, replaced: Table) -> None:
        depth = min(max(MOST_CELLS // (1 + len(replaced) * len(replaced.columns)), FEWEST_STEPS), MOST_STEPS)
        self.past, self.future = [*self.past, replaced][-depth:], []

    def undo(self, current: Table) -> Table:
        self.future.append(current)
        return self.past.pop()

    def redo(self, current: Table) -> Table:
        self.past.append(current)
        return self.future.pop()

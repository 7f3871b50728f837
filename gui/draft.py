"""The open table and its settings: edits, undo, and whether they are saved. `Session` adds what follows from them."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.analysis import Settings
from engine.errors import Refusal
from engine.i18n import _
from engine.project import Project
from engine.table.table import Table
from gui.tasks import Tasks

MOST_UNDO_STEPS = 200
FEWEST_UNDO_STEPS = 5
MOST_UNDO_CELLS = 400_000_000  # over all the steps, should each have copied the whole table


class History:
    """Tables are immutable and share their unchanged columns, so a step is just a table."""

    def __init__(self) -> None:
        self.past: list[Table] = []
        self.future: list[Table] = []

    def record(self, replaced: Table) -> None:
        affordable = MOST_UNDO_CELLS // (1 + len(replaced) * len(replaced.columns))
        depth = min(max(affordable, FEWEST_UNDO_STEPS), MOST_UNDO_STEPS)
        self.past, self.future = [*self.past, replaced][-depth:], []


class Draft(QObject):
    data_changed = Signal()  # the table, or what the session has made of it
    typing_wanted = Signal()  # asks for a cell that is still being typed to be entered
    saved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tasks = Tasks(self)
        self.tasks.cancelled.connect(self._edit_cancelled)

    def _begin(self, table: Table | None, settings: Settings, path: Path | None, saved: bool) -> None:
        self.tasks.drop("edit")
        self.table, self.settings, self.path = table, settings, path
        self._as_saved = (table if saved else None, settings)
        self._edits: deque[Callable[[Table], Table]] = deque()
        self._waiting: list[Callable[[], object]] = []
        self.history = History()

    def _replace_table(self, table: Table) -> None:
        raise NotImplementedError

    @property
    def name(self) -> str:
        if self.path:
            return self.path.name
        return "" if self.table is None else self.table.source.name or _("Untitled")

    @property
    def stem(self) -> str:
        """For naming the files that are made from this one."""
        return Path(self.name).stem

    @property
    def unsaved(self) -> bool:
        table, settings = self._as_saved
        changed = self.table is not table or self.settings != settings or self.tasks.busy("edit")
        return self.table is not None and changed

    def mark_saved(self, project: Project, path: Path) -> None:
        self._as_saved, self.path = (project.table, project.settings), path
        self.saved.emit()

    def edit(self, change: Callable[[Table], Table]) -> None:
        """Changes run off the window's thread, in order, and each can be undone. One that refuses is reported."""
        self._edits.append(change)
        self._next_edit()

    def after_edits(self, then: Callable[[], object]) -> None:
        """Once every change under way, even a half-typed cell, is in `table`."""
        self.typing_wanted.emit()
        self._waiting.append(then)
        self._next_edit()

    def undo(self) -> None:
        self._travel(self.history.past, self.history.future)

    def redo(self) -> None:
        self._travel(self.history.future, self.history.past)

    def _travel(self, towards: list[Table], away: list[Table]) -> None:
        if self.table is not None and towards and not self.tasks.busy("edit"):
            away.append(self.table)
            self._replace_table(towards.pop())

    def _next_edit(self) -> None:
        if self.table is not None and self._edits and not self.tasks.busy("edit"):
            work = partial(self._edits.popleft(), self.table)
            self.tasks.start("edit", work, self._edited, _("Changing the table…"), self._edit_refused)
        while self._waiting and not self.tasks.busy("edit"):
            self._waiting.pop(0)()

    def _edited(self, table: Table) -> None:
        if self.table is not None and table is not self.table:
            self.history.record(self.table)
            self._replace_table(table)
        self._next_edit()

    def _edit_refused(self, refusal: Refusal) -> None:
        self.data_changed.emit()
        self.tasks.refused.emit(refusal)
        self._next_edit()

    def _edit_cancelled(self, lane: str) -> None:
        if lane == "edit":
            self._edits.clear()
            self._waiting.clear()
            self.data_changed.emit()

"""The open project: its files, its changes, undo, and whether it is saved. `Session` adds what follows from it."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.errors import Refusal
from engine.formulas.columns import refreshed
from engine.i18n import _
from engine.project import Project
from engine.saving.project_file import is_project
from engine.spec import Spec
from engine.table.table import Table
from gui.tasks import Tasks

MOST_UNDO_STEPS = 200
FEWEST_UNDO_STEPS = 5
MOST_UNDO_CELLS = 400_000_000  # over all the steps, should each have copied the whole table

Change = Callable[[Project], Project]
Stamp = tuple[int, int] | None  # when a file was last written, and its size


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def same_file(first: Path, second: Path) -> bool:
    """Whatever the spelling, and through links."""
    with suppress(OSError):
        return first.samefile(second)
    return False


@dataclass
class Files:
    """The files behind what is open."""

    path: Path | None = None  # the one that was opened, or the project that it was last saved as
    stamp: Stamp = None  # of `path`, when it was read or written
    sources: tuple[Path, ...] = ()  # data and models that were read, and so are never written

    @classmethod
    def opened(cls, path: Path | None) -> Files:
        return cls(path, stamp_of(path) if path else None, (path,) if path and not is_project(path) else ())

    def protect(self, path: Path) -> None:
        self.sources = (*self.sources, path)

    def changed_elsewhere(self, target: Path) -> bool:
        """Whether `target` is the open project's file, and another window or program has written it since."""
        return bool(self.path and same_file(target, self.path) and stamp_of(target) != self.stamp)


class History:
    """Projects are immutable and share their unchanged columns, so a step is just a project."""

    def __init__(self) -> None:
        self.past: list[Project] = []
        self.future: list[Project] = []
        self.gesture: object = None

    def record(self, replaced: Project, gesture: object = None) -> None:
        """Changes in a row that have the same `gesture`, as from dragging a slider, are one step."""
        if gesture is None or gesture != self.gesture:
            affordable = MOST_UNDO_CELLS // (1 + len(replaced.table) * len(replaced.table.columns))
            depth = min(max(affordable, FEWEST_UNDO_STEPS), MOST_UNDO_STEPS)
            self.past = [*self.past, replaced][-depth:]
        self.future, self.gesture = [], gesture


class Document(QObject):
    data_changed = Signal()  # the table, or what the session has made of it
    typing_wanted = Signal()  # asks for a cell that is still being typed to be entered
    saved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tasks = Tasks(self, self.check_target)
        self.tasks.cancelled.connect(self._edit_cancelled)

    def _begin(self, project: Project | None, path: Path | None, saved: bool) -> None:
        self.tasks.drop("edit")
        self.project, self.files = project, Files.opened(path)
        self._as_saved = project if saved else None
        self._edits: deque[Change] = deque()
        self._waiting: list[Callable[[], object]] = []
        self.history = History()

    def _replace_project(self, project: Project) -> None:
        raise NotImplementedError

    @property
    def path(self) -> Path | None:
        return self.files.path

    def check_target(self, target: Path) -> None:
        """Every write passes here. A project knows its data file by name, also on another day or after a crash."""
        data_file = "" if self.table is None else self.table.source.name
        is_namesake = target.name.casefold() == data_file.casefold() and target.exists()
        if is_namesake or any(same_file(target, source) for source in self.files.sources):
            message = _("{name} is a source file, which LogitDesk never changes. Choose another name.")
            raise Refusal(message.format(name=target.name))

    @property
    def table(self) -> Table | None:
        return self.project.table if self.project else None

    @property
    def spec(self) -> Spec:
        """Of the current model."""
        return self.project.spec if self.project else Spec()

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
        now, saved = self.project, self._as_saved
        if now is None or saved is None:
            return now is not None
        differs = any(
            getattr(now, each) != getattr(saved, each) for each in ("table", "models", "externals", "trained")
        )
        return differs or self.tasks.busy("edit")

    def mark_saved(self, project: Project, path: Path) -> None:
        self._as_saved, self.files = project, replace(self.files, path=path, stamp=stamp_of(path))
        self.saved.emit()

    def change(self, **changes: Any) -> None:
        """Set fields of the current model's `Spec`, or steps of its workflow."""
        before = self.spec
        after = before.changed(**changes)
        gesture = self.project and (self.project.current.name, _differences(before, after))
        self.revise(lambda project: project.with_spec(project.spec.changed(**changes)), gesture)

    def revise(self, change: Change, gesture: object = None) -> None:
        """A quick change to the project, such as to its models. It can be undone."""
        if self.tasks.busy("edit"):
            self._edits.append(change)
        elif self.project and (changed := change(self.project)) is not self.project:
            self.history.record(self.project, gesture)
            self._replace_project(changed)

    def edit(self, change: Callable[[Table], Table]) -> None:
        self.edit_project(lambda project: project.with_table(refreshed(change(project.table))))

    def edit_project(self, change: Change) -> None:
        """Changes run off the window's thread, in order, and each can be undone. One that refuses is reported."""
        self._edits.append(change)
        self._next_edit()

    def after_edits(self, then: Callable[[], object]) -> None:
        """Once every change under way, even a half-typed cell, is in `project`."""
        self.typing_wanted.emit()
        self._waiting.append(then)
        self._next_edit()

    def undo(self) -> None:
        self._travel(self.history.past, self.history.future)

    def redo(self) -> None:
        self._travel(self.history.future, self.history.past)

    def _travel(self, towards: list[Project], away: list[Project]) -> None:
        if self.project and towards and not self.tasks.busy("edit"):
            away.append(self.project)
            self.history.gesture = None
            self._arrive_at(towards.pop())

    def _arrive_at(self, project: Project) -> None:
        """Having pressed Train is not a step that can be undone."""
        assert self.project
        self._replace_project(replace(project, trained=self.project.trained))

    def _next_edit(self) -> None:
        if self.project and self._edits and not self.tasks.busy("edit"):
            before = self.project
            work = partial(self._edits.popleft(), before)
            self.tasks.start("edit", work, partial(self._edited, before), _("Changing the table…"), self._edit_refused)
        while self._waiting and not self.tasks.busy("edit"):
            self._waiting.pop(0)()

    def _edited(self, before: Project, project: Project) -> None:
        if project is not before:
            self.history.record(before)
            self._arrive_at(project)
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


def _differences(before: Any, after: Any) -> list[object]:
    """The names of the fields that differ, at any depth. Lists of columns differ in themselves: each is a step."""
    if not (hasattr(before, "__dict__") and hasattr(after, "__dict__")):
        return [after] if isinstance(after, tuple) else []
    return [(name, _differences(old, new)) for name, old in vars(before).items() if old != (new := vars(after)[name])]

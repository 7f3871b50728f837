"""Work that runs off the window's thread. This is the only file that touches QThread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal
from shiboken6 import isValid

from engine.errors import Refusal
from engine.i18n import _
from engine.progress import Cancelled, listening

WRITING = "write "


@dataclass(eq=False)
class Job:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    refused: Callable[[Refusal], object]
    title: str
    delay_ms: int
    fraction: float | None = None
    cancelled: Event = field(default_factory=Event)

    def listen(self, fraction: float | None) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if fraction is not None:
            self.fraction = fraction


class _Worker(QThread):
    def __init__(self, lane: str, job: Job) -> None:
        super().__init__()
        self.lane, self.job = lane, job
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            if not self.job.cancelled.wait(self.job.delay_ms / 1000):
                with listening(self.job.listen):
                    self.result = self.job.work()
        except MemoryError:
            self.error = Refusal(_("This computer does not have enough memory for that. Nothing was changed."))
        except Exception as error:
            self.error = error


class Tasks(QObject):
    """Jobs run in named lanes. In a lane the latest job wins: an earlier one is cancelled, and never reports."""

    changed = Signal()
    refused = Signal(object)  # a Refusal that its job did not take itself
    cancelled = Signal(str)  # a lane, when its job was cancelled rather than replaced
    wrote = Signal(object)  # a Path

    def __init__(self, parent: QObject, check_target: Callable[[Path], None] = lambda _path: None) -> None:
        """`check_target` raises Refusal for a file that must not be written."""
        super().__init__(parent)
        self._check_target = check_target
        self._workers: dict[str, _Worker] = {}
        self._wanted: dict[str, Job] = {}

    def start[Result](
        self,
        lane: str,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        title: str = "",
        refused: Callable[[Refusal], object] | None = None,
        delay_ms: int = 0,
    ) -> None:
        """`work` must capture the state it needs and touch no widget. A `title` puts it in the status bar.

        `done` and `refused` run on the window's thread, unless they are methods of a widget that is gone.
        """
        self.drop(lane)
        self._wanted[lane] = Job(work, done, refused or self.refused.emit, title, delay_ms)
        self._launch(lane)
        self.changed.emit()

    def write(self, path: Path, work: Callable[[], object], then: Callable[[], object] | None = None) -> None:
        """Work that ends in writing `path`. The status bar says when it is saved, and closing the window waits."""

        def done(_result: object) -> None:
            self.wrote.emit(path)
            if then:
                then()

        try:
            self._check_target(path)
        except Refusal as refusal:
            self.refused.emit(refusal)
        else:
            self.start(f"{WRITING}{path}", work, done, _("Saving {name}…").format(name=path.name))

    @property
    def writing(self) -> bool:
        return any(lane.startswith(WRITING) for lane in self._wanted)

    def busy(self, lane: str) -> bool:
        return lane in self._wanted

    def running(self, lane: str) -> bool:
        """Unlike `busy`, this holds until abandoned work has stopped."""
        return lane in self._workers

    @property
    def idle(self) -> bool:
        return not self._wanted and not self._workers

    @property
    def shown(self) -> tuple[str, Job] | None:
        """The newest job with a title, and its lane."""
        return next(((lane, job) for lane, job in reversed(self._wanted.items()) if job.title), None)

    def drop(self, *lanes: str) -> None:
        """Abandon work that is out of date."""
        for lane in lanes:
            if job := self._wanted.pop(lane, None):
                job.cancelled.set()
                self.changed.emit()

    def cancel(self, lane: str) -> None:
        """Abandon work because the user says so."""
        if self.busy(lane):
            self.drop(lane)
            self.cancelled.emit(lane)

    def shut_down(self) -> None:
        self.drop(*self._wanted)
        for worker in self._workers.values():
            worker.wait()

    def _launch(self, lane: str) -> None:
        if lane in self._wanted and lane not in self._workers:
            worker = self._workers[lane] = _Worker(lane, self._wanted[lane])
            worker.finished.connect(self._finished)
            worker.start()

    def _finished(self) -> None:
        worker = self.sender()
        assert isinstance(worker, _Worker)
        worker.wait()
        lane, job, result, error = worker.lane, worker.job, worker.result, worker.error
        del self._workers[lane], worker.job, worker.result, worker.error
        worker.deleteLater()
        if job.cancelled.is_set():
            self._launch(lane)
            return
        del self._wanted[lane]
        try:
            if isinstance(error, Refusal):
                _call(job.refused, error)
            elif error:
                self.cancelled.emit(lane)
                raise error
            else:
                _call(job.done, result)
        finally:
            self.changed.emit()


def _call(callback: Callable[[Any], object], value: object) -> None:
    owner = getattr(getattr(callback, "func", callback), "__self__", None)
    if not isinstance(owner, QObject) or isValid(owner):
        callback(value)

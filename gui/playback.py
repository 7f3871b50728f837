"""Training runs as they stream in, and their replay."""

from dataclasses import dataclass
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from engine.model.model import Model
from engine.workflow.recipe import Recipe
from engine.workflow.trace import Step, Trace

FRAME_MS = 33
MOST_RUNS = 12
MOST_OVERLAID = 3  # unless the user ticks more
REPLAY_FRAMES = 40
REPLAY_MS = 1000
DRAWING_SHARE = 0.1  # of the time while training; drawing holds the GIL, so it slows the solver


@dataclass(eq=False)
class Run:
    number: int
    recipe: Recipe
    trace: Trace
    overlaid: bool = True
    model: Model | None = None  # once it has ended; so too the accuracies, which are at that model's cut-off
    accuracy: float | None = None
    test_accuracy: float | None = None

    @property
    def diverged(self) -> bool:
        return self.model is not None and self.model.training.ending == "diverged"


class Playback(QObject):
    moved = Signal()  # while streaming or replaying; the session announces the end of a run
    runs_changed = Signal()  # which of them are overlaid

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.earlier: list[Run] = []
        self.run: Run | None = None
        self._comparing = self._dragged = False
        self.position: int | None = None  # in the run's steps; None is the latest
        self.streamed = False  # whether the run lasted long enough to be watched
        self._stream = QTimer(self, singleShot=True)
        self._stream.timeout.connect(self._show_latest)
        self._drawn = QTimer(self, singleShot=True, interval=1)
        self._drawn.timeout.connect(self._pace)
        self._frame_began = 0.0
        self._replay = QTimer(self)
        self._replay.timeout.connect(self._advance)

    @property
    def steps(self) -> list[Step]:
        return self.run.trace.steps if self.run else []

    @property
    def step(self) -> Step | None:
        steps = self.steps
        return steps[-1 if self.position is None else self.position] if steps else None

    @property
    def playing(self) -> bool:
        return self._replay.isActive()

    @property
    def overlaid(self) -> list[Run]:
        """The earlier runs that are drawn with the current one."""
        return [run for run in self.earlier if run.overlaid and self._comparing]

    def compare(self, comparing: bool) -> None:
        self._comparing = comparing
        self.runs_changed.emit()

    def overlay(self, run: Run, overlaid: bool) -> None:
        run.overlaid = overlaid
        self.runs_changed.emit()

    def begin(self, recipe: Recipe, trace: Trace) -> None:
        """Start a run. The last one stays for comparison, unless it was only passed through in dragging a slider."""
        last, dragging = self.run, QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        if last and last.trace.steps and not (dragging and self._dragged):
            self.earlier.append(last)
        repeated = [run.number for run in self.earlier if run.recipe == recipe]
        self.earlier = [run for run in self.earlier if run.recipe != recipe][1 - MOST_RUNS :]
        for run in [run for run in self.earlier if run.overlaid][:-MOST_OVERLAID]:
            run.overlaid = False
        number = repeated[0] if repeated else 1 + max((run.number for run in self.earlier), default=0)
        self.run, self.position, self.streamed, self._dragged = Run(number, recipe, trace), None, False, dragging
        self._replay.stop()
        self._stream.start(4 * FRAME_MS)

    def end(self) -> None:
        self._stream.stop()
        self._drawn.stop()
        self._replay.stop()
        self.position = None

    def clear(self) -> None:
        self.earlier, self.run = [], None
        self.end()

    def seek(self, position: int | None) -> None:
        self._replay.stop()
        self._go_to(position)

    def play(self) -> None:
        if len(self.steps) > 1:
            self._replay.start(REPLAY_MS // min(len(self.steps), REPLAY_FRAMES))
            self._go_to(0)

    def _go_to(self, position: int | None) -> None:
        self.position = position if position is not None and position < len(self.steps) - 1 else None
        if self.position is None:
            self._replay.stop()
        self.moved.emit()

    def _advance(self) -> None:
        # Most of the movement is in the first steps, so the stride grows.
        position = self.position or 0
        self._go_to(max(position + 1, round(position * len(self.steps) ** (1 / REPLAY_FRAMES))))

    def _show_latest(self) -> None:
        self.streamed, self._frame_began = True, perf_counter()
        self._drawn.start()
        self.moved.emit()

    def _pace(self) -> None:
        spent_ms = 1000 * (perf_counter() - self._frame_began)
        self._stream.start(int(min(max(spent_ms / DRAWING_SHARE, FRAME_MS), 500)))

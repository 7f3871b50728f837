"""Training runs as they stream in, and their replay."""

from dataclasses import dataclass
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from engine.workflow.recipe import Recipe
from engine.workflow.trace import Step, Trace

FRAME_MS = 33
MOST_RUNS = 5
REPLAY_FRAMES = 40
REPLAY_MS = 1000
DRAWING_SHARE = 0.1  # of the time while training; drawing holds the GIL, so it slows the solver


@dataclass(frozen=True, eq=False)
class Run:
    recipe: Recipe
    trace: Trace


class Playback(QObject):
    moved = Signal()  # while streaming or replaying; the session announces the end of a run

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.earlier: list[Run] = []
        self.run: Run | None = None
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

    def begin(self, recipe: Recipe, trace: Trace, keep_last: bool) -> None:
        """Start a run. The last one stays for comparison if asked, or if it used another solver."""
        last = self.run
        if last and last.trace.steps and (keep_last or last.recipe.solver != recipe.solver):
            self.earlier = [*(run for run in self.earlier if run.recipe != last.recipe), last]
        self.earlier = [run for run in self.earlier if run.recipe != recipe][1 - MOST_RUNS :]
        self.run, self.position, self.streamed = Run(recipe, trace), None, False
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

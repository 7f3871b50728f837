"""Driving the real window for the benchmarks, with its event loop running."""

import gc
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from engine.evaluation.scheme import Scheme
from engine.table.edits import set_cell
from gui.application import share_the_interpreter
from gui.dialogs.score_file import score_file
from gui.pages import PAGE_TITLES
from gui.pages.train.canvas import Canvas
from gui.preferences import apply_preferences
from gui.report.writing import export_report
from gui.session import Session
from gui.widgets.sections import Sections
from gui.window import MainWindow

Action = Callable[[], object]


class Driver:
    QUIET = 0.2  # seconds without work, after which the window has settled

    def __init__(self, folder: Path) -> None:
        self.folder, self.application = folder, QApplication.instance() or QApplication([])
        self.application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
        share_the_interpreter(self.application)
        apply_preferences("en")
        gc.freeze()
        self.session = Session()
        self.window = MainWindow(self.session)
        self.window.resize(1366, 706)
        self.window.show()
        self.window.prepare_pages()
        self.pause(0.2)

    @property
    def canvas(self) -> Canvas:
        return self.window.findChild(Canvas)

    def close(self) -> None:
        self.session.close_document()
        self.window.close()
        self.window.deleteLater()
        gc.enable()

    def until(self, condition: Action, every_ms: int = 1) -> float:
        """Run the event loop until the condition holds, and give the longest time that it was kept waiting."""
        loop, timer = QEventLoop(), QTimer(interval=every_ms, timerType=Qt.TimerType.PreciseTimer)
        last, longest = time.perf_counter(), 0.0

        def tick() -> None:
            nonlocal last, longest
            last, longest = time.perf_counter(), max(longest, time.perf_counter() - last)
            if condition():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return longest

    def pause(self, seconds: float) -> float:
        end = time.perf_counter() + seconds
        return self.until(lambda: time.perf_counter() > end)

    def settle(self) -> float:
        longest = 0.0
        while True:
            longest = max(longest, self.until(lambda: self.session.tasks.idle), self.pause(self.QUIET))
            if self.session.tasks.idle:
                return longest

    def time(self, action: Action, finished: Action, every_ms: int = 1) -> float:
        """From the action until its result has been painted."""
        self.pause(0.2)
        start = time.perf_counter()
        action()
        self.until(finished, every_ms)
        self.application.processEvents()
        return time.perf_counter() - start

    def open(self, path: Path) -> None:
        self.window.documents.open(path)
        self.settle()

    def open_on_boundary(self, path: Path) -> None:
        """Whichever page the file would open on."""
        self.session.opened.connect(
            lambda: self.window.go_to("train", "boundary"), Qt.ConnectionType.SingleShotConnection
        )
        self.window.documents.open(path)

    def train(self) -> None:
        self.window.train()
        self.until(lambda: self.session.fit and not self.session.playback.playing)

    def views(self) -> Iterator[tuple[str, str]]:
        """Each page with each of its sections."""
        for page in PAGE_TITLES:
            yield page, ""
            shown = self.window.workspace.page(page)
            for sections in shown.findChildren(Sections) + [shown] * isinstance(shown, Sections):
                yield from ((page, name) for at, name in enumerate(sections.ids) if sections.isTabVisible(at))

    def change_recipe(self, **changes: object) -> None:
        self.session.change(recipe=replace(self.session.spec.workflow.recipe, **changes))

    def shows_model(self) -> bool:
        return bool(self.session.model and self.canvas.fitted and self.canvas.fitted.model is self.session.model)

    def shows_patients(self) -> bool:
        frame = self.canvas.frame if self.canvas else None
        return bool(frame and frame.cohort is self.session.cohort and not self.session.tasks.busy("cloud"))

    def frame_time(self) -> float:
        return self._panning(self.canvas.plot, lambda: not self.session.tasks.busy("cloud"), frames=20)

    def plain_frame_time(self) -> float:
        plot = pg.PlotWidget()
        plot.resize(self.canvas.plot.size())
        plot.addItem(pg.ScatterPlotItem(self.canvas.frame.dots.xs, self.canvas.frame.dots.ys, size=5, pen=None))
        plot.show()
        seconds = self._panning(plot, lambda: True, frames=4)
        plot.close()
        return seconds

    def _panning(self, plot: pg.PlotWidget, finished: Action, frames: int) -> float:
        """A frame lasts until everything in it has been worked out and painted for the new view."""
        view = plot.getViewBox()

        def move(frame: int) -> None:
            view.translateBy(x=0.01 * view.viewRect().width())
            view.scaleBy([0.97 if frame % 2 else 1.02] * 2)
            self.application.processEvents()

        return median(self.time(partial(move, frame), finished) for frame in range(frames))

    def longest_stall(self, action: Action) -> float:
        QTimer.singleShot(0, action)
        return max(self.pause(0.05), self.settle())

    def cancel_time(self, lane: str, start: Action) -> float:
        """Until that work has stopped, whatever else goes on. Work that ends before it can be cancelled takes 0."""
        tasks = self.session.tasks
        self.settle()
        start()
        self.pause(0.25)
        if not tasks.busy(lane):
            return 0.0
        began = time.perf_counter()
        tasks.cancel(lane)
        self.until(lambda: not tasks.running(lane))
        return time.perf_counter() - began

    def heavy_actions(self, path: Path) -> dict[str, Action]:
        window, session = self.window, self.session
        header = window.workspace.page("train").table.view.horizontalHeader()
        third = QPoint(header.sectionViewportPosition(2) + 15, 8)

        return {
            "load": partial(window.documents.open, path),
            "train": session.train,
            "sort": partial(QTest.mouseClick, header.viewport(), Qt.MouseButton.LeftButton, pos=third),
            "edit": partial(session.edit, partial(set_cell, row=5, column=0, text="0.25")),
            "validate": partial(session.change, scheme=Scheme("folds", folds=5, repeats=1)),
            **{f"page {page}": partial(window.go_to, page) for page in PAGE_TITLES},
            "save": partial(self._with_paths, window.documents.save_as, self.folder / "saved.ldproj"),
            "score": partial(self._with_paths, partial(score_file, window, session), path, self.folder / "scored.csv"),
            "report": partial(self._with_paths, partial(export_report, window, session), self.folder / "report.docx"),
        }

    def _with_paths(self, action: Action, *paths: Path) -> None:
        """Do something that asks for files, answering each file chooser as it appears."""
        waiting, timer = list(paths), QTimer(self.window, interval=10)

        def answer() -> None:
            asking = QApplication.activeModalWidget()
            if isinstance(asking, QMessageBox):
                asking.reject()
            elif isinstance(asking, QFileDialog) and waiting:
                asking.findChild(QLineEdit, "fileNameEdit").setText(str(waiting.pop(0)))
                asking.accept()

        timer.timeout.connect(answer)
        timer.start()
        action()

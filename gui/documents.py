"""Opening and saving. What is open stays open until its replacement has been read and its changes are safe."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from engine.errors import Refusal
from engine.i18n import _
from engine.reading.examples import Example
from engine.saving import model_file, project_file
from engine.spec import Spec
from engine.table.questions import is_plain
from engine.table.table import ReadOptions, Table
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from gui.dialogs.prompts import WARNING, ask, choose_file, choose_target, present, tell
from gui.document import stamp_of
from gui.session import Session
from gui.tasks import WRITING

MOST_RECENT = 8
RETRY_MS = 50
Reader = Callable[[ReadOptions], Table]


def recent_files() -> list[Path]:
    return [Path(name) for name in str(QSettings().value("recent", "")).splitlines()]


class Documents(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self._reread: Reader | None = None  # the open table's source, for changing how it is read
        self._postponed: Callable[[], object] = lambda: None
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(lambda: self.when_safe(self._postponed))
        session.opened.connect(self._forget_source)

    # Opening

    def choose(self) -> None:
        from engine.reading.opening import SUFFIXES

        patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, project_file.SUFFIX, model_file.SUFFIX))
        choose_file(self.window, _("Open"), {_("Data, projects and models"): patterns, _("All files"): "*"}, self.open)

    def open(self, path: Path) -> None:
        path, title = path.absolute(), _("Opening {name}…").format(name=path.name)

        def load(read: Callable[[Path], Any], show: Callable[[Any, Path], object]) -> None:
            def arrive(content: object) -> None:
                if stamp_of(path) != stamp:  # saving the open work has just rewritten this very file
                    self.open(path)
                else:
                    _remember(path)
                    show(content, path)

            stamp = stamp_of(path)
            self.session.tasks.start(
                "open", partial(read, path), lambda content: self.when_safe(partial(arrive, content)), title
            )

        if path.suffix.lower() == model_file.SUFFIX:
            load(model_file.load_model, self.session.open_model)
        elif path.suffix.lower() == project_file.SUFFIX:
            load(project_file.load_project, self.session.open_project)
        else:
            self._read(partial(_read_file, path), path, title)

    def open_example(self, example: Example) -> None:
        reader = example.read
        spec = Spec(Workflow(Recipe(degree=example.degree, penalty="ridge" if example.ridge else None)))
        show = partial(self._show, reader, example.path, spec=spec)
        self.session.tasks.start(
            "open", partial(reader, ReadOptions()), lambda table: self.when_safe(partial(show, table))
        )

    def new_table(self) -> None:
        from engine.reading.opening import blank_table

        self.when_safe(lambda: self.session.open_table(blank_table(), None))

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self._read(partial(_read_text, text), None, _("Reading the clipboard…"))
        else:
            tell(self.window, _("The clipboard holds no table. Copy a range in a spreadsheet first."))

    def close(self) -> None:
        self.when_safe(self.session.close_document)

    def choose_columns(self) -> None:
        if self.session.table is not None:
            self._preview(self.session.table, self._reread, lambda table: self.session.edit(lambda _old: table))

    def _read(self, reader: Reader, path: Path | None, title: str) -> None:
        def work() -> tuple[Table, bool]:
            table = reader(ReadOptions())
            return table, is_plain(table)

        def accepted(first: Table | None, table: Table) -> None:
            if path:
                _remember(path)
            self._show(reader, path, table, saved=path is not None and table is first)

        def read(result: tuple[Table, bool]) -> None:
            table, plain = result
            accept = partial(accepted, table)
            self.when_safe(partial(accept, table) if plain else partial(self._preview, table, reader, accept))

        def refused(refusal: Refusal) -> None:
            message = f"{path.name}\n\n{refusal}" if path else str(refusal)
            if path and not path.is_file():
                tell(self.window, refusal)
            else:
                retry = partial(self.when_safe, partial(self._preview, refusal, reader, partial(accepted, None)))
                ask(self.window, message, (_("OK"), None), (_("Reading options…"), retry), icon=WARNING)

        self.session.tasks.start("open", work, read, title, refused)

    def _preview(self, table: Table | Refusal, reader: Reader | None, accepted: Callable[[Table], object]) -> None:
        from gui.dialogs.import_preview import ImportDialog

        present(ImportDialog(self.window, self.session.tasks, table, reader, accepted))

    def _show(
        self, reader: Reader, path: Path | None, table: Table, spec: Spec | None = None, saved: bool = True
    ) -> None:
        self.session.open_table(table, path, spec, saved=saved)
        self._reread = reader

    def _forget_source(self) -> None:
        self._reread = None

    # Saving

    def when_safe(self, proceed: Callable[[], object]) -> None:
        """Go ahead once unsaved work has been saved or given up."""
        self.session.after_edits(partial(self._ask_to_save, proceed))

    def _ask_to_save(self, proceed: Callable[[], object]) -> None:
        # A dialog is about what is open now, and a save under way may leave nothing to ask.
        in_dialog = any(each.isModal() and each.isVisible() for each in self.window.findChildren(QDialog))
        if in_dialog or self.session.tasks.writing:
            self._postponed = proceed
            self._retry.start()
            return
        if not self.session.unsaved:
            proceed()
            return
        question = _("Save your changes to {name} as a project?").format(name=self.session.name)
        ask(
            self.window,
            question,
            (_("Save"), partial(self.save, proceed)),
            (_("Don't save"), proceed),
            (_("Cancel"), None),
        )

    def save(self, then: Callable[[], object] | None = None) -> None:
        path = self.session.path
        if path and path.suffix.lower() == project_file.SUFFIX:
            self._save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        self.session.typing_wanted.emit()
        kinds = {_("LogitDesk project"): project_file.SUFFIX}
        choose_target(
            self.window, _("Save project"), self.session.stem, kinds, lambda path, _kind: self._save_to(path, then)
        )

    def export_table(self) -> None:
        self.session.typing_wanted.emit()
        stem, kinds = _("{name} edited").format(name=self.session.stem), {_("Excel workbook"): ".xlsx", "CSV": ".csv"}
        choose_target(self.window, _("Export table"), stem, kinds, lambda path, _kind: self.export_to(path))

    def export_to(self, path: Path) -> None:
        self.session.after_training(partial(self._export, path))

    def _export(self, path: Path) -> None:
        from engine.study.calls import export_table

        session = self.session
        if session.analysis:
            session.tasks.write(path, partial(export_table, session.analysis, path, session.fit is not None))

    def _save_to(self, path: Path, then: Callable[[], object] | None) -> None:
        write = partial(self.session.after_edits, partial(self._write, path, then))
        if self.session.files.changed_elsewhere(path) and not self.session.tasks.busy(f"{WRITING}{path}"):
            message = _(
                "{name} has been saved from another window or program since you opened it. "
                "Replacing it would lose those changes."
            )
            answers = (_("Save as…"), partial(self.save_as, then)), (_("Replace"), write), (_("Cancel"), None)
            ask(self.window, message.format(name=path.name), *answers, icon=WARNING)
        else:
            write()

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        session, document = self.session, self.session.history
        if (content := session.project_to_save) is None:
            return

        def written() -> None:
            _remember(path)
            if session.history is document:
                session.mark_saved(content, path)
                if then:
                    self.when_safe(then)  # the user may have typed on while it was saving

        session.tasks.write(path, partial(project_file.save_project, content, path), written)


def _read_file(path: Path, options: ReadOptions) -> Table:
    from engine.reading.opening import read_table

    return read_table(path, options)


def _read_text(text: str, options: ReadOptions) -> Table:
    from engine.reading.opening import table_from_text

    return table_from_text(text, options)


def _remember(path: Path) -> None:
    QSettings().setValue("recent", "\n".join(map(str, list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT])))

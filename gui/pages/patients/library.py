"""The user's models: the files that they have opened, saved or added. Only the files' places are remembered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.explain.about import byline, track_record_text
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.model import Model
from engine.saving.model_file import SUFFIX, load_model
from gui.dialogs.prompts import choose_file
from gui.session import Session
from gui.widgets.basics import Elided, button, column, empty, holding, label, row, scrolling
from gui.widgets.notice import Notice
from gui.widgets.patient_result import as_message

KEY = "library"


def remembered() -> list[Path]:
    return [Path(name) for name in str(QSettings().value(KEY, "")).splitlines()]


def remember(path: Path) -> None:
    if path.suffix.lower() == SUFFIX and path.resolve() not in remembered():
        _store([*remembered(), path.resolve()])


def _store(paths: Sequence[Path]) -> None:
    QSettings().setValue(KEY, "\n".join(map(str, paths)))


def _read(paths: Sequence[Path], known: Mapping[Path, Model | str]) -> dict[Path, Model | str]:
    """Each model with a title, or why it cannot be opened."""
    models: dict[Path, Model | str] = {}
    for path in paths:
        try:
            models[path] = known.get(path) or _titled(load_model(path), path)
        except Refusal as refusal:
            models[path] = str(refusal)
    return models


def _titled(model: Model, path: Path) -> Model:
    return replace(model, title=model.title or path.stem)


class Library(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.models: dict[Path, Model | str] = {}
        session.tasks.wrote.connect(self.add)
        self._reload()

    def add(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            remember(path)
            self.models.pop(path.resolve(), None)  # it may have been written anew
            self._reload()

    def forget(self, path: Path) -> None:
        _store([each for each in remembered() if each != path])
        self._reload()

    def _reload(self) -> None:
        self._session.tasks.start(KEY, partial(_read, remembered(), dict(self.models)), self._loaded)

    def _loaded(self, models: dict[Path, Model | str]) -> None:
        self.models = models
        self.changed.emit()


class LibraryView(QWidget):
    chosen = Signal(object)  # a Path

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library, self._cards = library, column()
        explanation = label(_("Models that you open or save are listed here."), "muted", wrap=True)
        footer = row(explanation, button(_("Add a model…"), self._add))
        footer.setStretch(0, 1)
        self.setLayout(column(scrolling(column(self._cards, None)), footer, margin=8))
        library.changed.connect(self._show)
        self._show()

    def _add(self) -> None:
        choose_file(self, _("Add a model"), {_("LogitDesk model"): f"*{SUFFIX}"}, self._library.add)

    def _show(self) -> None:
        empty(self._cards)
        for path, model in self._library.models.items():
            self._cards.addWidget(self._card(path, model))

    def _card(self, path: Path, model: Model | str) -> QWidget:
        place, actions = Elided("muted"), row()
        place.setText(path.name)
        actions.addWidget(place, 1)
        parts: list[QWidget]
        if isinstance(model, str):
            parts = [label(path.stem, "strong", wrap=True), Notice("poor", "", model)]
        else:
            texts = (model.title, "strong"), (byline(model), "muted"), (model.note, ""), (track_record_text(model), "")
            parts = [label(text, role, wrap=True) for text, role in texts if text]
            parts += [Notice(*as_message(doubt)) for doubt in doubts(model)]
            actions.addWidget(button(_("Use"), partial(self.chosen.emit, path), "link"))
        actions.addWidget(button(_("Remove from library"), partial(self._library.forget, path), "link"))
        return holding(column(*parts, actions, spacing=3, margin=10), "card")

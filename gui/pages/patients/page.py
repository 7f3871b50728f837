"""The Patients page: the form for one model, beside the ward list, what the model is, and the library."""

from pathlib import Path

from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.explain.about import about
from engine.explain.ward import Case
from engine.i18n import _
from engine.model.model import Model
from gui import sharing
from gui.pages.patients.desk import Desk, titled
from gui.pages.patients.library import Library, LibraryView
from gui.pages.patients.ward_list import WardList
from gui.session import Session
from gui.widgets.basics import Choice, button, column, empty, holding, label, row, scrolling, tip
from gui.widgets.patient_form import PatientForm
from gui.widgets.sections import Sections

NEXT_MODEL = "F3"
Key = Path | Model | None  # a model of the library, the model of a ward row, or the open document's


class PatientsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.library = session, Library(session, self)
        self._key: Key = None
        self._facts: list[tuple[str, str]] = []
        self.models = Choice(_("Score with"), letters=32)
        self.models.setToolTip(tip(_("{key} switches to the next model.").format(key=NEXT_MODEL)))
        self.desk = Desk(session, wide=True, lead=self.models)
        self.score = button(_("Score a file…"), self._score)
        actions = row(button(_("Enter a published model…"), lambda: session.run("enter")), self.score)
        self._about = column(spacing=10)
        self._describe = button(_("Title, risk groups and units…"), self._edit_words, "link")
        self._describe.setParent(self)
        self._describe.hide()
        self.sections = Sections(
            ("about", _("About this model"), self._about_view),
            ("ward", _("Ward list"), self._ward_list),
            ("library", _("Library"), self._library_view),
        )
        self._chooser = holding(row(label(_("Score with"), "strong"), self.models))
        self._heading = label(_("New patient"), "heading")
        top = row(self._heading, self._chooser, None, actions)
        body = row(spacing=16)
        body.addWidget(self.desk, 2)
        body.addWidget(self.sections, 1)
        self.setLayout(column(top, body, spacing=10, margin=12))
        self.setFocusProxy(self.desk)

        QShortcut(QKeySequence(NEXT_MODEL), self, self._next_model)
        self.models.activated.connect(lambda _index: self._switch(self.models.value))
        self.library.changed.connect(self._library_changed)
        self.desk.model_changed.connect(self._show_model)
        self.desk.ward.added.connect(self._show_ward)
        session.opened.connect(self._opened)
        self._opened()
        if self.desk.ward.cases:
            self._show_ward()

    @property
    def form(self) -> PatientForm | None:
        return self.desk.form

    def new_patient(self) -> None:
        self.desk.new_patient()

    def use(self, key: Key) -> None:
        model = self.library.models.get(key) if isinstance(key, Path) else key
        self._key = key if isinstance(model, Model) else None
        self.desk.use(model if isinstance(model, Model) else None)

    def showEvent(self, event: QShowEvent) -> None:
        self.desk.ward.other_model = self.desk.other_model
        if self.form and self.session.opened_model:
            self.form.fields.focus(0)

    def hideEvent(self, event: QHideEvent) -> None:
        self.desk.ward.other_model = None

    def _opened(self) -> None:
        if self.session.opened_model and self.session.path:
            self.library.add(self.session.path)
        self.desk.new_patient()
        self._key = self.desk.other_model = None
        if self.isVisible():
            self.use(None)
        self.sections.show_section("about")

    def _library_changed(self) -> None:
        if isinstance(self._key, Path):
            self.use(self._key)
        else:
            self._offer_models()

    def _offer_models(self) -> list[Key]:
        session, own = self.session, self.session.vouched_model
        opened = session.path.resolve() if session.opened_model and session.path else None
        options: dict[Key, str] = {None: titled(session, own).title if own else session.stem}
        for path, model in self.library.models.items():
            if isinstance(model, Model) and path != opened:
                options[path] = model.title
        if isinstance(self._key, Model):
            options[self._key] = _("{title} (as it was for this row)").format(title=self._key.title)
        self.models.offer(options.items())
        self._chooser.setVisible(len(options) > 1 or session.project is None)  # or the strip names the only model
        self._heading.setVisible(self._chooser.isHidden())
        self.models.show_value(self._key if self._key in options else None)
        return list(options)

    def _switch(self, key: Key) -> None:
        """If the other model has all that it needs, its result for the same patient joins the list."""
        self.use(key)
        if self.form and self.form.sheet:
            self.form.calculate()

    def _next_model(self) -> None:
        keys = self._offer_models()
        self._switch(keys[(self.models.currentIndex() + 1) % len(keys)])
        if self.form and not self.form.isAncestorOf(self.window().focusWidget() or self):
            self.form.fields.focus(0)

    def _show_model(self) -> None:
        self._offer_models()
        self.desk.ward.other_model = self.desk.other_model if self.isVisible() else None
        self.score.setEnabled(self.form is not None)
        self._describe.setVisible(bool(self.form and self.session.fit and self._key is None))
        if (facts := about(self.form.model) if self.form else []) != self._facts:
            self._facts = facts
            empty(self._about)
            for heading, text in facts:
                self._about.addLayout(column(label(heading, "muted"), label(text, wrap=True), spacing=1))

    def _show_ward(self) -> None:
        self.sections.show_section("ward")

    def _correct(self, case: Case) -> None:
        """With the model that scored it."""
        models: dict[Key, Model | str | None] = {None: self.session.vouched_model}
        models.update(self.library.models.items())
        same = (key for key, each in models.items() if isinstance(each, Model) and each.theta is case.model.theta)
        self.use(next(same, case.model))
        if self.form and (self.form.model.inputs, self.form.model.cutoff) != (case.model.inputs, case.model.cutoff):
            self.use(case.model)
        self.desk.correct(case)

    def _score(self) -> None:
        from gui.dialogs.score_file import score_file  # on use, which keeps the first look quick

        score_file(self.window(), self.session)

    def _edit_words(self) -> None:
        sharing.describe_model(self.window(), self.session)

    def _about_view(self) -> QWidget:
        return scrolling(column(self._about, row(self._describe, None), None, spacing=10, margin=10))

    def _ward_list(self) -> QWidget:
        view = WardList(self.session)
        view.correction_wanted.connect(self._correct)
        return view

    def _library_view(self) -> QWidget:
        view = LibraryView(self.library)
        view.chosen.connect(self._switch)
        return view

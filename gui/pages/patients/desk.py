"""The form for the model in use. It follows that model, keeps what was typed, and enters results in the ward list."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.explain.ward import Case
from engine.i18n import _
from engine.model.model import Model
from engine.model.prediction import Prediction
from gui.pages.patients.ward import Ward
from gui.session import Session
from gui.widgets.basics import button, column, empty, row
from gui.widgets.notice import Notice, Notices
from gui.widgets.patient_form import PatientForm


def titled(session: Session, model: Model) -> Model:
    """The open document's model, with a title that tells it from others in the ward list."""
    name = f"{session.project.current.name} ({session.stem})" if session.project else session.stem
    return model if model.title else replace(model, title=name)


class Desk(QWidget):
    model_changed = Signal()

    def __init__(self, session: Session, wide: bool, lead: QWidget | None = None) -> None:
        """In the Tab key's order, the form follows `lead`."""
        super().__init__()
        self.session, self.ward, self._wide, self._lead = session, Ward.of(session), wide, lead
        self.form: PatientForm | None = None
        self.other_model: Model | None = None  # in place of the open document's
        self._typed: dict[tuple[str, str], str] = {}  # by an input's name and unit
        self._label = ""
        self._correcting: Case | None = None
        self._entered: list[Case] = []  # for the patient who is on the form, the latest first
        self.correction, self._content = Notices(), column(spacing=12)
        self.setLayout(column(self.correction, self._content))
        for signal in (session.fit_changed, session.cutoff_changed, session.validation_changed, session.spec_changed):
            signal.connect(self._follow_if_shown)

    def use(self, model: Model | None) -> None:
        """None is the open document's model. Values that both models ask for stay."""
        self.other_model = model
        self._correct(None)
        self._follow()

    def correct(self, case: Case) -> None:
        """The next result takes this case's place. Its model must be in use."""
        if self.form:
            self._cleared()
            self.form.show_case(case)
            self._correct(case)

    def new_patient(self) -> None:
        self._typed, self._label = {}, ""
        if self.form:
            self.form.new_patient()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow_if_shown(self) -> None:
        if self.isVisible():
            self._follow()

    def _follow(self) -> None:
        own = None if self.other_model else self.session.vouched_model
        model, old = titled(self.session, own) if own else self.other_model, self.form
        if old is None or model is None or old.model.theta is not model.theta or old.model.inputs != model.inputs:
            self._replace_form(model)
        if self.form and model:
            self.form.follow(model, bool(own and own.track_record is None and self.session.tasks.busy("validate")))
        self.model_changed.emit()

    def _replace_form(self, model: Model | None) -> None:
        old, had_focus = self.form, self.isAncestorOf(self.window().focusWidget() or self.window())
        if old:
            given = zip(old.model.inputs, old.fields.texts(), strict=True)
            self._typed |= {(field.name, field.unit): text for field, text in given}
            self._label = old.label_text
        self.form = None
        self._correct(None)
        empty(self._content)
        if model is None:
            self._explain()
            return
        self.form = form = PatientForm(model, self._wide, self)
        form.patient.setText(self._label)
        form.fields.show_texts([self._typed.get((field.name, field.unit), "") for field in model.inputs])
        form.shown.connect(self._mark_on_plot)
        form.calculated.connect(self._enter)
        form.cleared.connect(self._cleared)
        self._content.addWidget(form)
        form.show()
        self.setFocusProxy(form.fields.fields[0])
        for first, second in pairwise([self._lead, *form.tab_stops] if self._lead else []):
            self.setTabOrder(first, second)
        if had_focus or self._lead is None:
            form.fields.focus(next((at for at, text in enumerate(form.fields.texts()) if not text), 0))
        if old and old.sheet and all(form.fields.texts()):
            form.evaluate()

    def _enter(self, case: Case) -> None:
        """Asking twice for the same result, or labelling it afterwards, makes no second row."""
        earlier = next((each for each in self._entered if each.model.theta is case.model.theta), None)
        repeated = earlier and earlier.texts == case.texts and earlier.label in ("", case.label)
        if earlier and not repeated:
            # This may be another patient, who must not inherit what was typed for other models.
            self._typed, self._entered = {}, []
        self.ward.record(case, self._correcting or (earlier if repeated else None))
        self._entered.insert(0, case)
        self._correct(None)

    def _cleared(self) -> None:
        self._typed, self._label, self._entered = {}, "", []
        self._correct(None)

    def _correct(self, case: Case | None) -> None:
        self._correcting = case
        text = _("Correcting a row of the ward list. Calculate replaces it; Next patient leaves it as it was.")
        self.correction.show_messages([("advice", "", text)] if case else [])

    def _mark_on_plot(self, result: Prediction | None) -> None:
        if self.form is None or self.other_model or result is None or np.isnan(result.values).any():
            self.session.mark_patient(None)
        else:
            names = (variable.name for variable in self.form.model.variables)
            self.session.mark_patient(dict(zip(names, result.values, strict=True)))

    def _explain(self) -> None:
        session, offer = self.session, ""
        if session.settling:
            notice = Notice("advice", _("Training…"), _("The form will appear when training has converged."))
        elif session.problem:
            notice = Notice("poor", _("There is no model"), _("See the note under Training."))
        elif session.live:
            text = _("A probability from an unfinished fit could be far off, so none is given.")
            notice, offer = Notice("caution", _("Training has not converged"), text), _("Finish training")
        else:
            notice = Notice("advice", _("There is no model yet"), _("Train one first."))
            offer = _("Train now") if session.project else ""
        self._content.addWidget(notice)
        self.setFocusProxy(finish := button(offer, self._finish, "primary"))
        self._content.addLayout(row(finish, None))
        finish.setDefault(True)
        finish.setVisible(bool(offer))
        self._content.addStretch(1)

    def _finish(self) -> None:
        if self.session.live:
            self.session.change(recipe=self.session.spec.workflow.by_newton().recipe)
        if not self.session.settling:
            self.session.train()

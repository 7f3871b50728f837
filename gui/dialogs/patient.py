"""The patient dialog. It stays open beside the plot, and follows the model."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.cohort.cohort import Variable
from engine.i18n import _
from engine.model.model import Model
from gui.session import Session
from gui.widgets.basics import button, column, empty
from gui.widgets.notice import Notice
from gui.widgets.patient_form import PatientForm

MOST_FIELDS_ABOVE_RESULT = 3


class PatientDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("New patient"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session = session
        self.form: PatientForm | None = None
        self._fitted: Model | None = None
        self._typed: dict[Variable, str] = {}
        self._wide = session.cohort is not None and len(session.cohort.variables) > MOST_FIELDS_ABOVE_RESULT
        self._content = column(spacing=12, margin=16)
        self.setLayout(self._content)
        self.resize(880 if self._wide else 400, 570)
        # Over the training panel, so that the patient's mark on the plot stays in view.
        self.move(parent.mapToGlobal(QPoint(max(parent.width() - self.width() - 12, 0), 60)))
        session.fit_changed.connect(self._follow_model)
        session.cutoff_changed.connect(self._follow_model)
        session.validation_changed.connect(self._follow_model)
        session.opened.connect(self.close)
        self._follow_model()

    def _follow_model(self) -> None:
        model, old = self.session.vouched_model, self.form
        if old and model and self._fitted is self.session.model:
            # Validation may end while the user is typing, so the fields stay.
            if old.model.track_record != model.track_record:
                old.model = model
                if old.sheet:
                    old.calculate()
            return
        self._fitted = self.session.model
        if old:
            self._typed = dict(zip(old.model.variables, old.fields.texts(), strict=True))
        self.form = None
        empty(self._content)
        if model:
            self._show_form(model, recalculate=bool(old and old.sheet))
        else:
            self._explain()

    def _show_form(self, model: Model, recalculate: bool) -> None:
        self.form = PatientForm(model, self._wide)
        self.form.fields.show_texts([self._typed.get(variable, "") for variable in model.variables])
        self.form.scored.connect(self.session.mark_patient)
        self._content.addWidget(self.form)
        self.form.fields.focus(0)
        if recalculate:
            self.form.calculate()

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
            notice, offer = Notice("advice", _("There is no model yet"), _("Train one first.")), _("Train now")
        self._content.addWidget(notice)
        if offer:
            self._content.addWidget(finish := button(offer, self._finish, "primary"))
            finish.setDefault(True)
        self._content.addStretch(1)

    def _finish(self) -> None:
        if self.session.live:
            recipe = self.session.spec.workflow.recipe
            self.session.change(recipe=replace(recipe, solver="newton", alpha=None, iterations=None, stop_below=None))
        if not self.session.settling:
            self.session.train()

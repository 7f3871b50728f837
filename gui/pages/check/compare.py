"""The Compare tab: kept models beside the current one."""

from dataclasses import replace
from functools import partial
from weakref import ref

from PySide6.QtWidgets import QLineEdit

from engine.evaluation.comparison import Comparison, compare
from engine.explain.readouts import delong_table, models_table
from engine.i18n import _
from gui.pages.check.curves import HEIGHT, calibration_figure, decision_figure, roc_figure
from gui.pages.check.keeping import KeepButton, unique, with_current
from gui.pages.model_tab import Worked
from gui.pages.panel import Panel
from gui.plots.items import Legend
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.session import Kept, Session
from gui.widgets.basics import Choice, button, column, empty, holding, label, row, scrolling
from gui.widgets.notice import Message, Notices
from gui.widgets.readout import ReadoutView


class ComparePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._keep, self._names, self._notices = KeepButton(session), column(spacing=4), Notices()
        self._name_fields: list[QLineEdit] = []
        self.table, self.test = ReadoutView(), ReadoutView()
        self._choices = Choice(_("First model")), Choice(_("Second model"))
        self._chosen = ["", ""]  # by name; empty until the user chooses
        self._test: Worked[Comparison] = Worked(self, session.tasks, "compare", _("Comparing the models…"))
        self.roc, self.calibration = roc_figure(session.tasks), calibration_figure(session.tasks)
        self.decision = decision_figure(session.tasks)
        self._captions = {figure: figure.caption.text() for figure in (self.roc, self.calibration, self.decision)}
        pair = row()
        for name, choice in zip((_("First"), _("Second")), self._choices, strict=True):
            choice.activated.connect(self._pair_chosen)
            pair.addWidget(label(name))
            pair.addWidget(choice, 1)
        self._pair = holding(column(pair, self._test.status, self.test))
        self._results = holding(column(self.table, self._pair, self.roc, self.calibration, self.decision, spacing=14))
        heading = row(label(_("Kept models"), "heading"), None, self._keep)
        page = column(heading, self._names, self._notices, self._results, None, spacing=12, margin=14)
        self.setLayout(column(scrolling(page)))
        self.follow(session.kept_changed, session.fit_changed, session.validation_changed, self._test.changed)

    def refresh(self) -> None:
        session, models = self.session, list(with_current(self.session, _("Current model")))
        self._keep.refresh()
        self._show_names()
        self._notices.show_messages(_remarks(models))
        self._results.setVisible(bool(session.kept))
        self._pair.setVisible(len(models) > 1)
        if session.kept:
            self._show_figures(models)
        if len(models) > 1:
            self._show_test(models)

    def _show_names(self) -> None:
        if len(self._name_fields) != len(self.session.kept):
            for field in self._name_fields:
                field.blockSignals(True)  # losing the focus must not rename whichever model has moved into its place
            empty(self._names)
            self._name_fields = [self._name_row(index) for index in range(len(self.session.kept))]
        for field, kept in zip(self._name_fields, self.session.kept, strict=True):
            if not field.isModified():
                field.setText(kept.name)
                field.setCursorPosition(0)

    def _name_row(self, index: int) -> QLineEdit:
        field = QLineEdit()
        field.setAccessibleName(_("Name of model {number}").format(number=index + 1))
        field.editingFinished.connect(partial(self._rename, index))
        remove = button(_("Remove"), partial(self._remove, index), "link")
        remove.setAccessibleName(_("Remove model {number}").format(number=index + 1))
        self._names.addLayout(row(field, remove))
        return field

    def _rename(self, index: int) -> None:
        field, models = self._name_fields[index], list(self.session.kept)
        if field.isModified() and len(models) == len(self._name_fields):
            field.setModified(False)
            old = models.pop(index)
            name = unique(field.text().strip() or old.name, [kept.name for kept in models])
            self._chosen = [name if chosen == old.name else chosen for chosen in self._chosen]
            models.insert(index, replace(old, name=name))
            self.session.keep(tuple(models))

    def _remove(self, index: int) -> None:
        self.session.keep(self.session.kept[:index] + self.session.kept[index + 1 :])

    def _show_figures(self, models: list[Kept]) -> None:
        validated = {kept.name: kept.validation.validated for kept in models if kept.validation}
        figures = {
            kept.name: (kept.fit.model, kept.assessment.performance, validated.get(kept.name)) for kept in models
        }
        self.table.show_readout(models_table(figures))
        apparent = {kept.name: kept.assessment for kept in models}
        # Unless every model has a validated curve, all are shown apparent: a mixture would be unfair.
        whole = len(validated) == len(models)
        curves = validated if whole else {name: assessment.performance for name, assessment in apparent.items()}
        self.roc.show_drawing(partial(draw_roc, curves=apparent))
        self.calibration.show_drawing(partial(draw_calibration, curves=curves))
        self.decision.show_drawing(partial(draw_decision, curves=apparent))
        for figure, caption in self._captions.items():
            corrected = whole and figure is self.calibration
            source = _("The curves are validated.") if corrected else _("The curves are apparent.")
            figure.set_caption(f"{source} {caption}")
            figure.plot.setFixedHeight(HEIGHT + Legend.LINE * (len(models) - 1))

    def _show_test(self, models: list[Kept]) -> None:
        by_name, pair = {kept.name: kept for kept in models}, []
        for choice, chosen, default in zip(self._choices, self._chosen, (models[0], models[-1]), strict=True):
            pair.append(by_name.get(chosen, default))
            choice.offer((name, name) for name in by_name)
            choice.show_value(pair[-1].name)
        first, second = (kept.fit for kept in pair)
        found = self._test.want((ref(first.estimate), ref(second.estimate)), partial(compare, first, second))
        self.test.show_readout(delong_table(found) if found else None)

    def _pair_chosen(self) -> None:
        self._chosen = [choice.value for choice in self._choices]
        self.outdate()


def _remarks(models: list[Kept]) -> list[Message]:
    if len(models) < 2:
        advice = _(
            "Keep a trained model, then change its predictors, shape or penalty: the two are compared here. "
            "Kept models last until the file is closed or rows are added or removed."
        )
        return [("advice", "", advice)]
    described = [kept.fit.model for kept in models]
    if len({model.outcome for model in described}) > 1:
        return [("poor", "", _("These models predict different outcomes, so their figures cannot be compared."))]
    remarks = []
    if len({tuple(id(column.cells) for column in kept.table.columns) for kept in models}) > 1:
        remarks.append(_("Cells were edited between these models. Each has the figures of the table as it was then."))
    if len({(model.training.rows, model.training.events) for model in described}) > 1:
        remarks.append(_("These models were built on different patients. Only the DeLong test uses the same ones."))
    if len({kept.validation.scheme.kind for kept in models if kept.validation}) > 1:
        remarks.append(_("These models were validated in different ways, which can itself move their figures."))
    return [("caution", "", remark) for remark in remarks]

"""The project's external validations, and the updates that can be made from each."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from engine.analysis import Analysis
from engine.evaluation import updating
from engine.evaluation.external import ExternalValidation
from engine.evaluation.external_set import ExternalSet
from engine.evaluation.updating import Update, Updates
from engine.evaluation.verdict import external_findings, external_verdict
from engine.i18n import _
from engine.study.externals import external_tables, run_external, source_text
from engine.study.updates import suggestion, updates_table
from engine.table.names import sentences
from gui.dialogs.external import RisksDialog, validate_saved_model
from gui.dialogs.new_model import save_new_model
from gui.dialogs.prompts import present
from gui.pages.check.overlays import Overlays
from gui.pages.model_tab import Worked
from gui.pages.panel import Panel
from gui.session import Session
from gui.widgets.basics import Choice, button, column, holding, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView


class ExternalSection(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._names: list[str] = []
        self._work: Worked[ExternalValidation] = Worked(self, session.tasks, "external", _("Validating…"))
        self._updating: Worked[Updates] = Worked(self, session.tasks, "updates", _("Cross-validating the updates…"))
        self._shown: Updates | None = None

        self._choice = Choice(_("External validation"), letters=26)
        self._choice.activated.connect(self.outdate)
        self._remove = button(_("Remove"), self._remove_external)
        self._report = button(_("Write the report…"), self._write_report)
        self.add, self.menu = QPushButton(_("Add a validation")), QMenu(self)
        self._of_model = self.menu.addAction(_("This model, on another file…"), partial(session.run, "external"))
        self.menu.addAction(_("A saved or published model, on this table…"), self._add_model)
        self.menu.addAction(_("A column of ready-made risks…"), self._add_risks)
        self.add.setMenu(self.menu)

        self._source, self._findings = label(role="muted", wrap=True), Notices()
        self._verdict, self.overlays = [Notices() for _topic in range(3)], Overlays(session.tasks)
        self.tables, self.updates = [ReadoutView() for _table in range(3)], ReadoutView()
        self._kind = Choice(_("Update"), [(kind, _(updating.NAMES[kind])) for kind in updating.KINDS], letters=22)
        self._kind.activated.connect(self.outdate)
        self._save, self._suggestion = button(_("Save as a model…"), self._save_model, "primary"), label(wrap=True)
        saving = row(label(_("Update")), self._kind, self._save, spacing=10)
        saving.addWidget(self._suggestion, 1)
        self._saving = holding(saving)
        performance, at_cutoff, calls = self.tables
        verdict = row(*self._verdict)
        figures = row(column(performance, calls, None, spacing=12), column(at_cutoff, None), spacing=32)
        for layout in (verdict, figures):
            for position in range(layout.count()):
                layout.setStretch(position, 1)
        updates = self._updating.status, self.updates, self._saving
        self._results = holding(
            column(self._source, verdict, self._findings, self.overlays, *updates, figures, spacing=10)
        )
        controls = row(self._choice, self._remove, self.add, None, self._report)
        self.setLayout(
            column(scrolling(column(controls, self._work.status, self._results, None, spacing=10, margin=12)))
        )
        self.follow(session.models_changed, session.data_changed, session.spec_changed, session.fit_changed)
        self.follow(session.cutoff_changed, session.validation_changed, self._work.changed, self._updating.changed)

    @property
    def _external(self) -> ExternalSet | None:
        externals = self.session.project.externals if self.session.project else ()
        return next((each for each in externals if each.name == self._choice.value), None)

    def refresh(self) -> None:
        self._list_externals()
        self._of_model.setEnabled(self.session.model is not None)
        result = self._result()
        updates = self._updating.want(result, partial(updating.all_updates, result)) if result else None
        self._results.setVisible(result is not None)
        self._report.setEnabled(bool(updates))
        if result:
            self._show_result(result)
            self._show_updates(result, updates)

    def _list_externals(self) -> None:
        """One that is new is shown."""
        names = [each.name for each in self.session.project.externals] if self.session.project else []
        wanted = [name for name in names if name not in self._names] or [self._choice.value]
        self._names = names
        self._choice.offer((name, name) for name in names)
        self._choice.show_value(wanted[-1] if wanted[-1] in names or not names else names[-1])
        for control in (self._choice, self._remove, self._report):
            control.setVisible(bool(names))

    def _result(self) -> ExternalValidation | None:
        session, external, status = self.session, self._external, self._work.status
        project, analysis = session.project, session.analysis
        if not (external and project and analysis):
            status.show_state(_("The real test of a model is on patients from another clinic or period. Add one here."))
        elif external.model:
            return self._work.want((external, project.table), partial(run_external, project, external))
        elif session.settling or session.tasks.busy("validate"):
            status.show_state(_("Validating…"))
        elif (model := session.vouched_model) is None:
            status.show_state(_("Train a model to see how it does on these patients."))
        else:
            key = external, analysis.slots[Analysis.validation], analysis.spec, session.validated
            return self._work.want(key, partial(run_external, project, external, model))
        return None

    def _show_result(self, result: ExternalValidation) -> None:
        self._source.setText(source_text(result))
        for notices, each in zip(self._verdict, external_verdict(result), strict=True):
            notices.show_messages([(each.grade, each.heading, each.text)])
        findings = sentences(*(finding.message for finding in external_findings(result)))
        self._findings.show_messages([("caution", "", findings)] if findings else [])
        self.overlays.show_curves({_("External"): result.assessment})
        for view, readout in zip(self.tables, external_tables(result), strict=True):
            view.show_readout(readout)

    def _show_updates(self, result: ExternalValidation, updates: Updates | None) -> None:
        self.updates.show_readout(updates_table(result.cohort, updates) if updates else None)
        self._saving.setVisible(bool(updates))
        if updates:
            if updates is not self._shown:
                self._kind.show_value(updating.suggested(result.cohort, updates))
            self._shown = updates
            self._suggestion.setText(suggestion(result.cohort, updates))
            self._save.setEnabled(isinstance(updates[self._kind.value], Update))

    def _add_model(self) -> None:
        validate_saved_model(self, self.session)

    def _add_risks(self) -> None:
        if self.session.table is not None:
            present(RisksDialog(self, self.session, self.session.table))

    def _remove_external(self) -> None:
        name = self._choice.value
        self.session.revise(lambda project: project.without_external(name))

    def _save_model(self) -> None:
        if (updates := self._updating.result) and isinstance(update := updates[self._kind.value], Update):
            stem = _("{name} tested") if self._kind.value == "none" else _("{name} updated")
            save_new_model(self, self.session, _("Save model"), stem.format(name=self._stem), lambda: update.model)

    @property
    def _stem(self) -> str:
        external = self._external
        return external.name if external and external.model else self.session.stem

    def _write_report(self) -> None:
        from gui.report.external import compose_external
        from gui.report.writing import choose_report, export_composed

        result, updates, external = self._work.result, self._updating.result, self._external
        if result and updates and external and (project := self.session.project):
            table = project.table if external.table is None else external.table
            source = self.session.name if external.model else external.name
            composing = partial(compose_external, result, table, source, updates, self._kind.value)

            def chosen(path: Path, _kind: str) -> None:
                export_composed(self.session, composing, path)

            choose_report(self, _("{name} external validation").format(name=self._stem), chosen)

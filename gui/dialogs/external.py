"""External validation: the model, unchanged, on the patients of another file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from engine.cohort.matching import ColumnMap, cohort_for
from engine.evaluation.external import ExternalValidation, evaluate, recalibrated
from engine.evaluation.verdict import external_findings, external_verdict
from engine.explain.performance_tables import confusion_table, cutoff_table, hosmer_lemeshow_text, performance_table
from engine.explain.readouts import Readout, cohort_text
from engine.formatting import listed
from engine.i18n import _
from engine.model.model import Model
from engine.table.choices import Choices
from engine.table.table import Table
from gui.dialogs.column_mapping import with_matched_file
from gui.dialogs.new_model import save_new_model
from gui.dialogs.prompts import present
from gui.pages.check.curves import calibration_figure, decision_figure, roc_figure
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.session import Session
from gui.widgets.basics import button, column, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView

Results = tuple[ExternalValidation, list[Readout]]


def validate_externally(parent: QWidget, session: Session) -> None:
    if session.model is None:
        return
    model = replace(session.model, note=session.spec.note) if session.fit else session.model

    def matched(path: Path, table: Table, mapping: ColumnMap, choices: Choices) -> None:
        def show(results: Results) -> None:
            present(ExternalDialog(parent, session, path, results))

        work = partial(_evaluate, model, table, mapping, choices)
        session.tasks.start("external", work, show, _("Validating on {name}…").format(name=path.name))

    with_matched_file(parent, session, model, _("Validate on another file"), matched, outcome=True)


def _evaluate(model: Model, table: Table, mapping: ColumnMap, choices: Choices) -> Results:
    external = evaluate(model, cohort_for(table, model.variables, model.outcome, mapping, choices))
    found, name = external.assessment.performance, _("This file")
    return external, [
        performance_table({name: found}, hosmer_lemeshow_text(external.assessment.groups.hosmer_lemeshow)),
        cutoff_table(model, {name: found.confusion}),
        confusion_table(found.confusion),
    ]


class ExternalDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path, results: Results) -> None:
        super().__init__(parent)
        external, readouts = results
        self._session, self._external = session, external
        self.setWindowTitle(_("External validation"))
        self.resize(720, 640)
        cohort, assessment, name = external.cohort, external.assessment, _("This file")
        found = assessment.performance
        source = _("{patients} ({outcome} = {values}). The model was applied as it is, with no refitting.").format(
            patients=cohort_text(len(cohort), cohort.events),
            outcome=cohort.outcome.title,
            values=listed(cohort.outcome.positive),
        )
        self.notices = Notices()
        self.tables = [ReadoutView() for _readout in readouts]
        self.figures = [make(session.tasks) for make in (roc_figure, calibration_figure, decision_figure)]
        page = column(self.notices, *self.tables, *self.figures, None, spacing=14)
        page.setContentsMargins(0, 0, 8, 0)
        close = button(_("Close"), self.accept, "primary")
        close.setDefault(True)
        recalibrate = button(_("Save recalibrated model…"), self._recalibrate)
        offer = _("Recalibration shifts and rescales the risks to suit these patients. It then needs validating anew.")
        if not found.slope > 0:
            recalibrate.setEnabled(False)
            offer = _("Without a calibration slope above zero, the model cannot be recalibrated on these patients.")
        footer = row(recalibrate, close)
        footer.insertWidget(0, label(offer, "muted", wrap=True), 1)
        heading = column(label(path.name, "heading", wrap=True), label(source, "muted", wrap=True), spacing=2)
        self.setLayout(column(heading, scrolling(page), footer, spacing=12, margin=16))
        close.setFocus()

        self.notices.show_messages(
            [
                *((each.grade, each.heading, each.text) for each in external_verdict(external)),
                *(("caution", "", finding.message) for finding in external_findings(external)),
            ]
        )
        for view, readout in zip(self.tables, readouts, strict=True):
            view.show_readout(readout)
        roc, calibration, decision = self.figures
        roc.show_drawing(partial(draw_roc, curves={name: assessment}, confusion=found.confusion))
        calibration.show_drawing(partial(draw_calibration, curves={name: found}, groups=assessment.groups))
        decision.show_drawing(partial(draw_decision, curves={name: assessment}))

    def _recalibrate(self) -> None:
        stem = _("{name} recalibrated").format(name=self._session.stem)
        save_new_model(self, self._session, _("Save recalibrated model"), stem, partial(recalibrated, self._external))

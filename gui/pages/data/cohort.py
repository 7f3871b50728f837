"""Table 1, and who was left out of the model."""

from engine.explain.cohort_readout import TITLES, Baseline, baseline_table
from engine.i18n import _
from engine.model.findings import exclusion_findings
from engine.study.baseline import BASELINES
from engine.study.observed import chosen_columns
from gui.pages.explain.parts import ColumnChooser, wanted
from gui.pages.model_tab import Worked
from gui.pages.panel import Panel
from gui.session import Session
from gui.widgets.basics import Choice, column, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView


class CohortPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._baseline: Worked[Baseline] = Worked(self, session.tasks, "cohort summary", _("Summarising the cohort…"))
        self.status, self.exclusions, self.summary = label(role="muted", wrap=True), Notices(), ReadoutView()
        self.chooser = ColumnChooser(_("Choose columns"), self._chosen)
        self._grouping = Choice(_("Groups"), ((grouping, _(title)) for grouping, title in TITLES.items()), letters=44)
        self._grouping.activated.connect(self.outdate)
        controls = row(self.chooser, self._grouping, None)
        page = column(controls, self.status, self._baseline.status, self.summary, self.exclusions, None, margin=12)
        self.setLayout(column(scrolling(page)))
        self.follow(session.data_changed, session.spec_changed, self._baseline.changed)

    def refresh(self) -> None:
        session, baseline = self.session, None
        cohort, problem, split = session.cohort, session.problem, bool(session.spec.holdout)
        if cohort is not None and session.table is not None:
            self.chooser.offer(session.table, chosen_columns(session.table, session.spec.described))
            baseline = wanted(self._baseline, session, BASELINES[self._grouping.value if split else "outcome"])
        else:
            self._baseline.status.show_state()
        self.summary.show_readout(baseline_table(baseline) if baseline else None)
        self.chooser.setEnabled(cohort is not None)
        self._grouping.setVisible(split)
        findings = [] if cohort is None else exclusion_findings(cohort.exclusions)
        self.exclusions.show_messages(("advice", "", finding.message) for finding in findings)
        self.status.setText(session.problem_text)
        self.status.setVisible(cohort is None and problem is not None)

    def _chosen(self, names: tuple[str, ...]) -> None:
        self.session.change(described=names)

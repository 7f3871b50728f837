"""The cohort by outcome, and who was left out of it."""

from functools import partial

from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.explain.readouts import Readout
from engine.i18n import _
from engine.model.findings import exclusion_findings
from engine.table.questions import Unanswered
from gui.pages.panel import Panel
from gui.session import Session
from gui.widgets.basics import column, label, scrolling
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView

LANE = "cohort summary"


class CohortPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cohort: Cohort | None = None
        self.status, self.exclusions, self.summary = label(role="muted", wrap=True), Notices(), ReadoutView()
        self.setLayout(column(scrolling(column(self.exclusions, self.status, self.summary, None, margin=12))))
        self.follow(session.data_changed)
        session.tasks.cancelled.connect(self._cancelled)

    def refresh(self) -> None:
        cohort, problem = self.session.cohort, self.session.problem
        if cohort is not None and cohort is self._cohort:
            return
        self._cohort = cohort
        self.summary.show_readout(None)
        findings = [] if cohort is None else exclusion_findings(cohort.exclusions)
        self.exclusions.show_messages(("advice", "", finding.message) for finding in findings)
        self._say(_("Summarising the cohort…") if self.session.table is not None else "")
        if cohort is not None:
            work = partial(_summary, cohort)
            self.session.tasks.start(LANE, work, partial(self._show, cohort), self.status.text(), self._refused)
            return
        self.session.tasks.drop(LANE)
        if problem:
            self._refused(problem)

    def _show(self, cohort: Cohort, readout: Readout) -> None:
        if cohort is self.session.cohort:
            self._say("")
            self.summary.show_readout(readout)

    def _refused(self, refusal: Refusal) -> None:
        self._say(refusal.question.message if isinstance(refusal, Unanswered) else str(refusal))

    def _cancelled(self, lane: str) -> None:
        if lane == LANE:
            self._say(_("The summary was cancelled. Come back to this tab to start it again."))
            self._cohort, self._outdated = None, True

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self.status.setVisible(bool(text))


def _summary(cohort: Cohort) -> Readout:
    from engine.explain.cohort_readout import cohort_table  # brings in scipy

    return cohort_table(cohort)

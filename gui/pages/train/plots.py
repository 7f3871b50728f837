"""The middle of the Train page: the views of the model, the cut-off, and what must be known about the fit."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from engine.explain.readouts import cutoff_text
from engine.formatting import threshold
from engine.i18n import _
from engine.model.findings import fit_findings
from engine.workflow.cutoff import CutoffRule
from gui.pages.panel import Panel
from gui.pages.train.boundary import BoundaryPanel
from gui.pages.train.sections import EquationPanel, RisksPanel, SigmoidPanel
from gui.session import Session
from gui.widgets.basics import Slider, column, label, row, scrolling
from gui.widgets.notice import Notices
from gui.widgets.sections import Sections

MOST_FINDINGS_HEIGHT = 96


class PlotsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sections = Sections(
            ("boundary", _("Boundary"), partial(BoundaryPanel, session)),
            ("risks", _("Risk by outcome"), partial(RisksPanel, session)),
            ("equation", _("Equation and calls"), partial(EquationPanel, session)),
            ("sigmoid", _("Sigmoid and cost"), partial(SigmoidPanel, session)),
        )
        self._led_with_risks: bool | None = None
        self.cutoff = Slider(_("Cut-off"), 1, 99, self._move_cutoff)
        self.cutoff_text = label(role="strong")
        self.cutoff_text.setMinimumWidth(40)
        meaning = label(_("Positive from this risk up"), "muted")
        self.findings = Notices()
        self._findings_area = scrolling(column(self.findings))
        below = column(row(label(_("Cut-off")), self.cutoff, self.cutoff_text, meaning), self._findings_area, spacing=4)
        below.setContentsMargins(10, 0, 10, 6)
        layout = column(self.sections, below, spacing=0)
        layout.setStretchFactor(self.sections, 1)
        self.setLayout(layout)
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed, session.spec_changed)
        session.opened.connect(self._opened)
        self._lead()

    def refresh(self) -> None:
        fit = self.session.fit
        self._lead()
        self.cutoff_text.setText(cutoff_text(fit.model) if fit else threshold(self.session.cutoff))
        self.cutoff.show_value(round(100 * self.session.cutoff))
        # The table says who was left out, and the training panel that a target was reached.
        said = {"rows_excluded", "not_converged" if fit and fit.model.training.ending == "target" else ""}
        findings = [each for each in fit_findings(fit.model) if each.code not in said] if fit else []
        self.findings.show_messages(("caution", "", each.message) for each in findings)
        self._findings_area.setVisible(bool(findings))
        self._fit_findings()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_findings()

    def _fit_findings(self) -> None:
        needed = self.findings.heightForWidth(self.width() - 20)
        self._findings_area.setFixedHeight(min(max(needed, 0), MOST_FINDINGS_HEIGHT))

    def _opened(self) -> None:
        self._led_with_risks = None
        self._lead()

    def _lead(self) -> None:
        """Beyond two predictors a plane is only a slice, and would mislead as a first picture."""
        if (table := self.session.table) is not None and (many := len(table.predictors) > 2) != self._led_with_risks:
            self._led_with_risks = many
            self.sections.setCurrentIndex(self.sections.ids.index("risks" if many else "boundary"))

    def _move_cutoff(self, percent: int) -> None:
        self.session.change(cutoff=CutoffRule("fixed", percent / 100))

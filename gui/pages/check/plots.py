"""The ROC, calibration and decision curves at full size."""

from functools import partial

from engine.i18n import _
from engine.model.fitting import Fit
from gui.pages.check.curves import SquareFigure
from gui.pages.check.evidence import curves_of
from gui.pages.check.section import ValidationSection
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.session import Session
from gui.widgets.basics import column, label, row


class CurvesSection(ValidationSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        caption = _("The nearer a curve comes to the top left corner, the better the model separates.")
        self.roc = SquareFigure(session.tasks, _("ROC curve"), caption)
        caption = _("On the diagonal, predicted risks come true. Below it they are too high; above it, too low.")
        self.calibration = SquareFigure(session.tasks, _("Calibration"), caption)
        caption = _("A model is worth using where, at the risk you would act on, it beats both treating all and none.")
        self.decision = SquareFigure(session.tasks, _("Decision curve"), caption)
        self._note = label(role="muted", wrap=True)
        content = column(row(self.roc, self.calibration, self.decision, spacing=16), self._note)
        content.setStretch(0, 1)
        self.set_content(content)

    def show_fit(self, fit: Fit) -> None:
        curves, validation = curves_of(self.session), self.session.validation
        for figure, draw in (
            (self.roc, draw_roc),
            (self.calibration, draw_calibration),
            (self.decision, draw_decision),
        ):
            figure.show_drawing(partial(draw, curves=curves) if curves else None)
        notes = {
            "bootstrap": _("The risk groups and the bars of risks are the training patients' own."),
            "folds": _(
                "The AUC and the calibration curve are means over all the rounds of folds. "
                "The other curves, the risk groups and the bars of risks are the first round's."
            ),
            "holdout": _("The risk groups and the bars of risks are the held-out patients'."),
        }
        self._note.setText(notes[validation.kind] if validation else "")

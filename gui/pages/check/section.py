"""What the sections that show validation share."""

from PySide6.QtWidgets import QLayout, QWidget

from engine.i18n import _
from gui.pages.model_tab import ModelTab, Status
from gui.session import Session
from gui.widgets.basics import column, scrolling


class ValidationSection(ModelTab):
    """Above its content it says that validation is running, or why it failed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see how far it can be trusted."))
        self._status = Status(_("Validate again"), self._validate)
        self.follow(session.validation_changed, session.cutoff_changed, session.spec_changed)

    def set_content(self, *parts: QWidget | QLayout) -> None:
        """The first part takes the spare height."""
        layout = column(self._status, *parts, spacing=10, margin=12)
        layout.setStretch(1, 1)
        self.set_page(scrolling(layout))

    def refresh(self) -> None:
        waiting = _("Validation is running. Until it ends, the figures are apparent ones, which flatter the model.")
        if self.session.first_estimate:
            waiting = _("Validation is running. These are first estimates, and the verdict follows when it ends.")
        self._status.show_state("" if self.session.validation else waiting, self.session.validation_problem)
        super().refresh()

    def _validate(self) -> None:
        self.session.validate()

"""Single markers against the model."""

from functools import partial

from engine.i18n import _
from engine.model.fitting import Fit
from engine.study.marker_table import marker_table
from engine.study.markers import Markers, markers
from engine.study.observed import chosen_columns
from gui.pages.explain.parts import ColumnChooser, wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.figure import Figure
from gui.plots.markers import draw_markers
from gui.session import Session
from gui.widgets.basics import column, row, scrolling
from gui.widgets.readout import ReadoutView


class MarkersPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to compare it with single markers."))
        self._markers: Worked[Markers] = Worked(self, session.tasks, "markers", _("Comparing the markers…"))
        self._shown: Markers | None = None
        self.chooser, self.table = ColumnChooser(_("Choose markers"), self._chosen), ReadoutView()
        self.roc = Figure(session.tasks, _("ROC curves"), _("The model, and the best five markers at most."))
        self.roc.plot.setFixedSize(380, 440)
        self.roc.setFixedWidth(380)
        left = column(row(self.chooser, None), self._markers.status, self.table, None)
        halves = row(left, column(self.roc, None), spacing=20, margin=12)
        halves.setStretch(0, 1)
        self.set_page(scrolling(halves))
        self.follow(session.spec_changed, session.validation_changed, self._markers.changed)

    def show_fit(self, fit: Fit) -> None:
        session, result = self.session, None
        assert session.table is not None
        self.chooser.offer(session.table, chosen_columns(session.table, session.spec.markers))
        if session.validation or session.spec.holdout:
            result = wanted(self._markers, session, markers)
        else:
            self._markers.status.show_state(session.validation_problem or _("Validating…"))
        self.roc.setVisible(result is not None)
        if result is not self._shown:
            self._shown = result
            self.table.show_readout(marker_table(result) if result else None)
            self.roc.show_drawing(partial(draw_markers, markers=result) if result else None)

    def _chosen(self, names: tuple[str, ...]) -> None:
        self.session.change(markers=names)

"""The Explain page's sections."""

from functools import partial

from engine.i18n import N_, _
from gui.pages.explain.curves import CurvesPanel
from gui.pages.explain.effects import EffectsPanel
from gui.pages.explain.markers import MarkersPanel
from gui.pages.explain.nomogram import NomogramPanel
from gui.pages.explain.points import PointsPanel
from gui.pages.explain.regression import RegressionPanel
from gui.pages.explain.selection import SelectionPanel
from gui.pages.explain.subgroups import SubgroupsPanel
from gui.session import Session
from gui.widgets.sections import Sections

SECTIONS = (
    ("odds", N_("Odds ratios"), EffectsPanel),
    ("regression", N_("Regression table"), RegressionPanel),
    ("curves", N_("Effect curves"), CurvesPanel),
    ("selection", N_("Selection and λ"), SelectionPanel),
    ("markers", N_("Markers"), MarkersPanel),
    ("subgroups", N_("Subgroups"), SubgroupsPanel),
    ("nomogram", N_("Nomogram"), NomogramPanel),
    ("points", N_("Points score"), PointsPanel),
)


class ExplainPage(Sections):
    def __init__(self, session: Session) -> None:
        super().__init__(*((name, _(title), partial(panel, session)) for name, title, panel in SECTIONS))
        self._session = session
        session.spec_changed.connect(self._offer_sections)
        self._offer_sections()

    def _offer_sections(self) -> None:
        workflow = self._session.spec.workflow
        self.offer("selection", bool(workflow.selection.chain) or workflow.recipe.penalised)

"""The Check page: can this model be trusted?"""

from functools import partial

from engine.i18n import _
from gui.pages.check.compare import CompareSection
from gui.pages.check.cutoff import CutoffSection
from gui.pages.check.external import ExternalSection
from gui.pages.check.figures import FiguresSection
from gui.pages.check.groups import CentresSection, SubgroupsSection
from gui.pages.check.plots import CurvesSection
from gui.pages.check.stability import StabilitySection
from gui.pages.check.verdict import VerdictSection
from gui.session import Session
from gui.widgets.sections import Sections


class CheckPage(Sections):
    def __init__(self, session: Session) -> None:
        super().__init__(
            ("verdict", _("Verdict"), partial(VerdictSection, session)),
            ("figures", _("Performance"), partial(FiguresSection, session)),
            ("curves", _("Curves"), partial(CurvesSection, session)),
            ("cutoff", _("Cut-off"), partial(CutoffSection, session)),
            ("compare", _("Compare"), partial(CompareSection, session)),
            ("subgroups", _("Subgroups"), partial(SubgroupsSection, session)),
            ("centres", _("Centres"), partial(CentresSection, session)),
            ("stability", _("Stability"), partial(StabilitySection, session)),
            ("external", _("External validation"), partial(ExternalSection, session)),
        )

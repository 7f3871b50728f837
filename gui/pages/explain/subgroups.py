"""An exposure's odds ratio in each subgroup."""

from functools import partial

from engine.i18n import _
from engine.model.fitting import Fit
from engine.study.observed import describable
from engine.study.subgroups import MOST_LEVELS, SubgroupEffects, subgroup_effects, subgroup_table
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.effects import draw_subgroup_forest, subgroup_forest_height
from gui.plots.figure import Figure
from gui.session import Session
from gui.widgets.basics import Choice, column, label, row, scrolling
from gui.widgets.readout import ReadoutView


class SubgroupsPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to compare a predictor's effect between subgroups."))
        title = _("Working out the odds ratios…")
        self._effects: Worked[SubgroupEffects] = Worked(self, session.tasks, "subgroup effects", title)
        self._exposure, self._subgroup = Choice(_("Exposure"), letters=22), Choice(_("Subgroups by"), letters=22)
        for choice in (self._exposure, self._subgroup):
            choice.activated.connect(self._chosen)
        hint = _("Choose an exposure, and a column whose values divide the patients, such as sex or an age band.")
        self._hint, self.table = label(hint, "muted", wrap=True), ReadoutView()
        self.forest = Figure(session.tasks, _("Forest plot"), height=120)
        controls = row(label(_("Exposure")), self._exposure, label(_("Subgroups by")), self._subgroup, None)
        halves = row(column(self.table, None), column(self.forest, None), spacing=20)
        halves.setStretch(0, 6)
        halves.setStretch(1, 5)
        self.set_page(scrolling(column(controls, self._hint, self._effects.status, halves, None, margin=12)))
        self.follow(session.spec_changed, self._effects.changed)

    def show_fit(self, fit: Fit) -> None:
        spec, table, result = self.session.spec, self.session.table, None
        assert table is not None
        groupings = [each for each in table.columns if describable(each) and each.has_at_most(MOST_LEVELS)]
        for choice, options, name in (
            (self._exposure, fit.candidates.variables, spec.exposure),
            (self._subgroup, groupings, spec.subgroup),
        ):
            choice.offer([("", _("None")), *((each.name, each.title) for each in options)])
            choice.show_value(name)
        if chosen := bool(spec.exposure and spec.subgroup):
            result = wanted(self._effects, self.session, subgroup_effects)
        else:
            self._effects.status.show_state()
        self._hint.setVisible(not chosen)
        self.table.show_readout(subgroup_table(result) if result else None)
        self.forest.setVisible(result is not None)
        if result:
            self.forest.plot.setFixedHeight(subgroup_forest_height(result))
            self.forest.show_drawing(partial(draw_subgroup_forest, result=result))

    def _chosen(self) -> None:
        self.session.change(exposure=self._exposure.value or "", subgroup=self._subgroup.value or "")

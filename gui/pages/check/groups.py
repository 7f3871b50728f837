"""Held-out performance by centre and by subgroup."""

from functools import partial

from engine.i18n import _
from engine.model.fitting import Fit
from engine.parts import Part
from engine.study import groups
from engine.study.groups import ByGroup
from engine.table.choices import with_predictors
from engine.table.table import Table
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.figure import Figure
from gui.plots.groups import draw_groups, groups_height
from gui.session import Session
from gui.widgets.basics import Choice, button, column, label, row, scrolling
from gui.widgets.readout import ReadoutView

Options = list[tuple[str, str]]


class _GroupSection(ModelTab):
    """`setting` is the field of `Spec` that names the column."""

    def __init__(
        self, session: Session, setting: str, result: Part[ByGroup | None], most: int, name: str, advice: str
    ) -> None:
        super().__init__(session, _("Train a model to see how far it can be trusted."))
        self._setting, self._part, self._most, self._advice = setting, result, most, advice
        self._choice = Choice(name, letters=24)
        self._choice.activated.connect(self._choose)
        self._options: Worked[Options] = Worked(self, session.tasks, f"columns of {setting}", "")
        self._work: Worked[ByGroup | None] = Worked(self, session.tasks, f"performance by {setting}", _("Validating…"))
        self.figure, self.table = Figure(session.tasks, _("Forest plot"), height=0), ReadoutView()
        self.controls = row(label(name), self._choice, None)
        parts = self.controls, self._work.status, self.figure, self.table
        self.set_page(scrolling(column(*parts, None, spacing=12, margin=12)))
        self.follow(session.spec_changed, session.cutoff_changed, session.validation_changed)
        self.follow(self._options.changed, self._work.changed)

    def show_fit(self, fit: Fit) -> None:
        analysis, chosen, result = self.session.analysis, getattr(self.session.spec, self._setting), None
        assert analysis
        options = self._options.want(analysis.table, partial(_columns, analysis.table, self._most)) or []
        self._choice.offer([("", _("None")), *options])
        self._choice.show_value(chosen)
        if not chosen:
            self._work.status.show_state(self._advice)
        elif self.session.tasks.busy("validate"):
            self._work.status.show_state(_("Validating…"))
        else:
            result = wanted(self._work, self.session, self._part)
        self.figure.setVisible(result is not None)
        self.figure.show_drawing(partial(draw_groups, result=result) if result else None)
        self.table.show_readout(groups.group_table(result) if result else None)
        if result:
            self.figure.plot.setFixedHeight(groups_height(result))

    def _choose(self) -> None:
        self.session.change(**{self._setting: self._choice.value})


def _columns(table: Table, most: int) -> Options:
    return [(each.name, each.title) for each in table.columns if groups.can_group_by(each, most)]


class SubgroupsSection(_GroupSection):
    def __init__(self, session: Session) -> None:
        advice = _("Choose a column, such as sex, to see whether the model does as well in each of its groups.")
        super().__init__(session, "subgroup", groups.subgroups, groups.MOST_SUBGROUPS, _("Subgroups of"), advice)


class CentresSection(_GroupSection):
    def __init__(self, session: Session) -> None:
        advice = _("Choose the column of hospitals or sites. Each is then tested on a model built from the others.")
        super().__init__(session, "centres", groups.centres, groups.MOST_CENTRES, _("Column of centres"), advice)
        self._drop = button(_("Stop using it as a predictor"), self._drop_predictor, "primary")
        self.controls.insertWidget(2, self._drop)

    def show_fit(self, fit: Fit) -> None:
        super().show_fit(fit)
        self._drop.setVisible(bool(fit.candidates.positions([self.session.spec.centres])))

    def _drop_predictor(self) -> None:
        name = self.session.spec.centres
        self.session.edit(
            lambda table: with_predictors(table, [at for at in table.predictors if table.columns[at].name != name])
        )

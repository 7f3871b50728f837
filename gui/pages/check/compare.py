"""Two models head to head, and a table of all the project's models."""

from functools import partial

from engine.analysis import Analysis
from engine.explain.readouts import Readout
from engine.i18n import _
from engine.model.fitting import Fit
from engine.project import Project
from engine.study import rivals
from gui.pages.check.overlays import Overlays
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.session import Session
from gui.widgets.basics import Choice, button, column, label, row, scrolling
from gui.widgets.check_list import CheckList
from gui.widgets.notice import Notices
from gui.widgets.readout import ReadoutView

OTHER_PREDICTORS = ""  # in place of a model's name
LIST_HEIGHT = 380  # beside the curves
SHORT_LIST_HEIGHT = 260  # before there are any, so that the table of all models is in view


class CompareSection(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to compare it with another."))
        self._first, self._second = Choice(_("First model"), letters=18), Choice(_("Second model"), letters=24)
        self._chosen: tuple[str, str] | None = None
        self._project: Project | None = None
        self._analyses: dict[str, Analysis] = {}
        self._predictors = CheckList(_("The rival's predictors"))
        self._predictors.setFixedWidth(240)
        self._predictors.ticked.connect(self._tick)
        self.notices, self.overlays = Notices(), Overlays(session.tasks)
        self.table, self.all_models = ReadoutView(), ReadoutView()
        self._pair: Worked[rivals.HeadToHead | None] = Worked(self, session.tasks, "compare", _("Comparing…"))
        self._all: Worked[Readout] = Worked(self, session.tasks, "all models", _("Validating the other models…"))
        for choice in (self._first, self._second):
            choice.activated.connect(self._choose)
        copy = button(_("New model, as a copy of this one"), self._copy)
        controls = row(label(_("Compare")), self._first, label(_("with")), self._second, None, copy)
        body = row(column(self._predictors, None), spacing=0)
        body.addLayout(column(self._pair.status, self.notices, self.overlays, None, spacing=10), 1)
        self._body = body
        parts = controls, body, self.table, self._all.status, self.all_models
        self.set_page(scrolling(column(*parts, None, spacing=12, margin=12)))
        self.follow(session.spec_changed, session.models_changed, session.cutoff_changed)
        self.follow(session.validation_changed, self._pair.changed, self._all.changed)

    def show_fit(self, fit: Fit) -> None:
        session, project = self.session, self.session.project
        assert project
        first, second = self._names(project)
        others = [(name, name) for name in project.names if name != first]
        self._first.offer((name, name) for name in project.names)
        self._second.offer([*others, (OTHER_PREDICTORS, _("A model of other predictors"))])
        self._first.show_value(first)
        self._second.show_value(second)
        self._first.setEnabled(second != OTHER_PREDICTORS)
        usable = [each for each in project.table.columns if rivals.can_be_rival(each, project.spec)]
        offered = [(each.name, each.title) for each in usable] if second == OTHER_PREDICTORS else []
        self._predictors.offer(offered, project.spec.against)
        self._predictors.setFixedHeight(LIST_HEIGHT if project.spec.against else SHORT_LIST_HEIGHT)
        self._body.setSpacing(16 if offered else 0)
        if session.tasks.busy("validate"):  # its folds serve here too
            self._show_pair(None, first, second)
            self._pair.status.show_state(_("Validating…"))
            self.all_models.show_readout(None)
            return
        if project is not self._project:
            self._project, self._analyses = project, {name: session.analysis_of(name) for name in project.names}
        analyses = self._analyses
        self._compare(analyses, first, second)
        key = [(name, each.slots[Analysis.validation]) for name, each in analyses.items()]
        self.all_models.show_readout(self._all.want(key, partial(rivals.models_table, analyses)))

    def _names(self, project: Project) -> tuple[str, str]:
        """Those that the user chose while they exist. Otherwise the current model and the newest other one."""
        current = project.current.name
        if self._chosen and self._chosen[1] == OTHER_PREDICTORS:
            return current, OTHER_PREDICTORS
        if self._chosen and set(self._chosen) <= set(project.names):
            return self._chosen
        others = [name for name in project.names if name != current]
        return current, others[-1] if others and not project.spec.against else OTHER_PREDICTORS

    def _compare(self, analyses: dict[str, Analysis], first: str, second: str) -> None:
        this = analyses[first]
        if second != OTHER_PREDICTORS:
            key = this.slots[Analysis.validation], analyses[second].slots[Analysis.validation]
            self._show_pair(self._pair.want(key, partial(rivals.head_to_head, this, analyses[second])), first, second)
        elif this.spec.against:
            result = wanted(self._pair, self.session, rivals.against)
            self._show_pair(result, first, _("Rival"))
        else:
            self._show_pair(None, first, second)
            advice = _("Tick the predictors of a rival model. Or make a copy of this model, change it, and come back.")
            self._pair.status.show_state(advice)

    def _show_pair(self, result: rivals.HeadToHead | None, first: str, second: str) -> None:
        grade = "good" if result and result.better else "advice"
        self.notices.show_messages([(grade, *rivals.conclusion(result, first, second))] if result else [])
        self.overlays.show_curves(rivals.curves(result, first, second) if result else {})
        self.table.show_readout(rivals.head_to_head_table(result, first, second) if result else None)

    def _choose(self) -> None:
        first, second = self._first.value, self._second.value
        if first == second and self.session.project:
            second = self._names(self.session.project)[0]  # they change places
        self._chosen = first, second
        self.outdate()

    def _tick(self, name: str, on: bool) -> None:
        assert self.session.table is not None
        ticked = set(self.session.spec.against) - {name} | ({name} if on else set())
        self._chosen = self._first.value, OTHER_PREDICTORS
        self.session.change(against=tuple(each.name for each in self.session.table.columns if each.name in ticked))

    def _copy(self) -> None:
        self._chosen = None
        self.session.revise(lambda project: project.with_copy())
        self.session.go_to("train")

"""What is done about missing values, where they are, and what imputing them changed."""

from dataclasses import dataclass, replace
from functools import partial
from weakref import ref

from engine.analysis import Analysis
from engine.explain.readouts import Readout
from engine.i18n import N_, _
from engine.study.gap_patterns import Imputed, Patterns, imputed_values, patterns_of, with_gaps
from engine.workflow.gaps import MOST_DROPPED, Policy
from gui.pages.model_tab import Worked
from gui.pages.panel import Panel
from gui.plots.figure import Figure
from gui.plots.missing import draw_imputed, draw_patterns, patterns_height
from gui.session import Session
from gui.widgets.basics import Choice, button, column, holding, label, row, scrolling
from gui.widgets.number_field import NumberField, whole
from gui.widgets.readout import ReadoutView

POLICIES: dict[Policy, str] = {
    "auto": N_("Impute if over {share:.0%} are incomplete"),
    "impute": N_("Always impute"),
    "drop": N_("Always leave out"),
}


@dataclass(frozen=True)
class _Survey:
    headline: str
    patterns: Patterns | None = None
    gaps: Readout | None = None
    completeness: Readout | None = None


@dataclass(frozen=True)
class _Imputation:
    comparison: Readout | None
    table: Readout
    predictors: list[Imputed]


class MissingPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._survey: Worked[_Survey] = Worked(self, session.tasks, "gaps", _("Looking for missing values…"))
        self._imputation: Worked[_Imputation] = Worked(
            self, session.tasks, "imputed", _("Comparing with the complete rows…")
        )
        self._predictors: list[Imputed] = []
        self.headline = label(role="heading", wrap=True)
        policies = ((policy, _(text).format(share=MOST_DROPPED)) for policy, text in POLICIES.items())
        self.policy = Choice(_("Incomplete rows"), policies, letters=26)
        self.policy.activated.connect(self._policy_chosen)
        self.imputations = NumberField(_("Imputations"), self._imputations_entered, _("auto"))
        self.imputations.setFixedWidth(64)
        controls = row(label(_("Incomplete rows")), self.policy, label(_("Imputations")), self.imputations)
        controls.insertWidget(0, self.headline, 1)

        self.train = button(_("Train to see what imputation changes"), session.train)
        self.comparison, self.gaps, self.completeness, self.values = (ReadoutView() for _view in range(4))
        self.patterns = Figure(session.tasks, _("Pattern of missing values"))
        self.imputed = Figure(session.tasks, _("Distribution of imputed values"))
        self.predictor = Choice(_("Predictor"), letters=14)
        self.predictor.activated.connect(self._draw_imputed)
        self.imputed.heading.insertWidget(2, self.predictor)
        tables = column(
            row(self.train, None), self._imputation.status, self.comparison, self.completeness, None, spacing=14
        )
        halves = row(spacing=28)
        halves.addLayout(tables, 6)
        halves.addLayout(column(self.patterns, self.imputed, self.values, self.gaps, None, spacing=14), 5)
        self._body = holding(halves)
        self.setLayout(
            column(scrolling(column(controls, self._survey.status, self._body, None, spacing=14, margin=12)))
        )
        self.follow(session.data_changed, session.spec_changed, session.fit_changed)
        self.follow(self._survey.changed, self._imputation.changed)

    def refresh(self) -> None:
        session, survey, imputation = self.session, None, None
        gaps, analysis, cohort, fit = session.spec.workflow.gaps, session.analysis, session.cohort, session.fit
        self.policy.show_value(gaps.policy)
        self.policy.setEnabled(analysis is not None)
        self.imputations.show_value(gaps.imputations)
        self.imputations.setEnabled(analysis is not None and gaps.policy != "drop")
        if analysis and cohort is not None:
            survey = self._survey.want(ref(cohort), partial(_survey, analysis))
        else:
            self._survey.status.hide()
        if analysis and fit and fit.model.training.pooling and fit.model.training.converged:
            imputation = self._imputation.want((ref(fit.estimate), session.spec.steps), partial(_imputation, analysis))
        else:
            self._imputation.status.hide()
        self.headline.setText(survey.headline if survey else session.problem_text)
        self.train.setVisible(cohort is not None and cohort.incomplete is not None and not session.live)
        self._show_survey(survey)
        self._show_imputation(imputation)

    def _show_survey(self, survey: _Survey | None) -> None:
        self._body.setVisible(bool(survey and survey.patterns))
        if survey and survey.patterns:
            self.gaps.show_readout(survey.gaps)
            self.completeness.show_readout(survey.completeness)
            self.patterns.plot.setFixedHeight(patterns_height(survey.patterns))
            self.patterns.show_drawing(partial(draw_patterns, patterns=survey.patterns))

    def _show_imputation(self, imputation: _Imputation | None) -> None:
        self._predictors, chosen = imputation.predictors if imputation else [], self.predictor.value
        self.comparison.show_readout(imputation.comparison if imputation else None)
        self.values.show_readout(imputation.table if imputation and self._predictors else None)
        self.imputed.setVisible(bool(self._predictors))
        if self._predictors:
            self.predictor.offer((each.variable.name, each.variable.title) for each in self._predictors)
            self.predictor.show_value(chosen)
            self.predictor.setCurrentIndex(max(self.predictor.currentIndex(), 0))
            self._draw_imputed()

    def _draw_imputed(self) -> None:
        self.imputed.plot.setFixedHeight(220)
        self.imputed.show_drawing(partial(draw_imputed, values=self._predictors[self.predictor.currentIndex()]))

    def _policy_chosen(self) -> None:
        self.session.change(gaps=replace(self.session.spec.workflow.gaps, policy=self.policy.value))

    def _imputations_entered(self, value: float | None) -> None:
        self.session.change(gaps=replace(self.session.spec.workflow.gaps, imputations=whole(value)))


def _survey(analysis: Analysis) -> _Survey:
    from engine.study.missing import completeness_table, gap_table, headline  # brings in scipy

    if (cohort := with_gaps.of(analysis)) is None:
        return _Survey(headline(analysis))
    return _Survey(headline(analysis), patterns_of(cohort), gap_table(cohort), completeness_table(cohort))


def _imputation(analysis: Analysis) -> _Imputation:
    from engine.study.missing import comparison_table, imputed_table

    predictors = imputed_values.of(analysis)
    return _Imputation(comparison_table.of(analysis), imputed_table(predictors), predictors)

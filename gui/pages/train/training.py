"""The training panel: what is fitted, Train and Stop, the live cost curve, and the result in words."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from engine.explain.equation import equation
from engine.explain.performance_tables import confusion_table
from engine.explain.readouts import method_text
from engine.formatting import fixed, listed, percent
from engine.i18n import _
from engine.model.findings import convergence, fit_findings
from engine.model.fitting import Fit
from engine.table.questions import Unanswered
from gui.pages.panel import Panel
from gui.pages.train.recipe import RecipePanel
from gui.plots.cost import draw_costs
from gui.plots.figure import Figure
from gui.session import Session
from gui.widgets.basics import Slider, button, column, holding, icon_button, label, row, scrolling
from gui.widgets.notice import Message, Notices
from gui.widgets.readout import ReadoutView

MOST_SUMMANDS = 12
COST_HEIGHT = 128


class TrainingPanel(Panel):
    def __init__(self, session: Session, choose_columns: Callable[[], object]) -> None:
        super().__init__(session)
        self.outcome = label(role="muted", wrap=True)
        self.recipe = RecipePanel(session)
        self.train, self.stop = button(_("Train"), session.train, "primary"), button(_("Stop"), session.stop)
        buttons = row(self.train, self.stop)
        buttons.setStretch(0, 2)
        buttons.setStretch(1, 1)
        self.notices = Notices()

        self.costs = Figure(session.tasks, _("Cost at each step"), height=90, titled=False)
        self.costs.setFixedHeight(COST_HEIGHT)
        self.replay = icon_button("play", _("Replay the training"), session.playback.play)
        self.scrubber = Slider(_("Step on show"), 0, 0, session.playback.seek)
        self.step = label(role="muted")
        self.step.setMinimumWidth(self.step.fontMetrics().horizontalAdvance("0" * 15))
        for place, widget in enumerate((self.replay, self.scrubber, self.step)):
            self.costs.heading.insertWidget(place, widget, 100 * (widget is self.scrubber))

        self.confusion, self.equation = ReadoutView(), label(wrap=True)
        self.equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = icon_button("copy", _("Copy the full equation, with all its digits"), self._copy_equation)
        self.result = holding(
            column(self.confusion, row(label(_("Equation"), "heading"), None, copy), self.equation, spacing=2)
        )

        heading = row(label(_("Training"), "heading"), None, button(_("Columns…"), choose_columns, "link"))
        body = column(
            column(heading, self.outcome, spacing=0),
            self.recipe,
            buttons,
            self.notices,
            self.costs,
            self.result,
            None,
            spacing=6,
        )
        body.setContentsMargins(12, 6, 12, 10)
        area = scrolling(body)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(area, margin=1))
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed)
        session.playback.moved.connect(self._show_steps)

    def refresh(self) -> None:
        session, fit, confusion = self.session, self.session.fit, self.session.confusion
        outcome = session.cohort and session.cohort.outcome
        text = (
            _("Predicts {outcome} = {values}").format(outcome=outcome.title, values=listed(outcome.positive))
            if outcome
            else ""
        )
        self.outcome.setText(text)
        self.train.setEnabled(session.cohort is not None)
        self.stop.setEnabled(session.tasks.busy("train"))
        self.notices.show_messages(self._messages())
        self.result.setVisible(fit is not None)
        if fit and confusion:
            self.confusion.show_readout(confusion_table(confusion))
            summands = equation(fit.model, digits=5).summands
            shown = [*summands[:MOST_SUMMANDS], *["+ …"] * (len(summands) > MOST_SUMMANDS)]
            self.equation.setText("logit = " + " ".join(summand.replace(" ", "\xa0", 1) for summand in shown))
        self._show_steps()

    def _messages(self) -> list[Message]:
        session = self.session
        if session.problem:
            if isinstance(session.problem, Unanswered):
                text = f"{session.problem.question.message} {_('Press Columns… to decide.')}"
                return [("caution", _("A question about the data"), text)]
            return [("caution", _("Cannot train yet"), str(session.problem))]
        if session.stopped:
            return [("caution", _("Stopped before converging"), _("Press Train to start again."))]
        return self._result(session.fit) if session.fit else []

    def _result(self, fit: Fit) -> list[Message]:
        training, confusion = fit.model.training, self.session.confusion
        assert confusion
        figures = _("{method}. Cost {cost}; accuracy {accuracy} on these patients.").format(
            method=method_text(fit.model), cost=fixed(training.cost, 4), accuracy=percent(confusion.accuracy.value)
        )
        findings = [("caution", "", each.message) for each in fit_findings(fit.model) if each.code != "rows_excluded"]
        return [("good" if training.converged else "poor", convergence(fit.model), figures), *findings]

    def _show_steps(self) -> None:
        playback, steps = self.session.playback, self.session.playback.steps
        self.costs.setVisible(bool(steps))
        if not (playback.run and playback.step):
            return
        self.costs.show_drawing(partial(draw_costs, runs=[*playback.earlier, playback.run], position=playback.position))
        self.costs.setFixedHeight(COST_HEIGHT + int(self.costs.plot.key.boundingRect().height()))
        self.step.setText(
            _("Step {step:,}: {cost}").format(step=playback.step.iteration, cost=fixed(playback.step.cost, 4))
        )
        for control in (self.replay, self.scrubber):
            control.setEnabled(not self.session.tasks.busy("train"))
        self.scrubber.show_value(len(steps) - 1 if playback.position is None else playback.position, len(steps) - 1)

    def _copy_equation(self) -> None:
        if self.session.fit:
            QGuiApplication.clipboard().setText(equation(self.session.fit.model).text)

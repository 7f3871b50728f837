"""The training panel: what is fitted, Train and Stop, and how it went."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from engine.evaluation.confusion import Confusion
from engine.explain.readouts import method_text
from engine.formatting import fixed, percent
from engine.i18n import _
from engine.model.findings import convergence
from engine.model.fitting import Fit
from engine.table.questions import Unanswered
from gui.pages.check.evidence import statements_of
from gui.pages.panel import Panel
from gui.pages.train.costs import CostPanel
from gui.pages.train.predictors import PredictorsPanel
from gui.pages.train.recipe import ShapePanel
from gui.pages.train.solver import SolverPanel
from gui.pages.train.study_design import SelectionPanel, SetsPanel
from gui.session import Session
from gui.widgets.basics import button, column, holding, label, row, scrolling
from gui.widgets.folds import Folds
from gui.widgets.notice import Message, Notices

COST_HEIGHT = 144


class TrainingPanel(Panel):
    """The settings scroll; Train and its result stay in view below them."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.predictors = PredictorsPanel(session)
        self.folds = Folds(
            (_("Shape and penalty"), partial(ShapePanel, session)),
            (_("Selection"), partial(SelectionPanel, session)),
            (_("Validation set"), partial(SetsPanel, session)),
            (_("Solver details"), partial(SolverPanel, session)),
        )
        self.solver_toggle = self.folds.toggles[-1]
        settings = column(self.predictors, self.folds, None, spacing=6)
        settings.setStretchFactor(self.predictors, 100)
        settings.setContentsMargins(12, 8, 10, 4)
        self._area = scrolling(settings)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self._area.verticalScrollBar().rangeChanged.connect(self._keep_fold_in_view)

        self.train = button(_("Train"), lambda: session.run("train"), "primary")
        self.stop = button(_("Stop"), session.stop)
        buttons = row(self.train, self.stop)
        buttons.setStretch(0, 2)
        buttons.setStretch(1, 1)
        self.notices, self.costs = Notices(), CostPanel(session)
        self.costs.setFixedHeight(COST_HEIGHT)
        self.answer = button(_("Answer on the Data page"), lambda: session.go_to("data"), "primary")
        self.tiles = [_Tile(), _Tile()]
        result = column(buttons, self.notices, self.answer, *self.tiles, self.costs, spacing=5)
        result.setContentsMargins(12, 8, 10, 4)
        layout = column(self._area, holding(result, "footer"), spacing=0)
        layout.setStretchFactor(self._area, 1)
        self.setLayout(layout)
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed, session.validation_changed)

    def refresh(self) -> None:
        session = self.session
        self.train.setEnabled(session.cohort is not None)
        self.stop.setEnabled(session.tasks.busy("train"))
        self.notices.show_messages(self._messages())
        self.answer.setVisible(isinstance(session.problem, Unanswered))
        tested = session.test_confusion
        self.tiles[0].show_accuracy(_("Test accuracy ({count:,.0f} patients)"), tested, prominent=True)
        self.tiles[1].show_accuracy(_("Training accuracy ({count:,.0f})"), session.confusion, not tested)

    def _keep_fold_in_view(self) -> None:
        if any(toggle.isChecked() for toggle in self.folds.toggles):
            self._area.verticalScrollBar().setValue(self.folds.y() - 4)

    def _messages(self) -> list[Message]:
        session = self.session
        if isinstance(session.problem, Unanswered):
            return [("caution", _("A question about the data"), session.problem.question.message)]
        if session.problem:
            return [("caution", _("Cannot train yet"), str(session.problem))]
        if session.stopped:
            return [("caution", _("Stopped before converging"), _("Press Train to start again."))]
        return [self._result(session.fit)] if session.fit else []

    def _result(self, fit: Fit) -> Message:
        """Converging earns no tick: it says that the best fit was found, not that it is any good."""
        training, session = fit.model.training, self.session
        text = _("{method}. Cost {cost}.").format(method=method_text(fit.model), cost=fixed(training.cost, 5))
        if training.ending == "target" and not training.converged:
            heading = _("Reached the target cost in {count:,} steps").format(count=training.iterations)
            return "caution", heading, text
        if training.ending == "diverged":
            return "poor", _("Diverged: the cost went up"), text
        if not training.converged:
            return "poor", convergence(fit.model), text
        if session.validation and (ranking := statements_of(session)[0]).grade == "poor":
            return "poor", ranking.heading, f"{convergence(fit.model)}  ·  {text}"
        return "advice", convergence(fit.model), text


class _Tile(QFrame):
    """An accuracy, never without what calling everyone the same would get."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: dict[bool, QLabel] = {True: label(role="title"), False: label(role="heading")}
        self.meaning = label(role="muted")
        for figure in self.figures.values():
            figure.setMinimumWidth(92)
            figure.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = row(*self.figures.values(), self.meaning, spacing=6)
        layout.setStretchFactor(self.meaning, 1)
        self.setLayout(layout)

    def show_accuracy(self, title: str, confusion: Confusion | None, prominent: bool) -> None:
        self.setVisible(confusion is not None)
        if confusion is None:
            return
        count = confusion.cases + confusion.controls
        for is_large, figure in self.figures.items():
            figure.setText(percent(confusion.accuracy.value))
            figure.setVisible(is_large == prominent)
        blind = (
            _("Calling all positive: {share}")
            if confusion.cases > confusion.controls
            else _("Calling all negative: {share}")
        )
        self.meaning.setText(f"{title.format(count=count)}\n{blind.format(share=percent(confusion.baseline_accuracy))}")

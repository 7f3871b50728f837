"""Schedules the current model's analysis, and shows each part once it is ready and until it is out of date."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, Signal

from engine.analysis import Analysis
from engine.arrays import Floats, Indices
from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.evaluation.confusion import Confusion
from engine.evaluation.performance import Assessment
from engine.evaluation.validation import Validation
from engine.i18n import _
from engine.model.fitting import Fit, slow_to_profile, with_cutoff
from engine.model.model import Model
from engine.model.training_range import TrainingRange
from engine.project import Project
from engine.spec import Spec
from engine.study.calls import Scored, validation_set
from engine.study.strength import strongest_first
from engine.table.questions import Unanswered
from engine.table.table import Table
from gui.document import Document
from gui.playback import Playback

PAUSE_MS = 150  # before validating: the new fit is painted first, and a slider may still be moving
NO_ROWS = np.zeros(0, dtype=np.intp)

Trained = tuple[Fit, Floats, Scored | None, tuple[str, ...]]


@dataclass(frozen=True)
class View:
    """What the boundary plot shows, by predictors' names. What is not given takes its default."""

    x: str = ""
    y: str = ""
    held: dict[str, float] = field(default_factory=dict)


def _fitted(analysis: Analysis, early: bool) -> Trained:
    """All that the window reads as soon as training ends. An `early` result does not wait for slow intervals."""
    if early and slow_to_profile(analysis.early_fit):
        fit = with_cutoff(analysis.early_fit, analysis.spec.workflow.cutoff)
    elif (fit := analysis.fit).model.training.converged:
        analysis.model_so_far  # noqa: B018 (its first reading is slow)
    return fit, analysis.risks, validation_set.of(analysis), strongest_first(fit)


class Session(Document):
    opened = Signal()  # another document
    spec_changed = Signal()
    models_changed = Signal()  # the project's models or external validations, or which of them is current
    fit_changed = Signal()  # fit, risks, stopped or problem; also whenever training starts
    cutoff_changed = Signal()  # the fit's cut-off, and so `confusion`
    validation_changed = Signal()  # assessment, validation or validation_problem
    selection_changed = Signal()
    patient_changed = Signal()
    view_changed = Signal()
    page_wanted = Signal(str, str)
    command_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tasks.cancelled.connect(self._cancelled)
        # Queued, since no work may seem to be under way in the middle of a change.
        self.tasks.changed.connect(self._serve_waiting, Qt.ConnectionType.QueuedConnection)
        self.playback = Playback(self)
        self._reset(None, None)

    def _reset(self, project: Project | None, path: Path | None, saved: bool = True) -> None:
        self._begin(project, path, saved)
        self._analyses: dict[str, Analysis] = {}  # of the models other than the current one
        self._awaiting_model: list[Callable[[], object]] = []
        self.analysis = project.analysis() if project else None
        self.opened_model: Model | None = None  # a .ldmodel, with no data
        self.selection: Indices = NO_ROWS  # rows of the table
        self.view = View()
        self._clear_cohort()

    def _clear_cohort(self) -> None:
        self.tasks.drop("cohort")
        self.cohort: Cohort | None = None  # the development set, with every candidate predictor
        self.training_range: TrainingRange | None = None
        self.strongest: tuple[str, ...] = ()  # predictors' names, by the latest fit
        self._clear_fit()
        self.playback.clear()

    def _clear_fit(self) -> None:
        self.tasks.drop("train", "cutoff")
        self.fit: Fit | None = None  # may be unconverged
        self.risks: Floats | None = None  # per patient of the cohort
        self.test_set: Scored | None = None  # the validation set
        self.stopped = False
        self.problem: Refusal | None = None  # why there is no cohort, or no fit
        self.patient: dict[str, float] | None = None
        self.assessment: Assessment | None = None  # apparent; its figures at a cut-off may be out of date
        self._clear_validation()

    def _clear_validation(self) -> None:
        self.tasks.drop("validate")
        self.validation: Validation | None = None  # its figures at the cut-off hold only if `validated`
        self.first_estimate: Validation | None = None  # while a slow validation runs; only for its AUC and curves
        self.validation_problem = ""

    # What follows from the state

    def analysis_of(self, name: str) -> Analysis:
        """Of one of the project's models, with whatever has been worked out for it and still holds."""
        assert self.project and self.analysis
        if name != self.project.current.name:
            self._analyses[name] = self.project.analysis(name, self._analyses.get(name, self.analysis))
            return self._analyses[name]
        return self.analysis

    @property
    def problem_text(self) -> str:
        """Without the command line's hints."""
        return self.problem.question.message if isinstance(self.problem, Unanswered) else str(self.problem or "")

    @property
    def live(self) -> bool:
        """After the first Train, every change refits."""
        return bool(self.project and self.project.trained)

    @property
    def model(self) -> Model | None:
        """The model that may be used on patients."""
        return self.fit.model if self.fit and self.fit.model.training.converged else self.opened_model

    @property
    def vouched_model(self) -> Model | None:
        """`model` with the author's words, and with its validated performance once that is known."""
        if self.analysis and self.model and Analysis.fit.known(self.analysis):
            return self.analysis.model_so_far
        return self.model

    @property
    def confusion(self) -> Confusion | None:
        if self.fit is None or self.risks is None:
            return None
        return Confusion.count(self.risks >= self.fit.model.cutoff, self.fit.cohort.diseased)

    @property
    def test_confusion(self) -> Confusion | None:
        return self.test_set.confusion(self.cutoff) if self.test_set else None

    @property
    def cutoff(self) -> float:
        """The fit's; before there is one, the nearest that can be told."""
        if self.fit:
            return self.fit.model.cutoff
        return self.spec.workflow.cutoff.for_prevalence(self.cohort.events / len(self.cohort) if self.cohort else 0.5)

    @property
    def validated(self) -> bool:
        """Whether `validation` is there and is for the cut-off in force, so that the verdict can be read at once."""
        return bool(self.analysis and self.validation and self.validation is Analysis.validation.known(self.analysis))

    @property
    def settling(self) -> bool:
        return any(map(self.tasks.busy, ("edit", "cohort", "train", "cutoff")))

    @property
    def project_to_save(self) -> Project | None:
        """With each model that has been fitted by now. The others are fitted again when the file is opened."""
        if self.project is None:
            return None
        models = dict(self.project.saved_models)
        for name in self.project.names:
            analysis = self.analysis_of(name)
            if (fit := Analysis.fit.known(analysis)) and fit.model.training.converged:
                models[name] = analysis.model_so_far
        return replace(self.project, saved_models=models)

    # Documents

    def open_table(
        self, table: Table, path: Path | None, spec: Spec | None = None, trained: bool = False, saved: bool = True
    ) -> None:
        self.open_project(Project.of(table, spec, trained), path, saved)

    def open_project(self, project: Project, path: Path | None, saved: bool = True) -> None:
        """`saved` is false for one that could not be had again just by opening a file."""
        self._reset(project, path, saved)
        self._build_cohort()
        self._announce_document()

    def open_model(self, model: Model, path: Path) -> None:
        self._reset(None, path)
        self.opened_model = model
        self._announce_document()

    def close_document(self) -> None:
        self._reset(None, None)
        self._announce_document()

    def _announce_document(self) -> None:
        for signal in (self.opened, self.spec_changed, self.data_changed, self.models_changed, self.selection_changed):
            signal.emit()
        self._announce_fit()

    def _announce_fit(self) -> None:
        for signal in (self.fit_changed, self.validation_changed, self.patient_changed):
            signal.emit()

    # Following a change

    def _replace_project(self, project: Project) -> None:
        assert self.project and self.analysis
        old, before, self.project = self.project, self.analysis, project
        analyses = self._analyses | {old.current.name: before}
        self.analysis = analysis = project.analysis(earlier=analyses.pop(project.current.name, before))
        self._analyses = {name: each for name, each in analyses.items() if name in project.names}
        if len(project.table) != len(old.table) or project.table.source != old.table.source:
            self.select(NO_ROWS)  # row numbers now mean other patients
        if not analysis.shares(before, Analysis.sets):
            self.view = replace(self.view, held={})
            self._clear_cohort()
            self._build_cohort()
            self._announce_fit()
        elif not analysis.shares(before, Analysis.first_fit):
            if self.live:
                self._train(asked=False)
        elif not analysis.shares(before, Analysis.validation):
            if not analysis.shares(before, Analysis.first_validation):
                self._clear_validation()
            self._apply_cutoff()
        if project.table is not old.table or self.cohort is None:
            self.data_changed.emit()
        if project.spec != old.spec:
            self.spec_changed.emit()
        if (project.models, project.externals) != (old.models, old.externals):
            self.models_changed.emit()

    def _build_cohort(self) -> None:
        work = partial(Analysis.training_range.of, self.analysis)
        self.tasks.start("cohort", work, self._cohort_built, refused=self._refused)

    def _cohort_built(self, training_range: TrainingRange) -> None:
        assert self.analysis
        self.cohort, self.training_range = self.analysis.cohort, training_range
        if self.live:
            self._train(asked=False)
        self.data_changed.emit()

    def _refused(self, refusal: Refusal) -> None:
        self.problem = refusal.with_traceback(None)
        self.playback.end()
        self.data_changed.emit()
        self.fit_changed.emit()

    # Training

    def train(self) -> None:
        if self.project and self.analysis:
            first, self.project = not self.live, replace(self.project, trained=True)
            self.analysis = self.analysis.afresh()
            self._train(asked=True)
            if first:
                self.spec_changed.emit()

    def stop(self) -> None:
        self.tasks.cancel("train")

    def _train(self, asked: bool) -> None:
        if self.cohort is None or (analysis := self.analysis) is None:
            return
        self._clear_fit()
        self.playback.begin(self.spec.workflow.recipe, analysis.trace)
        work = partial(_fitted, analysis, early=True)
        self.tasks.start("train", work, partial(self._trained, asked), _("Training…"), self._refused)
        self._announce_fit()

    def _trained(self, asked: bool, result: Trained) -> None:
        self.fit, self.risks, self.test_set, self.strongest = result
        self.playback.end()
        if asked and not self.playback.streamed:
            self.playback.play()
        if self.analysis and not Analysis.first_fit.known(self.analysis):
            # Still in training's lane, so that nothing is saved or reported without its intervals.
            work = partial(_fitted, self.analysis, early=False)
            self.tasks.start("train", work, self._finished, _("Working out the odds ratios…"))
        self.fit_changed.emit()
        self._apply_cutoff()

    def _finished(self, result: Trained) -> None:
        self.fit = result[0]
        self.fit_changed.emit()
        self._apply_cutoff()

    def _apply_cutoff(self) -> None:
        if self.fit is None or self.analysis is None:
            return
        if self.tasks.busy("train"):
            self.fit = with_cutoff(self.fit, self.spec.workflow.cutoff)
            self.cutoff_changed.emit()
        elif self.spec.workflow.cutoff.needs_risks and not Analysis.fit.known(self.analysis):
            self.tasks.start("cutoff", partial(Analysis.fit.of, self.analysis), self._cutoff_found)
        else:
            self.tasks.drop("cutoff")
            self._cutoff_found(self.analysis.fit)

    def _cutoff_found(self, fit: Fit) -> None:
        self.fit = fit
        if (run := self.playback.run) and (trained := self.confusion):
            tested = self.test_confusion
            run.model, run.accuracy = fit.model, trained.accuracy.value
            run.test_accuracy = tested.accuracy.value if tested else None
        # A first validation that is under way goes on: its resamples serve the new cut-off too.
        if not self.validation_problem and (self.validation or not self.tasks.busy("validate")):
            self.validate()
        self.cutoff_changed.emit()

    def after_training(self, then: Callable[[], object]) -> None:
        """Once the fit, if there is to be one, follows every change, even a half-typed cell."""

        def edited() -> None:
            self._awaiting_model.append(then)
            self._serve_waiting()

        self.after_edits(edited)

    def when_settled(self, then: Callable[[], object]) -> None:
        """Like `after_training`, for what needs a model. If there is none, the user is told why."""

        def trained() -> None:
            if self.model:
                then()
            else:
                reason = self.problem_text or _("Training has not converged")
                self.tasks.refused.emit(Refusal(_("There is no model") + f"\n\n{reason}"))

        self.after_training(trained)

    def _serve_waiting(self) -> None:
        while self._awaiting_model and not self.settling:
            self._awaiting_model.pop(0)()

    # Validation

    def validate(self) -> None:
        """Starts by itself after every fit."""
        if self.analysis is None or self.fit is None or self.model is None:
            return
        self.validation_problem, title = "", _("Validating…")
        if self.assessment is None:
            work = partial(Analysis.apparent.of, self.analysis)
            self.tasks.start("validate", work, self._assessed, title, self._not_validated, PAUSE_MS)
        elif not (Analysis.first_estimate.is_ready(self.analysis) or Analysis.first_validation.is_ready(self.analysis)):
            estimating = partial(Analysis.first_estimate.of, self.analysis)
            self.tasks.start("validate", estimating, self._estimated, title, self._not_validated)
        else:
            validating = partial(Analysis.validation.of, self.analysis)
            self.tasks.start("validate", validating, self._validated, title, self._not_validated)
        self.validation_changed.emit()

    def _assessed(self, assessment: Assessment) -> None:
        self.assessment = assessment
        self.validate()

    def _estimated(self, first_estimate: Validation | None) -> None:
        self.first_estimate = first_estimate
        self.validate()

    def _validated(self, validation: Validation) -> None:
        self.validation, self.first_estimate = validation, None
        if not self.validated:
            self.validate()
        self.validation_changed.emit()

    def _not_validated(self, refusal: Refusal) -> None:
        self.validation_problem = str(refusal)
        self.validation_changed.emit()

    def _cancelled(self, lane: str) -> None:
        if lane == "train":
            self._clear_fit()
            self.stopped = True
            self.playback.end()
            self._announce_fit()
        elif lane == "validate":
            self._not_validated(Refusal(_("Validation was cancelled.")))

    # What is being looked at

    def select(self, rows: Indices) -> None:
        self.selection = rows
        self.selection_changed.emit()

    def mark_patient(self, values: dict[str, float] | None) -> None:
        self.patient = values
        self.patient_changed.emit()

    def look_at(self, view: View) -> None:
        self.view = view
        self.view_changed.emit()

    def go_to(self, page: str, section: str = "") -> None:
        """Send the user to a page of `gui.pages.PAGE_TITLES`, and to one of its sections."""
        self.page_wanted.emit(page, section)

    def run(self, command: str) -> None:
        """Do what an entry of `gui.commands` does, if it can be used now."""
        self.command_wanted.emit(command)

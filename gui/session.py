"""The one holder of state. A change clears whatever it outdates at once, then works it out again."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal

from engine.analysis import Settings
from engine.arrays import Floats, Indices
from engine.cohort.building import build_cohort
from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.evaluation.confusion import Confusion
from engine.evaluation.performance import Assessment, assess, with_cutoff
from engine.evaluation.validation import Validation, validate
from engine.evaluation.verdict import with_track_record
from engine.i18n import _
from engine.model.fitting import Fit, fit
from engine.model.model import Model
from engine.model.recipe import CutoffRule
from engine.model.trace import Trace
from engine.model.training_range import TrainingRange, describe_range
from engine.project import Project
from engine.solvers.objective import sigmoid
from engine.table.table import Table
from gui.draft import Draft
from gui.playback import Playback

PAUSE_MS = 150  # before validating: the new fit is painted first, and a slider may still be moving
NO_ROWS = np.zeros(0, dtype=np.intp)


@dataclass(frozen=True)
class View:
    """What the boundary plot shows, by predictors' names. What is not given takes its default."""

    x: str = ""
    y: str = ""
    held: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Kept:
    """A model set aside for comparison."""

    name: str
    fit: Fit
    assessment: Assessment
    validation: Validation | None
    table: Table  # as it was then


class Session(Draft):
    opened = Signal()  # another document
    settings_changed = Signal()
    fit_changed = Signal()  # fit, risks, stopped or problem; also whenever training starts
    cutoff_changed = Signal()  # the fit's cut-off, and so `confusion`
    validation_changed = Signal()  # assessment, validation or validation_problem
    kept_changed = Signal()
    selection_changed = Signal()
    patient_changed = Signal()
    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tasks.cancelled.connect(self._cancelled)
        self.playback = Playback(self)
        self._reset(None, Settings(), None)

    def _reset(self, table: Table | None, settings: Settings, path: Path | None, saved: bool = True) -> None:
        self._begin(table, settings, path, saved)
        self.opened_model: Model | None = None  # a .ldmodel, with no data
        self.live = False  # after the first fit, every change refits
        self.kept: tuple[Kept, ...] = ()
        self.selection: Indices = NO_ROWS  # rows of the table
        self.view = View()
        self._clear_cohort()

    def _clear_cohort(self) -> None:
        self.tasks.drop("cohort")
        self.cohort: Cohort | None = None
        self.domain: TrainingRange | None = None
        self._clear_fit()
        self.playback.clear()

    def _clear_fit(self) -> None:
        self.tasks.drop("train", "cutoff")
        self.fit: Fit | None = None  # may be unconverged
        self.risks: Floats | None = None  # per patient of the cohort
        self.stopped = False
        self.problem: Refusal | None = None  # why there is no cohort, or no fit
        self.patient: dict[str, float] | None = None
        self.assessment: Assessment | None = None  # apparent; its figures at a cut-off may be out of date
        self._clear_validation()

    def _clear_validation(self) -> None:
        self.tasks.drop("validate")
        self.validation: Validation | None = None  # for figures at the cut-off, see `validated_confusion`
        self.validation_problem = ""
        self._validated_rule: CutoffRule | None = None

    # What follows from the state

    @property
    def model(self) -> Model | None:
        """The model that may be used on patients."""
        return self.fit.model if self.fit and self.fit.model.training.converged else self.opened_model

    @property
    def vouched_model(self) -> Model | None:
        """`model`, with its validated performance once that is known."""
        if self.model and self.validation and self.validated_confusion:
            return with_track_record(self.model, self.validation)
        return self.model

    @property
    def confusion(self) -> Confusion | None:
        if self.fit is None or self.risks is None:
            return None
        return Confusion.count(self.risks >= self.fit.model.cutoff, self.fit.cohort.diseased)

    @property
    def validated_confusion(self) -> Confusion | None:
        """None while it is being worked out for a new cut-off."""
        current = self.validation and self._validated_rule == self.settings.cutoff_rule
        return self.validation.validated.confusion if self.validation and current else None

    @property
    def settling(self) -> bool:
        return any(map(self.tasks.busy, ("edit", "cohort", "train", "cutoff")))

    @property
    def project(self) -> Project | None:
        return None if self.table is None else Project(self.table, self.settings, self.model)

    # Documents

    def open_table(
        self,
        table: Table,
        path: Path | None,
        settings: Settings | None = None,
        trained: bool = False,
        saved: bool = True,
    ) -> None:
        """`saved` is false for a table that could not be had again just by opening a file."""
        self._reset(table, settings or Settings(), path, saved)
        self.live = trained
        self._build_cohort()
        self._announce_document()

    def open_project(self, project: Project, path: Path | None, saved: bool = True) -> None:
        """Fitting is seeded, so training again gives back the model that was saved, with all that depends on it."""
        self.open_table(project.table, path, project.settings, trained=project.model is not None, saved=saved)

    def open_model(self, model: Model, path: Path) -> None:
        self._reset(None, Settings(), path)
        self.opened_model = model
        self._announce_document()

    def close_document(self) -> None:
        self._reset(None, Settings(), None)
        self._announce_document()

    def _announce_document(self) -> None:
        for signal in (
            self.opened,
            self.settings_changed,
            self.data_changed,
            self.kept_changed,
            self.selection_changed,
        ):
            signal.emit()
        self._announce_fit()

    def _announce_fit(self) -> None:
        for signal in (self.fit_changed, self.validation_changed, self.patient_changed):
            signal.emit()

    # The table

    def select(self, rows: Indices) -> None:
        self.selection = rows
        self.selection_changed.emit()

    def _replace_table(self, table: Table) -> None:
        if self.table is None or len(table) != len(self.table) or table.source != self.table.source:
            # Row numbers now mean other patients.
            self.selection, self.kept = NO_ROWS, ()
        self.table, self.view = table, replace(self.view, held={})
        self._clear_cohort()
        self._build_cohort()
        for signal in (self.data_changed, self.kept_changed, self.selection_changed):
            signal.emit()
        self._announce_fit()

    def _build_cohort(self) -> None:
        assert self.table is not None
        self.tasks.start("cohort", partial(_cohort_of, self.table), self._cohort_built, refused=self._refused)

    def _cohort_built(self, built: tuple[Cohort, TrainingRange]) -> None:
        self.cohort, self.domain = built
        if self.live:
            self._train(asked=False)
        self.data_changed.emit()

    def _refused(self, refusal: Refusal) -> None:
        self.problem = refusal.with_traceback(None)
        self.playback.end()
        self.data_changed.emit()
        self.fit_changed.emit()

    # Settings and training

    def change(self, **changes: Any) -> None:
        """Set fields of `Settings`."""
        before, self.settings = self.settings, replace(self.settings, **changes)
        if self.settings == before:
            return
        if self.settings.recipe != before.recipe:
            if self.live:
                self._train(asked=False)
        elif self.settings.scheme != before.scheme:
            self._clear_validation()
            self.validate()
        if self.settings.cutoff_rule != before.cutoff_rule:
            self._apply_cutoff()
        self.settings_changed.emit()

    def train(self) -> None:
        self.live = True
        self._train(asked=True)

    def stop(self) -> None:
        self.tasks.cancel("train")

    def _train(self, asked: bool) -> None:
        if self.cohort is None:
            return
        self._clear_fit()
        trace = self.playback.begin(self.settings.recipe, keep_last=asked)
        work = partial(_fit, self.cohort, self.settings, trace)
        self.tasks.start("train", work, partial(self._trained, asked), _("Training…"), self._refused)
        self._announce_fit()

    def _trained(self, asked: bool, result: tuple[Fit, Floats]) -> None:
        self.fit, self.risks = result
        self.playback.end()
        if asked and not self.playback.streamed:
            self.playback.play()
        self.fit_changed.emit()
        self._apply_cutoff()

    def _apply_cutoff(self) -> None:
        if self.fit is None:
            return
        rule = self.settings.cutoff_rule
        if rule.kind == "fixed" or rule == self.fit.model.cutoff_rule:
            self.tasks.drop("cutoff")
            self._cutoff_found(with_cutoff(self.fit, rule))
        else:
            self.tasks.start("cutoff", partial(with_cutoff, self.fit, rule), self._cutoff_found)

    def _cutoff_found(self, found: Fit) -> None:
        self.fit = found
        if not self.validation_problem and (self.validation or not self.tasks.busy("validate")):
            self.validate()
        self.cutoff_changed.emit()

    # Validation

    def validate(self) -> None:
        """Starts by itself after every fit. For a new cut-off it reuses the resamples' fits."""
        if self.fit is None or self.model is None:
            return
        self.validation_problem, title = "", _("Validating…")
        if self.assessment is None:
            self.tasks.start(
                "validate", partial(_assess, self.fit), self._assessed, title, self._not_validated, PAUSE_MS
            )
        else:
            work = partial(validate, self.fit, self.settings.scheme, self.validation)
            self.tasks.start(
                "validate", work, partial(self._validated, self.model.cutoff_rule), title, self._not_validated
            )
        self.validation_changed.emit()

    def _assessed(self, assessment: Assessment) -> None:
        self.assessment = assessment
        self.validate()

    def _validated(self, rule: CutoffRule, validation: Validation) -> None:
        self.validation, self._validated_rule = validation, rule
        if self.model and rule != self.model.cutoff_rule:
            self.validate()
        self.validation_changed.emit()

    def _not_validated(self, refusal: Refusal) -> None:
        self.validation_problem = str(refusal)
        self.validation_changed.emit()

    def _cancelled(self, lane: str) -> None:
        if lane == "train":
            self.stopped = True
            self.playback.end()
            self.fit_changed.emit()
        elif lane == "validate":
            self._not_validated(Refusal(_("Validation was cancelled.")))

    # What is being looked at

    def keep(self, models: tuple[Kept, ...]) -> None:
        self.kept = models
        self.kept_changed.emit()

    def mark_patient(self, values: dict[str, float] | None) -> None:
        self.patient = values
        self.patient_changed.emit()

    def look_at(self, view: View) -> None:
        self.view = view
        self.view_changed.emit()


def _cohort_of(table: Table) -> tuple[Cohort, TrainingRange]:
    cohort = build_cohort(table)
    return cohort, describe_range(cohort)


def _fit(cohort: Cohort, settings: Settings, trace: Trace) -> tuple[Fit, Floats]:
    found = with_cutoff(fit(cohort, settings.recipe, trace), settings.cutoff_rule)
    return found, sigmoid(found.logits())


def _assess(found: Fit) -> Assessment:
    return assess(found.logits(), found.cohort.diseased, found.model.cutoff, fitted_here=True)

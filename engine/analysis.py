"""All that follows from a table and a spec. The window, the report, the command line and Python read this."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from .arrays import Floats
from .cohort.building import build_cohort
from .cohort.cohort import Cohort
from .cohort.gaps import roughly_filled
from .cohort.inputs import raw_inputs
from .cohort.sets import in_validation_set, split
from .errors import Refusal
from .evaluation.external import ExternalValidation, evaluate
from .evaluation.performance import Assessment, assess
from .evaluation.sample_size import SampleSize, sample_size_for
from .evaluation.scheme import first_part
from .evaluation.validation import Validation, validate
from .evaluation.verdict import Statement, validation_findings, verdict, with_track_record
from .explain.effects import Effect, effects
from .model.findings import Finding, fit_findings
from .model.fitting import Fit, fit, with_cutoff, with_profiles
from .model.model import Model
from .model.training_range import TrainingRange, describe_range
from .parts import Part, Slot, part
from .solvers.objective import sigmoid
from .spec import STEPS, Spec
from .table.notes import table_notes
from .table.table import Table
from .workflow.folds import clusters_of
from .workflow.trace import Trace


class Analysis:
    """Each part is worked out when it is first read. It is taken from `earlier` if none of its inputs has changed."""

    slots: dict[Part[Any], Slot]

    def __init__(self, table: Table, spec: Spec, earlier: Analysis | None = None) -> None:
        self.table, self.spec = table, spec
        changed = _changed_inputs(earlier, self) if earlier else set()
        inherited = earlier.slots.copy() if earlier else {}
        self.slots = defaultdict(Slot, {each: Slot() for each in PARTS})
        self.slots.update({each: slot for each, slot in inherited.items() if not each.inputs & changed})

    def shares(self, other: Analysis, which: Part[Any]) -> bool:
        return self.slots[which] is other.slots[which]

    def afresh(self) -> Analysis:
        """The same analysis of the same cohort, not yet fitted."""
        copy = Analysis(self.table, self.spec, self)
        copy.slots |= {each: Slot() for each in copy.slots if "recipe" in each.inputs}
        return copy

    def restore(self, model: Model) -> None:
        """Score patients with the model that a project was saved with, until the table or the workflow changes."""
        self.slots[Analysis.saved_model] = Slot(True, model)

    # The patients

    @part("table", "gaps", "event_name")
    def everyone(self) -> Cohort:
        cohort = build_cohort(self.table, self.spec.workflow.gaps.most_dropped)
        return replace(cohort, outcome=replace(cohort.outcome, event_name=self.spec.event_name))

    @part(everyone, "holdout")
    def sets(self) -> tuple[Cohort, Cohort | None]:
        """The development set, and the validation set if there is one."""
        if not self.spec.holdout:
            return self.everyone, None
        return split(self.everyone, in_validation_set(self.table, self.spec.holdout))

    @property
    def cohort(self) -> Cohort:
        """The patients that the workflow learns from, with every candidate predictor."""
        return self.sets[0]

    @part(sets)
    def training_range(self) -> TrainingRange:
        return describe_range(roughly_filled(self.cohort))

    # The model

    @part(sets, "selection", "recipe")
    def trace(self) -> Trace:
        """The steps of training, which can be read while it goes on."""
        return Trace()

    @part(trace)
    def early_fit(self) -> Fit:
        """Without Firth's intervals, which can take far longer than the fit. Its cut-off may be out of date."""
        fitted = fit(self.cohort, self.spec.workflow, Analysis.trace.known(self), profiles=False)
        inputs = raw_inputs(self.table, fitted.model.variables, fitted.cohort.rows)
        training = fitted.model.training
        if self.spec.holdout:
            training = replace(training, with_validation_set=(len(self.everyone), self.everyone.events))
        return replace(fitted, model=replace(fitted.model, origin=training, raw_inputs=inputs))

    @part(early_fit)
    def first_fit(self) -> Fit:
        """Its cut-off may be out of date."""
        return with_profiles(self.early_fit)

    @part(first_fit, "cutoff")
    def fit(self) -> Fit:
        fitted, rule = self.first_fit, self.spec.workflow.cutoff
        return fitted if fitted.workflow.cutoff == rule else with_cutoff(fitted, rule)

    @part(early_fit)
    def risks(self) -> Floats:
        """Of each patient of `cohort`."""
        return sigmoid(self.early_fit.logits())

    @part(first_fit, "steps")
    def effects(self) -> list[Effect]:
        return effects(self.first_fit, dict(self.spec.steps))

    @property
    def fit_findings(self) -> list[Finding]:
        return fit_findings(self.fit.model) + self.table_findings

    @property
    def table_findings(self) -> list[Finding]:
        return [Finding(*note) for note in table_notes(self.table)]

    # Its performance

    @part(first_fit)
    def apparent(self) -> Assessment:
        """Quicker than validation. Its figures at the cut-off may be out of date."""
        fitted = self.first_fit
        return assess(fitted.logits(), fitted.cohort.diseased, fitted.model.cutoff, True, clusters_of(fitted.cohort))

    @part(first_fit, "scheme")
    def first_estimate(self) -> Validation | None:
        """A slow validation's first few resamples, to show while the rest run. None if it is quick."""
        if scheme := first_part(self.fit, self.spec.scheme):
            with suppress(Refusal):  # too few resamples succeeded, which the whole validation may mend
                return validate(self.fit, scheme, on_set=self.on_validation_set)
        return None

    @part(first_fit, "scheme")
    def first_validation(self) -> tuple[Fit, Validation]:
        """Its resamples' fits serve every later cut-off."""
        return self.fit, validate(
            self.fit, self.spec.scheme, Analysis.first_estimate.known(self), self.on_validation_set
        )

    @part(first_validation, "cutoff")
    def validation(self) -> Validation:
        """By resampling the development set, and on the validation set if there is one."""
        fitted, first = self.first_validation
        if fitted.workflow == self.fit.workflow:
            return first
        return validate(self.fit, self.spec.scheme, first, self.on_validation_set)

    @part(fit)
    def on_validation_set(self) -> ExternalValidation | None:
        held_out = self.sets[1]
        return evaluate(self.fit.with_joint, held_out.with_predictors(self.fit.lessons.positions)) if held_out else None

    @property
    def size(self) -> SampleSize:
        return sample_size_for(self.fit.model, self.spec.r_squared)

    @property
    def verdict(self) -> list[Statement]:
        return verdict(self.fit.model, self.validation, self.size)

    @property
    def findings(self) -> list[Finding]:
        return validation_findings(self.fit.model, self.validation, self.size) + self.table_findings

    # The model as others get it

    @part(fit)
    def saved_model(self) -> Model | None:
        return None

    @property
    def model_so_far(self) -> Model:
        """With the author's words, and with its validated performance if that is known by now."""
        model = self.spec.signed(self.saved_model or self.fit.with_joint)
        validation = Analysis.validation.known(self)
        return with_track_record(model, validation) if validation else model

    @property
    def model(self) -> Model:
        """Validated first. Only a cohort too small for the default validation gives a model without one."""
        self.fit.model.require_converged()
        try:
            Analysis.validation.of(self)
        except Refusal:
            if self.spec.scheme:
                raise
        return self.model_so_far


PARTS = [each for each in vars(Analysis).values() if isinstance(each, Part)]


def _changed_inputs(before: Analysis, after: Analysis) -> set[str]:
    def settings(spec: Spec) -> dict[str, object]:
        return vars(spec) | {step: getattr(spec.workflow, step) for step in STEPS}

    old, new = settings(before.spec), settings(after.spec)
    same_table = before.table is after.table or _contents(before.table) == _contents(after.table)
    return {name for name in new if old[name] != new[name]} | (set() if same_table else {"table"})


def _contents(table: Table) -> list[object]:
    """Equal for tables that share their cells and settings, as they do after switching to another model and back."""
    columns = [
        [getattr(column, field.name) for field in fields(column) if field.name != "aside"] for column in table.columns
    ]
    others = [
        getattr(table, field.name) for field in fields(table) if field.name not in ("columns", "excluded", "order")
    ]
    return [columns, table.predictors, table.excluded.tobytes(), others]

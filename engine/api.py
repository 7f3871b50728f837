"""LogitDesk from Python. Keywords are the command line's options: see `options.declared`.

Input that cannot be used raises `Refusal`, a ValueError.
"""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from .analysis import Analysis
from .errors import Refusal, no_effect
from .evaluation import external, updating
from .evaluation.comparison import Comparison, compare_logits
from .evaluation.performance import Assessment, Performance
from .evaluation.sample_size import SampleSize
from .evaluation.verdict import Statement, external_findings, external_verdict
from .explain.cohort_readout import Grouping, baseline_table
from .explain.equation import equation
from .i18n import _
from .model.findings import Finding, fit_findings
from .model.inference import FitStatistics, fit_statistics
from .model.model import Model, Training
from .model.new_patients import columns_for, external_cohort
from .model.scoring import score_rows
from .options.applying import choices_of, with_options
from .options.declared import Options
from .points.validation import CardValidation
from .project import Project
from .published.entry import Details, entered_model
from .reading.frames import table_from_frame
from .records import coefficient_records, net_benefit_records, odds_ratio_records
from .saving.model_file import load_model, save_model
from .study import externals, groups, rivals
from .study.baseline import BASELINES
from .study.markers import marker_records, markers
from .study.points import score_record, validated_score
from .study.regression import candidate_effects
from .study.stability import Stability, stability
from .study.subgroups import subgroup_effects, subgroup_record
from .study.updates import update_records
from .workflow.gaps import Gaps, Policy

__all__ = [
    "Evaluation",
    "Points",
    "Refusal",
    "TrainedModel",
    "Validated",
    "compare",
    "enter",
    "evaluate_risks",
    "load",
    "points",
    "train",
    "validate",
]


@dataclass(frozen=True, eq=False)
class TrainedModel:
    model: Model
    analysis: Analysis | None = None  # None once it has been saved and loaded, or adjusted

    @property
    def training(self) -> Training:
        """Method, λ (`strength`), `converged`, `iterations`, `cost`, `rows` and `events`."""
        return self.model.training

    @property
    def cutoff(self) -> float:
        return self.model.cutoff

    @property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(coefficient_records(self.model))

    @property
    def statistics(self) -> FitStatistics:
        return fit_statistics(self.model)

    @property
    def equation(self) -> str:
        return equation(self.model).text

    @property
    def findings(self) -> list[Finding]:
        return self.analysis.fit_findings if self.analysis else fit_findings(self.model)

    def odds_ratios(self) -> pd.DataFrame:
        """Multivariable beside univariable, with VIF and tests of non-linearity."""
        return pd.DataFrame(odds_ratio_records(candidate_effects.of(self._with_patients())))

    def table_one(self, by: Grouping = "outcome") -> pd.DataFrame:
        if (baseline := BASELINES[by].of(self._with_patients())) is None:
            raise no_effect(f'by="{by}"', "holdout")
        table = baseline_table(baseline)
        return pd.DataFrame(table.rows, columns=list(table.header))

    def markers(self) -> pd.DataFrame:
        return pd.DataFrame(marker_records(markers.of(self._with_patients())))

    def subgroup_effects(self) -> pd.DataFrame:
        if (subgroups := subgroup_effects.of(self._with_patients())) is None:
            raise Refusal(_("Name a subgroup and an exposure when training."))
        record = subgroup_record(subgroups)
        return pd.DataFrame(record["subgroups"]).assign(interaction_p=record["interaction_p"])

    def predict(self, frame: pd.DataFrame, extrapolate: bool = False, gaps: Policy = "auto") -> pd.DataFrame:
        """Columns are matched by name. A row that cannot be scored gets NaN, and `note` says why.

        A newly trained model is validated first, so that `note` also carries any doubt about the model itself.
        """
        table, model = table_from_frame(frame), self._validated()
        despite_gaps = {"auto": None, "drop": False, "impute": True}[Gaps(gaps).policy]
        return pd.DataFrame(
            score_rows(model, table, columns_for(model, table), extrapolate, despite_gaps).columns(), frame.index
        )

    def evaluate(self, frame: pd.DataFrame, extrapolate: bool = False, **options: Unpack[Options]) -> Evaluation:
        """External validation: the model is never refitted."""
        table, model = table_from_frame(frame), self.analysis.model_so_far if self.analysis else self.model
        choices = choices_of(table, options, ("values", "outcome"))
        return Evaluation(
            external.evaluate(model, external_cohort(model, table, columns_for(model, table), choices, extrapolate))
        )

    def at_prevalence(self, prevalence: float, original: float | None = None) -> TrainedModel:
        return TrainedModel(external.at_prevalence(self._validated(), prevalence, original))

    def save(self, path: str | PathLike[str]) -> None:
        """A newly trained model is validated first, so that the file carries its performance."""
        save_model(self._validated(), Path(path))

    def _with_patients(self) -> Analysis:
        if self.analysis is None:
            raise Refusal(_("This needs the training patients, which a saved model does not hold."))
        return self.analysis

    def _validated(self) -> Model:
        return self.analysis.model if self.analysis else self.model


@dataclass(frozen=True, eq=False)
class Validated:
    model: TrainedModel
    apparent: Performance
    validated: Performance  # on the validation set, if there is one
    internal: Performance  # by resampling
    inclusion: dict[str, float]  # the share of resamples that selected each candidate
    resamples: int
    failed: int
    assessment: Assessment  # the ROC curve, risk groups with Hosmer-Lemeshow, and the decision curve
    sample_size: SampleSize
    verdict: list[Statement]
    findings: list[Finding]
    analysis: Analysis

    @property
    def comparison(self) -> rivals.HeadToHead | None:
        return rivals.against.of(self.analysis)

    @property
    def centres(self) -> pd.DataFrame | None:
        return pd.DataFrame(groups.group_records(result)) if (result := groups.centres.of(self.analysis)) else None

    @property
    def subgroups(self) -> pd.DataFrame | None:
        return pd.DataFrame(groups.group_records(result)) if (result := groups.subgroups.of(self.analysis)) else None

    @property
    def stability(self) -> Stability:
        return stability.of(self.analysis)

    @property
    def net_benefit(self) -> pd.DataFrame:
        return pd.DataFrame(net_benefit_records(self.assessment))


@dataclass(frozen=True, eq=False)
class Evaluation:
    external: external.ExternalValidation

    @property
    def performance(self) -> Performance:
        return self.external.assessment.performance

    @property
    def net_benefit(self) -> pd.DataFrame:
        return pd.DataFrame(net_benefit_records(self.external.assessment))

    @property
    def verdict(self) -> list[Statement]:
        return external_verdict(self.external)

    @property
    def findings(self) -> list[Finding]:
        return external_findings(self.external)

    @property
    def updates(self) -> pd.DataFrame:
        """Each update's cross-validated gain and performance."""
        return pd.DataFrame(update_records(self.external.cohort, updating.all_updates(self.external)))

    def recalibrated(self, update: updating.UpdateKind = "slope") -> TrainedModel:
        return TrainedModel(updating.updated(self.external, update).model)


@dataclass(frozen=True, eq=False)
class Points:
    model: TrainedModel
    items: pd.DataFrame
    risks: pd.DataFrame
    validation: CardValidation | None


def train(frame: pd.DataFrame, **options: Unpack[Options]) -> TrainedModel:
    analysis = _analysis(frame, options)
    return TrainedModel(analysis.fit.model, analysis)


def validate(frame: pd.DataFrame, **options: Unpack[Options]) -> Validated:
    analysis = _analysis(frame, options)
    result = analysis.validation
    return Validated(
        TrainedModel(analysis.fit.model, analysis),
        result.apparent,
        result.validated,
        result.internal,
        result.inclusion,
        result.resamples,
        result.failed,
        result.best_evidence,
        analysis.size,
        analysis.verdict,
        analysis.findings,
        analysis,
    )


def points(frame: pd.DataFrame, **options: Unpack[Options]) -> Points:
    """A card of whole points, made from the model that the options describe."""
    score = validated_score(_analysis(frame, options))
    record = score_record(score)
    return Points(
        TrainedModel(score.model), pd.DataFrame(record["items"]), pd.DataFrame(record["risks"]), score.validation
    )


def enter(text: str, **details: Unpack[Details]) -> TrainedModel:
    """A published model, from its equation or its table."""
    return TrainedModel(entered_model(text, **details))


def evaluate_risks(frame: pd.DataFrame, risks: str, percent: bool = False, **options: Unpack[Options]) -> Evaluation:
    """Validate a column of ready-made risks as it stands."""
    table = table_from_frame(frame)
    choices = choices_of(table, options, ("values", "outcome"))
    model, reading = externals.ready_made_risks(table, risks, choices, percent)
    return Evaluation(externals.validate_on(model, table, reading))


def load(path: str | PathLike[str]) -> TrainedModel:
    return TrainedModel(load_model(Path(path)))


def compare(first: TrainedModel, second: TrainedModel, frame: pd.DataFrame, **options: Unpack[Options]) -> Comparison:
    """The paired DeLong test of the second model's AUC minus the first's, on the rows that both can score."""
    one, other = (model.evaluate(frame, False, **options).external for model in (first, second))
    return compare_logits(one.cohort, one.logits, other.cohort, other.logits)


def _analysis(frame: pd.DataFrame, options: Options) -> Analysis:
    return with_options(Project.of(table_from_frame(frame)), options).analysis()

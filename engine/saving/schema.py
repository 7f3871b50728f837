"""What the files hold: the key under which each field of each class is saved."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from ..cohort.cohort import Exclusions, FlowStep, Outcome, Variable
from ..cohort.inputs import Input, SecondUnit, Span
from ..design.design import Design
from ..design.terms import Factor
from ..evaluation.external_set import Reading
from ..evaluation.scheme import Scheme
from ..i18n import _
from ..model.model import Adjustment, Model, Profile, Separation, Training
from ..model.origin import PointsScore, Publication, WorkedExample
from ..model.risk_groups import RiskGroup
from ..model.track_record import TrackRecord
from ..model.training_range import TrainingRange
from ..project import NamedModel, Roles
from ..spec import Spec
from ..table.choices import Choices
from ..workflow.cutoff import CutoffRule
from ..workflow.gaps import Gaps
from ..workflow.joint import Joint, Margin
from ..workflow.pooling import Pooling
from ..workflow.recipe import Recipe
from ..workflow.selection import Selection
from ..workflow.workflow import Workflow


@dataclass(frozen=True, eq=False)
class StoredExternal:
    """One with no model has a table, which is an archive within the archive."""

    name: str
    reading: Reading
    model: Model | None


@dataclass(frozen=True, eq=False)
class Manifest:
    models: tuple[NamedModel, ...]
    trained: bool
    saved_models: dict[str, Model]
    externals: tuple[StoredExternal, ...] = ()


# A key is its field's name unless it is written `key=field`, which is how a field is renamed without changing a file.
KEYS: dict[type, str] = {
    Model: "asks_for_idle "
    "outcome variables origin design theta covariance ranges cutoff cutoff_rule track_record adjustments "
    "raw_inputs joint note title author date risk_groups second_units",
    Outcome: "name positive negative label event_name",
    Variable: "name levels label unit missing censored formula aliases",
    Training: "workflow method strength converged iterations cost rows events exclusions log_likelihood freedom "
    "patients candidate_terms constant collinear separation safe_alpha ending profiles "
    "penalised_ratio several_peaks "
    "pooling with_validation_set",
    Workflow: "recipe cutoff selection gaps",
    Recipe: "degree splines interactions penalty strength standardize solver alpha iterations stop_below seed knots",
    CutoffRule: "kind value",
    Selection: "chain p forced",
    Gaps: "policy imputations",
    Exclusions: "total by_hand missing flow",
    FlowStep: "reason removed remaining",
    Separation: "kind causes",
    Profile: "low high deviance",
    Pooling: "imputations rows between",
    Publication: "equation citation example",
    WorkedExample: "values probability",
    PointsScore: "points intercept slope rows events",
    Design: "terms knots centre scale term_centre term_scale",
    Factor: "variable kind index",
    TrainingRange: "low lower_quartile typical upper_quartile high two_valued continuous mean whitening distance_limit",
    TrackRecord: "scheme auc auc_low auc_high slope brier sensitivity specificity slope_low slope_high "
    "intercept intercept_low intercept_high mean_shift curve_error risk_error curved",
    Adjustment: "kind prevalence rows",
    Input: "name levels label unit missing censored formula aliases kind span codes second_unit",
    Span: "low high two_valued quartiles",
    SecondUnit: "name unit factor",
    Joint: "margins mean covariance",
    Margin: "values shares reach",
    RiskGroup: "start name advice",
    Manifest: "models trained saved_models externals",
    NamedModel: "name spec roles",
    Spec: "workflow scheme holdout centres subgroup exposure described markers against r_squared steps bands "
    "references whole_range event_name title note author date risk_groups second_units",
    Scheme: "kind resamples folds repeats share seed economical",
    Roles: "outcome predictors",
    StoredExternal: "name reading model",
    Reading: "outcome columns choices units_confirmed",
    Choices: "outcome positive predictors categorical missing censored as_is count patient one_row merge",
}


def to_plain(kind: type, value: object) -> Any:
    return _adapter(kind).dump_python(value, mode="json", by_alias=True)


def from_plain(kind: type, plain: object) -> Any:
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(plain)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise ValueError(_("the entry “{place}” is missing or invalid").format(place=place)) from error


def keys_by_field(kind: type) -> dict[str, str]:
    entries = (entry.partition("=") for entry in KEYS[kind].split())
    return {field or key: key for key, _equals, field in entries}


@cache
def _adapter(root: type) -> Any:
    from pydantic import ConfigDict, TypeAdapter, with_config

    for kind in KEYS:
        with_config(ConfigDict(alias_generator=keys_by_field(kind).__getitem__))(kind)
    return TypeAdapter(root)

"""Two models of one table, head to head, and all of a project's models side by side."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..arrays import Indices
from ..errors import Refusal
from ..evaluation.comparison import NestedTest, Side, better_of, compare_logits, nested_test, shared_places, widened
from ..evaluation.held_out import HeldOut, cross_validate
from ..evaluation.performance import Assessment, assess
from ..evaluation.resampling import resampler_for
from ..evaluation.roc import AucDifference, auc_difference
from ..evaluation.scheme import Scheme, scheme_for
from ..evaluation.splits import Partitions
from ..evaluation.validation import auc_widening
from ..explain.performance_tables import performance_table
from ..explain.readouts import Readout, method_text, test_text
from ..formatting import UNDEFINED, fixed, listed, p_value, with_interval
from ..i18n import _
from ..model.findings import some_of
from ..model.fitting import Fit, fit
from ..parts import part
from ..progress import checkpoint, subtask
from ..spec import Spec
from ..table.choices import with_predictors
from ..table.column import Column
from ..table.names import sentences
from ..workflow.folds import clusters_of
from ..workflow.selection import Selection
from .observed import describable


@dataclass(frozen=True, eq=False)
class HeadToHead:
    this: Assessment
    rival: Assessment
    rows: int
    left_out: int  # patients whom only one of the models can use
    scheme: Scheme | None  # None: on the validation set
    auc: AucDifference  # this model's minus the rival's
    nested: NestedTest | None = None

    @property
    def better(self) -> Side | None:
        return better_of(self.this.performance, self.rival.performance, self.auc, self.nested)


@part(Analysis.validation, "against")
def against(analysis: Analysis) -> HeadToHead | None:
    """The rival has this model's workflow, without selection, on the predictors of `spec.against`."""
    table, spec = analysis.table, analysis.spec
    if not spec.against:
        return None
    positions = [table.find(name) for name in spec.against]
    for column in (table.columns[position] for position in positions):
        if not can_be_rival(column, spec):
            raise Refusal(_("“{column}” cannot be a rival's predictor.").format(column=column.title))
    others = np.setdiff1d(np.arange(len(table)), analysis.everyone.rows)
    table = replace(with_predictors(table, positions), excluded=others)
    return head_to_head(analysis, Analysis(table, spec.changed(selection=Selection())))


def can_be_rival(column: Column, spec: Spec) -> bool:
    return describable(column) and column.name != spec.holdout


def rival_name(analysis: Analysis) -> str:
    return listed(analysis.table.columns[analysis.table.find(name)].title for name in analysis.spec.against)


def head_to_head(this: Analysis, rival: Analysis) -> HeadToHead:
    """On the validation set if both have one. Otherwise both workflows run on the same rows and folds."""
    if this.on_validation_set and rival.on_validation_set:
        return _on_validation_set(this, rival)
    places = shared_places(this.cohort, rival.cohort)
    first, second = map(_fit_to, (this, rival), places, strict=True)
    scheme = partitioning_scheme(first, this.spec.scheme)
    mine, theirs = held_out(this, first, scheme), held_out(rival, second, scheme)
    cohort = first.cohort
    auc = auc_difference(mine.placements - theirs.placements, cohort.diseased, clusters_of(cohort))
    auc = widened(auc, max(auc_widening(each.model) for each in (first, second)))
    left_out = len(this.cohort) + len(rival.cohort) - 2 * len(cohort)
    return HeadToHead(
        mine.assessment, theirs.assessment, len(cohort), left_out, scheme, auc, nested_test(first, second)
    )


def partitioning_scheme(full: Fit, chosen: Scheme | None) -> Scheme:
    """The bootstrap holds nobody out, so the default stands in for it."""
    return scheme_for(full, None if chosen and chosen.kind == "bootstrap" else chosen)


def held_out(analysis: Analysis, full: Fit, scheme: Scheme) -> HeldOut:
    """The analysis's own validation serves if it is of the same fit by the same scheme."""
    if full is analysis.fit and scheme == scheme_for(full, analysis.spec.scheme):
        assert analysis.validation.predictions
        return analysis.validation.predictions
    model, splits = full.model, scheme.splits(full.cohort)
    model.require_converged()
    assert isinstance(splits, Partitions)
    return cross_validate(resampler_for(full), splits, model.cutoff_rule, auc_widening(model))


def _fit_to(analysis: Analysis, places: Indices) -> Fit:
    if len(places) == len(analysis.cohort):
        return analysis.fit
    return fit(analysis.cohort.take(places), analysis.spec.workflow.by_newton(), profiles=False)


def _on_validation_set(this: Analysis, rival: Analysis) -> HeadToHead:
    mine, theirs = this.on_validation_set, rival.on_validation_set
    assert mine and theirs
    assessments = []
    for external, places in zip((mine, theirs), shared_places(mine.cohort, theirs.cohort), strict=True):
        shared = external.cohort.take(places)
        logits, cutoff = external.logits[places], external.model.cutoff
        assessments.append(assess(logits, shared.diseased, cutoff, False, clusters_of(shared)))
    paired = compare_logits(theirs.cohort, theirs.logits, mine.cohort, mine.logits)
    left_out = len(mine.cohort) + len(theirs.cohort) - 2 * paired.rows
    return HeadToHead(assessments[0], assessments[1], paired.rows, left_out, None, paired.auc)


def conclusion(result: HeadToHead, this: str, rival: str) -> tuple[str, str]:
    """A heading, and the evidence for it. `this` and `rival` are the models' names."""
    heading = _("Neither model is shown to be better")
    if result.better:
        heading = _("“{name}” ranks patients better").format(name=this if result.better == "this" else rival)
    auc, nested = result.auc, result.nested
    text = _("AUC of “{this}” minus that of “{rival}”: {difference}; paired DeLong p: {p}.").format(
        this=this, rival=rival, difference=with_interval(auc.difference, auc.low, auc.high), p=p_value(auc.p)
    )
    if nested:
        test = _("Wald test") if nested.kind == "wald" else _("likelihood-ratio test")
        rule = _(
            "“{name}” only adds terms to the other, so it is better if they pass their {test} ({result}) "
            "and its held-out AUC is higher."
        ).format(name=this if nested.larger == "this" else rival, test=test, result=test_text(nested.test))
        text = sentences(text, rule)
    if not result.better and min(result.this.performance.auc_low, result.rival.performance.auc_low) <= 0.5:
        text = sentences(text, _("A model counts as better only if it is also shown to beat chance."))
    return heading, text


def curves(result: HeadToHead, this: str, rival: str) -> dict[str, Assessment]:
    return {this: result.this, rival: result.rival}


def head_to_head_table(result: HeadToHead, this: str, rival: str) -> Readout:
    if result.scheme:
        note = _("Both workflows were run on the same {rows:,} patients and the same splits: {scheme}.")
        note = note.format(rows=result.rows, scheme=result.scheme.in_words())
    else:
        note = _("On the same {rows:,} patients of the validation set, whom neither model saw.").format(
            rows=result.rows
        )
    if result.left_out:
        note = sentences(
            note, _("Left out, since only one model can use them: {count:,}.").format(count=result.left_out)
        )
    columns = {name: assessment.performance for name, assessment in curves(result, this, rival).items()}
    return replace(performance_table(columns, note), title=_("The two models on held-out patients"))


def comparison_record(result: HeadToHead) -> dict[str, Any]:
    """`p` is that of the test which decides: of the added terms if the models are nested, and otherwise DeLong's."""
    nested = result.nested
    return asdict(result.auc) | {
        "p": nested.test.p if nested else result.auc.p,
        "test": nested.kind if nested else "delong",
        "delong_p": result.auc.p,
        "better": result.better,
        "rows": result.rows,
        "auc": result.this.performance.auc,
        "rival_auc": result.rival.performance.auc,
    }


def models_table(analyses: Mapping[str, Analysis]) -> Readout:
    """Each model by its own validation. This fits and validates those that have not been yet."""
    header = (
        _("Model"),
        _("Predictors"),
        _("Method"),
        _("Validation"),
        _("Patients, n"),
        _("AUC"),
        _("Slope"),
        _("Brier"),
    )
    rows: list[tuple[str, ...]] = []
    notes = [_("Each model is validated on its own patients, so only a paired test can rank two of them.")]
    for name, analysis in analyses.items():
        checkpoint(len(rows) / len(analyses))
        try:
            with subtask():
                rows.append((name, *_summary(analysis)))
        except Refusal as refusal:
            rows.append((name, *[UNDEFINED] * (len(header) - 1)))
            notes.append(_("{field}: {problem}").format(field=name, problem=refusal))
    return Readout(_("All models"), header, tuple(rows), sentences(*notes), labels=4)


def _summary(analysis: Analysis) -> tuple[str, ...]:
    model, validation = analysis.fit.model, analysis.validation
    figures = validation.validated
    return (
        some_of(tuple(variable.title for at, variable in enumerate(model.variables) if at not in model.idle)),
        method_text(model),
        next(iter(validation.curves)),
        f"{model.training.rows:,}",
        with_interval(*figures.estimates["auc"]),
        fixed(figures.slope, 2),
        fixed(figures.brier),
    )

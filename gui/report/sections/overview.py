"""The parts that open and close the report."""

from collections.abc import Iterator
from hashlib import sha256

import numpy as np

from engine import __version__
from engine.cohort.cohort import Cohort
from engine.evaluation.verdict import validation_findings
from engine.explain.readouts import Readout, cohort_text
from engine.formatting import listed, with_interval
from engine.i18n import _
from engine.progress import checkpoint
from engine.study.gap_patterns import gap_counts
from engine.table.names import sentences
from gui.report.blocks import Report
from gui.report.methods import random_percent
from gui.report.subject import Subject

OFTEN_MISSING = 0.2


def lead(heading: str) -> str:
    return _("{heading}: ").format(heading=heading)


def summary(report: Report, subject: Subject) -> None:
    analysis = subject.analysis
    model, (development, held_out) = analysis.fit.model, analysis.sets
    used = [variable.title for position, variable in enumerate(model.variables) if position not in model.idle]
    texts = [
        _("The model predicts {outcome}. It was built from {cohort}.").format(
            outcome=model.outcome.event,
            cohort=cohort_text(len(development), development.events, development.patient_count),
        ),
        _("Its predictors are: {names}.").format(names=listed(used)) if model.theta[1:].any() else "",
    ]
    if held_out:
        texts.append(
            _("The validation set has {cohort}.").format(
                cohort=cohort_text(len(held_out), held_out.events, held_out.patient_count)
            )
        )
    apparent, validated = (
        f"{name} {with_interval(*assessment.performance.estimates['auc'])}"
        for name, assessment in reversed(analysis.validation.curves.items())
    )
    report.write(sentences(*texts))
    report.write(_("{first}; {second}.").format(first=apparent, second=validated), lead=lead(_("AUC (95% CI)")))
    if held_out:
        report.write(_("Performance below is that in the validation set."), held=True)
    for statement in analysis.verdict:
        if statement.topic != "advice":
            report.write(statement.text, "bullet", lead(statement.heading))
    for position, line in enumerate(filter(str.strip, analysis.spec.note.splitlines())):
        report.write(line, lead="" if position else lead(_("Intended use")))


def limitations(report: Report, subject: Subject) -> None:
    analysis = subject.analysis
    model = analysis.fit.model
    texts = [finding.message for finding in validation_findings(model, analysis.validation, analysis.size)]
    texts += [
        lead(statement.heading) + statement.text
        for statement in analysis.verdict
        if statement.grade in ("caution", "poor") and statement.text not in texts
    ]
    if model.training.pooling:
        texts.append(_("Imputation assumes that values were missing at random, which the data cannot confirm."))
    elif model.training.exclusions.missing:
        texts.append(_("If the patients with missing values differ from the rest, leaving them out biases the model."))
    if model.recipe.penalised:
        texts.append(_("The penalty shrinks risks towards the average, so a patient's interval is approximate."))
    if held_out := analysis.on_validation_set:
        texts += _unmeasured(held_out.cohort)
    elsewhere = any(external.model is None for external in subject.project.externals) or analysis.spec.centres
    if elsewhere or (analysis.sets[1] and not random_percent.of(analysis)):
        texts.append(_("Performance is unknown in patients unlike those tested, and outside the training ranges."))
    else:
        texts.append(
            _(
                "Validation used this study's own patients. Performance in another clinic or period is unknown, "
                "and so is performance outside the training ranges."
            )
        )
    texts.append(
        _(
            "Validation does not allow for choices made after seeing results, such as trying several sets of "
            "predictors. Odds ratios describe associations, not causes."
        )
    )
    for text in texts:
        report.write(text, "bullet")


def _unmeasured(validation: Cohort) -> Iterator[str]:
    """A validation set that mostly lacks a predictor has hardly tested it."""
    for position, count in gap_counts(validation).items():
        if count >= OFTEN_MISSING * len(validation):
            text = _("In the validation set, {name} was missing for {count:,} of {total:,} patients.")
            yield text.format(name=validation.variables[position].title, count=count, total=len(validation))


def provenance(report: Report, subject: Subject) -> None:
    """The file is known by its checksum, since its name may be a person's."""
    analysis = subject.analysis
    rows = [
        (_("Software"), f"LogitDesk {__version__}"),
        (_("Model"), subject.name if len(subject.analyses) > 1 else ""),
        (_("Seed for fitting"), str(analysis.fit.model.recipe.seed)),
        (_("Seed for validation"), str(analysis.validation.scheme.seed)),
        (_("SHA-256 of the data as opened"), analysis.table.source.sha256),
        (_("SHA-256 of the values analysed"), _checksum(analysis.everyone)),
    ]
    note = _("The checksum of the values analysed also changes with edits, exclusions and the choice of predictors.")
    known = tuple(row for row in rows if row[1])
    report.table(Readout(_("Version, seeds and data"), (_("Item"), _("Value")), known, note, labels=2))


def _checksum(cohort: Cohort) -> str:
    """Of each candidate predictor and then the outcome, as little-endian doubles."""
    digest = sha256()
    for column in (*cohort.columns, cohort.diseased):
        checkpoint()
        digest.update(np.ascontiguousarray(column, dtype="<f8").data)
    return digest.hexdigest()

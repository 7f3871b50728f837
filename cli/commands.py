"""One function per command: arguments in, an Output back."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from cli.inputs import data_of, mapping_of, model_of, options_of, values_of
from cli.output import Block, Output, findings_text, verdict_text
from engine import formatting, records
from engine.analysis import analyse, for_colleagues
from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.evaluation import external, validation
from engine.evaluation.comparison import compare_logits
from engine.evaluation.confusion import Confusion
from engine.evaluation.sample_size import sample_size_for
from engine.evaluation.verdict import external_findings, external_verdict, validation_findings, verdict
from engine.explain import readouts
from engine.explain.about import what_it_predicts
from engine.explain.effects import effects
from engine.explain.equation import equation
from engine.i18n import _
from engine.model import prediction
from engine.model.findings import convergence, exclusion_findings, fit_findings
from engine.model.storage import save_model
from engine.options import Study, choices_of, study, with_columns_chosen
from engine.solvers.objective import sigmoid
from engine.table.choices import with_gaps_declared


def train(given: Namespace) -> Output:
    found = _study(given)
    model, training = found.fit.model, found.fit.model.training
    saved = _save(given, found)
    confusion = Confusion.count(sigmoid(found.fit.logits()) >= model.cutoff, found.fit.cohort.diseased)
    findings = fit_findings(model) + found.column_findings
    odds = effects(found.fit, dict(found.settings.steps)) if training.converged else []
    record = {
        "rows_used": training.rows,
        "rows_excluded": training.exclusions.total,
        "events": training.events,
        "outcome": model.outcome.name,
        "predictors": [variable.name for variable in model.variables],
        "method": training.method,
        "lambda": training.strength,
        "converged": training.converged,
        "iterations": training.iterations,
        "cost": training.cost,
        "cutoff": model.cutoff,
        "accuracy": confusion.accuracy.value,
        "coefficients": records.coefficient_records(model),
        "odds_ratios": records.odds_ratio_records(odds),
        **records.fit_record(model),
        "findings": records.finding_records(findings),
    }
    figures = _("Cost {cost}; accuracy {accuracy} on the training patients, at a cut-off of {cutoff}.").format(
        cost=formatting.fixed(training.cost, 4),
        accuracy=formatting.percent(confusion.accuracy.value),
        cutoff=readouts.cutoff_text(model),
    )
    tables = [readouts.odds_ratio_table(model, odds), readouts.joint_test_table(odds), readouts.fit_table(model)]
    blocks: list[Block] = [
        "\n".join([_heading(found), convergence(model), figures]),
        findings_text(findings),
        readouts.coefficient_table(model),
        *(tables if training.converged else []),
        readouts.confusion_table(confusion),
        equation(model).text,
        saved,
    ]
    return Output(record, blocks)


def validate(given: Namespace) -> Output:
    found = _study(given)
    model, size = found.fit.model, sample_size_for(found.fit.model, found.settings.r_squared)
    result = validation.validate(found.fit, found.settings.scheme)
    statements, findings = (
        verdict(model, result, size),
        validation_findings(model, result, size) + found.column_findings,
    )
    groups = result.best_evidence.groups
    record = {
        "rows_used": model.training.rows,
        "cutoff": model.cutoff,
        "scheme": result.scheme.kind,
        "apparent": records.performance_record(result.apparent),
        "validated": records.performance_record(result.validated),
        "resamples": result.resamples,
        "failed": result.failed,
        "hosmer_lemeshow": records.chi_square_record(groups.hosmer_lemeshow),
        "sample_size": asdict(size) | {"needed": size.needed},
        "net_benefit": records.net_benefit_records(result.best_evidence),
        "verdict": [asdict(statement) for statement in statements],
        "findings": records.finding_records(findings),
    }
    confusions = {name: column.confusion for name, column in readouts.validation_columns(result).items()}
    held_out = readouts.confusion_table(result.validated.confusion, _("Held-out patients: predicted against true"))
    blocks: list[Block] = [
        _heading(found),
        verdict_text(statements),
        findings_text(finding for finding in findings if finding.code != "small_sample"),
        readouts.validation_table(result),
        readouts.hosmer_lemeshow_text(groups.hosmer_lemeshow),
        readouts.cutoff_table(model, confusions),
        held_out if result.held_out else None,
        readouts.sample_size_table(model, size),
        _save(given, found, result),
    ]
    return Output(record, blocks)


def predict(given: Namespace) -> Output:
    if given.file or given.out:
        return _score_file(given)
    model = model_of(given.model)
    result = prediction.predict(model, values_of(given.values, model))
    record = asdict(result) | {"positive": result.positive}
    answer = _("Probability of disease: {risk}").format(risk=formatting.risk(result.probability))
    lines = [answer, readouts.interval_text(result), readouts.call_text(result)]
    return Output(record, ["\n".join(lines), findings_text(result.findings), prediction.disclaimer()])


def evaluate(given: Namespace) -> Output:
    (result,) = _evaluations(given, given.model)
    cohort, assessment, findings = result.cohort, result.assessment, external_findings(result)
    if given.recalibrate:
        save_model(external.recalibrated(result), given.recalibrate)
    record = {
        "rows_used": len(cohort),
        "events": cohort.events,
        "cutoff": result.model.cutoff,
        **records.performance_record(assessment.performance),
        "hosmer_lemeshow": records.chi_square_record(assessment.groups.hosmer_lemeshow),
        "net_benefit": records.net_benefit_records(assessment),
        "findings": records.finding_records(findings),
    }
    blocks: list[Block] = [
        readouts.cohort_text(len(cohort), cohort.events),
        verdict_text(external_verdict(result)),
        findings_text(findings),
        readouts.performance_table({_("External"): assessment.performance}),
        readouts.hosmer_lemeshow_text(assessment.groups.hosmer_lemeshow),
        readouts.cutoff_table(result.model, {_("External"): assessment.performance.confusion}),
        given.recalibrate and _saved(given.recalibrate),
    ]
    return Output(record, blocks)


def compare(given: Namespace) -> Output:
    first, second = _evaluations(given, given.model, given.other)
    result = compare_logits(first.cohort, first.logits, second.cohort, second.logits)
    auc = result.auc
    text = _("AUC of {second} minus that of {first}, on {rows:,} patients: {difference}; paired DeLong p: {p}.").format(
        second=given.other.name,
        first=given.model.name,
        rows=result.rows,
        difference=formatting.with_interval(auc.difference, auc.low, auc.high),
        p=formatting.p_value(auc.p),
    )
    return Output({"rows_used": result.rows, **asdict(auc)}, [text])


def adjust(given: Namespace) -> Output:
    save_model(external.at_prevalence(model_of(given.model), given.prevalence), given.save)
    return _wrote(given.save)


def summary(given: Namespace) -> Output:
    from engine.explain.cohort_readout import cohort_table

    cohort = build_cohort(with_columns_chosen(data_of(given)[0], options_of(given)))
    table, findings = cohort_table(cohort), exclusion_findings(cohort.exclusions)
    record = {"header": table.header, "rows": table.rows, "findings": records.finding_records(findings)}
    return Output(record, [table, findings_text(findings)])


def report(given: Namespace) -> Output:
    from gui.report.writing import write_report

    found = _study(given)
    analysis = analyse(found.table, found.settings, found.fit)
    write_report(analysis, given.out)
    return Output({"saved": str(given.out)}, [_saved(given.out), _save(given, found, analysis.validation)])


def calculator(given: Namespace) -> Output:
    from engine.calculator import write_calculator

    write_calculator(model_of(given.model), given.out)
    return _wrote(given.out)


def _study(given: Namespace) -> Study:
    table, settings = data_of(given)
    return study(table, options_of(given), settings)


def _heading(found: Study) -> str:
    model = found.fit.model
    patients = readouts.cohort_text(model.training.rows, model.training.events)
    return f"{found.table.source.name}: {patients} ({what_it_predicts(model)})\n{readouts.method_text(model)}"


def _save(given: Namespace, found: Study, earlier: validation.Validation | None = None) -> str:
    if not given.save:
        return ""
    save_model(for_colleagues(found.settings, found.fit, earlier), given.save)
    return _saved(given.save)


def _saved(path: Path) -> str:
    return _("Saved {name}").format(name=path)


def _wrote(path: Path) -> Output:
    return Output({"saved": str(path)}, [_saved(path)])


def _evaluations(given: Namespace, *paths: Path) -> list[external.ExternalValidation]:
    from engine.cohort.matching import cohort_for

    models, table = [model_of(path) for path in paths], data_of(given)[0]
    choices = choices_of(table, options_of(given))
    return [
        external.evaluate(
            model, cohort_for(table, model.variables, model.outcome, mapping_of(given, table, model), choices)
        )
        for model in models
    ]


def _score_file(given: Namespace) -> Output:
    from engine.model.scoring import score_table

    if given.values or not (given.file and given.out):
        raise Refusal(_("To score a file, give both --file and --out, and no values."))
    model, table = model_of(given.model), data_of(given, as_typed=True)[0]
    table = with_gaps_declared(table, choices_of(table, options_of(given)))
    counts = score_table(model, table, mapping_of(given, table, model), given.out)
    return Output({"saved": str(given.out), **asdict(counts)}, [counts.in_words(), _saved(given.out)])

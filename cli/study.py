"""What the commands that fit a model share: its heading, and saving it."""

from argparse import Namespace
from dataclasses import replace

from cli.output import saved_text
from engine.analysis import Analysis
from engine.explain import readouts
from engine.explain.about import what_it_predicts
from engine.explain.disclosure import disclosure_text
from engine.project import Project
from engine.saving import project_file
from engine.saving.model_file import save_model


def heading(analysis: Analysis) -> str:
    model = analysis.fit.model
    patients = readouts.cohort_text(model.training.rows, model.training.events, model.training.patients)
    return f"{analysis.table.source.name}: {patients} ({what_it_predicts(model)})\n{readouts.method_text(model)}"


def save_if_asked(given: Namespace, project: Project, analysis: Analysis) -> str:
    if not given.save:
        return ""
    if project_file.is_project(given.save):
        models = {**project.saved_models, project.current.name: analysis.model}
        project_file.save_project(replace(project, trained=True, saved_models=models), given.save)
        return saved_text(given.save)
    save_model(model := analysis.model, given.save)
    return f"{disclosure_text(model)}\n\n{saved_text(given.save)}"

"""Every way of scoring a patient gives the same answer."""

import csv
import math
import re

import docx
import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from engine.calculator import write_calculator
from engine.cohort.matching import match_columns
from engine.explain.nomogram import nomogram
from engine.formatting import risk, span
from engine.model.scoring import score_table
from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from engine.saving.model_file import load_model, save_model
from gui.report.writing import write_report
from gui.widgets.patient_form import PatientForm
from tests.browser import chromium
from tests.engine.cohorts import RECORDED
from tests.gui.driving import click, pick, type_into, words

NAMES = ("age", "marker", "smoker", "stage")
PATIENTS = [("45", "0.8", "0", "I"), ("61.5", "2.25", "1", "II"), ("72", "1.4", "0", "III"), ("104", "1", "1", "I")]
MODELS = {
    "categorical": {},
    "spline": {"spline": "age,marker"},
    "firth": {"penalty": "firth", "cutoff": "youden"},
    "polynomial": {"degree": 4, "lambda_": 1},
    "interaction": {"spline": "age", "interaction": "age:stage", "lambda_": 0.1},
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture(scope="module", params=MODELS)
def analysis(request):
    project = Project.of(read_table(RECORDED / "clinic.csv"))
    return with_options(project, {**MODELS[request.param], "bootstrap": 10}).analysis()


@pytest.fixture
def model(analysis, tmp_path):
    """As a colleague receives it."""
    save_model(analysis.fit.model, tmp_path / "model.ldmodel")
    return load_model(tmp_path / "model.ldmodel")


@pytest.fixture
def batch(model, tmp_path):
    """The rows of the scored file, which every other way is compared with."""
    source, scored = tmp_path / "patients.csv", tmp_path / "scored.csv"
    source.write_text("\n".join(map(",".join, [NAMES, *PATIENTS])))
    table = read_table(source, as_typed=True)
    score_table(model, table, match_columns(table, model.variables, model.outcome), scored)
    rows = list(csv.DictReader(scored.read_text(encoding="utf-8-sig").splitlines()))
    assert "outside the training range" in rows[-1]["note"]
    return rows


def assert_shows(text, row):
    lines = text.splitlines()
    assert risk(float(row["probability"])) in lines
    assert f"95% interval: {span(float(row['low']), float(row['high']), risk)}" in lines
    assert any(line.startswith(f"{row['prediction']}: ") for line in lines)
    assert row["note"] in text and ("may be wrong" in text) == ("may be wrong" in row["note"])


def test_form(qtbot, model, batch):
    form = PatientForm(model)
    qtbot.addWidget(form)
    form.show()
    for patient, row in zip(PATIENTS, batch, strict=True):
        for field, text in zip(form.fields.fields, patient, strict=True):
            if isinstance(field, QLineEdit):
                type_into(qtbot, field, text, then=None)
            else:
                pick(qtbot, field, text)
        click(qtbot, form, "Calculate")
        assert_shows(words(form), row)


def test_calculator(page, model, batch, tmp_path):
    write_calculator(model, tmp_path / "page.html")
    page.open(tmp_path / "page.html")
    for patient, row in zip(PATIENTS, batch, strict=True):
        page.calculate(patient)
        assert_shows("\n".join(page.texts("#result p")), row)


@pytest.mark.parametrize("analysis", ["categorical", "spline", "firth"], indirect=True)
def test_nomogram(model, batch):
    chart = nomogram(model)
    for (*numbers, stage), row in zip(PATIENTS, batch, strict=True):
        values = [*map(float, numbers), model.variables[-1].levels.index(stage)]
        total = sum(chart.points(position, np.array([value]))[0] for position, value in enumerate(values))
        assert chart.risk(total) == pytest.approx(float(row["probability"]), abs=1e-6)


def test_equation_printed_in_the_report(qapp, analysis, batch, tmp_path):
    write_report(analysis, tmp_path / "report.docx")
    lines = [each.text for each in docx.Document(tmp_path / "report.docx").paragraphs if each.style.name == "Equation"]
    for patient, row in zip(PATIENTS, batch, strict=True):
        assert worked_out(lines, patient) == pytest.approx(float(row["probability"]), abs=1e-6)


def worked_out(lines, patient):
    """As a reader would, from nothing but the printed lines."""
    known = {"exp": math.exp, **dict(zip(NAMES[:3], map(float, patient[:3]), strict=True))}
    text = re.sub(r"\n(?=[+−] )", " ", "\n".join(lines))
    text = re.sub(r"\[stage = (\w+)\]", lambda found: str(int(found[1] == patient[3])), text)
    text = re.sub(r"\(([^()]*)\)₊", r"max(\1, 0)", text)
    text = text.translate(str.maketrans({"−": "-", "×": "*", "′": "_", "²": "**2", "³": "**3", "⁴": "**4"}))
    formulas = dict(re.findall(r"^(\w+) = (.*)$", text, re.MULTILINE))
    for name in [*(name for name in formulas if name.endswith("_")), "logit", "probability"]:
        known[name] = eval(formulas[name], known)
    return known["probability"]

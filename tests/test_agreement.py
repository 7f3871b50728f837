"""Every way of scoring a patient gives the same numbers and the same cautions."""

import csv
import json
import math
import re

import docx
import numpy as np
import pandas as pd
import pytest

from cli import app
from engine import api
from engine.calculator import write_calculator
from engine.explain.nomogram import nomogram
from engine.explain.patient_text import choices_for
from engine.formatting import risk, span
from engine.model.results import can_impute, predict_typed
from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from engine.saving.model_file import load_model, save_model
from gui.report.parts import compose
from gui.report.subject import Subject
from gui.report.writing import write_composed
from gui.widgets.patient_form import PatientForm
from tests import kinds_of_model
from tests.browser import BROWSERS
from tests.engine.cohorts import RECORDED
from tests.gui.bedside import enter
from tests.gui.driving import words
from tests.kinds_of_model import KINDS, model_of_kind

FIGURES = ("probability", "low", "high", "points")
ADVICE = "would narrow the interval most"  # given for one patient, and not in a file


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    with (
        BROWSERS["chromium"](tmp_path_factory.mktemp("chromium")) as chromium,
        BROWSERS["firefox"](tmp_path_factory.mktemp("firefox")) as firefox,
    ):
        yield chromium, firefox


def patients_for(model):
    """Where a form offers "Other", that is what is chosen."""
    offered = {field.name: dict(choices_for(field)) for field in model.inputs}
    return [
        [
            text if not (choices := offered[name]) or text in (*choices, "?") else "Other"
            for name, text in ((name, patient[name]) for name in offered)
        ]
        for patient in kinds_of_model.PATIENTS
    ]


def assert_shows(lines, cautions, row):
    """`lines` are all the text on show. `cautions` are beside the result, or at the fields if there is none."""
    assert " ".join(each for each in cautions if ADVICE not in each) == row["note"]
    if not row["probability"]:
        assert not any(re.fullmatch(r"[<>]?[0-9.]+%", line) for line in lines)
        return
    interval = row["low"] and f"95% interval: {span(float(row['low']), float(row['high']), risk)}"
    assert {risk(float(row["probability"])), interval or "This model gives no interval."} <= set(lines)
    assert f"Risk group: {row['risk_group']}" in lines
    assert any(line.startswith(f"{row['prediction']}: ") for line in lines)
    assert not row.get("points") or f"Total points: {row['points']}" in lines


@pytest.mark.parametrize("kind", KINDS)
def test_every_face_gives_the_scored_files_answer(qtbot, capsys, pages, tmp_path, kind):
    saved, source, scored, web = (tmp_path / name for name in ("m.ldmodel", "new.csv", "out.csv", "page.html"))
    save_model(model_of_kind(kind), saved)
    model = load_model(saved)
    names, patients = [field.name for field in model.inputs], patients_for(model)
    source.write_text("\n".join(map(",".join, [names, *patients])), encoding="utf-8")
    gaps = "impute" if can_impute(model) else "auto"
    assert app.run(["predict", str(saved), "--file", str(source), "--out", str(scored), "--gaps", gaps]) == 0
    rows = list(csv.DictReader(scored.read_text(encoding="utf-8-sig").splitlines()))
    assert sum(bool(row["probability"]) for row in rows) >= 4 and not rows[6]["probability"]
    assert bool(rows[4]["probability"]) == can_impute(model)
    assert bool(rows[0]["low"]) == (model.covariance is not None)

    in_python = api.load(saved).predict(pd.DataFrame(patients, columns=names), gaps=gaps).to_dict("records")
    form = PatientForm(model)
    qtbot.addWidget(form)
    form.show()
    write_calculator(model, web)
    for page in pages:
        page.open(web)

    for patient, row, record in zip(patients, rows, in_python, strict=True):
        figures = {name: float(row[name] or "nan") for name in FIGURES if name in row}
        assert {name: record[name] for name in figures} == pytest.approx(figures, nan_ok=True)
        assert record["note"] == row["note"]

        capsys.readouterr()
        status = app.run(["predict", str(saved), *map("=".join, zip(names, patient, strict=True)), "--json"])
        printed = capsys.readouterr()
        if row["probability"]:
            answer = json.loads(printed.out)
            assert {name: math.nan if answer[name] is None else answer[name] for name in figures} == pytest.approx(
                figures, nan_ok=True
            )
            cautions = [finding["message"] for finding in answer["findings"]]
            assert " ".join(each for each in cautions if ADVICE not in each) == row["note"]
            exact = pages[0].run(f"predictTyped({json.dumps(patient)})")
            assert [exact[name] for name in FIGURES] == pytest.approx([answer[name] for name in FIGURES], abs=1e-9)
            assert [caution["message"] for caution in exact["cautions"]] == cautions
        else:
            assert status == 2 and row["note"] in printed.err

        enter(qtbot, form, patient)
        beside = [text for _grade, _heading, text in form.result.cautions.messages]
        at_fields = [error.text() for error in form.fields.errors if error.isVisible()]
        assert_shows(words(form).splitlines(), beside if form.sheet else at_fields, row)

        for page in pages:
            page.calculate(patient)
            assert_shows(page.texts("#result p"), page.texts("#cautions p, .field .problem"), row)


def test_the_calculator_gives_a_confirmed_absurd_risk_with_its_caution(pages, tmp_path):
    model, patient = model_of_kind("unranged"), ["60", "160", "I"]
    write_calculator(model, tmp_path / "page.html")
    pages[0].open(tmp_path / "page.html")
    shown, expected = pages[0].run(f"predictTyped({json.dumps(patient)}, true)"), predict_typed(model, patient, True)
    assert shown["probability"] == pytest.approx(expected.probability, abs=1e-12)
    assert [caution["message"] for caution in shown["cautions"]] == [each.message for each in expected.findings]
    assert "no range for marker" in expected.findings[-1].message


NAMES = ("age", "marker", "smoker", "stage")
PATIENTS = [("45", "0.8", "0", "I"), ("61.5", "2.25", "1", "II"), ("72", "1.4", "0", "III"), ("104", "1", "1", "I")]
MODELS = {
    "categorical": {},
    "spline": {"spline": "age,marker"},
    "firth": {"penalty": "firth", "cutoff": "youden"},
    "polynomial": {"degree": 4, "lambda_": 1},
    "interaction": {"spline": "age", "interaction": "age:stage", "lambda_": 0.1},
}


@pytest.fixture(scope="module", params=MODELS)
def project(request):
    return with_options(Project.of(read_table(RECORDED / "clinic.csv")), {**MODELS[request.param], "bootstrap": 10})


@pytest.fixture
def analysis(project):
    return project.analysis()


@pytest.mark.parametrize("project", ["categorical", "spline", "firth"], indirect=True)
def test_nomogram(analysis):
    chart = nomogram(analysis.fit.model)
    for patient in PATIENTS:
        expected = predict_typed(analysis.fit.model, patient)
        total = sum(chart.points(position, np.array([value]))[0] for position, value in enumerate(expected.values))
        assert chart.risk(total) == pytest.approx(expected.probability, abs=1e-6)


def test_equation_printed_in_the_report(qapp, project, analysis, tmp_path):
    write_composed(lambda: compose(Subject.of(project)), tmp_path / "report.docx")
    lines = [each.text for each in docx.Document(tmp_path / "report.docx").paragraphs if each.style.name == "Equation"]
    for patient in PATIENTS:
        expected = predict_typed(analysis.fit.model, patient).probability
        assert worked_out(lines, patient) == pytest.approx(expected, abs=1e-6)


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

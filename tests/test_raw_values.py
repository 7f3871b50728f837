"""However a table was prepared, a patient's raw values give the risk that the patient had in training."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine.calculator import write_calculator
from engine.errors import Refusal
from engine.formulas.columns import derive, refreshed
from engine.model.new_patients import columns_for
from engine.model.prediction import logit_limits
from engine.model.results import predict_typed
from engine.model.scoring import score_rows
from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from engine.saving.model_file import load_model, save_model
from engine.saving.project_file import load_project, save_project
from engine.solvers.objective import sigmoid
from engine.table import edits
from tests.browser import chromium

ROWS = 90
VALUES = {
    "age": range(30, 80),
    "drinks": [0, 1, 2, 3, 5, 8, 12, 20, 77, 99],
    "grade": [1, 2, 3, 9],
    "other": [1, 2, 3],
    "tick": [1, np.nan],
    "mark": ["yes", ""],
    "crp": ["<0.5", "0.7", "1.5", "2", "3", "4.5", "6", "8"],
    "titre": ["<2", "2", "4"],
    "smoke": ["never", "former", "current", "unknown", "NA"],
    "bp": ["120/80", "140/90", "160/95", "unknown"],
    "born": ["1950-03-04", "1961-12-25", "1972-07-01", "1900-01-01"],
    "seen": [20200131, 20200615, 20211103],
    "y": [0, 1],
}
LABELS = {
    "drinks": {77: "Refused", 99: "Not asked"},
    "grade": {1: "Low", 2: "Middle", 3: "High", 9: "Unsure"},
}


def change(name, **settings):
    return lambda table: edits.change_column(table, table.find(name), **settings)


def merge(name, source, target):
    return lambda table: edits.merge_levels(table, table.find(name), [(source, target)])


def label(name, value, text):
    return lambda table: edits.name_level(table, table.find(name), value, text)


def formula(text, name="d"):
    return lambda table: derive(table, name, text)


HALF = change("crp", kind="number", censored="half")
# The predictors besides age, and the steps that prepare the table.
AGREEING = {
    "label of a number": ("d", formula("drinks = 'Refused'")),
    "label and number": ("d", formula("if(drinks = 'Refused' or 'Not asked' = drinks, 0, drinks)")),
    "label of a predictor": ("d,drinks", formula("drinks != 'Refused'")),
    "label declared missing": ("d", change("drinks", missing=("Refused",)), formula("if(missing(drinks), -5, drinks)")),
    "label of a predictor declared missing": ("drinks", change("drinks", missing=("Refused",))),
    "category declared missing": ("d", change("grade", missing=("Unsure",)), formula("missing(grade)")),
    "merged labels": ("d,e", merge("grade", "Unsure", "Low"), formula("grade = 'Low'"), formula("age^2", "e")),
    "codes of labels": ("d,e", formula("grade > 2"), formula("grade = 'Low'", "e")),
    "tick": ("d", merge("tick", "", "0"), formula("tick * age")),
    "named tick": (
        "d",
        merge("tick", "", "0"),
        label("tick", "1", "Yes"),
        label("tick", "0", "No"),
        formula("tick * age"),
    ),
    "tick named No": ("d,tick", merge("tick", "", "0"), label("tick", "1", "Yes"), formula("tick * age")),
    "tick as text": ("d", merge("tick", "", "0"), formula("tick = '0'")),
    "mark": ("d", merge("mark", "", "no"), formula("mark = 'no'")),
    "merged and missing": ("smoke", merge("smoke", "unknown", "never"), change("smoke", missing=("unknown",))),
    "gap merged": ("d,smoke", merge("smoke", "NA", "never"), formula("if(smoke = 'never', age, 0)")),
    "limit": ("d", HALF, formula("ln(crp)")),
    "limit declared missing": ("crp", HALF, change("crp", missing=("<0.5",))),
    "limit in a category": ("d", change("titre", kind="category", censored="half"), formula("log2(titre)")),
    "word declared missing": ("d", change("smoke", kind="text", missing=("unknown",)), formula("missing(smoke)")),
    "pair declared missing": ("d", change("bp", missing=("unknown",)), formula("if(missing(bp), 100, part(bp, 1))")),
    "dates": ("d", formula("years(born, seen)")),
    "date declared missing": (
        "d",
        change("born", missing=("1900-01-01",)),
        formula("if(missing(born), 0, born < '1960-01-01')"),
    ),
    "date asked about": ("d,e", formula("days(born, seen)"), formula("missing(seen) + age^2", "e")),
    "result merged": ("d", formula("cut(age, 45, 60)"), label("d", "1", "Young"), merge("d", "45–<60", "Young")),
    "result named": ("d", formula("age > 50"), label("d", "1", "Old"), label("d", "0", "Young")),
    "bands named by numbers": (
        "d",
        formula("cut(age, 45, 60)"),
        label("d", "3", "30"),
        label("d", "2", "20"),
        label("d", "1", "10"),
    ),
    "result declared missing": ("d", formula("2 * drinks"), change("d", missing=("198",))),
}
REFUSED = {
    "number among texts": ("d", formula("if(age > 50, other, 'young')")),
    "number against texts": ("d", change("titre", kind="category"), formula("titre = other")),
    "limit as text and as number": ("d,e", HALF, formula("crp = '<0.5'"), formula("ln(crp)", "e")),
    "limit of a predictor as text": ("d,crp", HALF, formula("crp = '<0.5'")),
    "date merged": ("d", merge("born", "1900-01-01", "1950-03-04"), formula("years(born, seen)")),
    "pair merged": ("d", merge("bp", "unknown", "120/80"), formula("part(bp, 1)")),
    "date and number": (
        "d,e",
        change("seen", kind="number"),
        formula("days(born, seen)"),
        formula("floor(seen / 10000)", "e"),
    ),
    "date and predictor": ("d,seen", change("seen", kind="number"), formula("days(born, seen)")),
    "swapped names": ("smoke", label("smoke", "current", "active"), label("smoke", "former", "current")),
    "codes named by numbers": ("other", label("other", "3", "4"), label("other", "2", "3")),
    "result named by a number": ("d", formula("age > 50"), label("d", "1", "2"), label("d", "0", "1")),
    "blank result as number": ("d", formula("tick * age"), merge("d", "", "0")),
    "blank result as category": ("d", formula("cut(tick * age, 50)"), merge("d", "", "none")),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The same patients with their labels, and as bare codes."""
    random, folder = np.random.default_rng(1), tmp_path_factory.mktemp("raw")
    frame = pd.DataFrame({name: random.choice(list(values), ROWS) for name, values in VALUES.items()})
    pyreadstat.write_sav(frame, folder / "raw.sav", variable_value_labels=LABELS)
    frame.to_csv(folder / "raw.csv", index=False)
    return folder / "raw.sav", folder / "raw.csv"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as page:
        yield page


def prepared(path, predictors, *steps, as_is="drinks,grade,crp,tick,mark"):
    table = read_table(path)
    for step in steps:
        table = refreshed(step(table))
    options = {"outcome": "y", "predictors": f"age,{predictors}", "as_is": as_is, "gaps": "drop", "lambda_": 1}
    return with_options(Project.of(table), options)


def typed(model, table, row, knowing):
    """What a user would enter or choose for this patient. One who is `knowing` marks a code as not available."""
    for field in model.inputs:
        column = table.columns[table.find(field.name)]
        text = column.cells.text(row)
        if field.kind == "category":
            yield "?" if (code := column.levels.codes[row]) < 0 else column.levels.names[code]
        elif column.levels.codes[row] < 0 and (knowing or not text):
            yield "?"
        elif field.kind == "date" and text.isdecimal():
            yield f"{text[:4]}-{text[4:6]}-{text[6:]}"
        else:
            yield text or column.level_of("")


def risk_or_gap(model, texts):
    try:
        return predict_typed(model, texts).probability
    except Refusal:
        return np.nan


@pytest.mark.parametrize("case", AGREEING)
def test_raw_values_give_the_risk_of_training(files, page, tmp_path, case):
    project = prepared(files[0], *AGREEING[case])
    fit, trained = project.analysis().fit, np.full(ROWS, np.nan)
    trained[fit.cohort.rows] = sigmoid(logit_limits(fit.model, fit.cohort.columns)[0])
    save_project(project, tmp_path / "p.ldproj")
    save_model(load_project(tmp_path / "p.ldproj").analysis().fit.model, tmp_path / "m.ldmodel")
    model = load_model(tmp_path / "m.ldmodel")
    for path in files:
        table = read_table(path, as_typed=True)
        scored = score_rows(model, table, columns_for(model, table)).columns()["probability"]
        assert scored == pytest.approx(trained, nan_ok=True), path.suffix

    write_calculator(model, tmp_path / "page.html")
    page.open(tmp_path / "page.html")
    script = "(texts) => { try { return predictTyped(texts).probability } catch { return null } }"
    for row in range(20):
        knowing, literal = (list(typed(model, project.table, row, each)) for each in (True, False))
        risks = [risk_or_gap(model, texts) for texts in (knowing, literal)]
        in_browser = np.array(page.run(f"{json.dumps([knowing, literal])}.map({script})"), float)
        assert in_browser == pytest.approx(risks, nan_ok=True), literal
        assert np.isnan(trained[row]) or risks[0] == pytest.approx(trained[row]), knowing
        assert literal == knowing or np.isnan(risks[1]), literal


@pytest.mark.parametrize("case", REFUSED)
def test_a_model_that_would_misread_raw_values_is_refused(files, case):
    with pytest.raises(Refusal, match=r"new patient|filled by its formula"):
        prepared(files[0], *REFUSED[case]).analysis().fit  # noqa: B018


def test_a_model_remembers_no_patients_own_date_or_note(files):
    def declared(name, text):
        return lambda table: edits.declare_missing(
            edits.set_cell(table, 0, table.find(name), text), table.find(name), [text]
        )

    steps = declared("born", "1955-05-05"), declared("bp", "lost to Dr Wu"), formula("years(born, seen) + part(bp, 1)")
    assert not any(field.missing for field in prepared(files[0], "d", *steps).analysis().fit.model.inputs)


def test_a_column_taken_as_it_stands_may_be_named_by_numbers(files):
    project = prepared(files[0], *REFUSED["codes named by numbers"], as_is="all")
    assert set(project.analysis().fit.model.variables[1].levels) == {"1", "3", "4"}

import re

import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine import ROOT, api
from engine.explain.equation import equation
from engine.explain.nomogram import nomogram
from tests.cli.test_commands import FRAME, logitdesk, named_file  # noqa: F401 (fixtures)


@pytest.fixture
def run(logitdesk):  # noqa: F811
    return logitdesk


@pytest.fixture
def local(named_file):  # noqa: F811
    return named_file


def test_an_entered_table_scores_and_is_tested_on_local_patients(run, local, tmp_path):
    table, model = tmp_path / "table.csv", tmp_path / "paper.ldmodel"
    table.write_text("变量,β\n常量,−24\na,0.2\nb,0.19\n", "utf-8-sig")
    details = ("--values", "a=30 to 100", "--values", "b=30 to 100", "--example", "a=60", "--example", "b=60")
    assert "35.4% here" in run("enter", "--table", table, *details, "--example-risk", "60%", "--save", model, status=2)
    assert not model.exists()
    assert run("enter", "--table", table, *details, "--example-risk", "35%", "--save", model)["example_checked"]
    risk = run("predict", model, "a=70", "b=50")
    assert risk["probability"] == pytest.approx(expit(-0.5)) and risk["low"] is None
    auc = roc_auc_score(FRAME.y, 0.2 * FRAME.a + 0.19 * FRAME.b)
    assert run("evaluate", model, local)["auc"] == pytest.approx(auc, abs=2e-4)  # rounding can break one tie
    entered = api.enter("logit(P) = −24 + 0.2 a + 0.19 b")
    assert entered.predict(pd.DataFrame({"a": [70], "b": [50]})).probability[0] == pytest.approx(expit(-0.5))
    saved = api.load(model).model
    assert "0.19" in equation(saved).text and nomogram(saved)


def test_points_are_the_same_from_the_command_line_a_project_and_python(run, local, tmp_path):
    project, model = tmp_path / "study.ldproj", tmp_path / "card.ldmodel"
    card = run("points", local, "--bands", "a=50,70", "--repeats", "2", "--save", project)
    assert [item["band"] for item in card["items"][:3]] == ["<50", "50–<70", "≥70"]
    again = run("points", project, "--save", model)
    assert (again["items"], again["validated"]["auc"]) == (card["items"], card["validated"]["auc"])
    risk = run("predict", model, "a=70", "b=50")
    assert {"total": risk["points"], "probability": pytest.approx(risk["probability"])} in card["risks"]
    python = api.points(FRAME, bands={"a": [50, 70]}, repeats=2)
    assert python.items.to_dict("records") == card["items"]
    assert python.validation.best.card.performance.auc == pytest.approx(card["validated"]["auc"])
    assert "What the points lose" in run("points", project, as_json=False)


def test_the_manuals_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "published.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["risk"] == pytest.approx(expit(-4.2 + 0.05 * 66 + 0.9)) and len(names["card"].risks) > 5

import zipfile

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine.saving.model_file import save_model
from tests.cli.test_commands import logitdesk  # noqa: F401 (a fixture)
from tests.engine.study.test_externals import PUBLISHED, patients

FRAME = patients(-2, rows=300)


@pytest.fixture
def run(logitdesk):  # noqa: F811
    return logitdesk


@pytest.fixture
def files(tmp_path):
    extra = FRAME.assign(site=np.resize(list("ABC"), 300), risk=expit(FRAME.a - 2))
    extra[["site", "risk", "a", "b", "y"]].to_csv(tmp_path / "local.csv", index=False)
    save_model(PUBLISHED, tmp_path / "paper.ldmodel")
    return tmp_path / "paper.ldmodel", tmp_path / "local.csv"


def test_validate_adds_a_rival_centres_subgroups_and_stability(run, files):
    options = "--predictors a,b --as-is all --repeats 1 --against b --centres site --subgroup site --stability".split()  # noqa: SIM905
    result = run("validate", files[1], *options)
    assert result["comparison"]["better"] == "this" and len(result["stability"]["influential"]) == 10
    for key in ("centres", "subgroups"):
        assert [(each["level"], each["rows"]) for each in result[key]] == [("A", 100), ("B", 100), ("C", 100)]
    text = run("validate", files[1], *options, as_json=False)
    assert all(part in text for part in ("ranks patients better", "Pooled", "Performance by site", "Cook's distance"))


def test_a_published_model_is_tested_updated_and_reported(run, files, tmp_path, qapp):
    local, report = tmp_path / "local.ldmodel", tmp_path / "report.docx"
    result = run("evaluate", *files, "--update", "intercept", "--recalibrate", local, "--report", report)
    assert [each["update"] for each in result["updates"]] == ["none", "intercept", "slope", "refit"]
    assert result["suggested"] == "intercept" and zipfile.is_zipfile(report)
    risk = run("predict", local, "a=1", "b=1")
    assert risk["probability"] == pytest.approx(expit(result["intercept"]))
    assert "untested" not in [finding["code"] for finding in risk["findings"]]


def test_an_external_report_quotes_no_rule_that_names_a_patient(run, files, tmp_path, qapp):
    local, project, report = files[1], tmp_path / "local.ldproj", tmp_path / "report.docx"
    FRAME.assign(name=[f"Patient Zhang {number}" for number in range(300)])[["name", "a", "b", "y"]].to_csv(
        local, index=False
    )
    run("train", local, "--as-is", "all", "--repeats", 1, "--keep", "name != 'Patient Zhang 7'", "--save", project)
    run("evaluate", files[0], project, "--report", report)
    text = zipfile.ZipFile(report).read("word/document.xml").decode()
    assert "Zhang" not in text and "a condition on name" in text


def test_a_column_of_risks_stands_in_for_the_model(run, files):
    assert run("evaluate", files[1], "--risks", "risk")["auc"] == pytest.approx(roc_auc_score(FRAME.y, FRAME.a))
    assert "--risks" in run("evaluate", files[1], status=2) and "--risks" in run(
        "evaluate", *files, "--percent", status=2
    )


def test_adjusting_a_published_model_needs_its_own_prevalence(run, files, tmp_path):
    command = "adjust", files[0], "--prevalence", 0.05, "--save", tmp_path / "rare.ldmodel"
    assert "--from" in run(*command, status=2)
    run(*command, "--from", 0.5)
    assert run("predict", tmp_path / "rare.ldmodel", "a=1", "b=1")["probability"] == pytest.approx(0.05)

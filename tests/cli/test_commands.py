import csv
import json
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

from cli.app import _progress_bar, run
from engine import ROOT
from engine.progress import checkpoint

EXAMS, CLINIC = ROOT / "data" / "two-exams.txt", ROOT / "data" / "chest-pain-clinic.csv"
FRAME = pd.read_csv(EXAMS, names=["a", "b", "y"])
REFERENCE = smf.logit("y ~ a + b", FRAME).fit(disp=False)


@pytest.fixture
def logitdesk(capsys):
    def call(*arguments, status=0, as_json=True):
        assert run([*map(str, arguments), "--language", "en", *["--json"] * as_json]) == status
        out, error = capsys.readouterr()
        if status:
            assert not out
            return error
        return json.loads(out, parse_constant=pytest.fail) if as_json else out

    return call


@pytest.fixture
def named_file(tmp_path):
    FRAME.to_csv(tmp_path / "数据 1.csv", index=False)
    return tmp_path / "数据 1.csv"


@pytest.fixture
def model(logitdesk, named_file, tmp_path):
    logitdesk("train", named_file, "--save", tmp_path / "模型 1.ldmodel")
    return tmp_path / "模型 1.ldmodel"


def test_train_matches_statsmodels(logitdesk):
    fit = logitdesk("train", EXAMS, "--step", "1=10")
    table = pd.DataFrame(fit["coefficients"])
    assert table.estimate.tolist() == pytest.approx(REFERENCE.params.tolist())
    assert table.se.tolist() == pytest.approx(REFERENCE.bse.tolist())
    assert fit["odds_ratios"][0]["odds_ratio"] == pytest.approx(np.exp(10 * REFERENCE.params["a"]))
    assert fit["aic"] == pytest.approx(REFERENCE.aic)
    assert f"{REFERENCE.params['a']:.6g}" in logitdesk("train", EXAMS, as_json=False)


def test_interaction_and_reference_level(logitdesk):
    frame = pd.read_csv(CLINIC).rename(columns={"Age (years)": "age"})
    frame["y"] = (frame["Coronary disease"] == "Yes") * 1
    expected = smf.logit("y ~ age * C(Sex, Treatment('Male'))", frame).fit(disp=False).params.iloc[[0, 2, 1, 3]]
    options = ("--predictors", "Age (years),sex", "--interaction", "Sex:Age (years)", "--reference", "Sex=Male")
    fit = logitdesk("train", CLINIC, *options)
    assert [row["estimate"] for row in fit["coefficients"]] == pytest.approx(expected.tolist())


@pytest.mark.parametrize("values", [("60", "-1e1"), ("b=-10", "A=60"), ("６０", "-10,0")])
def test_predict_by_position_or_name(logitdesk, model, values):
    expected = REFERENCE.predict(pd.DataFrame({"a": [60], "b": [-10]}))[0]
    assert logitdesk("predict", model, *values, "--extrapolate")["probability"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("values", "naming"),
    [(["60"], "a, b"), (["a=1", "c=2"], "c=2"), (["a=1", "a=2"], "one value for each"), (["1", "7O"], "7O")],
)
def test_predict_refuses(logitdesk, model, values, naming):
    assert naming in logitdesk("predict", model, *values, status=2)


def test_scoring_a_file_with_other_names(logitdesk, model, tmp_path):
    patients, scored = tmp_path / "new.csv", tmp_path / "scored.csv"
    patients.write_text("id,second,a\n007,70,60\n008,,60\n")
    logitdesk("predict", model, "--file", patients, "--out", scored, status=2)
    logitdesk("predict", model, "--file", patients, "--out", scored, "--map", "b=second")
    first, second = csv.DictReader(scored.read_text("utf-8-sig").splitlines())
    assert float(first["probability"]) == pytest.approx(
        REFERENCE.predict(pd.DataFrame({"a": [60], "b": [70]}))[0], abs=1e-5
    )
    assert (first["id"], second["probability"]) == ("007", "")


def test_validate_is_seeded(logitdesk):
    first, again, other = (logitdesk("validate", EXAMS, "--bootstrap", 50, "--seed", seed) for seed in (3, 3, 4))
    assert first == again and first["validated"] != other["validated"]
    assert first["apparent"]["auc"] == pytest.approx(roc_auc_score(FRAME.y, REFERENCE.predict()))
    held_out = logitdesk("validate", EXAMS, "--holdout")["validated"]["confusion"]
    assert sum(held_out.values()) == 32
    assert logitdesk("validate", EXAMS, "--folds", 5, "--repeats", 2)["resamples"] == 10
    assert logitdesk("validate", EXAMS, "--sensitivity", 0.95)["apparent"]["sensitivity"] >= 0.95


def test_evaluate_recalibrate_adjust_and_compare(logitdesk, model, named_file, tmp_path):
    rare, mended, single = (tmp_path / f"{name}.ldmodel" for name in ("rare", "mended", "single"))
    logitdesk("adjust", model, "--prevalence", 0.05, "--save", rare)
    shift = np.log(FRAME.y.mean() / (1 - FRAME.y.mean()) * 19)
    assert logitdesk("evaluate", rare, named_file, "--recalibrate", mended)["intercept"] == pytest.approx(shift)
    assert logitdesk("evaluate", mended, named_file)["intercept"] == pytest.approx(0, abs=1e-6)
    logitdesk("train", named_file, "--predictors", "a", "--save", single)
    gain = roc_auc_score(FRAME.y, REFERENCE.predict()) - roc_auc_score(FRAME.y, FRAME.a)
    assert logitdesk("compare", single, model, named_file)["difference"] == pytest.approx(gain)
    FRAME.rename(columns={"b": "second"}).to_csv(renamed := tmp_path / "renamed.csv", index=False)
    assert logitdesk("compare", single, model, renamed, "--map", "b=second")["difference"] == pytest.approx(gain)
    assert "a, b" in logitdesk("compare", single, model, renamed, "--map", "c=second", status=2)


def test_summary_calculator_and_report(logitdesk, model, tmp_path):
    assert f"{FRAME.a[FRAME.y == 1].mean():.1f}" in logitdesk("summary", EXAMS, as_json=False)
    logitdesk("calculator", model, "--out", tmp_path / "page.html")
    assert "160 patients" in (tmp_path / "page.html").read_text("utf-8")
    report = tmp_path / "report.docx"
    subprocess.run([sys.executable, ROOT / "main.py", "report", EXAMS, "--out", report], check=True)
    assert f"{REFERENCE.params['a']:.6f}"[:-1] in zipfile.ZipFile(report).read("word/document.xml").decode()


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        (["--degree", "7"], "degree"),
        (["--degree", "two"], "two"),
        (["--lambda", "-1"], "λ"),
        (["--penalty", "firth", "--lambda", "auto"], "λ"),
        (["--alpha", "0.1"], "gradient descent"),
        (["--cutoff", "50"], "cut-off"),
        (["--spline", "Disease"], "not one of the predictors"),
        (["--interaction", "1"], "colon"),
        (["--reference", "1=x"], "not a category"),
        (["--folds", "5", "--bootstrap", 50], "not both"),
        (["--frobnicate"], "--frobnicate"),
        (["--save", EXAMS], "also an input"),
    ],
)
def test_bad_options_get_one_clear_message(logitdesk, options, naming):
    message = logitdesk("train", EXAMS, *options, status=2)
    assert naming in message and message.count("\n") == 1


def test_an_unconverged_fit_is_shown_but_not_saved(logitdesk, tmp_path):
    options = ("train", EXAMS, "--solver", "gd", "--iterations", 3)
    assert logitdesk(*options)["findings"][0]["code"] == "not_converged"
    assert "not converged" in logitdesk(*options, "--save", tmp_path / "m.ldmodel", status=2)
    assert not list(tmp_path.iterdir())


def test_a_terminal_shows_that_long_work_goes_on_even_where_its_share_is_unknown(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with _progress_bar():
        checkpoint()
        assert not capsys.readouterr().err
        time.sleep(1.05)
        checkpoint()
        assert "00:0" in capsys.readouterr().err


def test_json_is_ascii_so_that_any_console_can_pipe_it(capsys):
    assert run(["train", str(EXAMS), "--json", "--language", "zh_CN", "--iterations", "1"]) == 0
    output = capsys.readouterr().out
    assert output.isascii() and not json.loads(output)["findings"][0]["message"].isascii()


def test_a_refusal_names_the_option_that_would_mend_it(capsys, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{row % 7},{'ab'[row % 2]}\n" for row in range(30)))
    assert run(["train", str(tmp_path / "a.csv")]) == 2
    assert capsys.readouterr().err.endswith("b (15). Name it with --positive.\n")

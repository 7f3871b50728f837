import csv

import numpy as np
import pytest
import statsmodels.api as sm

from engine import ROOT
from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.model.findings import doubts
from engine.model.fitting import fit
from engine.model.new_patients import columns_for
from engine.model.scoring import Scored, score_rows, write_scored
from engine.reading.opening import read_table
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow

EXAMS = ROOT / "data" / "two-exams.txt"
PATIENTS = "id,Exam 2,Exam 1,remark\n007,70.50,60,=1+1\n008,NA,60,\n009,7O,60,\n010,900,900,\n011,1e308,1e308,\n"


@pytest.fixture
def score(tmp_path):
    model, source = fit(build_cohort(read_table(EXAMS)), Workflow(Recipe())).model, tmp_path / "new.csv"
    source.write_text(PATIENTS)
    table = read_table(source, as_typed=True)

    def score(name):
        rows = score_rows(model, table, columns_for(model, table), extrapolate=True)
        write_scored(table, rows, tmp_path / name)
        return rows

    return score


def test_every_row_is_kept_with_its_result_or_reason(score, tmp_path):
    rows = score("out.csv")
    (not_validated,) = doubts(rows.results.model)
    assert rows.counts == Scored(scored=2, unscored=3, flagged=2)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        plain, gap, stray, far, wild = csv.DictReader(stream)
    data = np.loadtxt(EXAMS, delimiter=",")
    reference = sm.GLM(data[:, 2], sm.add_constant(data[:, :2]), sm.families.Binomial()).fit()
    expected = reference.get_prediction([1, 60, 70.5]).summary_frame().iloc[0]
    assert [float(plain[name]) for name in ("probability", "low", "high")] == pytest.approx(
        list(expected[["mean", "mean_ci_lower", "mean_ci_upper"]]), abs=1e-6
    )
    assert [plain[name] for name in ("id", "Exam 2", "remark", "note")] == [
        "007",
        "70.50",
        "'=1+1",
        not_validated.message,
    ]
    assert plain["prediction"] == ("Positive" if expected["mean"] >= 0.5 else "Negative")
    assert (gap["Exam 2"], gap["note"]) == ("NA", "Exam 2 is missing, and this model cannot do without it.")
    assert "“7O” is not a number" in stray["note"] and "too large" in wild["note"]
    assert {row[name] for row in (gap, stray, wild) for name in ("probability", "low", "prediction")} == {""}
    assert far["note"].count("outside the training range") == 2 and 0 < float(far["probability"]) < 1


def test_the_input_is_never_overwritten(score, tmp_path):
    with pytest.raises(Refusal, match="Choose another name"):
        score("new.csv")
    assert (tmp_path / "new.csv").read_text() == PATIENTS

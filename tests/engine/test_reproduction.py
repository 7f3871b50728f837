import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from engine.errors import Refusal
from engine.folders import new_folder
from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from engine.reproduction.script import write_reproduction
from tests.engine.cohorts import clinic

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
HOSTILE = 'a"); file.create("ran"); ("\\ 年龄'
DERIVED = ["ratio=ln(age) / (1 + abs(marker))^2", "band=cut(age, 50, 65)", "late=if(stage = 'III', marker, 0)"]


@pytest.fixture
def exported(tmp_path):
    def exported(frame, **options):
        frame.to_csv(tmp_path / "clinic.csv", index=False)
        analysis = with_options(
            Project.of(read_table(tmp_path / "clinic.csv")), options | {"as_is": "all", "outcome": "y"}
        ).analysis()
        write_reproduction(analysis, tmp_path / "check")
        return tmp_path / "check", analysis

    return exported


def run(folder):
    result = subprocess.run(["Rscript", "reproduce.R"], cwd=folder, capture_output=True, text=True, check=False)
    if "no package called" in result.stderr:
        pytest.skip("needs glmnet")
    return result.stdout + result.stderr


def with_gaps():
    frame = clinic().assign(who=np.arange(300) // 2)
    frame.loc[::7, "age"], frame.loc[::11, "stage"] = np.nan, None
    return frame


@needs_r
@pytest.mark.parametrize(
    ("make", "options"),
    [
        (clinic, {"spline": "age", "interaction": "age:stage", "holdout": 0.3}),
        (clinic, {"derive": DERIVED, "predictors": "ratio,band,late", "penalty": "firth"}),
        (clinic, {"degree": 3, "interaction": "marker:stage"}),
        (clinic, {"penalty": "lasso", "lambda_": 8, "spline": "age"}),
        (with_gaps, {"patient": "who", "imputations": 3, "holdout": 0.3, "select": "backward", "force": "age,stage"}),
    ],
)
def test_r_gives_the_same_model(exported, make, options):
    folder, analysis = exported(make(), **options)
    output = run(folder)
    assert "R and LogitDesk agree." in output, output
    if held_out := analysis.on_validation_set:
        auc = next(line for line in output.splitlines() if line.startswith("validation")).split()[3]
        assert float(auc) == pytest.approx(held_out.assessment.performance.auc, abs=1e-4)
    if "derive" in options:
        assert {"age", "late"} <= (columns := set(pd.read_csv(folder / "data.csv"))) and not {"ratio", "band"} & columns


@needs_r
def test_text_stays_text_and_other_data_is_noticed(exported):
    frame = clinic().rename(columns={"age": HOSTILE, "marker": "if", "smoker": "outcome"})
    frame = frame.assign(stage=frame.stage.replace("II", HOSTILE), name=[f"Zhang {n}" for n in range(300)])
    folder, _analysis = exported(frame, event_name='\n"\nfile.create("ran")')
    assert "agree" in run(folder) and not (folder / "ran").exists()
    assert not any("Zhang" in path.read_text("ascii") for path in folder.iterdir())
    data = pd.read_csv(folder / "data.csv")
    data.loc[0, "outcome"] = 1 - data.outcome[0]
    data.to_csv(folder / "data.csv", index=False)
    assert "R and LogitDesk differ." in run(folder)


def test_a_folder_is_written_whole_and_replaces_nothing(tmp_path):
    with pytest.raises(KeyError), new_folder(tmp_path / "new") as draft:
        (draft / "first").write_text("")
        raise KeyError
    assert not list(tmp_path.iterdir())
    (tmp_path / "mine").write_text("")
    with pytest.raises(Refusal, match="already exists"), new_folder(tmp_path):
        pass

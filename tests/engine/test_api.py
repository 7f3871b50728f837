import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

from engine import ROOT, api
from tests.engine.cohorts import clinic, logit_fit


@pytest.fixture
def frame():
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"age": random.normal(60, 9, 300), "ward": random.choice(list("abc"), 300)})
    frame["y"] = 1 * ((frame.age - 60) / 8 + (frame.ward == "c") + random.logistic(size=300) > 0)
    return frame.set_axis(frame.index + 1000)


def test_train_and_predict_match_statsmodels(frame):
    expected = smf.glm("y ~ age + ward", frame, family=sm.families.Binomial()).fit(tol=1e-13)
    model = api.train(frame, outcome="y")
    assert model.coefficients.term.tolist() == ["Intercept", "age", "ward: b", "ward: c"]
    assert model.coefficients.estimate.tolist() == pytest.approx(expected.params.iloc[[0, 3, 1, 2]].tolist())
    predicted = model.predict(frame[["ward", "age"]])
    assert predicted.index.equals(frame.index)
    assert predicted[["probability", "low", "high"]].to_numpy() == pytest.approx(
        expected.get_prediction(frame).summary_frame().to_numpy()[:, [0, 2, 3]]
    )
    alone = smf.logit("y ~ age", frame).fit(disp=False)
    assert model.odds_ratios().univariable_estimate[0] == pytest.approx(alone.params["age"])


def test_rows_that_cannot_be_scored_get_no_number(frame):
    new = pd.DataFrame({"age": [60, np.nan, 60], "ward": ["a", "a", "z"]})
    assert api.train(frame).predict(new).probability.notna().tolist() == [True, False, False]


def test_validate_save_load_and_evaluate(frame, tmp_path):
    result = api.validate(frame, bootstrap=100, cutoff="youden")
    risks = result.model.predict(frame).probability
    assert result.apparent.auc == pytest.approx(roc_auc_score(frame.y, risks))
    assert result.validated.auc < result.apparent.auc and len(result.net_benefit) == 99
    result.model.save(tmp_path / "a.ldmodel")
    loaded = api.load(tmp_path / "a.ldmodel")
    assert loaded.cutoff == result.model.cutoff and loaded.model.track_record.auc == result.validated.auc
    assert loaded.evaluate(frame).performance.auc == pytest.approx(result.apparent.auc)
    gain = api.compare(api.train(frame, predictors="age"), loaded, frame).auc.difference
    assert gain == pytest.approx(result.apparent.auc - roc_auc_score(frame.y, frame.age))


def test_a_mistyped_keyword_is_not_ignored(frame):
    with pytest.raises(TypeError, match="degre"):
        api.train(frame, degre=2)


def test_imports_no_qt():
    check = "import sys, engine.api; sys.exit(any('PySide' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0


def test_a_papers_tables_come_as_frames():
    frame = clinic()
    model = api.train(frame, predictors="age,marker", subgroup="smoker", exposure="marker", folds=3, repeats=1)
    expected = [np.exp(logit_fit(part[["age", "marker"]], part.y).params[2]) for _, part in frame.groupby("smoker")]
    assert list(model.subgroup_effects().odds_ratio) == pytest.approx(expected)
    assert model.markers().auc[0] == pytest.approx(roc_auc_score(frame.y, frame.age))
    assert f"{frame.age.mean():.1f}" in model.table_one().to_string()
    with pytest.raises(api.Refusal, match="holdout"):
        model.table_one("set")


def test_further_validations_come_as_frames():
    frame = clinic()
    options = {"centres": "stage", "subgroup": "smoker", "against": "age", "folds": 5, "repeats": 1}
    result = api.validate(frame, predictors="age,marker", **options)
    assert list(result.centres.rows) == list(frame.groupby("stage").size())
    assert list(result.subgroups.rows) == list(frame.groupby("smoker").size())
    assert result.comparison and result.stability
    halved = frame.assign(risk=result.model.predict(frame).probability / 2)
    evaluation = api.evaluate_risks(halved, "risk", outcome="y")
    assert evaluation.performance.auc == pytest.approx(result.apparent.auc) and len(evaluation.updates) >= 2
    assert evaluation.recalibrated("intercept").predict(halved).probability.mean() == pytest.approx(frame.y.mean())


def test_a_published_model_and_a_points_score():
    frame = clinic()
    risks = api.enter("-3 + 0.05*age").predict(frame)
    assert list(risks.probability) == pytest.approx(1 / (1 + np.exp(3 - 0.05 * frame.age))) and risks.low.isna().all()
    score = api.points(frame, predictors="age,stage", bands={"age": "50,65"}, folds=3, repeats=1)
    assert len(score.items) == 3 + 3 and set(score.model.predict(frame).points) <= set(score.risks.total)

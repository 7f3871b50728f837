from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine import api
from engine.analysis import Analysis
from engine.errors import Refusal
from engine.explain.points_tables import score_tables
from engine.formulas.columns import derive
from engine.model.results import predict_typed
from engine.options.applying import with_options
from engine.points.bands import band_of, read_edges, round_edges
from engine.project import Project
from engine.reading.frames import table_from_frame
from engine.saving.model_file import load_model, save_model
from engine.study.points import points_card, validated_score
from engine.table.edits import declare_missing


def patients(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(30, 85, rows),
            "crp": random.lognormal(1, 1, rows).round(2),
            "diabetes": random.integers(0, 2, rows),
            "smoking": random.choice(["never", "former", "current"], rows),
        }
    )
    logits = -5 + 0.06 * frame.age + 0.5 * np.log(frame.crp) + 0.8 * frame.diabetes + (frame.smoking == "current")
    return frame.assign(y=(random.random(rows) < expit(logits)).astype(int))


def analysis_of(frame, bands=(), **options):
    options = {"as_is": "all"} | ({} if "bootstrap" in options else {"repeats": 1, "folds": 5}) | options
    analysis = api.train(frame, **options).analysis
    return Analysis(analysis.table, replace(analysis.spec, bands=bands))


def typed(model, frame):
    return [
        predict_typed(model, [str(row[field.name]) for field in model.inputs], True) for _at, row in frame.iterrows()
    ]


@pytest.mark.parametrize("seed", range(20))
def test_edges_are_round_and_leave_no_band_empty(seed):
    random = np.random.default_rng(seed)
    shapes = random.normal(50, 10, 200), random.lognormal(0, 2, 200), random.poisson(0.4, 200), -random.random(200)
    for values in shapes:
        ordered = np.sort(values * 10.0 ** random.integers(-4, 5))
        edges = round_edges(ordered)
        assert 1 <= len(edges) <= 9 and all(float(f"{edge:.2g}") == edge for edge in edges)
        assert np.bincount(band_of(ordered, edges), minlength=len(edges) + 1).min() > 0


@pytest.mark.parametrize("text", ["", "50, 40", "40, 40", "forty", "1,000"])
def test_edges_must_rise(text):
    with pytest.raises(Refusal):
        read_edges(text)


def test_points_are_the_band_means_times_the_coefficients_and_the_line_follows_the_models_risks():
    frame = patients()
    score = points_card.of(analysis_of(frame, (("age", (45, 60, 75)),), predictors="age,diabetes"))
    fitted = sm.Logit(frame.y, sm.add_constant(frame[["age", "diabetes"]])).fit(disp=0)
    bands = np.digitize(frame.age, (45, 60, 75))
    means = frame.age.groupby(bands).mean().to_numpy()
    age, diabetes = score.card.items
    unit = fitted.params.age * (means[-1] - means[0]) / age.points[-1]
    assert age.points == tuple(np.rint(fitted.params.age * (means - means[0]) / unit))
    assert max(diabetes.points) == round(fitted.params.diabetes / unit)
    totals = np.array(age.points)[bands] + max(diabetes.points) * frame.diabetes
    line = sm.GLM(fitted.predict(), sm.add_constant(totals), family=sm.families.Binomial()).fit()
    assert [score.card.intercept, score.card.slope] == pytest.approx(line.params.tolist(), abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"derive": {"log_crp": "ln(crp)", "old": "age >= 65"}, "predictors": "log_crp,old,smoking"},
        {"spline": "crp", "interaction": "age:smoking"},
        {"penalty": "lasso", "cutoff": "youden"},
    ],
)
def test_the_saved_model_gives_the_cards_risks_and_carries_its_record(options, tmp_path):
    frame = patients()
    analysis = analysis_of(frame, **options)
    score = validated_score(analysis)
    save_model(score.model, tmp_path / "card.ldmodel")
    model = load_model(tmp_path / "card.ldmodel")
    results = typed(model, frame.head(40))
    assert [each.probability for each in results] == pytest.approx(expit(score.card.logits(analysis.cohort))[:40])
    assert [each.probability for each in results] == pytest.approx([score.risks[each.points] for each in results])
    assert model.track_record.auc == score.validation.internal.card.performance.auc
    assert len(np.unique(api.load(tmp_path / "card.ldmodel").predict(frame).probability.dropna())) <= len(score.risks)
    assert results[0].group and results[0].low is None


def test_each_fold_makes_its_own_card_but_keeps_the_bands_that_were_set():
    frame = patients()
    analysis = analysis_of(frame, (("age", (50, 70)),), select="backward")
    trial, folds = validated_score(analysis).validation.internal, analysis.validation.predictions.splits.fold_of(0)
    for fold in range(5):
        own = points_card.of(analysis_of(frame[folds != fold], (("age", (50, 70)),), select="backward"))
        assert own.card.items[0].edges == (50, 70)
        risks = [each.probability for each in typed(own.model, frame[folds == fold].head(10))]
        assert expit(trial.logits[folds == fold][:10]) == pytest.approx(risks, abs=1e-6)
    assert trial.change.difference == pytest.approx(trial.card.performance.auc - analysis.validation.internal.auc)


def test_noise_earns_no_validated_auc():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(150, 25))).add_prefix("x").assign(y=random.integers(0, 2, 150))
    validation = validated_score(analysis_of(frame, select="univariable", select_p=0.3)).validation
    assert validation.apparent.performance.auc > 0.65 and validation.internal.card.performance.auc < 0.58
    with pytest.raises(Refusal, match="chance"):
        validated_score(analysis_of(frame, bootstrap=50))


def test_a_separated_model_gives_no_card():
    frame = patients()
    with pytest.raises(Refusal, match="cannot be checked"):
        validated_score(analysis_of(frame.assign(y=frame.y | frame.diabetes)))


def test_a_validation_set_tests_the_final_card():
    frame = patients().assign(year=np.repeat([2020, 2021], 200))
    score = validated_score(analysis_of(frame, outcome="y", holdout="year = 2021"))
    totals = [each.points for each in typed(score.model, frame.tail(200))]
    assert score.model.track_record.auc == pytest.approx(roc_auc_score(frame.y.tail(200), totals))
    assert score.model.origin.rows == 200 and "Validation set" in str(score_tables(score))


@pytest.mark.parametrize("scheme", [{}, {"bootstrap": 50}])
def test_patients_with_gaps_are_scored_by_both(scheme):
    frame = patients(200)
    frame.loc[::4, "age"], frame.loc[1::9, "smoking"] = np.nan, None
    trial = validated_score(analysis_of(frame, **scheme)).validation.internal
    assert len(trial.logits) == 200 and abs(trial.change.difference) < 0.05


def test_a_band_without_patients_is_refused():
    with pytest.raises(Refusal, match="age in the band ≥500"):
        points_card.of(analysis_of(patients(), (("age", (50, 500)),)))
    with pytest.raises(Refusal, match="takes no bands"):
        points_card.of(analysis_of(patients(), (("smoking", (1,)),)))


def test_the_card_says_how_a_derived_item_is_worked_out():
    score = validated_score(analysis_of(patients(), derive={"x": "ln(crp)"}, predictors="x,age"))
    assert "x = ln(crp)" in score_tables(score)[0].note


def test_a_derived_number_with_a_code_for_missing_gives_no_card():
    frame = patients()
    frame.loc[:9, "age"] = 999
    table = derive(table_from_frame(frame), "months", "12 * age")
    table = declare_missing(table, table.find("months"), ["11988"])
    project = with_options(Project.of(table), {"outcome": "y", "predictors": "months,diabetes", "as_is": "all"})
    with pytest.raises(Refusal, match="“months” has codes for missing"):
        validated_score(project.analysis())

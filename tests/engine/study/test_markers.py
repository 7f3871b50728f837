import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from cli.app import run
from engine import api
from engine.study.marker_table import marker_table
from engine.study.markers import markers
from tests.engine.cohorts import RECORDED, clinic


def compared(frame, **options):
    return markers.of(api.train(frame, outcome="y", **options).analysis)


def test_a_marker_matches_proc_in_either_direction_and_any_unit():
    frame = clinic().assign(tiny=-1e-13 * clinic().marker)
    marker, tiny = compared(frame, predictors="age", markers="marker,tiny", as_is="all").markers
    # R: r <- roc(y, marker); ci.auc(r)[c(2, 1, 3)]; coords(r, "best")
    expected = [0.66641706, 0.59822638, 0.73460775, 2.745, 0.62621359, 0.65957447]
    for each, scale in ((marker, 1), (tiny, -1e-13)):
        assert_allclose([*each.auc, each.cutoff / scale, each.specificity, each.sensitivity], expected, rtol=1e-6)
    assert (marker.direction, tiny.direction) == ("higher", "lower")


def test_on_a_validation_set_the_cutoff_is_the_development_sets():
    frame = clinic().assign(late=np.arange(300) % 3 == 2).astype({"late": int})
    result = compared(frame, predictors="age,marker", holdout="late = 1")
    marker, held = result.markers[1], frame[frame.late == 1]
    assert marker.cutoff == compared(frame[frame.late == 0], predictors="age,marker").markers[1].cutoff
    assert marker.sensitivity == pytest.approx((held.marker[held.y == 1] > marker.cutoff).mean())
    # R: roc.test(roc(y, predict(glm(y ~ age + marker, binomial, early), late)), roc(y, marker), paired = TRUE)
    assert marker.against_model.p == pytest.approx(0.09469776, rel=1e-5)


def test_gaps_categories_and_constants():
    frame = clinic().assign(same=1.0)
    frame.loc[:59, "marker"] = np.nan
    result = compared(frame, predictors="age", markers="marker,stage,same", bootstrap=20)
    marker, stage, same = result.markers
    rest = frame[60:]
    assert (marker.rows, marker.auc[0]) == (240, pytest.approx(roc_auc_score(rest.y, rest.marker)))
    assert marker.against_model.difference == pytest.approx(roc_auc_score(rest.y, rest.age) - marker.auc[0], abs=0.02)
    assert stage.auc[0] == pytest.approx(roc_auc_score(frame.y, frame.groupby("stage").y.transform("mean")))
    assert np.isnan(same.auc[0]) and marker_table(result).rows[-1][2:4] == ("–", "–")


def test_a_model_padded_with_noise_does_not_beat_its_only_true_marker():
    """Its apparent AUC would, nearly always."""
    gains = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(200, 16))).add_prefix("x")
        frame["y"] = (random.random(200) < expit(frame.x0)).astype(int)
        gains.append(compared(frame, markers="x0", folds=10, repeats=2).markers[0].against_model.difference)
    assert np.mean(gains) < 0 and max(gains) < 0.03


def test_the_command_gives_pythons_numbers(capsys):
    assert run(["markers", str(RECORDED / "clinic.csv"), "--markers", "marker", "--json"]) == 0
    (printed,) = json.loads(capsys.readouterr().out)["markers"]
    (expected,) = api.train(clinic(), markers="marker").markers().to_dict("records")
    assert printed == expected


def test_a_category_that_the_groups_were_matched_on_is_no_better_than_chance():
    frame = clinic().groupby("y").head(80)
    frame = frame.assign(sex=np.where(frame.groupby("y").cumcount() % 2, "Male", "Female"))
    (sex,) = compared(frame, predictors="age", markers="sex", repeats=1).markers
    assert (sex.auc[0], sex.youden, sex.positive_levels) == (0.5, 0, ())

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from engine import api
from engine.errors import Refusal
from engine.study.subgroups import subgroup_effects, subgroup_record, subgroup_table
from tests.engine.cohorts import clinic


def result(frame, **options):
    return subgroup_effects.of(api.train(frame, outcome="y", **options).analysis)


@pytest.mark.parametrize("predictors", ["age,marker", "age,stage,marker"])
def test_levels_and_interaction_match_statsmodels(predictors):
    frame = clinic()
    record = subgroup_record(result(frame, predictors=predictors, subgroup="stage", exposure="age", step="age=10"))
    peers = [smf.logit("y ~ age + marker", group).fit(disp=0) for _stage, group in frame.groupby("stage")]
    limits = [np.exp(10 * peer.conf_int().loc["age"]) for peer in peers]
    assert_allclose([(level["low"], level["high"]) for level in record["subgroups"]], limits, rtol=1e-6)
    assert [level["rows"] for level in record["subgroups"]] == frame.groupby("stage").size().tolist()
    tests = smf.logit("y ~ stage * age + marker", frame).fit(disp=0).wald_test_terms(scalar=True).table
    assert record["interaction_p"] == pytest.approx(tests.pvalue["stage:age"], rel=1e-5)


def test_a_level_where_the_exposure_never_varies_has_no_odds_ratio():
    frame = clinic()
    frame.loc[frame.stage == "II", "smoker"] = 0
    frame.loc[:5, "stage"] = None
    effects = result(frame, predictors="age,smoker", subgroup="stage", exposure="smoker")
    assert np.isnan([level["odds_ratio"] for level in subgroup_record(effects)["subgroups"]]).tolist() == [0, 1, 0]
    assert "lack of a subgroup: 6" in subgroup_table(effects).note


def test_gaps_in_the_predictors_are_imputed():
    frame = clinic()
    whole = subgroup_record(result(frame, predictors="age,marker", subgroup="smoker", exposure="age"))["subgroups"]
    frame.loc[::8, "marker"] = np.nan
    gapped = subgroup_record(result(frame, predictors="age,marker", subgroup="smoker", exposure="age"))["subgroups"]
    assert [level["rows"] for level in gapped] == [level["rows"] for level in whole]
    assert_allclose(*([level["odds_ratio"] for level in each] for each in (gapped, whole)), atol=0.01)


@pytest.mark.parametrize(("subgroup", "words"), [("marker", "Band a number"), ("smoker", "not the column")])
def test_unusable_subgroups_are_refused(subgroup, words):
    with pytest.raises(Refusal, match=words):
        result(clinic(), subgroup=subgroup, exposure="smoker")


def test_a_level_without_events_or_without_a_category_has_no_figure():
    frame = clinic().assign(ward=np.resize(["A", "B", "C"], 300))
    frame.loc[frame.ward == "A", "y"] = 0
    frame.loc[(frame.ward == "B") & (frame.stage == "II"), "stage"] = "I"
    levels = subgroup_record(result(frame, predictors="age,stage", subgroup="ward", exposure="stage"))["subgroups"]
    assert np.isnan([level["odds_ratio"] for level in levels]).tolist() == [1, 1, 0, 1, 0, 0]

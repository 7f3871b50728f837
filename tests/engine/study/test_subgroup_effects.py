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
    peer = smf.logit("y ~ stage + marker + stage:age", frame).fit(disp=0)
    limits = np.exp(10 * peer.conf_int().filter(like=":age", axis=0))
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

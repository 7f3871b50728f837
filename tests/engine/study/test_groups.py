import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

from engine import api
from engine.errors import Refusal
from engine.evaluation.meta_analysis import random_effects
from engine.study.groups import centres, group_records, group_table, subgroups
from engine.study.stability import cooks_distances, stability
from tests.engine.cohorts import clinic, logit_fit

NAMES = ["age", "marker"]
SITES = clinic().assign(site=np.resize(list("BAC"), 300))


def analysis(frame=SITES, **options):
    return api.train(frame, **{"outcome": "y", "predictors": NAMES, "repeats": 3} | options).analysis


def test_each_centre_is_scored_by_a_model_of_the_others():
    result = centres.of(analysis(centres="site"))
    assert [group.level for group in result.groups] == ["A", "B", "C"]
    for group in result.groups:
        others, own = SITES[SITES.site != group.level], SITES[SITES.site == group.level]
        theta = logit_fit(others[NAMES], others.y).params
        logits = theta[0] + own[NAMES] @ theta[1:]
        expected = [roc_auc_score(own.y, logits), logit_fit(logits, own.y).params[1], expit(logits).sum()]
        assert_allclose([group.estimate("auc").value, group.estimate("slope").value, group.expected], expected, 1e-3)


def test_selection_is_repeated_without_each_centre():
    noise = np.random.default_rng(3).normal(size=(300, 6))
    frame = SITES.assign(**{f"n{index}": values for index, values in enumerate(noise.T)})
    options = {"predictors": ["age", *frame.columns[-6:]], "select": ["univariable"], "select_p": 0.4}
    for group in centres.of(analysis(frame, centres="site", **options)).groups:
        model = api.train(frame[frame.site != group.level], outcome="y", **options)
        own = frame[frame.site == group.level]
        assert group.estimate("auc").value == pytest.approx(roc_auc_score(own.y, model.predict(own).probability))


def test_a_centre_with_no_events_and_patients_with_no_centre():
    frame = SITES.copy()
    frame.loc[frame.index[frame.y == 0][:20], "site"] = "D"
    frame.loc[290:, "site"] = None
    result = centres.of(analysis(frame, centres="site"))
    *others, last = group_records(result)
    assert (last["events"], last["auc"], last.keys()) == (0, None, others[0].keys()) and last["expected"] > 1
    assert "only one outcome" in group_table(result).note and result.ungrouped == 10
    assert (
        min(each["auc"] for each in others) < result.pooled["auc"].estimate.value < max(each["auc"] for each in others)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"centres": "site", "predictors": ["age", "site"]}, "is a predictor"),
        ({"centres": "y"}, "must not be the outcome"),
        ({"centres": "site", "patient": "id"}, "several centres"),
    ],
)
def test_centres_that_cannot_be_left_out_are_refused(options, message):
    frame = SITES.assign(id=SITES.index // 2) if "patient" in options else SITES
    with pytest.raises(Refusal, match=message):
        centres.of(analysis(frame, **options))


def test_pooling_matches_statsmodels():
    values, errors = np.array([0.4, 1.3, 0.9, 1.6, 0.2]), np.array([0.2, 0.15, 0.3, 0.4, 0.25])
    pooled, expected = random_effects([*values, np.nan], [*errors, np.nan]), combine_effects(values, errors**2, "dl")
    assert expected.scale_hksj_re < 1  # so the plain error is the larger
    assert_allclose(pooled.estimate, [expected.mean_effect_re, *expected.conf_int(use_t=True)[1]])
    assert pooled.i_squared == pytest.approx(expected.i2)
    assert random_effects([1], [0.1]) is None


def test_a_subgroup_in_which_the_model_fails_is_seen():
    random = np.random.default_rng(0)
    frame = SITES.sample(3000, replace=True, random_state=0, ignore_index=True).assign(age=random.normal(size=3000))
    frame["y"] = (random.logistic(size=3000) < 2 * frame.age * (frame.site != "C")).astype(int)
    for options in ({}, {"bootstrap": 20, "repeats": None}):
        for group in subgroups.of(analysis(frame, predictors=["age"], subgroup="site", **options)).groups:
            own = frame[frame.site == group.level]
            assert group.rows == len(own)
            assert group.estimate("auc").value == pytest.approx(roc_auc_score(own.y, own.age), abs=0.01)
            assert (group.estimate("slope").high < 0.3) == (group.level == "C")


def test_subgroups_of_a_validation_set_are_its_own():
    frame = SITES.assign(late=(SITES.index >= 180).astype(int))
    result = subgroups.of(analysis(frame, subgroup="smoker", holdout="late = 1"))
    slopes, late = logit_fit(frame[NAMES][:180], frame.y[:180]).params[1:], frame[180:]
    areas = [roc_auc_score(own.y, own[NAMES] @ slopes) for _level, own in late.groupby("smoker")]
    assert_allclose([group.estimate("auc").value for group in result.groups], areas)


def test_cooks_distances_match_statsmodels():
    expected = sm.GLM(SITES.y, sm.add_constant(SITES[NAMES]), sm.families.Binomial()).fit(tol=1e-12)
    assert_allclose(cooks_distances(analysis().fit), expected.get_influence().cooks_distance[0], 1e-4)


def test_risks_move_as_far_as_their_intervals_say_and_a_wrong_entry_is_the_most_influential():
    result, expected = stability.of(analysis()), logit_fit(SITES[NAMES], SITES.y).get_prediction().summary_frame()
    assert np.median((result.high - result.low) / (expected.ci_upper - expected.ci_lower)) == pytest.approx(1, abs=0.15)
    distance = np.abs(result.risks - result.cutoff)
    assert result.reversed[distance < 0.01].min() > 0.3 and result.reversed[distance > 0.3].max() < 0.02

    frame = SITES.copy()
    frame.loc[0, "age"], frame.loc[41, ["age", "y"]] = np.nan, (SITES.age.max() + 30, 0)
    assert stability.of(analysis(frame, as_is="all")).influential[0].row == 41

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.comparing import SCENARIOS, verdicts
from engine import api
from engine.errors import Refusal
from engine.study.rivals import against, comparison_record, head_to_head, models_table
from tests.engine.cohorts import clinic, logit_fit

CLINIC = clinic()


def analysis(frame=CLINIC, **options):
    return api.train(frame, **{"outcome": "y", "repeats": 2} | options).analysis


def test_nested_models_get_the_likelihood_ratio_test_whichever_is_named_first():
    larger, smaller = (logit_fit(CLINIC[names], CLINIC.y) for names in (["age", "marker", "smoker"], ["marker"]))
    result = against.of(analysis(predictors=["age", "marker", "smoker"], against=["marker"]))
    assert (result.nested.kind, result.nested.test.freedom, result.better) == ("likelihood-ratio", 2, "this")
    assert result.nested.test.statistic == pytest.approx(2 * (larger.llf - smaller.llf))
    reverse = against.of(analysis(predictors=["marker"], against=["smoker", "marker", "age"]))
    assert (reverse.better, reverse.auc.difference) == ("rival", pytest.approx(-result.auc.difference))
    assert comparison_record(reverse)["p"] == pytest.approx(result.nested.test.p)


def test_a_spline_nests_its_straight_line():
    result = head_to_head(analysis(predictors=["age"], spline=["age"]), analysis(predictors=["age"]))
    assert (result.nested.larger, result.nested.test.freedom) == ("this", 2)


@pytest.mark.parametrize("options", [{"select": ["backward"]}, {"lambda_": 3}, {"against": ["smoker", "stage"]}])
def test_selection_shrinkage_and_other_predictors_leave_only_the_held_out_test(options):
    assert against.of(analysis(**{"predictors": ["age", "marker"], "against": ["age"]} | options)).nested is None


def test_both_workflows_run_on_the_rows_they_share_and_on_the_same_folds():
    frame = CLINIC.assign(marker=CLINIC.marker.mask(CLINIC.index % 5 == 0))
    result = head_to_head(analysis(frame, predictors=["age"]), analysis(frame, predictors=["marker"], gaps="drop"))
    shared = frame.dropna()
    assert (result.rows, result.left_out) == (240, 60)
    areas = [analysis(shared, predictors=[name]).validation.validated.auc for name in ("age", "marker")]
    assert result.auc.difference == pytest.approx(areas[0] - areas[1])


def test_imputed_rows_get_the_pooled_wald_test():
    frame = CLINIC.assign(marker=CLINIC.marker.mask(CLINIC.index % 5 == 0))
    result = against.of(analysis(frame, predictors=["age", "marker"], against=["age"], folds=3, repeats=1))
    assert (result.rows, result.nested.kind, result.nested.test.freedom) == (300, "wald", 1)


def test_the_bootstrap_is_not_what_models_are_compared_by():
    result = against.of(analysis(predictors=["age"], against=["marker"], bootstrap=20, repeats=None))
    assert result.scheme.kind == "folds"


def test_with_a_validation_set_the_frozen_models_are_compared_there():
    frame = CLINIC.assign(late=(CLINIC.index >= 200).astype(int))
    result = against.of(analysis(frame, predictors=["age", "marker"], against=["age"], holdout="late = 1"))
    early, late = frame[:200], frame[200:]
    areas = [
        roc_auc_score(late.y, late[names] @ logit_fit(early[names], early.y).params[1:])
        for names in (["age", "marker"], ["age"])
    ]
    assert (result.rows, result.scheme, result.nested) == (100, None, None)
    assert result.auc.difference == pytest.approx(areas[0] - areas[1])


def test_a_model_is_not_better_than_itself_and_the_outcome_is_no_rival():
    assert against.of(analysis(predictors=["age"], against=["age"])).better is None
    with pytest.raises(Refusal, match="cannot be a rival"):
        against.of(analysis(predictors=["age"], against=["y"]))


def test_a_model_that_cannot_be_validated_keeps_its_row():
    tiny = pd.DataFrame({"x": np.arange(12.0) % 5, "y": [1, 0, 0] * 4})
    table = models_table({"Good": analysis(predictors=["age"]), "Tiny": analysis(tiny, folds=8, as_is="all")})
    assert [row[1] for row in table.rows] == ["age", "–"] and "Tiny: This validation needs" in table.note


@pytest.mark.parametrize("name", ["Twenty noise predictors added", "Two models of pure noise"])
def test_false_gains_are_rare(name):
    (scenario,) = (each for each in SCENARIOS if each.name == name)
    counts = verdicts(scenario, 100, 30, repeats=2)
    assert sum(counts[side] for side in scenario.false) <= 3

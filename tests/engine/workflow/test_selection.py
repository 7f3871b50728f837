import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2

from engine import api
from engine.errors import Refusal
from engine.model.fitting import fit
from engine.workflow import stepwise
from engine.workflow.imputation import Completions
from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import cohort_of, draw, logit_fit


def candidates(seed, rows=160):
    x, y = draw(rows, 7, seed)
    frame = pd.DataFrame(x, columns=list("abcdefg"))
    return frame.assign(stage=np.random.default_rng(seed).choice(["I", "II", "III"], rows)), y


def deviance(frame, y):
    return -2 * logit_fit(pd.get_dummies(frame, drop_first=True) if frame.shape[1] else frame, y).llf


def plain_test(frame, y, name):
    freedom = 2 if name == "stage" else 1
    return deviance(frame.drop(columns=name), y) - deviance(frame, y), freedom


def plain_backward(frame, y, p, forced):
    """Refit without every predictor in turn, as R's step does."""
    dropped = []
    while True:
        tests = {name: plain_test(frame, y, name) for name in frame if name not in forced}
        weakness = {name: chi2.sf(*test) - p if p else 2 * test[1] - test[0] for name, test in tests.items()}
        weakest = max(weakness, key=weakness.get)
        if weakness[weakest] < 0:
            return dropped
        dropped.append((weakest, pytest.approx(tests[weakest][0], abs=1e-6)))
        frame = frame.drop(columns=weakest)


@pytest.mark.parametrize("seed", range(6))
def test_backward_elimination_takes_the_steps_of_a_plain_loop(seed):
    frame, y = candidates(seed)
    p, forced = (None, 0.1)[seed % 2], ("b",) * (seed > 3)
    (stage,) = Selection(("backward",), p, forced).learn(Completions(cohort_of(frame, y)), Recipe())
    expected = plain_backward(frame, y, p, forced)
    assert [(move.predictor, move.statistic) for move in stage.moves if move.dropped] == expected != []


@pytest.mark.parametrize("seed", range(4))
def test_no_likelihood_ratio_is_below_the_bound_that_spares_a_refit(seed):
    x, y = draw(60, 4, seed)
    full, terms = logit_fit(x, y), np.column_stack([np.ones(60), x])
    reach = np.sqrt(np.vecdot(terms @ np.asarray(full.cov_params()), terms).max())
    least = stepwise._least_ratio(np.asarray(full.tvalues)[None, 1:] ** 2, reach[None])[0]
    ratios = np.array([2 * (full.llf - logit_fit(np.delete(x, column, axis=1), y).llf) for column in range(4)])
    assert (least <= ratios).all() and (least > ratios / 5).all()


def test_imputed_copies_give_the_same_steps_held_together_or_in_turn(monkeypatch):
    frame, y = candidates(4, 300)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1).assign(y=y)

    def moves():
        model = api.train(frame, select="backward", imputations=3, as_is="all")
        return model.analysis.fit.lessons.stages[0].moves, model.coefficients.estimate.tolist()

    together = moves()
    monkeypatch.setattr(stepwise, "HELD_CELLS", 1)
    assert moves() == together and len(together[0]) > 1


def test_the_screen_has_likelihood_ratio_p_values():
    frame, y = candidates(1)
    (stage,) = Selection(("univariable",)).learn(Completions(cohort_of(frame, y)), Recipe())
    expected = [chi2.sf(*plain_test(frame[[name]], y, name)) for name in frame]
    assert [move.p for move in stage.moves] == pytest.approx(expected, abs=1e-7)
    assert list(stage.remaining) == [name for name, p in zip(frame, expected, strict=True) if p < 0.05]


def test_a_chain_narrows_and_the_model_is_refitted_without_a_penalty():
    frame, y = candidates(2, 600)
    chosen = fit(cohort_of(frame, y), Workflow(selection=Selection(("lasso", "backward"), 1e-4, ("stage",))))
    first, second = (set(stage.remaining) for stage in chosen.lessons.stages)
    assert {"stage"} < second < first
    assert -2 * chosen.model.training.log_likelihood == pytest.approx(deviance(frame[sorted(second)], y))
    assert chosen.model.training.candidate_terms == 9


def test_a_separating_predictor_stays_although_walds_test_sees_nothing_in_it():
    frame, y = candidates(3)
    cohort = cohort_of(frame.assign(sign=(y == 1) & (np.arange(len(y)) % 2 == 0)), y)
    assert "sign" in Selection(("backward",)).learn(Completions(cohort), Recipe())[0].remaining


def test_an_interaction_leaves_with_either_of_its_predictors():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 3)), columns=list("abc"))
    frame["y"] = random.random(500) < expit(frame.a + frame.a * frame.b)
    model = api.train(frame, interaction="a:b,a:c", select="backward", select_p=0.01)
    assert list(model.coefficients.term) == ["Intercept", "a", "b", "a × b"]


def test_selecting_nothing_is_refused_in_the_fit_and_is_chance_in_a_resample():
    cohort, workflow = cohort_of(*draw(100, 3, strength=0)), Workflow(selection=Selection(("univariable",), 1e-6))
    with pytest.raises(Refusal, match="dropped every predictor"):
        fit(cohort, workflow)
    assert expit(workflow.refit(cohort).logits(cohort)) == pytest.approx(cohort.diseased.mean())


def test_selection_from_noise_validates_as_noise():
    areas = []
    for seed in range(10):
        x, y = draw(120, 25, seed, strength=0)
        frame = pd.DataFrame(x - x.mean(axis=1, keepdims=True) * 0.5).assign(y=y)
        result = api.validate(frame, select="univariable", select_p=0.3, folds=5, repeats=1)
        areas.append((result.apparent.auc, result.validated.auc))
    apparent, validated = np.mean(areas, axis=0)
    assert apparent > 0.62 and abs(validated - 0.5) < 0.04


@pytest.mark.parametrize("kind", ["univariable", "backward"])
def test_repeating_every_patients_row_adds_no_evidence(kind):
    frame, y = candidates(1)
    once = frame.assign(patient=np.arange(len(y)), y=y)
    single, repeated = (
        api.train(rows, patient="patient", select=kind, as_is="all") for rows in (once, once.loc[once.index.repeat(8)])
    )
    moves, same = (model.analysis.fit.lessons.stages[0].moves for model in (single, repeated))
    assert [(move.predictor, move.dropped) for move in same] == [(move.predictor, move.dropped) for move in moves]
    assert [move.p for move in same] == pytest.approx([move.p for move in moves], abs=1e-5)
    assert single.statistics.likelihood_ratio.p < 0.05 and repeated.statistics.likelihood_ratio is None

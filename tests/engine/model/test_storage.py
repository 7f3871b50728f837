import json
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import Refusal
from engine.evaluation.external import at_prevalence
from engine.explain.contributions import contributions
from engine.explain.equation import equation
from engine.model.findings import fit_findings
from engine.model.fitting import fit
from engine.model.inference import coefficients, fit_statistics
from engine.model.prediction import predict
from engine.saving.model_file import FORMAT, VERSION, load_model, save_model, seal
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic_cohort, cohort_of, column, draw, separated_clinic

PATIENT = [61, 2.5, 1, 2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "模型 1.ldmodel"


@pytest.fixture
def saved(path):
    model = fit(separated_clinic(), Workflow(Recipe(splines=("age",), interactions=(("marker", "smoker"),)))).model
    save_model(at_prevalence(model, 0.1), path)
    return path.read_bytes()


@pytest.mark.parametrize(
    "recipe", [Recipe(), Recipe(degree=3), Recipe(penalty="firth", splines=("age",)), Recipe(penalty="lasso")]
)
def test_a_saved_model_gives_the_very_same_answers(recipe, path):
    model = replace(fit(clinic_cohort(), Workflow(recipe)).model, note="成人 <65 & “x”")
    save_model(model, path)
    loaded = load_model(path)
    assert predict(loaded, PATIENT) == predict(model, PATIENT)
    assert (loaded.training, loaded.recipe, loaded.note) == (model.training, model.recipe, model.note)
    np.testing.assert_array_equal(column(loaded, "low"), column(model, "low"))


def test_the_file_holds_no_values_but_each_columns_extremes(path):
    x, y = draw(200, 2)
    save_model(fit(cohort_of(x, y), Workflow(Recipe())).model, path)
    assert sum(str(value) in path.read_text() for value in x.ravel()) == 4


def test_an_unconverged_model_is_not_saved(path):
    with pytest.raises(Refusal, match="not converged"):
        save_model(fit(clinic_cohort(), Workflow(Recipe(iterations=1))).model, path)
    assert not path.exists()


def test_a_newer_version_asks_for_an_update(path):
    path.write_bytes(seal(FORMAT, VERSION + 1, {}))
    with pytest.raises(Refusal, match="newer version"):
        load_model(path)


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\x00\x81", b"1,2,0\n", b"[" * 100_000], ids=range(5))
def test_other_files_are_refused_by_name(content, path):
    path.write_bytes(content)
    with pytest.raises(Refusal, match="模型 1"):
        load_model(path)


def test_changed_bytes_are_refused_or_change_nothing(saved, path):
    expected, random, refused = predict(load_model(path), PATIENT), np.random.default_rng(0), 0
    for place in random.integers(len(saved), size=200):
        path.write_bytes(saved[:place] + bytes([random.choice(list(b'07 -",e\xff'))]) + saved[place + 1 :])
        try:
            assert predict(load_model(path), PATIENT) == expected
        except Refusal:
            refused += 1
    assert refused > 150


def places(node):
    """Every entry, as its container and key; of a long list, just the first two."""
    for key in node if isinstance(node, dict) else range(min(len(node), 2)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("wrong", [None, -1, 0, 1000, "x", [], [[1]]], ids=str)
def test_wrong_entries_under_a_valid_checksum_are_refused_or_usable(wrong, saved, path):
    content = json.loads(saved)["content"]
    for node, key in list(places(content)):
        right, node[key] = node[key], wrong
        path.write_bytes(seal(FORMAT, VERSION, content))
        node[key] = right
        try:
            model = load_model(path)
            assert 0 <= predict(model, PATIENT).probability <= 1
        except Refusal:
            continue
        assert coefficients(model) and fit_statistics(model) and fit_findings(model)
        assert equation(model) and len(contributions(model, PATIENT))

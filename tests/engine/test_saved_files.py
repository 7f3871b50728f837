"""Projects, and the promise that every released format opens in every later release."""

import json
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, make_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.evaluation.scheme import Scheme
from engine.model.results import predict_typed
from engine.project import Project
from engine.reading.opening import blank_table, read_table
from engine.saving import model_file, project_file, schema
from engine.saving.envelope import seal
from engine.spec import Spec
from engine.table.edits import paste
from engine.workflow.cutoff import CutoffRule
from engine.workflow.gaps import Gaps
from engine.workflow.recipe import Recipe
from engine.workflow.selection import Selection
from engine.workflow.workflow import Workflow

FIXTURES = Path(__file__).parents[1] / "fixtures"
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def cells_of(table):
    return [[column.text(row) for row in range(len(table))] for column in table.columns]


def answer(model, patient):
    result = predict_typed(model, [patient[field.name] for field in model.inputs])
    return [result.probability, result.low, result.high, result.cutoff]


@pytest.mark.parametrize("version", range(1, model_file.VERSION + 1))
def test_every_model_format_opens_and_predicts_the_same(version):
    recorded = json.loads((FIXTURES / f"format-{version}.json").read_text("utf-8"))
    model = model_file.load_model(FIXTURES / f"format-{version}.ldmodel")
    assert answer(model, recorded["patient"]) == pytest.approx(recorded["answer"], abs=1e-12)
    assert model.note == recorded["note"] and model.track_record


@pytest.mark.parametrize("version", range(1, project_file.VERSION + 1))
def test_every_project_format_opens_whole_and_predicts_the_same(version):
    recorded = json.loads((FIXTURES / f"format-{version}.json").read_text("utf-8"))
    opened = project_file.load_project(FIXTURES / f"format-{version}.ldproj")
    assert [opened.table.text(0, column) for column in range(len(opened.table.columns))] == recorded["first_row"]
    assert opened.table.excluded.tolist() == recorded["excluded"] and opened.spec.note == recorded["note"]
    for model in (opened.model(), Analysis(opened.table, opened.spec).model):
        assert answer(model, recorded["patient"]) == pytest.approx(recorded["answer"], abs=1e-7)


def test_a_version_1_lasso_keeps_the_interval_that_its_zeroed_predictors_widen():
    model = model_file.load_model(FIXTURES / "format-1-lasso.ldmodel")
    result = predict_typed(model, ["45", "2", "Female", "No", "mild", "1"])
    assert (model.theta == 0).any() and [result.low, result.high] == pytest.approx([0.046348075, 0.205247974])


@quick
@given(
    st.lists(st.lists(st.text("0123456789.-<阳a= ", max_size=5), min_size=3, max_size=3), min_size=1, max_size=6),
    st.builds(
        Spec,
        st.builds(
            Workflow,
            st.builds(Recipe, st.integers(1, 6), strength=st.none() | st.floats(0, 1e9), seed=st.integers(0, 2**40)),
            st.builds(CutoffRule, st.sampled_from(["fixed", "sensitivity"]), st.floats(0.001, 0.999)),
            st.builds(Selection, st.sampled_from([(), ("univariable", "backward")])),
            st.builds(Gaps, st.sampled_from(["auto", "drop"])),
        ),
        st.none() | st.builds(Scheme, st.just("folds"), folds=st.integers(2, 20)),
        steps=st.lists(st.tuples(st.text(max_size=4), st.floats(0.1, 100)), max_size=2).map(tuple),
        note=st.text(),
    ),
)
def test_project_round_trip(tmp_path_factory, rows, chosen):
    path, table = tmp_path_factory.getbasetemp() / "round trip.ldproj", blank_table()
    with suppress(Refusal):
        table = paste(table, 0, 0, "\n".join(map("\t".join, rows)))
    project_file.save_project(Project.of(table, chosen).with_copy("第二"), path)
    opened = project_file.load_project(path)
    assert opened.spec == chosen and opened.names == ["Model 1", "第二"]
    assert cells_of(opened.table) == cells_of(table)


def test_a_project_with_a_changed_byte_is_refused_or_unchanged(tmp_path):
    path, original = tmp_path / "changed.ldproj", (FIXTURES / "format-1.ldproj").read_bytes()
    whole, random, opened = project_file.load_project(FIXTURES / "format-1.ldproj"), np.random.default_rng(0), 0
    for place in random.integers(len(original), size=200):
        path.write_bytes(original[:place] + bytes([original[place] ^ 1 << random.integers(8)]) + original[place + 1 :])
        with suppress(Refusal):
            project = project_file.load_project(path)
            assert project.models == whole.models and cells_of(project.table) == cells_of(whole.table)
            opened += 1
    # Only the bytes that nothing reads, such as a member's date, may change unnoticed.
    assert 0 < opened < 50


def test_a_data_file_with_a_changed_byte_is_refused_or_fits(tmp_path):
    rows = "".join(f"{row * 7 % 11}.5,{'ab'[row % 3 == 0]},{row % 2}\n" for row in range(24))
    path, original, random, fitted = (
        tmp_path / "changed.csv",
        f"年龄,ward,y\n{rows}".encode(),
        np.random.default_rng(0),
        0,
    )
    for place in random.integers(len(original), size=150):
        replacement = random.choice([b"", b"7", b",", b"\n", b'"', b" ", b"\xff", b"\0"])
        path.write_bytes(original[:place] + bytes(replacement) + original[place + 1 :])
        with suppress(Refusal):
            training = Analysis(read_table(path), Spec()).fit.model.training
            assert training.converged and 22 <= training.rows <= 24
            fitted += 1
    assert 20 < fitted < 150


def test_the_schema_lists_every_saved_field():
    def classes_in(hint):
        if is_dataclass(hint):
            return {hint}.union(*map(classes_in, get_type_hints(hint).values()))
        return set().union(*map(classes_in, get_args(hint)))

    saved = {kind: {field.name for field in fields(kind)} for kind in classes_in(schema.Manifest)}
    assert saved == {kind: set(schema.keys_by_field(kind)) for kind in schema.KEYS}


def test_a_renamed_field_keeps_its_key(monkeypatch):
    inner = make_dataclass("Inner", [("new_name", int)])
    outer = make_dataclass("Outer", [("parts", tuple[inner, ...])])
    monkeypatch.setattr(schema, "KEYS", {inner: "old_name=new_name", outer: "parts"})
    assert schema.to_plain(outer, outer((inner(3),))) == {"parts": [{"old_name": 3}]}
    assert schema.from_plain(outer, {"parts": [{"old_name": 3}]}) == outer((inner(3),))


def test_a_newer_project_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.ldproj", "w") as archive:
        archive.writestr(project_file.MANIFEST, seal(project_file.FORMAT, project_file.VERSION + 1, {}))
    with pytest.raises(Refusal, match="newer version"):
        project_file.load_project(tmp_path / "new.ldproj")

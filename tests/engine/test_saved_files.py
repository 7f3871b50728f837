"""Projects, and the promise that every released format opens in every later release."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analysis import Analysis
from engine.cohort.typed import parse_value
from engine.errors import Refusal
from engine.evaluation.scheme import Scheme
from engine.model.prediction import predict
from engine.project import Project
from engine.reading.opening import blank_table, read_table
from engine.saving import model_file, project_file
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


def answer(model, patient):
    result = predict(model, [parse_value(variable, patient[variable.name]) for variable in model.variables])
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
    for model in (opened.model(), Analysis(opened.table, opened.spec).fit.model):
        assert answer(model, recorded["patient"]) == pytest.approx(recorded["answer"], abs=1e-7)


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
    cells = [
        [[each.text(row, column) for column in range(3)] for row in range(len(each))] for each in (table, opened.table)
    ]
    assert cells[0] == cells[1]


def mutated(content, changes):
    content = bytearray(content)
    for place, replacement in changes:
        start = int(place * len(content))
        content[start : start + 1] = replacement
    return bytes(content)


mutations = st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=2)), min_size=1, max_size=3)


@quick
@given(mutations)
def test_a_mutated_project_is_refused_or_unchanged(tmp_path_factory, changes):
    path, original = tmp_path_factory.getbasetemp() / "mutated.ldproj", FIXTURES / "format-1.ldproj"
    path.write_bytes(mutated(original.read_bytes(), changes))
    with suppress(Refusal):
        opened, whole = project_file.load_project(path), project_file.load_project(original)
        assert opened.models == whole.models
        assert all(opened.table.text(row, 2) == whole.table.text(row, 2) for row in range(len(whole.table)))


@quick
@given(mutations)
def test_a_mutated_data_file_is_refused_or_fits(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "mutated.csv"
    rows = "".join(f"{row * 7 % 11}.5,{'ab'[row % 3 == 0]},{row % 2}\n" for row in range(24))
    path.write_bytes(mutated(f"年龄,ward,y\n{rows}".encode(), changes))
    with suppress(Refusal):
        assert Analysis(read_table(path), Spec()).fit.model.training.converged


def test_a_newer_project_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.ldproj", "w") as archive:
        archive.writestr(project_file.MANIFEST, seal(project_file.FORMAT, project_file.VERSION + 1, {}))
    with pytest.raises(Refusal, match="newer version"):
        project_file.load_project(tmp_path / "new.ldproj")

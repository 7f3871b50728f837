import io
import json
from collections import Counter
from contextlib import suppress
from dataclasses import fields, replace
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.opening import table_from_text
from engine.table import edits
from engine.table.cells import Coded
from engine.table.column import Column
from engine.table.questions import open_questions
from engine.table.storage import read_from, write_into
from engine.table.table import Table

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
TABLE = table_from_text("name,x,g,y\nAda,1,a,0\nBo,<2,b,1\nCy,3,a,1\n")
cell = st.one_of(st.text(max_size=5), st.floats().map(repr), st.sampled_from(["", "NA", "007", "<1", "1,5"]))


def members(table):
    with ZipFile(io.BytesIO(), "w") as archive:
        write_into(archive, table)
        return {name: archive.read(name) for name in archive.namelist()}


def opened(contents, version=2):
    with ZipFile(io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
        return read_from(archive, version)


@st.composite
def tables(draw):
    size = draw(st.integers(0, 6))
    columns = []
    for name in draw(st.lists(st.text(max_size=4), min_size=1, max_size=4, unique=True)):
        cells = Coded.of(draw(st.lists(cell, min_size=size, max_size=size)), draw(st.sampled_from([None, ".", ","])))
        column = Column(name, cells.as_numbers if draw(st.booleans()) else cells, label=draw(cell))
        kind, censored = draw(st.sampled_from(["number", "category"])), draw(st.sampled_from([None, "half"]))
        columns.append(replace(column, kind=kind, censored=censored, missing=tuple(draw(st.lists(cell, max_size=2)))))
    table = Table(tuple(columns), TABLE.source, order=(columns[-1].name,))
    if size:
        row = st.integers(0, size - 1)
        table = edits.exclude_rows(edits.set_cell(table, draw(row), 0, draw(cell)), draw(st.lists(row)))
    return table


@seeded
@given(tables())
def test_round_trip(table):
    again = opened(members(table))
    assert (again.source, again.order, again.excluded.tolist()) == (table.source, table.order, table.excluded.tolist())
    for before, after in zip(table.columns, again.columns, strict=True):
        assert after.cells.all_texts() == before.cells.all_texts() and after.levels.names == before.levels.names
        np.testing.assert_array_equal(after.measurements.values, before.measurements.values)
        for name in {field.name for field in fields(Column)} - {"cells"}:
            assert getattr(after, name) == getattr(before, name)


def test_a_mutated_archive_is_refused_or_whole():
    random, endings = np.random.default_rng(0), Counter()
    for _trial in range(400):
        contents = members(TABLE)
        name = random.choice(sorted(contents))
        place = len(contents[name]) - int(random.integers(min(len(contents[name]), random.choice([24, 9999])) + 1))
        contents[name] = (
            contents[name][:place] + random.bytes(random.choice([0, 1, 1, 2])) + contents[name][place + 1 :]
        )
        try:
            table = opened(contents)
        except Refusal:
            endings["refused"] += 1
            continue
        endings["whole"] += 1
        assert [len(column.cells.all_texts()) for column in table.columns] == [3] * 4
        with suppress(Refusal):
            build_cohort(table)
    assert min(endings["refused"], endings["whole"]) >= 20


@pytest.mark.parametrize("compression", [ZIP_STORED, ZIP_DEFLATED])
def test_whatever_is_saved_opens(monkeypatch, compression):
    table = table_from_text("x,y\n" + "1.5,0\n2.5,1\n" * 2000)
    saved = []
    for limit in range(60_000, 70_000, 500):  # its numbers alone take 64,000 bytes
        monkeypatch.setattr("engine.table.table.MAX_BYTES", limit)
        stream = io.BytesIO()
        try:
            with ZipFile(stream, "w", compression) as archive:
                write_into(archive, table)
        except Refusal:
            continue
        saved.append(len(read_from(ZipFile(stream))))
    assert set(saved) == {4000} and (len(saved) == 20) == (compression == ZIP_STORED)


def test_answers_are_saved():
    table = edits.accept(edits.accept(edits.merge_levels(TABLE, 2, [("b", "a")]), "zeros", 1), "rows")
    again = opened(members(edits.set_cell(table, 0, 0, "\ud83d")))
    assert (again.accepted, again.columns[1].accepted, again.columns[2].levels.names) == (("rows",), ("zeros",), ("a",))


def test_version_1_keeps_its_model_and_asks_nothing():
    rows = [
        f"{row // 2},{999 if row == 3 else row % 9},{('None', 'mild')[row % 3 > 0]},{row % 2}\n" for row in range(30)
    ]
    table = table_from_text("patient_id,x,pain,survived\n" + "".join(rows * 2))
    contents = members(table)
    settings = json.loads(contents["table/table.json"])
    for stored in (settings, *settings["columns"]):
        for name in ("rules", "one_row", "accepted", "formula", "merged", "level_order"):
            stored.pop(name, None)
    settings["columns"][0]["role"] = "kept"
    cohort = build_cohort(opened(contents | {"table/table.json": json.dumps(settings)}, version=1))
    assert (len(cohort), cohort.variables[1].levels, cohort.outcome.positive) == (60, ("mild", "None"), ("1",))
    assert not cohort.clustered and len(open_questions(table)) == 3


def test_an_array_of_objects_is_refused():
    stream = io.BytesIO()
    np.save(stream, np.array([1, 2, None]))
    with pytest.raises(Refusal, match="damaged"):
        opened(members(TABLE) | {"table/1/values.npy": stream.getvalue()})


def test_a_deleted_patient_is_not_saved():
    assert b"Ada" in b"".join(members(TABLE).values())
    assert b"Ada" not in b"".join(members(edits.delete_rows(TABLE, [0])).values())

import io
from contextlib import suppress
from dataclasses import fields, replace
from zipfile import ZipFile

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
from engine.table.storage import read_from, write_into
from engine.table.table import Table

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
TABLE = table_from_text("name,x,g,y\nAda,1,a,0\nBo,<2,b,1\nCy,3,a,1\n")
cell = st.one_of(st.text(max_size=5), st.floats().map(repr), st.sampled_from(["", "NA", "007", "<1", "1,5"]))


def members(table):
    with ZipFile(io.BytesIO(), "w") as archive:
        write_into(archive, table)
        return {name: archive.read(name) for name in archive.namelist()}


def opened(contents):
    with ZipFile(io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
        return read_from(archive)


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


@settings(seeded, max_examples=300)
@given(st.data())
def test_a_mutated_archive_is_refused_or_whole(data):
    contents = members(TABLE)
    name = data.draw(st.sampled_from(sorted(contents)))
    place = data.draw(st.integers(0, len(contents[name])))
    contents[name] = contents[name][:place] + data.draw(st.binary(max_size=2)) + contents[name][place + 1 :]
    with suppress(Refusal):
        table = opened(contents)
        assert [len(column.cells.all_texts()) for column in table.columns] == [3] * 4
        build_cohort(table)


def test_an_array_of_objects_is_refused():
    stream = io.BytesIO()
    np.save(stream, np.array([1, 2, None]))
    with pytest.raises(Refusal, match="damaged"):
        opened(members(TABLE) | {"table/1/values.npy": stream.getvalue()})


def test_a_deleted_patient_is_not_saved():
    assert b"Ada" in b"".join(members(TABLE).values())
    assert b"Ada" not in b"".join(members(edits.delete_rows(TABLE, [0])).values())

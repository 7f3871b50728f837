import csv

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from engine.errors import Refusal
from engine.reading.opening import blank_table
from engine.table.edits import add_rows
from engine.table.export import write_table

TEXT = "id,=1+1,note\n007,1.50,=1+1\n008,-2,-2-3\n009,NA,+\n"
EXTRA = {"probability": np.array([0.25, np.nan, 1e-9]), "note": ["", "@x", "患病"]}


def test_csv(read, tmp_path):
    write_table(read(TEXT, as_typed=True), tmp_path / "out.csv", EXTRA)
    assert list(csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines())) == [
        ["\ufeffid", "'=1+1", "note (2)", "probability", "note"],
        ["007", "1.50", "'=1+1", "0.25", ""],
        ["008", "-2", "'-2-3", "", "'@x"],
        ["009", "NA", "+", "1e-09", "患病"],
    ]


def test_xlsx(read, tmp_path):
    write_table(read(TEXT, as_typed=True), tmp_path / "out.xlsx", EXTRA)
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [
        ["id", "=1+1", "note (2)", "probability", "note"],
        ["007", 1.5, "=1+1", 0.25, ""],
        ["008", -2, "-2-3", "", "@x"],
        ["009", "NA", "+", 1e-9, "患病"],
    ]


@pytest.mark.parametrize(("name", "cause"), [("out.xlsx", "1,048,575"), ("out.pdf", r"\.csv or \.xlsx")])
def test_a_refusal_writes_nothing(tmp_path, name, cause):
    with pytest.raises(Refusal, match=cause):
        write_table(add_rows(blank_table(), 1_048_576), tmp_path / name)
    assert not list(tmp_path.iterdir())

import csv
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from engine import ROOT
from engine.errors import Refusal
from engine.reading.opening import blank_table, read_table
from engine.table.edits import add_rows
from engine.table.export import write_table
from engine.table.workbook_writing import write_workbook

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


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_export_reads_back(read, texts, tmp_path, name):
    words = ["+ve", "-ve", "=A1", "<b> & c", 'a "b", c', "_x0041_", "bell\a", "'tis"] * 1500  # several batches
    table = read(
        "+/- test,x\n" + "".join(f'"{word.replace(chr(34), chr(34) * 2)}",{row}.25\n' for row, word in enumerate(words))
    )
    write_table(table, tmp_path / name)
    again = read_table(tmp_path / name)
    assert again.columns[0].name == "+/- test" and again.columns[0].cells.all_texts() == words
    assert texts(again) == texts(table)


def test_openpyxl_sees_the_same_workbook(read, tmp_path):
    write_table(read(TEXT, as_typed=True), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet.dimensions, sheet.freeze_panes, sheet["A1"].font.bold) == ("A1:C4", "A2", True)
    assert (sheet["B2"].value, sheet["B2"].number_format, sheet["C2"].data_type) == (1.5, "0.00", "s")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_killed_export_leaves_no_file_anywhere(tmp_path, name):
    script = """
import os, sys, pathlib
from engine.progress import listening
from engine.reading.opening import table_from_text
from engine.table.export import write_table
table = table_from_text("x,y\\n" + "1.5,0\\n2.5,1\\n" * 20_000)
with listening(lambda share: share and share > 0.5 and os.kill(os.getpid(), 9)):
    write_table(table, pathlib.Path(sys.argv[1]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / name], cwd=ROOT, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    assert done.returncode == -9 and not list(tmp_path.iterdir())


def test_one_odd_cell_among_plain_numbers_is_still_written_as_it_was(tmp_path):
    odd = ["-2.5e-07", "007", "1.50", "1234567890123456", "1\x002"]
    with (tmp_path / "out.xlsx").open("wb") as stream:
        write_workbook(stream, list("abcde"), [[["3.5", "", text] for text in odd]], 3)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [[cell.value for cell in sheet[row]] for row in (2, 3, 4)] == [
        [3.5] * 5,
        [None] * 5,
        [-2.5e-07, "007", 1.5, "1234567890123456", "1_x0000_2"],
    ]
    assert sheet["C4"].number_format == "0.00"

"""Files that are easily misread or wrongly refused."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine import i18n
from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.reading.frames import table_from_frame
from engine.reading.opening import ReadOptions, read_table
from engine.table.missing import is_declared_missing
from engine.table.notes import table_notes
from engine.table.questions import open_questions

BODY = "".join(f"{40 + row},{row % 7}.5,{row % 2}\n" for row in range(12))
FRAME = pd.DataFrame({"x": np.arange(40) % 13 + 0.5, "code": np.arange(40) % 3 + 1, "y": np.arange(40) % 2})


@pytest.fixture
def speak():
    yield i18n.set_language
    i18n.set_language("en")


@pytest.mark.parametrize("units", ["-,-,-", "—,mmol/L,—", "--,/,", "years,-,-"])
def test_a_row_of_units_is_no_patient(read, units):
    assert len(read(f"age,urea,y\n{units}\n{BODY}")) == 12


def test_skipped_footers_are_noted(read):
    ((code, message),) = table_notes(read(f"age,urea,y\n{BODY}Mean,3.1,0.5\nChecked by: QC,,\n"))
    assert code == "rows_not_read" and message.startswith("2 rows")


@pytest.mark.parametrize(
    "start", ["<div>\n<table>", "MIME-Version: 1.0\nContent-Type: multipart/related\n", "Ward 3\n<br><TABLE border=1>"]
)
def test_a_web_page_is_called_one(read, start):
    with pytest.raises(Refusal, match=r"web page.*\.xlsx"):
        read(start + "\n<tr><td>1</td></tr>\n" * 5)


@pytest.mark.parametrize(
    ("language", "codec", "header"),
    [
        ("zh_CN", "gbk", "Cr μmol↑,β≤,y"),
        ("zh_TW", "big5", "Cr μmol↑,β≦,y"),
        ("zh_CN", "big5", "年齡,血壓,y"),
        ("zh_TW", "gbk", "年龄,血压,y"),
    ],
)
def test_the_language_settles_only_an_unclear_encoding(read, speak, language, codec, header):
    speak(language)
    assert [column.name for column in read(f"{header}\n{BODY}", codec).columns] == header.split(",")


def test_old_stata_files_are_in_the_users_encoding(tmp_path, speak):
    path = tmp_path / "a.dta"
    FRAME.to_stata(path, write_index=False, version=117, variable_labels={"x": "血糖".encode("gbk").decode("latin-1")})
    assert read_table(path).source.options.encoding == "cp1252"  # so the window offers to change it
    assert read_table(path, ReadOptions("gb18030")).columns[0].label == "血糖"
    speak("zh_CN")
    assert read_table(path).columns[0].label == "血糖"
    FRAME.to_stata(path, write_index=False, version=118, variable_labels={"x": "血糖"})
    assert read_table(path).columns[0].label == "血糖"


def test_one_unreadable_date_column_spoils_nothing_else(tmp_path):
    frame = pd.concat([pd.DataFrame({"seen": [13e9] * 40, "odd": [9e15] * 40}), FRAME], axis=1)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_format={"seen": "DATE11", "odd": "DATE11"})
    table = read_table(tmp_path / "a.sav")
    assert [column.aside for column in table.columns[:2]] == ["date", "date"] and table.text(0, 0) == "1994-09-26"
    assert len(build_cohort(table)) == 40


def test_what_spss_declares_is_followed(tmp_path):
    pyreadstat.write_sav(
        FRAME,
        tmp_path / "a.sav",
        variable_measure={"code": "nominal"},
        missing_ranges={"x": [{"lo": 900, "hi": 999}]},
    )
    table = read_table(tmp_path / "a.sav")
    measured, coded = build_cohort(table).variables
    assert coded.levels == ("1", "2", "3") and is_declared_missing("997", measured.missing)
    assert not table_notes(table)


def test_a_value_labelled_as_not_measured_is_asked_about(tmp_path):
    pyreadstat.write_sav(FRAME, tmp_path / "a.sav", variable_value_labels={"x": {12.5: "Not measured"}})
    table = read_table(tmp_path / "a.sav")
    (question,) = open_questions(table)
    assert len(build_cohort(question.answers[0].effect(table))) == 37


@pytest.mark.parametrize("columns", [["x"], ["x", "flag", "group", "whole"]])
def test_later_changes_to_a_frame_change_nothing(columns):
    frame = FRAME.assign(flag=FRAME.y > 0, group=pd.Categorical(FRAME.code), whole=FRAME.x.astype("Float64"))[columns]
    frame = frame.copy()
    table = table_from_frame(frame)
    before = [column.cells.all_texts() for column in table.columns]
    for position in range(len(columns)):
        frame.iloc[0, position] = frame.iloc[1, position]
    assert [column.cells.all_texts() for column in table.columns] == before

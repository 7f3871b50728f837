import hashlib
import io
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from engine.cohort.building import build_cohort
from engine.errors import Refusal
from engine.progress import Cancelled, listening
from engine.reading import delimited
from engine.reading.examples import EXAMPLES
from engine.reading.opening import ReadOptions, read_table, table_from_text
from engine.table.choices import Choices, choose
from engine.table.questions import is_plain, open_questions

ROWS = [line.split(",") for line in EXAMPLES[0].path.read_text().split()]
NUMBERS = np.array(ROWS, float)


def lines(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in rows)


def assert_is_the_example(table):
    cohort = build_cohort(table)
    np.testing.assert_array_equal(np.column_stack([*cohort.columns, cohort.diseased]), NUMBERS)


LAYOUTS = {
    "bare": lines(),
    "carriage returns": "a,b,y\r" + lines(end="\r"),
    "spaces": "  " + lines("   ", " \n  "),
    "spaces and tabs": "a b y\n" + lines(" \t").replace("0 \t", "0 "),
    "aligned names with spaces": "Exam one   Exam two   Has disease\n" + lines("    "),
    "full-width commas": lines("，"),
    "decimal commas": lines(";").replace(".", ","),
    "decimal commas and spaces": lines(" ").replace(".", ","),
    "quoted decimal commas": '"' + lines('"|"', '"\n"').replace(".", ",").replace("|", ",")[:-1],
    "title": "Screening, 2026\nExported:,2026\n\na,b,y\n" + lines(end="\n\n") + ",,\n",
    "title and no header": "Screening 2026\n" + lines(),
    "separator line": "sep=;\na;b;y\n" + lines(";"),
    "empty columns": lines(",,", ",\n"),
    "numeric names": "2019,2020,y\n" + lines(),
    "row names from R": "a b y\n" + lines(" ", rows=[[f'"{i}"', *row] for i, row in enumerate(ROWS, 1)]),
    "index from pandas": ",a,b,y\n" + lines(rows=[[str(i), *row] for i, row in enumerate(ROWS)]),
    "units under the names": "a,b,y\n(mg),(mg),\n" + lines(),
    "footnote": "a,b,y\n" + lines() + "Source: the clinic\n",
    "units and ranges under the names": "a,b,y\nmmol/L,10^9/L,0/1\n3.9-6.1,4-10,\n" + lines(),
    "a rule under the names": "a|b|y\n---|---|---\n" + lines("|"),
    "names on two rows": "Exams,,Disease\nfirst,second,\n" + lines(),
    "details that look like a patient": "160,2,1\na,b,y\n" + lines(),
    "totals": "a,b,y\n" + lines() + "Total,9876.5,80\nMean,61.7,0.5\nChecked by: A,,\n",
    "subtotals": "a,b,y\n" + lines(rows=ROWS[:2]) + "小计,120,1\n" + lines(rows=ROWS[2:]),
    "kept as text for Excel": "a,b,y\n" + lines(rows=[[f'="{a}"', f"'{b}", y] for a, b, y in ROWS]),
    "padded with tabs": "a,b,y\n" + lines("\t,"),
    "spaces after quotes": '"a" ,"b" ,"y" \n' + lines(),
    "laboratory flags": "a,b,y\n" + lines(rows=[[f"{a}↑", f"{b} ↓", y] for a, b, y in ROWS]),
    "joined files": "\ufeffa,b,y\n" + lines(rows=ROWS[:50]) + "\ufeffa,b,y\n" + lines(rows=ROWS[50:]),
    "named rows from R": "a b y\n" + lines(" ", rows=[[f'"p{i}"', *row] for i, row in enumerate(ROWS)]),
    "repeated header": "a,b,y\n" + lines(rows=ROWS[:50]) + "a,b,y\n" + lines(rows=ROWS[50:]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, layout):
    assert_is_the_example(read(LAYOUTS[layout]))


@pytest.mark.parametrize(
    ("header", "codec"),
    [("体检1,体检2,患病", "gbk"), ("體檢1,體檢2,患病", "big5"), ("体检1,体检2,患病", "utf-16"), ("a,b,y", "utf-16-le"),
     ("体检1,体检2,患病", "utf-8-sig"), ("Größe,Blutdruck,Störung", "cp1252")],
)  # fmt: skip
def test_encodings(read, header, codec):
    table = read(f"{header}\r\n" + lines(end="\r\n"), codec)
    assert [column.name for column in table.columns] == header.split(",")
    assert table.source.sha256 == hashlib.sha256((f"{header}\r\n" + lines(end="\r\n")).encode(codec)).hexdigest()
    assert_is_the_example(table)


@pytest.mark.parametrize(
    ("labels", "codec"),
    [("阴性 阳性", "gbk"), ("否 是", "gbk"), ("陰性 陽性", "big5"), ("否 是", "big5"), ("否 是", "utf-16")],
)
def test_chinese_in_the_body_alone(read, labels, codec):
    assert_is_the_example(read(lines(rows=[[a, b, labels.split()[int(y)]] for a, b, y in ROWS]), codec))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_options_as_understood_read_the_same_again(read, texts, layout):
    table = read(LAYOUTS[layout])
    assert texts(read(LAYOUTS[layout], **vars(table.source.options))) == texts(table)


def test_names(read):
    assert [column.name for column in read(lines()).columns] == ["Exam 1", "Exam 2", "Disease"]
    assert [column.name for column in read("a,,a,y\n1,2,3,0\n4,5,6,1").columns] == ["a", "Column 2", "a (2)", "y"]
    assert is_plain(read(lines())) and not is_plain(read(LAYOUTS["title"]))


def test_names_on_two_rows_take_their_group_where_they_repeat(read):
    table = read("id,Before,,After,,y\n,sbp,dbp,sbp,pulse,\n" + "1,120,80,130,70,0\n2,125,85,135,75,1\n")
    assert [column.name for column in table.columns] == ["id", "Before sbp", "dbp", "After sbp", "pulse", "y"]


@pytest.mark.parametrize("last", ["Max,60,1", "Max,60,1\nNote: fasting,,", "Dr: Li,60,1"])
def test_a_last_patient_is_not_taken_for_a_footer(read, last):
    assert len(read("name,a,y\n" + "".join(f"Name{i},{a},{y}\n" for i, (a, _b, y) in enumerate(ROWS)) + last)) == 161


def test_a_category_is_not_taken_for_a_total(read):
    assert len(read("operation,a,y\n" + "Partial,50,0\nSubtotal,55,1\n" * 20 + "Total,60,1")) == 41


@pytest.mark.parametrize("first", ["6O.5,50,0", "<0.01,<2,0", "?,?,1", "about 60,50,1", "61,,"])
def test_a_faulty_first_row_is_not_taken_for_a_header(read, first):
    assert len(read(f"{first}\n" + lines())) == len(ROWS) + 1


def test_a_table_of_words_alone(read):
    body = "male,yes\nfemale,no\nmale,no\nfemale,yes\n"
    assert len(read(body)) == len(read("sex,ill\n" + body)) == 4


def test_an_ambiguous_mark_is_settled_by_the_file_or_asked(read):
    def first_value(text, **options):
        return build_cohort(read(text, **options)).columns[0][0]

    assert first_value("a;b;y\n1,234;0,5;0\n2,345;1,5;1") == 1.234
    assert first_value("a;b;y\n1,234;0.5;0\n2,345;1.5;1") == 1234
    assert first_value("a;b;y\n1.234;0,5;0\n987;1,5;1") == 1234
    assert first_value("a;y\n1,234;0\n2,345;1", decimal=",") == 1.234
    for text in ("a;y\n1,234;0\n2,345;1", "a;y\n1.234;0\n987;1"):
        with pytest.raises(Refusal, match=r"1.234.*thousands"):
            first_value(text)


def test_ids_keep_their_text_and_typed_cells_their_spelling(read, texts):
    text = "id,card,x,y\n007,110101199003071234,1.50,0\n008,110101199003071235,NA,1\n"
    assert texts(read(text))[0] == ["007", "110101199003071234", "1.5", "0"]
    assert texts(read(text, as_typed=True)) == [line.split(",") for line in text.split()[1:]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no data"), ("a,b,y\n", "no patients"), ("\0\1\2\3" * 99, "not a text"), (lines() + "1,2,3,4\n", "Row 161"),
     (lines(" ") + "1 1\n", "Row 161"), ('a,b,y\n1,"2,0\n' + lines(), "quotation"),
     ("a,b,y\n" + lines().replace(".", ","), "3 column names"), ("1," * 2001, "2,000 columns"),
     ("1\n" * 5_002_000, "5,000,000 rows"), ("PK\3\4 broken", "workbook"),
     ("<html><table><tr><td>1</td></tr></table>", "web page")],
    ids=lambda value: value[:12].encode().hex(),
)  # fmt: skip
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def test_an_absent_file_and_a_wrong_encoding(read, tmp_path):
    with pytest.raises(Refusal, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(Refusal, match="UTF-8"):
        read("体检,患病\n1,0", "gbk", encoding="utf-8")


def test_a_pasted_range():
    assert_is_the_example(table_from_text("a\tb\ty\r\n" + lines("\t", "\r\n")))


@pytest.fixture
def large(monkeypatch):
    """Rows enough for the fast reader, in small blocks."""
    monkeypatch.setattr(delimited, "_FIRST_BLOCK", 4000)
    monkeypatch.setattr(delimited, "_BLOCK", 50_000)
    return "id,x,note,y\n" + "".join(f"{i + 1},{i % 977 / 8},{'ab'[i % 2]},{i % 3 % 2}\n" for i in range(13_000)) * 2


@pytest.mark.parametrize("as_typed", [False, True])
@pytest.mark.parametrize(
    "late",
    ["007,1.50,a,1", "123456789012345678,inf,a,1", "5,<0.01,未查,0", '5,"1,234.5","two\nlines",1', "5,True,None,NA",
     "5,未查,a,0", "5, 1.50,a,0", f"5,1.{'0' * 40},a,0"],
)  # fmt: skip
def test_the_fast_reader_agrees_with_the_plain_one(read, texts, large, late, as_typed):
    table = read(f"{large}{late}\n", as_typed=as_typed)
    plain = read("".join(large.splitlines(keepends=True)[:100]) + late, as_typed=as_typed)
    assert len(table) == 26_001
    assert [table.text(26_000, column) for column in range(4)] == texts(plain)[-1]
    np.testing.assert_array_equal(table.columns[1].measurements.values[:-1], pd.read_csv(io.StringIO(large))["x"])


def test_a_large_file_with_irregular_rows(read, large):
    assert len(read(large + ",,,\n" + large)) == 52_000
    with pytest.raises(Refusal, match="Row 26001 has 5"):
        read(large + "1,2,5,a,1\n")


def test_stray_quotation_marks_swallow_no_rows_of_a_large_file(read, large):
    with pytest.raises(Refusal, match="quotation"):
        read(large + '1,2,"a,1\n3,4,a,0\n5,6,"b,1\n')


def test_a_late_doubtful_number_is_asked_about(read, large):
    with pytest.raises(Refusal, match=r"1\.234"):
        build_cohort(read("a\tb\ty\n" + "987\t5\t0\n650\t7\t1\n" * 20_000 + "1.234\t6\t1\n"))


def test_reading_can_be_cancelled(read, large):
    def cancel(fraction):
        if fraction:
            raise Cancelled

    with listening(cancel), pytest.raises(Cancelled):
        read(large)


def test_a_workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["About", "this file"])
        sheet = book.add_worksheet("Patients")
        sheet.write(1, 1, "Screening")
        sheet.write_row(3, 1, ["seen", "a", "b", "y"])
        for row, (a, b, y) in enumerate(ROWS, 4):
            sheet.write_row(row, 1, [date(2026, 1, row % 28 + 1), float(a), b, y == "1"])
    table = read_table(path)
    assert_is_the_example(table)
    assert (table.source.sheets, table.text(0, 0)) == (("Notes", "Patients"), "2026-01-05")
    assert len(read_table(path, ReadOptions(sheet="notes"))) == 1
    with pytest.raises(Refusal, match="Notes, Patients"):
        read_table(path, ReadOptions(sheet="Other"))


def test_a_cell_merged_over_rows_belongs_to_each(tmp_path, texts):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["a", "b", "y"])
        for row, (a, b, _y) in enumerate(ROWS[:4], 3):
            sheet.write_row(row, 1, [float(a), float(b)])
        sheet.merge_range(3, 3, 4, 3, "yes")
        sheet.merge_range(5, 3, 6, 3, "no")
    assert [row[-1] for row in texts(read_table(tmp_path / "book.xlsx"))] == ["yes", "yes", "no", "no"]


@pytest.mark.parametrize("name", ["two-exams.xls", "two-exams.ods"])
def test_other_workbooks(name):
    assert_is_the_example(read_table(Path(__file__).parents[2] / "fixtures" / name))


def test_numbers_typed_as_text_beside_a_workbooks_own(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["a", "b", "y"], ["1.234", "0,5", 0], [987, 1.234, 1]]):
            sheet.write_row(row, 0, cells)
    columns = build_cohort(read_table(tmp_path / "book.xlsx")).columns
    assert [column.tolist() for column in columns] == [[1234, 987], [0.5, 1.234]]


def test_text_named_like_a_workbook(tmp_path):
    (tmp_path / "export.xls").write_text(lines("\t"))
    assert_is_the_example(read_table(tmp_path / "export.xls"))


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"age": [50, 999, 61, 70, 44], "race": [2, 1, 1, 9, 2], "low": [0, 1, 1, 0, 0]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"age": "Age of mother"},
        variable_value_labels={"race": {1: "White", 2: "Black", 9: "Refused"}, "low": {0: "Normal weight", 1: "Light"}},
        missing_ranges={"age": [{"lo": 900, "hi": 1000}], "race": [9]},
    )
    table = read_table(tmp_path / "a.sav")
    cohort = build_cohort(table)
    assert cohort.rows.tolist() == [0, 2, 4] and cohort.outcome.positive == ("Light",)
    assert [(each.title, each.levels) for each in cohort.variables] == [
        ("Age of mother", ()),
        ("race", ("White", "Black")),
    ]
    assert build_cohort(choose(table, Choices(positive=["0"]))).outcome.positive == ("Normal weight",)


@pytest.mark.parametrize(("name", "write"), [("a.dta", pyreadstat.write_dta), ("a.xpt", pyreadstat.write_xport)])
def test_stata_and_sas(tmp_path, name, write):
    write(pd.DataFrame(NUMBERS, columns=["a", "b", "y"]), tmp_path / name)
    assert_is_the_example(read_table(tmp_path / name))
    (tmp_path / name).write_bytes(b"damaged" * 99)
    with pytest.raises(Refusal, match=name):
        read_table(tmp_path / name)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.path.name)
def test_every_example_opens_with_no_question(example):
    table = read_table(example.path)
    cohort = build_cohort(table)
    assert not open_questions(table) and 0.25 < cohort.events / len(cohort) < 0.6

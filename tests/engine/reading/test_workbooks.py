import zipfile

import pytest
import xlsxwriter

from engine.errors import Refusal
from engine.reading.opening import ReadOptions, read_table
from engine.table.asking import Reading
from engine.table.notes import table_notes
from engine.table.questions import open_questions

HEADER = ["age", "urea", "pulse", "died"]
ROWS = [[40 + row * 7 % 31, 3 + row * 5 % 17 / 4, 60 + row * 11 % 37, row % 3 % 2] for row in range(30)]


@pytest.fixture
def workbook(tmp_path):
    def write(sheets, adjust=lambda book, sheet: None):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number + 1, 1, row)
            adjust(book, sheet)
        return tmp_path / "book.xlsx"

    return write


@pytest.fixture
def ods(tmp_path):
    def write(body):
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
        )
        with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
                f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
            )
        return tmp_path / "book.ods"

    return write


def ods_row(values, attributes="", skipped=0):
    gap = f'<table:table-cell table:number-columns-repeated="{skipped}"/>' if skipped else ""
    cells = "".join(f'<table:table-cell office:value-type="float" office:value="{value}"/>' for value in values)
    return f"<table:table-row {attributes}>{gap}{cells}</table:table-row>"


def test_hidden_rows_are_asked_about_and_hidden_columns_set_aside(workbook):
    def hide(book, sheet):
        for row in (2, 5, 200):  # the last is empty
            sheet.set_row(row, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})

    path = workbook({"data": [HEADER, *ROWS]}, hide)
    table = read_table(path)
    (question,) = open_questions(table)
    assert question.message.startswith("2 rows") and table.predictors == [0, 2]
    assert not open_questions(question.answers[0].effect(table))
    assert len(read_table(path, ReadOptions(hidden="use"))) == 30
    visible = read_table(path, ReadOptions(hidden="skip"))
    assert visible.columns[0].cells.values.tolist() == [row[0] for row in ROWS[1:3] + ROWS[4:]]
    assert not open_questions(visible) and "2 hidden rows were skipped." in dict(table_notes(visible)).values()


def test_hidden_rows_in_ods(ods):
    path = ods("".join(ods_row(row, 'table:visibility="filter"' * (row is ROWS[3])) for row in ROWS))
    assert open_questions(read_table(path))[0].topic == "hidden"
    assert read_table(path, ReadOptions(hidden="skip")).columns[0].cells.values[3] == ROWS[4][0]


def test_a_second_sheet_of_patients_is_asked_about(workbook):
    path = workbook({"spring": [HEADER, *ROWS], "autumn": [HEADER, *ROWS[:8]]})
    (question,) = open_questions(read_table(path))
    assert question.answers[1].effect == Reading("sheet", "autumn")
    assert not open_questions(question.answers[0].effect(read_table(path)))
    assert not open_questions(read_table(path, ReadOptions(sheet="spring")))


def test_a_codebook_is_passed_over(workbook):
    codebook = [["Name", "Meaning"], *([name, "as measured"] for name in HEADER + list("abcdefghijklmnopqrst"))]
    table = read_table(workbook({"Sheet1": codebook, "Sheet2": [HEADER, *ROWS]}))
    assert table.source.options.sheet == "Sheet2" and not open_questions(table)


def test_far_formatting_is_harmless_and_a_far_value_is_named(workbook):
    def write_far(value):
        return lambda book, sheet: sheet.write(1_000_000, 900, value, book.add_format({"bold": True}))

    assert len(read_table(workbook({"data": [HEADER, *ROWS]}, write_far(None)))) == 30
    with pytest.raises(Refusal, match="row 1,000,001 and column 901"):
        read_table(workbook({"data": [HEADER, *ROWS]}, write_far("x")))


def test_an_ods_is_measured_before_it_is_loaded(ods):
    table, blank = "".join(map(ods_row, ROWS)), ods_row([], 'table:number-rows-repeated="900000"', skipped=500)
    assert len(read_table(ods(table + blank))) == 30
    with pytest.raises(Refusal, match="far from its table"):
        read_table(ods(table + blank + ods_row([1], skipped=40)))
    with pytest.raises(Refusal, match="more than 1,048,576 rows"):
        read_table(ods(ods_row([1, 0], 'table:number-rows-repeated="1048577"')))

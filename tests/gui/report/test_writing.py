import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import docx
import openpyxl
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine import ROOT
from engine.errors import Refusal
from engine.i18n import set_language
from gui.report.blocks import Grid, Paragraph
from gui.report.parts import compose
from gui.report.products import Workbook
from gui.report.writing import export_report, write_composed, write_product
from tests.engine.cohorts import clinic
from tests.gui.driving import DATA, answer, give_path, open_trained, settle

AWKWARD = {"age": 'Age<65 & "x"', "marker": "=1+1", "smoker": "吸\x07烟", "stage": "<b>{0}</b>"}
SHOWN = ['Age<65 & "x"', "=1+1", "吸 烟", "<b>{0}</b>"]


def write_report(subject, path):
    write_composed(lambda: compose(subject), path)


@pytest.fixture
def awkward(studied):
    return studied(clinic().rename(columns=AWKWARD), note="For adults.\x00\nNot for screening.")


@pytest.fixture
def parent(qtbot, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    qtbot.addWidget(widget := QWidget())
    widget.show()
    return widget


def test_word_holds_the_content_in_styles(awkward, tmp_path):
    write_report(awkward, path := tmp_path / "报告.docx")
    document, blocks = docx.Document(path), compose(awkward).blocks
    assert [each.text for each in document.paragraphs if each.style.name != "Figure"] == [
        block.lead + block.text for block in blocks if isinstance(block, Paragraph)
    ]
    tables = [tuple(tuple(cell.text for cell in row.cells) for row in table.rows) for table in document.tables]
    grids = [block for block in blocks if isinstance(block, Grid)]
    assert [table[bool(grid.spans) :] for table, grid in zip(tables, grids, strict=True)] == [
        grid.rows for grid in grids
    ]
    assert ("", *["Univariable"] * 5, *["Multivariable"] * 5) in [table[0] for table in tables]
    assert {"p", "n", "B"} <= set(document.element.xpath("//w:r[w:rPr/w:i]/w:t/text()"))
    assert set(SHOWN) <= {row[0] for table in tables for row in table}
    for table in document.tables:
        assert table.style.name == "Three-line Table" and table.rows[0]._tr.xpath(".//w:tblHeader")
    assert document.core_properties.author == document.core_properties.last_modified_by == ""
    with ZipFile(path) as archive:
        figures = [QImage.fromData(archive.read(name)) for name in archive.namelist() if "media/" in name]
    assert len(figures) == 6
    for figure in figures:
        small = figure.scaled(150, 150)
        assert figure.width() >= 1250 and len({small.pixel(x, y) for x in range(150) for y in range(150)}) > 20


@pytest.mark.parametrize(("language", "font"), [("zh_CN", "SimSun"), ("zh_TW", "PMingLiU")])
def test_word_names_a_font_for_the_language(studied, tmp_path, language, font):
    set_language(language)
    write_report(studied(predictors="age"), tmp_path / "report.docx")
    assert set(docx.Document(tmp_path / "report.docx").styles.element.xpath("//w:rFonts/@w:eastAsia")) == {font}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_pdf_holds_the_same_words_on_numbered_pages(awkward, tmp_path):
    write_report(awkward, path := tmp_path / "report.pdf")
    text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, check=True).stdout.decode()
    pages = [page.splitlines() for page in text.split("\f")[:-1]]
    assert [page[-1] for page in pages] == [f"{number} / {len(pages)}" for number in range(1, len(pages) + 1)]
    assert not any(page[-2].startswith("Table ") for page in pages)
    whole = "".join("".join(line for page in pages for line in page[:-1]).split())
    for block in compose(awkward).blocks:
        texts = (
            [cell for row in block.rows for cell in row] if isinstance(block, Grid) else [getattr(block, "text", "")]
        )
        assert [each for each in texts if each.isascii() and "".join(each.split()) not in whole] == []


def test_workbook_has_every_table_and_no_formula(awkward, tmp_path):
    write_product(report := compose(awkward), Workbook(tmp_path / "tables.xlsx"))
    contents, *sheets = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    assert [cell.value for cell in contents["A"][2:]] == [sheet["A1"].value for sheet in sheets]
    numbers = 0
    for sheet, table in zip(sheets, report.tables, strict=True):
        for cells, texts in zip(sheet.iter_rows(min_row=2 + len(table.headings)), table.rows, strict=False):
            for cell, text in zip(cells, texts, strict=True):
                if isinstance(cell.value, int | float):
                    numbers += 1
                    assert format(cell.value, f",.{len(cell.number_format.partition('.')[2])}f") == text.replace(
                        "−", "-"
                    )
                else:
                    assert (cell.value or "") == text and cell.data_type != "f"
    assert numbers > 30


@pytest.mark.parametrize(("name", "cause"), [("report.txt", "docx or .pdf"), ("absent/report.pdf", "Could not write")])
def test_bad_target_is_refused(studied, tmp_path, name, cause):
    with pytest.raises(Refusal, match=cause):
        write_report(studied(), tmp_path / name)
    assert not (tmp_path / name).exists()


def test_command_line_needs_no_display(tmp_path):
    screenless = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    command = [sys.executable, ROOT / "main.py", "report", DATA / "two-exams.txt", "--out", tmp_path / "report.pdf"]
    subprocess.run(command, env=screenless, capture_output=True, check=True)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_window_reports_the_model_as_it_was_when_asked(qtbot, session, parent, tmp_path):
    export_report(parent, session)
    with qtbot.waitSignal(session.tasks.wrote, timeout=60_000):
        give_path(qtbot, tmp_path / "report.docx")
        session.close_document()
    document = docx.Document(tmp_path / "report.docx")
    assert len(document.inline_shapes) == 7 and "160 patients" in document.paragraphs[2].text


def test_cancelling_between_figures_keeps_the_old_file(qtbot, session, parent, tmp_path):
    def cancel_at_a_figure():
        if (shown := session.tasks.shown) and path.name in shown[0]:
            jobs.add(shown[1])
            if len(jobs) == 3:
                path.write_text("old")
                session.tasks.cancel(shown[0])

    path, jobs = tmp_path / "report.docx", set()
    session.tasks.changed.connect(cancel_at_a_figure)
    export_report(parent, session)
    give_path(qtbot, path)
    settle(qtbot, session)
    assert len(jobs) == 3 and path.read_text() == "old"


def test_window_needs_a_model(qtbot, session, parent, tmp_path):
    export_report(parent, session)
    session.close_document()
    give_path(qtbot, tmp_path / "report.docx")
    assert "needs a trained model" in answer(qtbot, "OK")

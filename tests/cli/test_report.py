import json

import openpyxl
import pytest
from PySide6.QtGui import QImage

from cli.app import run
from engine import ROOT

EXAMS = str(ROOT / "data" / "two-exams.txt")


def test_every_product_at_once(qapp, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    products = "--tables t.xlsx --figures f --figure-format svg --r-script r --panels 1,2 --combined c.png"
    choices = "--parts summary,performance,size --without size --figure-width 127 --grey --json"
    assert run(["report", EXAMS, *products.split(), *choices.split()]) == 0
    assert json.loads(capsys.readouterr().out)["parts"] == ["summary", "performance"]
    assert len(openpyxl.load_workbook("t.xlsx").sheetnames) == 3 and len(list(tmp_path.glob("f/*.svg"))) == 3
    assert QImage("c.png").width() == 1500 and QImage("c.png").isGrayscale() and (tmp_path / "r/data.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Say what to write"),
        ("--out r.docx --parts nomograph", "nomogram"),
        ("--out r.docx --figure-width 2", "from 30 to 500"),
        ("--out r.docx --font Nonesuch", "not installed"),
        ("--out r.docx --tables t.csv", ".xlsx"),
        ("--out r.docx --panels 1,2", "go together"),
        ("--out r.docx --panels 1,99 --combined c.png", "numbered from 1"),
        ("--figures same --r-script same", "name of its own"),
    ],
)
def test_a_bad_request_writes_nothing(qapp, tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert run(["report", EXAMS, *arguments.split()]) != 0
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())

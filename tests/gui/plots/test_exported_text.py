"""Text in an exported file can be searched and copied."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from gui.plots.export import as_pdf, as_svg
from gui.report.blocks import Report
from gui.report.pdf import write_pdf

# The last run is of consecutive radicals, which Qt writes as a range.
WORDS = "风险 高血压 人口 日曰月木欠止 fit effect"
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")


def text_of(pdf):
    done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True)
    assert not done.stderr
    return "".join(done.stdout.decode().split())


def labelled(text):
    return lambda plot: plot.x_axis.setLabel(text)


@needs_poppler
def test_a_report_holds_the_characters_written():
    write_pdf(Report(WORDS), {}, stream := io.BytesIO())
    assert text_of(stream.getvalue()).startswith(WORDS.replace(" ", ""))


@needs_poppler
def test_a_figure_holds_the_characters_written():
    assert WORDS.replace(" ", "") in text_of(as_pdf(labelled(WORDS), (500, 300)))


def test_a_control_character_leaves_an_svg_valid():
    drawing = ElementTree.fromstring(as_svg(labelled("Na\x01K\x1b"), (500, 300)))
    assert "NaK" in "".join("".join(drawing.itertext()).split())

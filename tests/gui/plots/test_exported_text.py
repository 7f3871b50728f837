"""Text in an exported file can be searched and copied."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from gui.plots.export import as_pdf, as_svg
from gui.report.blocks import Paragraph, Report
from gui.report.pdf import write_pdf

# The last run is of consecutive radicals, which Qt writes as a range.
WORDS = "风险 高血压 人口 日曰月木欠止"
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")


def text_of(pdf):
    done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True)
    assert not done.stderr
    return "".join(done.stdout.decode().split())

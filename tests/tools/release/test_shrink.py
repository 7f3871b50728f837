import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import PySide6
import pytest

from tools.release import shrink

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("ld"), reason="needs Linux and binutils")


def output_with(library, code):
    """What the code prints with the library in place of the installed one."""
    script = f"{code}\nassert {str(library)!r} in open('/proc/self/maps').read()"
    settings = os.environ | {"LD_PRELOAD": str(library), "PYTHONUTF8": "1"}
    return subprocess.check_output([sys.executable, "-c", script], env=settings, encoding="utf-8").strip()


def test_a_smaller_openblas_still_solves(tmp_path):
    libraries = shutil.copytree(Path(numpy.__file__).parents[1] / "numpy.libs", tmp_path / "libraries")
    (library,) = libraries.glob("*openblas*")
    size = library.stat().st_size
    assert shrink.smaller(library, library).stat().st_size < size
    assert output_with(library, "import numpy; print(numpy.linalg.solve([[2, 0], [1, 4]], [2, 9]))") == "[1. 2.]"


def test_a_smaller_icu_still_sorts_numbers_and_pinyin(tmp_path):
    (source,) = Path(PySide6.__file__).parent.glob("Qt/lib/libicudata.so.*")
    library = shrink.smaller(source, tmp_path / source.name)
    assert library.stat().st_size < source.stat().st_size / 10
    code = """
from PySide6.QtCore import QCollator, QLocale
collator = QCollator(QLocale("zh_CN"))
collator.setNumericMode(True)
print(collator.compare("a2", "a10") < 0, collator.compare("阿", "张") < 0)"""
    assert output_with(library, code) == "True True"

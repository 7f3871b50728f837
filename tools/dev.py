"""Run, test and package LogitDesk. Each command first installs what it needs.

python tools/dev.py start [ARGUMENTS]    the window, or a command of LogitDesk
python tools/dev.py test [ARGUMENTS]     pytest
python tools/dev.py check                ruff, mypy and import-linter
python tools/dev.py bench [ARGUMENTS]    the benchmarks
python tools/dev.py bundle [--help]      dist/LogitDesk/ and this system's packages
"""

import os
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 14):  # noqa: UP036
    sys.exit("LogitDesk needs Python 3.14 or later.")
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tools import ROOT, debian, environment, run
from tools.release import bundle


def python_with(*groups: str) -> Path:
    debian.install(*debian.RUN)
    return environment.prepare(ROOT / ".venv", environment.requirements(*groups))


def start(arguments: list[str]) -> None:
    # In the caller's folder, where the file names among the arguments belong.
    sys.exit(subprocess.call([python_with(), ROOT / "main.py", *arguments]))


def test(arguments: list[str]) -> None:
    debian.install("chromium", "firefox-esr", "poppler-utils", "r-base-core", "r-cran-glmnet")
    run(python_with("test"), "-m", "pytest", *arguments, env={"QT_QPA_PLATFORM": "offscreen", **os.environ})


def check(arguments: list[str]) -> None:
    python = python_with("check")
    run(python, "-m", "ruff", "check", *arguments)
    run(python, "-m", "ruff", "format", "--check", *arguments)
    run(python, "-m", "mypy")
    run(python.parent / "lint-imports")


def bench(arguments: list[str]) -> None:
    run(python_with("test", "bench"), "-m", "benchmarks", *arguments)


COMMANDS = {"start": start, "test": test, "check": check, "bench": bench, "bundle": bundle.main}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    COMMANDS[sys.argv[1]](sys.argv[2:])

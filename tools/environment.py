"""Virtual environments: pyproject.toml says which packages, requirements/pins.txt says which versions."""

import json
import os
import sys
import tomllib
from pathlib import Path

from . import ROOT, run

PINS = ROOT / "requirements" / "pins.txt"


def requirements(*groups: str) -> set[str]:
    """What running needs, plus the named dependency groups."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return set(project["project"]["dependencies"]).union(*(project["dependency-groups"][name] for name in groups))


def prepare(folder: Path, wanted: set[str], pins: Path = PINS) -> Path:
    """Return the environment's interpreter, after adding what it lacks. Changed pins start it afresh."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    record = folder / "installed.json"
    basis = [sys.version, str(folder), pins.read_text(encoding="utf-8")]
    state = json.loads(record.read_text(encoding="utf-8")) if record.exists() and python.exists() else {}
    if state.get("basis") == basis:
        installed = set(state["installed"])
    else:
        run(sys.executable, "-m", "venv", "--clear", folder)
        installed = set()
    if not wanted <= installed:
        run(python, "-m", "pip", "install", "--quiet", "--no-compile", "--constraint", pins, *sorted(wanted))
        # Written last, so that an interrupted install is done again.
        record.write_text(json.dumps({"basis": basis, "installed": sorted(wanted | installed)}), encoding="utf-8")
    return python

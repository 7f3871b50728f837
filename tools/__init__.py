"""Developer tools. `dev.py` and all it imports need only the standard library."""

import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Show a command and run it in the checkout; a failure ends the tool with the command's status."""
    words = [str(word) for word in command]
    print("+", shlex.join(words), flush=True)
    if status := subprocess.call(words, cwd=ROOT, env=env):
        raise SystemExit(status)

"""Windows programs on x86-64 Linux: `python -m tools.release.wine PROGRAM [ARGUMENTS]`, as root, with a display.

Qt needs Wine 10, which Debian 13 has. Its /usr replaces the machine's in a private mount namespace, so the
program sees every other folder where the caller does.
"""

import os
import shutil
import sys
from pathlib import Path

from .. import debian, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "logitdesk"
SYSTEM, PREFIX, PYTHON = CACHE / "debian", CACHE / "prefix", CACHE / "python"
ENTER = 'mount --bind "$0/usr" /usr && exec /usr/lib/wine/wine64 "$@"'
SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No offer to download Mono or Gecko, no entries in the Linux menu, no debugger that waits after a crash.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
}


def command(*program: str | Path) -> list[str]:
    settings = [f"{name}={value}" for name, value in SETTINGS.items()]
    return ["env", *settings, "unshare", "--mount", "sh", "-c", ENTER, str(SYSTEM), *map(str, program)]


def prepare() -> None:
    """Fetch Wine, a Chinese font and a Windows Python, once."""
    if os.geteuid() != 0 or not shutil.which("micromamba"):
        sys.exit("Building under Wine needs root, and micromamba on the PATH.")
    debian.install("debootstrap", "debian-archive-keyring", "nsis", *debian.SCREEN)
    ready = CACHE / "ready"
    if ready.exists():
        return
    for unfinished in (SYSTEM, PREFIX, PYTHON):
        shutil.rmtree(unfinished, ignore_errors=True)
    SYSTEM.mkdir(parents=True)
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "trixie", SYSTEM)
    run("chroot", SYSTEM, "apt-get", "install", "-y", "--no-install-recommends", "wine", "wine64", "fonts-wqy-microhei")
    run("micromamba", "create", "-y", "-p", PYTHON, "-c", "conda-forge", "--platform", "win-64", "python=3.11.16")
    # micromamba lays pip out the Unix way, and Windows cannot tell that lib/ from Python's own Lib/.
    shutil.rmtree(PYTHON / "lib")
    run("xvfb-run", "--auto-servernum", *command("wineboot", "--init"))
    # Windows comes with Microsoft's C runtime; Wine's lacks functions that numpy calls.
    runtime = PREFIX / "drive_c" / "windows" / "system32" / "ucrtbase.dll"
    runtime.unlink()
    shutil.copy(PYTHON / runtime.name, runtime)
    ready.touch()


def run_python(*arguments: str | Path) -> None:
    libraries = f"WINEPATH={PYTHON};{PYTHON / 'Library' / 'bin'}"
    # Windows Python under Wine cannot start with a file as a standard stream, so all three are pipes.
    piped = ("bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat', "-")
    run(*piped, "env", libraries, "xvfb-run", "--auto-servernum", *command(PYTHON / "python.exe", *arguments))


if __name__ == "__main__":
    os.execvp("env", command(*sys.argv[1:]))

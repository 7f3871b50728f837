"""Windows programs on x86-64 Linux: `python -m tools.release.wine PROGRAM [ARGUMENTS]`, as root, with a display.

Qt needs Wine 10, which Debian 13 has. Its /usr replaces the machine's in a private mount namespace, so the
program sees every other folder where the caller does.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from .. import ROOT, debian, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "logitdesk"
SYSTEM, PREFIX, PYTHON, ICU = CACHE / "debian", CACHE / "prefix", CACHE / "python", CACHE / "icu"
SYSTEM32 = PREFIX / "drive_c" / "windows" / "system32"
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
ICU_VERSION = 78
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
    debian.install("debootstrap", "debian-archive-keyring", "binutils-mingw-w64-x86-64", "nsis", *debian.SCREEN)
    ready = CACHE / f"ready-{PYTHON_VERSION}"
    if ready.exists():
        return
    for unfinished in (SYSTEM, PREFIX, PYTHON, ICU):
        shutil.rmtree(unfinished, ignore_errors=True)
    SYSTEM.mkdir(parents=True)
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "trixie", SYSTEM)
    run("chroot", SYSTEM, "apt-get", "install", "-y", "--no-install-recommends", "wine", "wine64", "fonts-wqy-microhei")
    _fetch(f"python={PYTHON_VERSION}", PYTHON)
    run("xvfb-run", "--auto-servernum", *command("wineboot", "--init"))
    # Windows comes with Microsoft's C runtime; Wine's lacks functions that numpy calls.
    runtime = SYSTEM32 / "ucrtbase.dll"
    runtime.unlink()
    shutil.copy(PYTHON / runtime.name, runtime)
    _add_icu()
    # Given a colour profile for the screen, Qt calls a function that Wine lacks.
    (SYSTEM32 / "spool" / "drivers" / "color" / "srgb color space profile.icm").unlink()
    ready.touch()


def _fetch(package: str, folder: Path) -> None:
    run("micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "--platform", "win-64", package)


def _add_icu() -> None:
    """Qt links against the icuuc.dll of Windows, which Wine lacks: ICU's functions without a version in their names."""
    _fetch(f"icu={ICU_VERSION}", ICU)
    for name in ("icuuc", "icudt"):
        shutil.copy(ICU / "Library" / "bin" / f"{name}{ICU_VERSION}.dll", SYSTEM32)
    library = (SYSTEM32 / f"icuuc{ICU_VERSION}.dll").read_bytes().decode("latin-1")
    converters = sorted(set(re.findall(rf"\0((?:ucnv|UCNV)_\w+)_{ICU_VERSION}(?=\0)", library)))
    forwards = ICU / "icuuc.def"
    lines = [f"{name} = icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in converters]
    forwards.write_text("\n".join(["EXPORTS", *lines, ""]), encoding="ascii")
    run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", SYSTEM32 / "icuuc.dll", forwards)


def run_python(*arguments: str | Path) -> None:
    libraries = f"WINEPATH={PYTHON};{PYTHON / 'Library' / 'bin'}"
    # Windows Python under Wine cannot start with a file as a standard stream, so all three are pipes.
    piped = ("bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat', "-")
    run(*piped, "env", libraries, "xvfb-run", "--auto-servernum", *command(PYTHON / "python.exe", *arguments))


if __name__ == "__main__":
    os.execvp("env", command(*sys.argv[1:]))

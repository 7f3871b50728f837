"""Freeze LogitDesk with PyInstaller and pack it for the system it was frozen on."""

import argparse
import platform
import shutil
import sys
import tarfile
from pathlib import Path

from engine import __version__

from .. import ROOT, debian, environment, run
from . import HERE, wine

NAME = f"LogitDesk-{__version__}"


def freeze(dist: Path) -> None:
    debian.install(*debian.RUN, "binutils")
    # An environment of its own: pandas and pyqtgraph would draw whatever the tests need into the bundle.
    python = environment.prepare(ROOT / f".venv-bundle-{sys.platform}", environment.requirements("bundle"))
    folders = ("--distpath", dist, "--workpath", ROOT / "build" / sys.platform)
    run(python, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=ERROR", *folders, HERE / "logitdesk.spec")


def pack_linux(dist: Path) -> None:
    folder = dist / "LogitDesk"
    for file in (HERE / "logitdesk.desktop", HERE / "logitdesk.xml", HERE / "add-to-menu.sh"):
        shutil.copy(file, folder)
    with tarfile.open(dist / f"{NAME}-linux-{platform.machine()}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name)


def pack_macos(dist: Path) -> None:
    run("ditto", "-c", "-k", "--keepParent", dist / "LogitDesk.app", dist / f"{NAME}-macos-{platform.machine()}.zip")


def pack_windows(dist: Path) -> None:
    shutil.make_archive(str(dist / f"{NAME}-windows-portable"), "zip", dist, "LogitDesk")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
    if not makensis:
        sys.exit(
            "The portable zip is ready. The installer needs NSIS: run `winget install NSIS.NSIS`, then this again."
        )
    values = {
        "VERSION": __version__,
        "BUNDLE": dist / "LogitDesk",
        "ICON": ROOT / "resources" / "icons" / "logitdesk.ico",
        "OUTPUT": dist / f"{NAME}-windows-setup.exe",
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    run(makensis, "-V2", "-WX", "-INPUTCHARSET", "UTF8", *definitions, HERE / "installer.nsi")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="dev.py bundle", description=__doc__)
    parser.add_argument("--wine", action="store_true", help="build for Windows on x86-64 Linux, as root")
    parser.add_argument("--folder-only", action="store_true", help="make no archive and no installer")
    parser.add_argument("--dist", type=Path, help="where to build (default: dist, or dist/windows with --wine)")
    options = parser.parse_args(arguments)
    dist = (options.dist or ROOT / ("dist/windows" if options.wine else "dist")).resolve()
    if options.wine:
        wine.prepare()
        wine.run_python("tools/dev.py", "bundle", "--folder-only", "--dist", dist)
    else:
        freeze(dist)
    if not options.folder_only:
        packers = {"linux": pack_linux, "darwin": pack_macos, "win32": pack_windows}
        packers["win32" if options.wine else sys.platform](dist)
    print(f"Built in {dist}")

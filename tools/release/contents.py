"""What goes into a bundle and what stays out. smoke.py fails when too much stays out."""

import re
import subprocess
import sys
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

from cli.commands import SUMMARIES

from .. import ROOT
from . import shrink

# PyInstaller's record of a file: its name in the bundle, its source, its kind.
Entry = tuple[str, str, str]

DATA = [(ROOT / folder, folder) for folder in ("resources", "data", "docs")] + [(ROOT / "LICENSE", ".")]

# Imported by name, or from compiled code, where PyInstaller cannot see it.
HIDDEN_IMPORTS = [
    "narwhals.stable.v2",
    "python_calamine",
    "xlsxwriter",
    *(f"cli.commands.{name}" for name in SUMMARIES),
]

EXCLUDED_MODULES = [
    *("_hashlib", "_ssl", "curses", "pydoc_data", "readline", "setuptools", "sqlite3", "ssl", "tkinter"),
    *("_bz2", "_lzma", "_uuid", "_zstd"),
    *("lxml.html", "lxml.isoschematron", "lxml.objectify", "pandas.io.formats.style", "pydantic.v1"),
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools", "pyqtgraph.opengl"),
    *("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "scipy.spatial"),  # see runtime_hook.py
    *(f"narwhals._{backend}" for backend in ("dask", "duckdb", "ibis", "spark_like")),
    *("scipy.integrate", "scipy.interpolate", "scipy.io", "scipy.ndimage", "scipy.signal", "scipy.stats"),
]

QT_PLUGINS = re.compile(
    r"""(lib)?(
        q(windows|cocoa|xcb|wayland|offscreen)              # screens; a report is drawn offscreen
        | xdg-shell | adwaita | bradient                    # window frames on Wayland
        | qxdgdesktopportal                                 # the Linux desktop's file dialogs and dark mode
        | (compose|ibus)platforminputcontextplugin          # typing accents and Chinese
        | cupsprintersupport
        | q(modernwindows|mac)style
        | q(svg|svgicon|ico|tiff)
    )\.(so|dll|dylib)""",
    re.VERBOSE,
)

UNWANTED_FILES = re.compile(
    r"""opengl32sw\.dll
    | ucrtbase\.dll | api-ms-win-.*                         # Windows 10 has its own C runtime and ignores ours
    | lib(stdc\+\+|gcc_s|z|zstd|glib-2\.0|gthread-2\.0|cups|dbus-1|fontconfig|freetype|X11|X11-xcb)\.so.*
                                                            # every Linux desktop has these, matched to its settings
    | default-docx-template | peegee | RECORD | __pycache__
    """,
    re.VERBOSE,
)


def is_wanted(name: str) -> bool:
    path = PurePath(name)
    if path.parts[0] == "PySide6" and "plugins" in path.parts:
        return bool(QT_PLUGINS.fullmatch(path.name))
    if path.suffix == ".qm":
        return path.stem in ("qtbase_zh_CN", "qtbase_zh_TW")
    return not any(UNWANTED_FILES.fullmatch(part) for part in path.parts)


def linked_names(library: str) -> list[str]:
    if sys.platform == "linux":  # where PyInstaller also lists what those libraries link against in turn
        return re.findall(r"NEEDED\s+(\S+)", subprocess.check_output(["objdump", "-p", library], text=True))
    return [PurePath(name).name for name, _path in get_imports(library)]


def with_pythons_libraries(entries: list[Entry]) -> list[Entry]:
    """Where Python brings a library that the system has too, PyInstaller may take the system's older one."""
    folder = Path(sys.base_prefix, "lib")
    return [
        (name, str(folder / name) if kind == "BINARY" and (folder / name).is_file() else source, kind)
        for name, source, kind in entries
    ]


def trimmed(entries: list[Entry]) -> list[Entry]:
    """Drop unwanted plugins and translations, then the libraries that only they needed."""
    entries = [entry for entry in entries if is_wanted(entry[0])]
    libraries = {PurePath(name).name.lower(): source for name, source, kind in entries if kind == "BINARY"}
    pending = [source for name, source, kind in entries if kind == "EXTENSION"]
    pending += [source for name, source in libraries.items() if QT_PLUGINS.fullmatch(name) or "python" in name]
    needed = set(pending)
    while pending:
        linked = {libraries.get(name.lower()) for name in linked_names(pending.pop())}
        pending += linked - needed - {None}
        needed |= linked
    unused = {name for name, source in libraries.items() if source not in needed}
    return [entry for entry in entries if PurePath(entry[0]).name.lower() not in unused]


def shrunk(entries: list[Entry], scratch: Path) -> list[Entry]:
    """For Linux: smaller libraries, and a link for one that both numpy and scipy bring."""
    result, first = [], {}
    for name, source, kind in entries:
        path = PurePath(name)
        if path.parent.suffix == ".libs" and first.setdefault(path.name, name) != name:
            source, kind = f"../{first[path.name]}", "SYMLINK"
        elif kind in ("BINARY", "EXTENSION") and "plugins" not in path.parts:  # Qt reads its plugins' sections
            source = str(shrink.smaller(Path(source), scratch / "shrunk" / name))
        result.append((name, source, kind))
    return result

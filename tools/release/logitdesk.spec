# One folder, not one file: a single file unpacks itself on every launch.
import sys
from pathlib import Path

sys.path.insert(0, str(Path(SPECPATH).parents[1]))

from engine import __version__
from tools import ROOT
from tools.release import HERE, contents, notices

ICONS = ROOT / "resources" / "icons"


def version_information(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    fields = {
        "CompanyName": "The LogitDesk authors",
        "FileDescription": name,
        "FileVersion": __version__,
        "LegalCopyright": "Copyright (c) The LogitDesk authors. MIT licence.",
        "OriginalFilename": f"{name}.exe",
        "ProductName": "LogitDesk",
        "ProductVersion": __version__,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*field) for field in fields.items()])
    kids = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])]
    return info.VSVersionInfo(info.FixedFileInfo(filevers=numbers, prodvers=numbers), kids)


def executable(name, console):
    windows = {"icon": ICONS / "logitdesk.ico", "version": version_information(name)} if sys.platform == "win32" else {}
    # Without UTF-8 mode, Windows would write Chinese to a pipe in the ANSI code page, or fail to.
    options = [("X utf8", None, "OPTION")]
    return EXE(modules, analysis.scripts, options, name=name, console=console, exclude_binaries=True, **windows)


analysis = Analysis(
    [ROOT / "main.py"],
    pathex=[ROOT],
    datas=contents.DATA,
    hiddenimports=contents.HIDDEN_IMPORTS,
    excludes=contents.EXCLUDED_MODULES,
    runtime_hooks=[str(HERE / "runtime_hook.py")],
    optimize=2,  # the libraries' docstrings weigh 5 MB
    # python-docx reaches its templates through docx/parts/../, so that folder must exist.
    module_collection_mode={"docx.parts": "pyz+py"},
)
modules = PYZ(analysis.pure)
files = contents.trimmed(contents.with_pythons_libraries(analysis.binaries) + analysis.datas)
files.append(notices.write(analysis.pure + files, Path(workpath)))
programs = [executable("LogitDesk", console=False)]
if sys.platform == "linux":
    files = contents.shrunk(files, Path(workpath))
else:
    programs.append(executable("logitdesk-cli", console=True))
folder = COLLECT(*programs, files, name="LogitDesk")

if sys.platform == "linux":
    # Linux knows no windowed programs, so one program serves under both names.
    Path(folder.name, "logitdesk-cli").symlink_to("LogitDesk")
if sys.platform == "darwin":
    # The console program would otherwise mark the whole application as one without windows.
    BUNDLE(
        folder,
        name="LogitDesk.app",
        icon=str(ICONS / "logitdesk.icns"),
        version=__version__,
        info_plist={"CFBundleExecutable": "LogitDesk", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )

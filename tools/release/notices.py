"""THIRD-PARTY-NOTICES.txt: the licence of every package from which a file went into the bundle."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from . import HERE

NAME = "THIRD-PARTY-NOTICES.txt"
LICENCES = HERE / "licences"
# A title, and the texts or files that hold its licence.
Notice = tuple[str, list[Path | str]]


def python_itself() -> Notice:
    folders = (Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    own = [file for folder in folders for file in folder.glob("LICENSE*.txt")]
    libraries = [LICENCES / f"{name}.txt" for name in ("libexpat", "libffi", "libmpdec")]
    return f"Python {platform.python_version()}, with Expat, libffi and mpdecimal", [*own, *libraries]


def python_packages(sources: set[Path]) -> Iterator[Notice]:
    for package in metadata.distributions():
        files = [Path(file.locate()) for file in package.files or ()]
        # PyInstaller's launcher is in every bundle. Shiboken is a part of PySide6.
        if (sources.isdisjoint(files) and package.name != "pyinstaller") or package.name == "shiboken6":
            continue
        if package.name.startswith("PySide6"):  # its wheels carry no licence text
            texts = [LICENCES / name for name in ("Qt.txt", "LGPL-3.0.txt", "GPL-3.0.txt")]
        else:
            texts = [file for file in files if re.search(r"LICEN[CS]E|COPYING|NOTICE", file.name)]
        if package.name == "pyreadstat" and sys.platform == "win32":
            texts += [LICENCES / "libiconv.txt", LICENCES / "LGPL-2.1.txt"]
        if crates := [line for file in files if file.name.endswith(".cyclonedx.json") for line in rust_libraries(file)]:
            texts += ["\n".join(crates), LICENCES / "Rust.txt", LICENCES / "Apache-2.0.txt"]
        yield f"{package.name} {package.version}", texts


def rust_libraries(bill_of_materials: Path) -> Iterator[str]:
    """A line for each library that a wheel says it was compiled from."""
    for crate in json.loads(read(bill_of_materials)).get("components", ()):
        licence = " AND ".join(entry["expression"] for entry in crate["licenses"])
        yield f"{crate['name']} {crate['version']}, by {crate.get('author', 'its contributors')}: {licence}"


def debian_packages(sources: set[Path]) -> Iterator[Notice]:
    libraries = [
        source.resolve() for source in sources if source.is_relative_to("/usr") or source.is_relative_to("/lib")
    ]
    if not libraries or not shutil.which("dpkg-query"):
        return
    # dpkg may know a file under /lib although it lies under /usr/lib.
    patterns = [f"*{str(library).removeprefix('/usr')}" for library in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], stdout=subprocess.PIPE, text=True).stdout
    referred = set()
    for package in sorted(set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE))):
        copyright_file = Path("/usr/share/doc", package, "copyright")
        referred |= set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", read(copyright_file)))
        yield package, [copyright_file]
    yield from ((path, [Path(path)]) for path in sorted(referred) if Path(path).exists())


def conda_packages(sources: set[Path]) -> Iterator[Notice]:
    prefix = Path(sys.base_prefix)
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(read(record))
        if package["name"] != "python" and any(prefix / file in sources for file in package["files"]):
            licences = Path(package["extracted_package_dir"], "info", "licenses")
            yield f"{package['name']} {package['version']}", list(licences.rglob("*.txt")) or list(licences.iterdir())


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def section(title: str, files: list[Path | str]) -> str:
    if not files:
        sys.exit(f"No licence text was found for {title}.")
    texts = (file if isinstance(file, str) else read(file).strip() for file in files)
    return "\n\n".join([f"{'=' * 79}\n{title}\n{'=' * 79}", *dict.fromkeys(texts)])


def write(entries: Iterable[tuple[str, str, str]], folder: Path) -> tuple[str, str, str]:
    """Write the notices for PyInstaller's entries, and return the entry of the new file."""
    sources = {Path(source).absolute() for _name, source, _kind in entries if source}
    packages = sorted(python_packages(sources), key=lambda notice: notice[0].lower())
    found = [python_itself(), *packages, *debian_packages(sources), *conda_packages(sources)]
    opening = "LogitDesk contains the following software, each under its own licence."
    (folder / NAME).write_text("\n\n\n".join([opening, *(section(*notice) for notice in found)]), encoding="utf-8")
    return NAME, str(folder / NAME), "DATA"

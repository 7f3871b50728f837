"""The .ldproj file: a zip of the table with its edits and choices, the settings, and the model."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from .analysis import Settings
from .errors import Refusal
from .files import replacing
from .i18n import _
from .model.model import Model
from .model.storage import MOST_BYTES, checked, damaged, from_plain, seal, to_plain, unreadable, unseal
from .table.table import Table

SUFFIX = ".ldproj"
FORMAT = "logitdesk-project"
VERSION = 1
MANIFEST = "project.json"


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    settings: Settings
    model: Model | None  # None if there was no converged fit


@dataclass(frozen=True, eq=False)
class _Manifest:
    settings: Settings
    model: Model | None


def save_project(project: Project, path: Path, private: bool = False) -> None:
    from .table.storage import write_into

    manifest = seal(FORMAT, VERSION, to_plain(_Manifest, _Manifest(project.settings, project.model)))
    with replacing(path, private) as stream, ZipFile(stream, "w") as archive:
        archive.writestr(MANIFEST, manifest)
        write_into(archive, project.table)


def load_project(path: Path) -> Project:
    from .table.storage import read_from

    try:
        with ZipFile(path) as archive:
            with archive.open(MANIFEST) as stream:
                manifest = from_plain(_Manifest, unseal(stream.read(MOST_BYTES), FORMAT, VERSION, path.name))
            return Project(read_from(archive, VERSION), manifest.settings, manifest.model and checked(manifest.model))
    except Refusal:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise damaged(path.name, error) from error
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise damaged(path.name, ValueError(_("it is incomplete, or it is not a project"))) from error

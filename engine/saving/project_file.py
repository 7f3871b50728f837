"""The .ldproj file: a zip of the table with its edits and choices, and the named models."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ..errors import Refusal
from ..files import replacing
from ..i18n import _
from ..model.model import Model
from ..project import NamedModel, Project
from . import migrations
from .envelope import MOST_BYTES, damaged, from_plain, seal, to_plain, unreadable, unseal
from .model_file import checked

SUFFIX = ".ldproj"
FORMAT = "logitdesk-project"
VERSION = len(migrations.PROJECT) + 1
MANIFEST = "project.json"


@dataclass(frozen=True, eq=False)
class Manifest:
    models: tuple[NamedModel, ...]
    trained: bool
    saved_models: dict[str, Model]


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path, private: bool = False) -> None:
    from ..table.storage import write_into

    manifest = seal(
        FORMAT, VERSION, to_plain(Manifest, Manifest(project.models, project.trained, dict(project.saved_models)))
    )
    with replacing(path, private) as stream, ZipFile(stream, "w") as archive:
        archive.writestr(MANIFEST, manifest)
        write_into(archive, project.table)


def load_project(path: Path) -> Project:
    from ..table.storage import read_from

    try:
        with ZipFile(path) as archive:
            with archive.open(MANIFEST) as stream:
                content, version = unseal(stream.read(MOST_BYTES), FORMAT, migrations.PROJECT, path.name)
            manifest: Manifest = from_plain(Manifest, content)
            names = {model.name for model in manifest.models}
            if len(names) < len(manifest.models) or sum(model.roles is None for model in manifest.models) != 1:
                raise ValueError(_("its parts do not agree with one another"))
            models = {name: checked(model) for name, model in manifest.saved_models.items()}
            return Project(read_from(archive, version), manifest.models, manifest.trained, models)
    except Refusal:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise damaged(path.name, error) from error
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise damaged(path.name, ValueError(_("it is incomplete, or it is not a project"))) from error

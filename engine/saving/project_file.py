"""The .ldproj file: a zip of the table with its edits and choices, the named models and the external validations."""

import zlib
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ..errors import Refusal, unreadable
from ..evaluation.external_set import ExternalSet
from ..files import replacing
from ..i18n import _
from ..project import Project
from . import migrations
from .envelope import MOST_BYTES, damaged, seal, unseal
from .model_file import checked
from .schema import Manifest, StoredExternal, from_plain, to_plain

SUFFIX = ".ldproj"
FORMAT = "logitdesk-project"
VERSION = len(migrations.PROJECT) + 1
MANIFEST = "project.json"
EXTERNAL = "external/{}.zip"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path, private: bool = False) -> None:
    from ..table.storage import write_into

    externals = tuple(StoredExternal(each.name, each.reading, each.model) for each in project.externals)
    manifest = Manifest(project.models, project.trained, dict(project.saved_models), externals)
    with replacing(path, private) as stream, ZipFile(stream, "w") as archive:
        archive.writestr(MANIFEST, seal(FORMAT, VERSION, to_plain(Manifest, manifest)))
        for position, external in enumerate(project.externals):
            if external.table is not None:
                with ZipFile(packed := BytesIO(), "w") as inner:
                    write_into(inner, external.table)
                archive.writestr(EXTERNAL.format(position), packed.getbuffer())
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
            table = read_from(archive, version)  # first, since it limits what the whole archive may unpack to
            externals = tuple(_external(archive, *each) for each in enumerate(manifest.externals))
            return Project(table, manifest.models, manifest.trained, models, externals)
    except Refusal:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise damaged(path.name, error) from error
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise damaged(path.name, ValueError(_("it is incomplete, or it is not a project"))) from error


def _external(archive: ZipFile, position: int, stored: StoredExternal) -> ExternalSet:
    from ..table.storage import read_from

    if stored.model:
        return ExternalSet(stored.name, stored.reading, model=checked(stored.model))
    with ZipFile(BytesIO(archive.read(EXTERNAL.format(position)))) as inner:
        return ExternalSet(stored.name, stored.reading, read_from(inner))

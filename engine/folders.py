"""Writing a folder of files, whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from .errors import Refusal
from .i18n import _


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A hidden folder that takes the name `path` only once it is full. No file is overwritten."""
    require_vacant(path)
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        draft.mkdir()
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)
    except OSError as error:
        message = _("Could not write {path}: {reason}. Choose another folder. Nothing was changed.")
        raise Refusal(message.format(path=path, reason=error.strerror or error)) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def require_vacant(path: Path) -> None:
    if path.exists() and (not path.is_dir() or next(path.glob("*"), None)):
        raise Refusal(_("{name} already exists. Choose a new or empty folder.").format(name=path))


def vacant_name(parent: Path, name: str) -> Path:
    """The name, with a number after it if it is taken."""
    paths = (parent / (name if number == 1 else f"{name} {number}") for number in count(1))
    return next(path for path in paths if not path.exists())

"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EACCES
from pathlib import Path
from typing import BinaryIO

from .errors import Refusal
from .i18n import _


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only once all of them are on disk."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    mode = 0o600 if private else 0o666
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(EACCES, os.strerror(EACCES))
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if target.is_file() and not private:
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise Refusal(
            _(
                "Could not write {path}: {reason}. Close the file if another program has it open, "
                "or choose another folder. Nothing was changed."
            ).format(path=path, reason=error.strerror or error)
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()

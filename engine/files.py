"""Writing a file so that a failure leaves the old one whole."""

import ctypes
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EACCES
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from .errors import Refusal
from .i18n import _

_IGNORE_MERGE_ERRORS = 2  # a USB stick or a network folder may have no permissions to keep


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` only once all of them are on disk.

    Until they are all written they are in a file that the system deletes if the program is killed.
    """
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(EACCES, os.strerror(EACCES))
        with tempfile.TemporaryFile(dir=target.parent) as scratch:
            yield cast(BinaryIO, scratch)
            scratch.seek(0)
            _write_draft(scratch, draft, target, private)
        if sys.platform == "win32" and target.is_file():
            _replace_on_windows(draft, target)
        else:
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


def _write_draft(content: IO[bytes], draft: Path, target: Path, private: bool) -> None:
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as stream:
        if target.is_file() and not private:
            shutil.copymode(target, draft)
        shutil.copyfileobj(content, stream, 1 << 20)
        stream.flush()
        os.fsync(stream.fileno())


def _replace_on_windows(draft: Path, target: Path) -> None:
    """Unlike a rename, ReplaceFile keeps the old file's permissions and encryption."""
    windows: Any = ctypes  # its Windows names exist only there
    # With no backup, a failure half way would have deleted the old file.
    backup = draft.with_suffix(".old")
    if not windows.WinDLL("kernel32", use_last_error=True).ReplaceFileW(
        str(target), str(draft), str(backup), _IGNORE_MERGE_ERRORS, None, None
    ):
        error = windows.WinError(windows.get_last_error())
        if backup.exists() and not target.exists():
            backup.rename(target)
        raise error
    with suppress(OSError):
        backup.unlink()

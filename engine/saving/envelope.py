"""What both files share: readable JSON with its format, its version and a checksum."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from .. import __version__
from ..errors import Refusal
from ..i18n import _
from .migrations import Migration

MOST_BYTES = 200 * 1024**2  # well above a model at the limit on terms


def seal(kind: str, version: int, content: object) -> bytes:
    document = {"format": kind, "version": version, "written_by": f"LogitDesk {__version__}"}
    document |= {"sha256": _checksum(content), "content": content}
    return json.dumps(document, ensure_ascii=False, indent=1, allow_nan=False).encode()


def unseal(sealed: bytes, kind: str, migrations: Sequence[Migration], name: str) -> tuple[Any, int]:
    """The content in today's format, and the version that it was saved in.

    One changed digit would be a wrong risk, so a checksum that does not match is damage.
    """
    document = json.loads(sealed)
    if not isinstance(document, dict) or document.get("format") != kind or type(document.get("version")) is not int:
        raise ValueError(_("LogitDesk did not write it, or it is another kind of file"))
    if document["version"] > len(migrations) + 1:
        raise Refusal(
            _("{name} was saved by a newer version of LogitDesk. Update LogitDesk to open it.").format(name=name)
        )
    if document.get("sha256") != _checksum(document.get("content")):
        raise ValueError(_("its contents have changed since it was saved"))
    content = document["content"]
    try:
        for migration in migrations[max(document["version"], 1) - 1 :]:
            content = migration(content)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(_("its parts do not agree with one another")) from error
    return content, document["version"]


def damaged(name: str, error: Exception) -> Refusal:
    reason = str(error)
    if isinstance(error, json.JSONDecodeError):
        reason = _("it breaks off or is garbled at line {line}").format(line=error.lineno)
    elif isinstance(error, UnicodeError):
        reason = _("it is not text")
    return Refusal(_("{name} is damaged and cannot be opened: {reason}.").format(name=name, reason=reason))


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

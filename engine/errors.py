"""The one exception that is meant for the user's eyes, and the refusals that many modules share."""

from collections.abc import Collection
from pathlib import Path

from .i18n import _


class Refusal(ValueError):
    """Input that cannot be used. The message is translated, and names the cause and the place."""

    @property
    def with_hints(self) -> str:
        """As the command line prints it."""
        return str(self)


def unreadable(path: Path, error: OSError) -> Refusal:
    return Refusal(_("Could not read {path}: {reason}.").format(path=path, reason=error.strerror or error))


def no_effect(option: str, needed: str) -> Refusal:
    return Refusal(_("{option} has no effect without {other}.").format(option=option, other=needed))


def require_one_of(value: str, known: Collection[str]) -> None:
    if value not in known:
        raise Refusal(_("“{value}” is not one of: {choices}.").format(value=value, choices=", ".join(known)))

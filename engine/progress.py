"""How long work reports its progress and learns that it is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None], None]


class Cancelled(Exception):
    """Raised by a listener to abandon the work that called it."""


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def checkpoint(fraction: float | None = None) -> None:
    """Call at least every 50 ms of work, with the share done where it is known."""
    if listener := _listener.get():
        listener(fraction)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def subtask() -> Iterator[None]:
    """Inner work stays cancellable, but its fractions do not move the outer progress bar."""
    outer = _listener.get()
    with listening(outer and (lambda _fraction: outer(None))):
        yield

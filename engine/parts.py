"""Results that are worked out on first use, and outlive every change that is not among their inputs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Self, overload

from .progress import checkpoint


@dataclass(eq=False)
class Slot:
    """Shared by all the owners that have the same inputs, so that work still under way reaches each of them."""

    filled: bool = False
    value: Any = None
    working: Lock = field(default_factory=Lock)


class Part[Value]:
    """A lazy attribute. Its owner has `slots`, a dictionary from each of its parts to a `Slot`."""

    def __init__(self, work: Callable[[Any], Value], inputs: frozenset[str]) -> None:
        self.work, self.inputs, self.__doc__ = work, inputs, work.__doc__

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> Value: ...
    def __get__(self, owner: object, kind: type) -> Self | Value:
        return self if owner is None else self.of(owner)

    def of(self, owner: Any) -> Value:
        """Work it out if need be, which can be slow and can refuse. If another thread is at it, wait for that one."""
        slot = owner.slots[self]
        while not slot.filled:
            if not slot.working.acquire(timeout=0.02):
                checkpoint()
                continue
            try:
                if not slot.filled:
                    slot.value = self.work(owner)
                    slot.filled = True
            finally:
                slot.working.release()
        value: Value = slot.value
        return value

    def is_ready(self, owner: Any) -> bool:
        return bool(owner.slots[self].filled)

    def known(self, owner: Any) -> Value | None:
        """The value if it has been worked out. This never does any work."""
        value: Value | None = owner.slots[self].value
        return value


def part[Value](*inputs: str | Part[Any]) -> Callable[[Callable[[Any], Value]], Part[Value]]:
    """Declare a lazy attribute, with the settings that it reads and the parts that it is made from."""
    names = frozenset(name for each in inputs for name in ([each] if isinstance(each, str) else each.inputs))
    return lambda work: Part(work, names)

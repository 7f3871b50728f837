"""A part that two threads want at once, as when a report is saved during validation."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from engine.parts import Slot, part
from engine.progress import Cancelled, listening


class Owner:
    def __init__(self):
        self.slots, self.begun, self.may_end, self.runs = defaultdict(Slot), Event(), Event(), 0
        self.first_is_cancelled = False

    @part()
    def slow(self):
        self.runs += 1
        if self.runs == 1:
            self.begun.set()
            assert self.may_end.wait(10)
            if self.first_is_cancelled:
                raise Cancelled
        return object()


@pytest.fixture
def under_way():
    owner = Owner()
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(lambda: owner.slow)
        assert owner.begun.wait(10)
        yield owner, first
        owner.may_end.set()


def test_the_second_reader_waits_and_gets_the_same_result(under_way):
    owner, first = under_way
    with listening(lambda _fraction: owner.may_end.set()):
        second = owner.slow
    assert owner.runs == 1 and second is first.result()


def test_the_second_reader_takes_over_from_a_cancelled_one(under_way):
    owner, first = under_way
    owner.first_is_cancelled = True
    with listening(lambda _fraction: owner.may_end.set()):
        assert owner.slow is owner.slow
    assert isinstance(first.exception(), Cancelled) and owner.runs == 2


def test_waiting_can_be_cancelled(under_way):
    def cancel(_fraction):
        raise Cancelled

    with pytest.raises(Cancelled), listening(cancel):
        Owner.slow.of(under_way[0])

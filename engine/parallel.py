"""Spreading numpy work over the processor's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from threading import Lock
from typing import Any

from .progress import checkpoint, subtask

WORKERS = min(os.cpu_count() or 1, 8)
_in_worker = ContextVar("in_worker", default=False)
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _SingleThreadedBlas:
    """BLAS's own threads would fight ours. The setting is process-wide, so the last user restores it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = _blas().limit(limits=1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


_single_threaded_blas = _SingleThreadedBlas()


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    if shared := _pool.get():
        yield shared
    else:
        with _single_threaded_blas(), ThreadPoolExecutor(WORKERS) as pool:
            yield pool


@contextmanager
def sharing_threads() -> Iterator[None]:
    """All the parallel work inside uses one set of threads, which start when first needed and end with it."""
    with _threads() as pool:
        token = _pool.set(pool)
        try:
            yield
        finally:
            _pool.reset(token)


def in_parallel[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results in the items' order. Inside another parallel job the cores are taken, so it runs in turn."""

    def run(item: Item) -> Result:
        _in_worker.set(True)
        with subtask():
            checkpoint()
            return work(item)

    if len(items) < 2 or _in_worker.get():
        for item in items:
            checkpoint()
            yield work(item)
        return
    context = copy_context()
    with _threads() as pool:
        yield from pool.map(lambda item: context.copy().run(run, item), items)

"""Keeping a library's one long call cancellable."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread

from ..progress import checkpoint


def start[Result](work: Callable[[], Result]) -> Future[Result]:
    """Run `work` on a thread that nobody has to wait for. It must only read, since it may be abandoned."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def awaited[Result](future: Future[Result]) -> Result:
    while wait([future], timeout=0.03).not_done:
        checkpoint()
    return future.result()

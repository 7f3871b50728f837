"""Running one command line: open the window, or carry out a command and print its result."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import Refusal
from engine.i18n import _, set_language, system_language
from engine.progress import listening

REFUSED = 2
INTERRUPTED = 130


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    set_language(system_language())
    from cli.arguments import parse

    try:
        given = parse(arguments)
        if given.command is None:
            from gui.application import run_window

            return run_window(given.file and Path(given.file), given.language)
        from cli import inputs

        inputs.check_targets(given)
        with _progress_bar():
            output = given.command(given)
        print(output.as_json() if given.json else output.as_text())
    except Refusal as refusal:
        print(refusal.with_hints, file=sys.stderr)
        return REFUSED
    except MemoryError:
        print(_("This computer does not have enough memory for that. Nothing was changed."), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        sys.stdout = None  # the reader, such as `head`, has all it wants
    return 0


@contextmanager
def _progress_bar() -> Iterator[None]:
    """On a terminal, for work that lasts more than a second. Where the share done is not known, the clock moves."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    from tqdm import tqdm

    with tqdm(total=1, delay=1, leave=False, miniters=0, bar_format="{percentage:3.0f}% {bar} {elapsed}") as bar:

        def show(fraction: float | None) -> None:
            bar.update(0 if fraction is None else fraction - bar.n)

        with listening(show):
            yield

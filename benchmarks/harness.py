"""Timing work beside its peers, and the rows of the table."""

import gc
import math
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from engine import ROOT

Work = Callable[[], object]

OURS = "LogitDesk"
REST = 0.15  # seconds; a library's worker threads spin for a while after it returns, and would slow the next


@dataclass(frozen=True)
class Row:
    work: str
    result: str
    beside: str = ""
    goal: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.result} | {self.beside} | {self.goal} | {verdict} |"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, ROOT / "main.py", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def timed(work: Work, at_least: float = 0.1) -> tuple[float, object]:
    """The best time and the result. Quick work is repeated until `at_least` seconds are spent."""
    best, spent = math.inf, 0.0
    gc.collect()
    while True:
        start = time.perf_counter()
        result = work()
        elapsed = time.perf_counter() - start
        best, spent = min(best, elapsed), spent + elapsed
        if spent >= at_least:
            return best, result


def race(entrants: Mapping[str, Work], rounds: int = 3) -> tuple[dict[str, float], dict[str, object]]:
    """Each entrant's best time and its result, taking turns. A peer far behind the fastest runs only once."""
    times, results = dict.fromkeys(entrants, math.inf), {}
    running = list(entrants)
    for _round in range(rounds):
        for name in running:
            time.sleep(REST)
            seconds, results[name] = timed(entrants[name])
            times[name] = min(times[name], seconds)
        fastest = min((times[name] for name in times if name != OURS), default=0)
        running = [name for name in running if name == OURS or times[name] < 1.5 * fastest]
    return times, results


def against_fastest(work: str, times: Mapping[str, float], goal: float) -> Row:
    peer = min((name for name in times if name != OURS), key=times.__getitem__)
    ratio = times[peer] / times[OURS]
    beside = f"**{math.floor(10 * ratio) / 10}×** {peer} ({duration(times[peer])})"
    return Row(work, duration(times[OURS]), beside, f"{goal:g}×", ratio >= goal)

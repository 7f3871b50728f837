"""A command's result, for a program as strict JSON and for a person as aligned text."""

import json
import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.evaluation.verdict import Statement
from engine.explain.readouts import Readout
from engine.i18n import _
from engine.model.findings import Finding
from engine.records import Record

Block = str | Readout | None


@dataclass(frozen=True)
class Output:
    record: Record
    blocks: Sequence[Block]

    def as_json(self) -> str:
        return json.dumps(_strict(self.record), indent=2, allow_nan=False)

    def as_text(self) -> str:
        return "\n\n".join(block if isinstance(block, str) else _aligned(block) for block in self.blocks if block)


def saved_text(path: Path) -> str:
    return _("Saved {name}").format(name=path)


def findings_text(findings: Iterable[Finding]) -> str:
    return "\n".join(f"! {finding.message}" for finding in findings)


def verdict_text(statements: Iterable[Statement]) -> str:
    return "\n".join(f"* {statement.heading}\n  {statement.text}" for statement in statements)


def _strict(value: object) -> object:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    plain = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(plain, float) and not math.isfinite(plain) else plain


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _aligned(readout: Readout) -> str:
    widths = [max(map(_width, cells)) for cells in zip(readout.header, *readout.rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        gaps = [" " * (width - _width(text)) for text, width in zip(cells, widths, strict=True)]
        padded = (text + gaps[i] if i < readout.labels else gaps[i] + text for i, text in enumerate(cells))
        return "  ".join(padded).rstrip()

    rule = "-" * (sum(widths) + 2 * (len(widths) - 1))
    spanning = ""
    for span in readout.spans:
        spanning += " " * (sum(widths[: span.first]) + 2 * span.first - _width(spanning)) + span.text
    return "\n".join(
        [readout.title, *filter(None, [spanning]), line(readout.header), rule, *map(line, readout.rows), readout.note]
    ).rstrip()

"""The example files that ship with the program."""

from dataclasses import dataclass
from pathlib import Path

from .. import ROOT
from ..i18n import N_


@dataclass(frozen=True)
class Example:
    title: str  # pass it through `_` to show it
    path: Path
    degree: int = 1
    ridge: bool = False


EXAMPLES = (
    Example(N_("Two exams (synthetic)"), ROOT / "data" / "two-exams.txt"),
    Example(N_("A curved boundary (synthetic)"), ROOT / "data" / "curved-boundary.csv", degree=2),
    Example(N_("Chest pain clinic (synthetic)"), ROOT / "data" / "chest-pain-clinic.csv"),
    Example(N_("Wisconsin breast cancer diagnosis"), ROOT / "data" / "wisconsin-diagnostic.csv", ridge=True),
)

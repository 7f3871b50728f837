"""Everything LogitDesk computes. No Qt and no printing."""

from pathlib import Path

__version__ = "2.0.0"

ROOT = Path(__file__).resolve().parents[1]
RESOURCES = ROOT / "resources"

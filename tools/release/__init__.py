"""From a checkout to the packages that users download."""

from pathlib import Path

HERE = Path(__file__).resolve().parent

"""A report as data, with the page measurements that its Word and PDF forms share. Lengths are in 96ths of an inch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtGui import QFont, QFontMetricsF

from engine.explain.readouts import Readout
from engine.i18n import _
from engine.progress import checkpoint
from gui.plots.export import Size
from gui.plots.plot import Drawing
from gui.theme import LIGHT, font

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 794, 1123, 76  # A4
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TALLEST_FIGURE = 850  # leaves room for a heading and a caption
SMALLEST_SCALE = 0.55  # at which a figure's labels can still be read
CELL_PADDING = 5
NARROWEST_LABELS = 85
LINE_SPACING = 1.3
SHORT_TABLE = 14  # rows; such a table is not split between pages
TYPEFACES = ["Arial", "Liberation Sans", "Nimbus Sans"]  # all of the same widths

Kind = Literal["title", "heading", "body", "bullet", "equation", "caption", "cell", "note"]

_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Look:
    pixels: int
    before: int = 0
    after: int = 0
    bold: bool = False
    colour: str = "#000000"
    indent: int = 0  # of all lines but the first
    leads: bool = False  # stays on the same page as what follows

    def font(self, bold: bool = False) -> QFont:
        chosen = font(self.pixels, bold or self.bold)
        chosen.setFamilies(TYPEFACES + chosen.families())
        chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return chosen


LOOKS: dict[Kind, Look] = {
    "title": Look(24, after=10, bold=True, colour=LIGHT.text, leads=True),
    "heading": Look(16, before=22, after=6, bold=True, colour=LIGHT.accent, leads=True),
    "body": Look(14, before=6, after=6),
    "bullet": Look(14, before=4, after=4, indent=18),
    "equation": Look(12, after=3, indent=24),
    "caption": Look(12, before=14, after=5, bold=True, leads=True),
    "cell": Look(12, before=3, after=3),
    "note": Look(12, before=4, after=8, colour=LIGHT.muted),
}


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: Kind = "body"
    lead: str = ""  # in bold, before the text
    held: bool = False  # on the same page as what follows, even if its kind does not lead


@dataclass(frozen=True)
class Grid:
    """A three-line table. Its first `labels` columns are words, and the rest are figures."""

    rows: tuple[tuple[str, ...], ...]  # the header, then the body
    labels: int
    widths: tuple[float, ...]
    noted: bool  # a note follows

    def leads(self, row: int) -> bool:
        """Whether the row stays on the same page as what follows."""
        if row == len(self.rows) - 1:
            return self.noted
        return len(self.rows) <= SHORT_TABLE or row < 4 or row >= len(self.rows) - 3


@dataclass(frozen=True, eq=False)
class Picture:
    drawing: Drawing
    size: Size  # as drawn
    scale: float  # from there to the page
    name: str

    @property
    def on_page(self) -> tuple[float, float]:
        return self.size[0] * self.scale, self.size[1] * self.scale


Block = Paragraph | Grid | Picture


class Report:
    """Numbers its tables and figures, and keeps out characters that a document cannot hold."""

    def __init__(self, title: str) -> None:
        self.title = printable(title)
        self.blocks: list[Block] = [Paragraph(self.title, "title")]

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]

    def write(self, text: str, kind: Kind = "body", lead: str = "", held: bool = False) -> None:
        self.blocks.append(Paragraph(printable(text), kind, printable(lead), held))

    def heading(self, text: str) -> None:
        checkpoint()
        self.write(text, "heading")

    def table(self, readout: Readout) -> None:
        number = 1 + sum(isinstance(block, Grid) for block in self.blocks)
        self.write(_("Table {number}. {title}").format(number=number, title=readout.title), "caption")
        rows = tuple(tuple(map(printable, row)) for row in (readout.header, *readout.rows))
        rows = tuple((*row[: readout.labels], *map(_with_whole_intervals, row[readout.labels :])) for row in rows)
        self.blocks.append(Grid(rows, readout.labels, _column_widths(rows, readout.labels), bool(readout.note)))
        if readout.note:
            self.write(readout.note, "note")

    def figure(self, title: str, note: str, drawing: Drawing, height: int, width: int = TEXT_WIDTH) -> None:
        """A figure too tall for a page is drawn wider, and shrunk."""
        scale = min(TALLEST_FIGURE / height, 1)
        if scale < SMALLEST_SCALE:
            self.write(_("{title}: too large to print on one page. See it in the window.").format(title=title))
            return
        self.write(_("Figure {number}. {title}").format(number=len(self.pictures) + 1, title=title), "caption")
        self.blocks.append(Picture(drawing, (round(width / scale), height), scale, printable(title)))
        self.write(note, "note")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _with_whole_intervals(text: str) -> str:
    """A cell that must wrap does so before its bracket."""
    return _BRACKETED.sub(lambda found: found[0].replace(" ", "\xa0"), text)


def _column_widths(rows: tuple[tuple[str, ...], ...], labels: int) -> tuple[float, ...]:
    """If the table is too wide its headings wrap first, then its labels, and its figures last."""
    plain, bold = (QFontMetricsF(LOOKS["cell"].font(bold)) for bold in (False, True))

    def widest(metrics: QFontMetricsF, texts: Iterable[str]) -> float:
        checkpoint()
        return max(map(metrics.horizontalAdvance, texts), default=0) + 2 * CELL_PADDING + 3

    columns = list(zip(*rows, strict=True))
    needed = [max(widest(bold, header.split(" ")), widest(plain, cells)) for header, *cells in columns]
    wanted = [max(widest(bold, column[:1]), width) for column, width in zip(columns, needed, strict=True)]
    if sum(wanted) <= TEXT_WIDTH:
        return tuple(width + (TEXT_WIDTH - sum(wanted)) / len(wanted) for width in wanted)
    if sum(needed) <= TEXT_WIDTH:
        share = (TEXT_WIDTH - sum(needed)) / (sum(wanted) - sum(needed))
        return tuple(low + share * (high - low) for low, high in zip(needed, wanted, strict=True))
    figures = needed[labels:]
    if sum(figures) + NARROWEST_LABELS * labels <= TEXT_WIDTH:
        return (*_capped(needed[:labels], TEXT_WIDTH - sum(figures)), *figures)
    return _capped(needed, TEXT_WIDTH)


def _capped(widths: list[float], total: float) -> tuple[float, ...]:
    """Narrow columns keep their width, and the others share what is left."""
    ordered = sorted(widths)
    limit = max((total - sum(ordered[:narrow])) / (len(ordered) - narrow) for narrow in range(len(ordered)))
    return tuple(min(width, limit) for width in widths)

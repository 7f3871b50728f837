"""A report as data, with the page measurements that its Word and PDF forms share. Lengths are in 96ths of an inch."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from PySide6.QtGui import QFont, QFontMetricsF

from engine.explain.italics import Marked
from engine.explain.readouts import Readout, Span
from engine.i18n import _, language
from engine.progress import checkpoint
from gui.plots.export import LETTER_HEIGHT, Artwork, Panels
from gui.plots.plot import Drawing
from gui.plots.style import PLAIN, FigureStyle, Size
from gui.theme import LIGHT, font

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 794, 1123, 76  # A4
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TALLEST_FIGURE = 850  # leaves room for a heading and a caption
SMALLEST_SCALE = 0.55  # at which a figure's labels can still be read
PANEL_HEIGHT = 345
CELL_PADDING = 4
NARROWEST_LABELS = 85
LINE_SPACING = 1.3
SHORT_TABLE = 14  # rows; such a table is not split between pages
TYPEFACES = ["Arial", "Liberation Sans", "Nimbus Sans"]  # all of the same widths

Kind = Literal["title", "heading", "body", "bullet", "equation", "caption", "legend", "cell", "small cell", "note"]
Rows = tuple[tuple[str, ...], ...]

_BREAK = re.compile(" |(?=（)")  # where a cell may wrap
_UNBROKEN = re.compile(r"[(\[].*[)\]]| [=<] ")
_MINUS = re.compile(r"(?<![\w.])-(?=[0-9])")
_SYMBOL = re.compile(r"(?<![A-Za-z0-9_])[Ppn](?= ?[<=>≥≤值])")  # in a sentence, as in P < 0.05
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
    whole: bool = False  # is not split between pages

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
    "legend": Look(12, before=4, after=14, whole=True),
    "cell": Look(12, before=3, after=3),
    "small cell": Look(10, before=3, after=3),
    "note": Look(11, before=4, after=8, whole=True),
}


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: Kind = "body"
    lead: str = ""  # in bold, before the text
    held: bool = False  # on the same page as what follows, even if its kind does not lead
    centred: bool = False


@dataclass(frozen=True)
class Grid:
    """A three-line table. Its first `labels` columns are words, and the rest are figures."""

    rows: Rows  # the header, then the body
    labels: int
    widths: tuple[float, ...]
    noted: bool  # a note follows
    spans: tuple[Span, ...] = ()  # in a line above the header
    kind: Kind = "cell"

    def leads(self, row: int) -> bool:
        """Whether the row stays on the same page as what follows."""
        if row == len(self.rows) - 1:
            return self.noted
        return len(self.rows) <= SHORT_TABLE or row < 4 or row >= len(self.rows) - 3


@dataclass(frozen=True, eq=False)
class Picture:
    drawing: Artwork
    usual: Size
    in_rows: bool  # see `FigureStyle.fitted`
    name: str
    note: str
    size: Size  # as drawn
    style: FigureStyle

    @property
    def on_page(self) -> tuple[float, float]:
        """A figure that is too large for the page is shrunk to it."""
        scale = min(self.style.scale, TEXT_WIDTH / self.size[0], TALLEST_FIGURE / self.size[1])
        return self.size[0] * scale, self.size[1] * scale

    @property
    def reduction(self) -> float:
        return self.on_page[0] / (self.size[0] * self.style.scale)


Block = Paragraph | Grid | Picture


class Report:
    """Numbers its tables and figures, and keeps out characters that a document cannot hold."""

    def __init__(self, title: str, style: FigureStyle = PLAIN) -> None:
        self.title, self.style = printable(title), style
        self.blocks: list[Block] = [Paragraph(self.title, "title")]
        self.tables: list[Readout] = []
        self.starts: dict[str, Block] = {}  # the first block of each part, by its id
        self._chinese = language() != "en"  # its journals centre a caption, and set a figure's note apart

    @property
    def pictures(self) -> list[Picture]:
        return [block for block in self.blocks if isinstance(block, Picture)]

    def write(self, text: str, kind: Kind = "body", lead: str = "", held: bool = False) -> None:
        text = printable(text) if kind == "equation" else _with_italic_symbols(printable(text))
        self.blocks.append(Paragraph(text, kind, printable(lead), held, self._chinese and kind == "caption"))

    def insert(self, heading: Block, paragraphs: Iterable[tuple[str, str]]) -> None:
        """Leads and their texts, under a heading that was written earlier."""
        place = 1 + next(place for place, block in enumerate(self.blocks) if block is heading)
        self.blocks[place:place] = [
            Paragraph(_with_italic_symbols(printable(text)), lead=printable(lead)) for lead, text in paragraphs
        ]

    def heading(self, text: str) -> None:
        checkpoint()
        self.write(text, "heading")

    def table(self, readout: Readout | None) -> None:
        """None is a table that does not apply."""
        if readout is None:
            return
        labels = readout.labels
        header, *rows = (tuple(map(printable, row)) for row in (readout.header, *readout.rows))
        spans = tuple(replace(span, text=printable(span.text)) for span in readout.spans)
        title = _("Table {number}. {title}").format(number=len(self.tables) + 1, title=printable(readout.title))
        self.tables.append(Readout(title, header, tuple(rows), printable(readout.note), labels, spans))
        cells = _cells(self.tables[-1])
        kind, widths = _column_widths(cells, labels)
        self.write(title, "caption")
        self.blocks.append(Grid(cells, labels, widths, bool(readout.note), spans, kind))
        if readout.note:
            self.write(_("Note: {text}").format(text=readout.note), "note")

    def figure(self, title: str, note: str, drawing: Artwork, height: int, width: int | None = None) -> None:
        """Without a width it is a chart in rows, as wide as the text. One too tall for a page is drawn wider."""
        shrinking = min(TALLEST_FIGURE / height, 1)
        if shrinking < SMALLEST_SCALE:
            self.write(_("{title}: too large to print on one page. See it in the window.").format(title=title))
            return
        usual, in_rows = (round((width or TEXT_WIDTH) / shrinking), height), width is None
        caption = _("Figure {number}. {title}").format(number=len(self.pictures) + 1, title=printable(title))
        fitted = self.style.fitted(usual, in_rows)
        self.blocks.append(Picture(drawing, usual, in_rows, printable(title), printable(note), *fitted))
        if not self._chinese:
            self.write(note, "legend", f"{caption}. ")
            return
        if note:
            self.write(_("Note: {text}").format(text=note), "note", held=True)
        self.blocks.append(Paragraph("", "legend", caption, centred=True))

    def panels(self, title: str, note: str, drawings: Sequence[Drawing], height: int = PANEL_HEIGHT) -> None:
        """Lettered, two to a row. A single drawing needs no letter."""
        if len(drawings) == 1:
            self.figure(title, note, drawings[0], height, round(TEXT_WIDTH * 2 / 3))
        else:
            rows = math.ceil(len(drawings) / 2)
            self.figure(title, note, Panels(tuple(drawings)), rows * (height + LETTER_HEIGHT), TEXT_WIDTH)


def printable(text: str) -> str:
    return _respelt(text, _UNPRINTABLE.sub(" ", text))


def _unbroken(text: str) -> str:
    """A cell that must wrap does so before its bracket, and never parts a number from its sign or its symbol."""
    whole = _UNBROKEN.sub(lambda stretch: stretch[0].replace(" ", "\xa0"), text)
    return _respelt(text, _MINUS.sub("−", whole))


def _respelt(text: str, letters: str) -> str:
    """As many other letters, with the text's italics."""
    return _marked(letters, text.slanted) if isinstance(text, Marked) else letters


def _with_italic_symbols(text: str) -> str:
    places = {symbol.start() for symbol in _SYMBOL.finditer(text)}
    return _marked(text, tuple(place in places for place in range(len(text)))) if places else text


def _marked(text: str, slanted: tuple[bool, ...]) -> Marked:
    marked = Marked(text)
    marked.slanted = slanted
    return marked


def fits_the_page(readout: Readout) -> bool:
    """Whether it can be printed without breaking a number or an interval."""
    return sum(_measured(_cells(readout), readout.labels, "small cell")[0]) <= TEXT_WIDTH


def _cells(readout: Readout) -> Rows:
    def figure(text: str) -> str:
        return _unbroken(text if isinstance(text, Marked) else _with_italic_symbols(text))

    rows, labels = (readout.header, *readout.rows), readout.labels
    return tuple((*row[:labels], *map(figure, row[labels:])) for row in rows)


def _column_widths(rows: Rows, labels: int) -> tuple[Kind, tuple[float, ...]]:
    """If the table is too wide its headings wrap first, then its type shrinks, then its labels wrap, then figures."""
    kind: Kind = "cell"
    least, needed, wanted = _measured(rows, labels, kind)
    if sum(needed) > TEXT_WIDTH and sum(needed[labels:]) > TEXT_WIDTH / 2:
        kind = "small cell"
        least, needed, wanted = _measured(rows, labels, kind)
    if sum(wanted) <= TEXT_WIDTH:
        return kind, tuple(width + (TEXT_WIDTH - sum(wanted)) / len(wanted) for width in wanted)
    if sum(needed) <= TEXT_WIDTH:
        return kind, _between(needed, wanted)
    figures = needed[labels:]
    if sum(figures) + NARROWEST_LABELS * labels <= TEXT_WIDTH:
        return kind, (*_capped(needed[:labels], TEXT_WIDTH - sum(figures)), *figures)
    if sum(least) >= TEXT_WIDTH:
        return kind, _capped(least, TEXT_WIDTH)
    whole_labels = [*needed[:labels], *least[labels:]]
    return kind, _between(least, whole_labels) if sum(whole_labels) > TEXT_WIDTH else _between(whole_labels, needed)


def _measured(rows: Rows, labels: int, kind: Kind) -> tuple[list[float], list[float], list[float]]:
    """Each column's width with everything wrapped, with just its heading wrapped, and with nothing wrapped."""
    plain, bold = (QFontMetricsF(LOOKS[kind].font(bold)) for bold in (False, True))

    def widest(metrics: QFontMetricsF, texts: Iterable[str]) -> float:
        checkpoint()
        return max(map(metrics.horizontalAdvance, texts), default=0) + 2 * CELL_PADDING + 2

    least, needed, wanted = [], [], []
    for position, (heading, *cells) in enumerate(zip(*rows, strict=True)):
        wrapped = widest(bold, _BREAK.split(heading))
        needed.append(max(wrapped, widest(plain, cells)))
        wanted.append(max(widest(bold, [heading]), needed[-1]))
        pieces = (piece for cell in cells for piece in _BREAK.split(cell))
        least.append(min(NARROWEST_LABELS, needed[-1]) if position < labels else max(wrapped, widest(plain, pieces)))
    return least, needed, wanted


def _between(narrow: Sequence[float], wide: Sequence[float]) -> tuple[float, ...]:
    share = (TEXT_WIDTH - sum(narrow)) / (sum(wide) - sum(narrow))
    return tuple(low + share * (high - low) for low, high in zip(narrow, wide, strict=True))


def _capped(widths: list[float], total: float) -> tuple[float, ...]:
    """Narrow columns keep their width, and the others share what is left."""
    ordered = sorted(widths)
    limit = max((total - sum(ordered[:narrow])) / (len(ordered) - narrow) for narrow in range(len(ordered)))
    return tuple(min(width, limit) for width in widths)

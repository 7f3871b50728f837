"""A report as a PDF. Blocks become strips that are never cut, and the strips are dealt to pages."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

from engine import __version__
from engine.explain.italics import runs
from engine.progress import checkpoint
from gui.plots.pdf_text import with_true_characters
from gui.plots.style import SCREEN_DPI
from gui.report.blocks import (
    CELL_PADDING,
    LINE_SPACING,
    LOOKS,
    MARGIN,
    PAGE_HEIGHT,
    TEXT_WIDTH,
    Block,
    Grid,
    Look,
    Paragraph,
    Picture,
    Report,
)

TEXT_HEIGHT = PAGE_HEIGHT - 2 * MARGIN
THICK, THIN = 1.5, 0.7
LEFT, RIGHT, CENTRE = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignHCenter


@dataclass(frozen=True)
class Strip:
    """A line of text, a row of a table or a figure. `paint` is given the height of its top."""

    height: float
    paint: Callable[[QPainter, float], None]
    leads: bool  # stays on the same page as the next
    before: float = 0
    after: float = 0
    header: Strip | None = None  # repeated if this strip starts a page
    block: Block | None = None  # that it is a part of


Page = list[tuple[float, Strip]]


def write_pdf(report: Report, images: Mapping[Picture, bytes], stream: BinaryIO) -> None:
    pages = lay_out(report, images)
    # QPdfWriter ignores a failure to write, so it gets a buffer and not the file.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(SCREEN_DPI)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(report.title)
    writer.setCreator(f"LogitDesk {__version__}")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index in range(len(pages)):
            if index:
                writer.newPage()
            paint_page(painter, pages, index)
    stream.write(with_true_characters(bytes(buffer.data().data())))


def lay_out(report: Report, images: Mapping[Picture, bytes]) -> list[Page]:
    """A picture that is not among `images` leaves its place blank."""
    return paginate([replace(strip, block=block) for block in report.blocks for strip in _strips(block, images)])


def paint_page(painter: QPainter, pages: list[Page], index: int) -> None:
    painter.translate(MARGIN, MARGIN)
    for top, strip in pages[index]:
        checkpoint()
        strip.paint(painter, top)
    _Text(f"{index + 1} / {len(pages)}", LOOKS["note"], TEXT_WIDTH, CENTRE).paint(painter, 0, TEXT_HEIGHT + 24)
    painter.translate(-MARGIN, -MARGIN)


def place_of(picture: Picture, top: float) -> QRectF:
    """Within the margins."""
    width, height = picture.on_page
    return QRectF((TEXT_WIDTH - width) / 2, top, width, height)


def paginate(strips: list[Strip]) -> list[Page]:
    """Strips that belong together move to the next page together, unless no page could hold them."""
    pages: list[Page] = [[]]
    for position, strip in enumerate(strips):
        page, top = pages[-1], 0.0
        if page:
            above, previous = page[-1]
            top = above + previous.height + max(previous.after, strip.before)
            together = strip.height if previous.leads else _height_together(strips, position)
            if top + (together if together <= TEXT_HEIGHT else strip.height) > TEXT_HEIGHT:
                page, top = ([(0.0, strip.header)], strip.header.height) if strip.header else ([], 0)
                pages.append(page)
        page.append((top, strip))
    return pages


def _height_together(strips: list[Strip], position: int) -> float:
    height = strips[position].height
    while strips[position].leads and position + 1 < len(strips):
        position += 1
        height += max(strips[position - 1].after, strips[position].before) + strips[position].height
    return height


class _Text:
    """Plain text broken into lines. Nothing in it is taken for markup."""

    def __init__(self, text: str, look: Look, width: float, align: Qt.AlignmentFlag = LEFT, lead: str = "") -> None:
        """`lead` comes first, in bold."""
        self.look, self.step, self.layout = look, LINE_SPACING * look.pixels, QTextLayout(lead + text, look.font())
        option = QTextOption(align)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        self.layout.setTextOption(option)
        self.layout.setFormats(list(_emphases(lead, text)))
        self.layout.setCacheEnabled(True)
        self.layout.beginLayout()
        while (line := self.layout.createLine()).isValid():
            indent = look.indent if line.lineNumber() else 0
            line.setLineWidth(width - indent)
            # By the baseline: a line that falls back on a Chinese font has a greater ascent.
            line.setPosition(QPointF(indent, look.pixels - line.ascent()))
        self.layout.endLayout()
        self.lines = range(self.layout.lineCount())

    def paint_line(self, line: int, painter: QPainter, left: float, top: float) -> None:
        painter.setPen(QColor(self.look.colour))
        self.layout.lineAt(line).draw(painter, QPointF(left, top))

    def paint(self, painter: QPainter, left: float, top: float) -> None:
        for line in self.lines:
            self.paint_line(line, painter, left, top + line * self.step)


def _emphases(lead: str, text: str) -> Iterator[QTextLayout.FormatRange]:
    start = 0
    for part, bold in ((lead, True), (text, False)):
        for piece, italic in runs(part):
            length = len(piece.encode("utf-16-le")) // 2
            if length and (bold or italic):
                emphasis, style = QTextLayout.FormatRange(), QTextCharFormat()
                style.setFontItalic(italic)
                if bold:
                    style.setFontWeight(QFont.Weight.Bold)
                emphasis.start, emphasis.length, emphasis.format = start, length, style
                yield emphasis
            start += length


def _strips(block: Block, images: Mapping[Picture, bytes]) -> Iterator[Strip]:
    checkpoint()
    if isinstance(block, Paragraph):
        yield from _lines(block)
    elif isinstance(block, Grid):
        header = _header(block)
        yield header
        yield from (_row(block, row, header) for row in range(1, len(block.rows)))
    else:
        yield Strip(block.on_page[1], partial(_paint_picture, block, images.get(block)), leads=True, before=10)


def _lines(paragraph: Paragraph) -> Iterator[Strip]:
    look, bullet = LOOKS[paragraph.kind], paragraph.kind == "bullet"
    left, block = (look.indent, replace(look, indent=0)) if bullet else (0, look)
    text = _Text(paragraph.text, block, TEXT_WIDTH - left, CENTRE if paragraph.centred else LEFT, paragraph.lead)

    def paint(line: int, painter: QPainter, top: float) -> None:
        if bullet and not line:
            _Text("•", look, left).paint(painter, 0, top)
        text.paint_line(line, painter, left, top)

    last = len(text.lines) - 1
    for line in text.lines:
        # No single line is left alone at the foot or the head of a page.
        leads = look.leads or paragraph.held or (line < last and (look.whole or line in (0, last - 1)))
        yield Strip(text.step, partial(paint, line), leads, look.before * (line == 0), look.after * (line == last))


def _header(grid: Grid) -> Strip:
    """With the headings that span several columns above it."""
    look, edges, lower = LOOKS[grid.kind], list(accumulate(grid.widths, initial=0)), _row(grid, 0, None)
    bounds = [(edges[span.first] + CELL_PADDING, edges[span.first + span.count]) for span in grid.spans]
    texts = [
        _Text("", look, right - left, CENTRE, span.text) for span, (left, right) in zip(grid.spans, bounds, strict=True)
    ]
    upper = max((look.before + len(text.lines) * text.step + look.after for text in texts), default=0)

    def paint(painter: QPainter, top: float) -> None:
        _rule(painter, top, THICK)
        for text, (left, right) in zip(texts, bounds, strict=True):
            text.paint(painter, left, top + look.before)
            _rule(painter, top + upper, THIN, left, right)
        lower.paint(painter, top + upper)

    return Strip(upper + lower.height, paint, leads=True)


def _row(grid: Grid, row: int, header: Strip | None) -> Strip:
    checkpoint()
    look, cells = LOOKS[grid.kind], []
    for column, (text, width) in enumerate(zip(grid.rows[row], grid.widths, strict=True)):
        plain, bold = (text, "") if row else ("", text)
        cells.append(_Text(plain, look, width - 2 * CELL_PADDING, LEFT if column < grid.labels else RIGHT, bold))
    height = look.before + max(len(cell.lines) * cell.step for cell in cells) + look.after

    def paint(painter: QPainter, top: float) -> None:
        for cell, left in zip(cells, accumulate(grid.widths, initial=0), strict=False):
            cell.paint(painter, left + CELL_PADDING, top + look.before)
        if row in (0, len(grid.rows) - 1):
            _rule(painter, top + height, THICK if row else THIN)

    return Strip(height, paint, grid.leads(row), header=header)


def _rule(painter: QPainter, y: float, weight: float, left: float = 0, right: float = TEXT_WIDTH) -> None:
    painter.fillRect(QRectF(left, y - weight / 2, right - left, weight), Qt.GlobalColor.black)


def _paint_picture(picture: Picture, png: bytes | None, painter: QPainter, top: float) -> None:
    if png:
        painter.drawImage(place_of(picture, top), QImage.fromData(png))

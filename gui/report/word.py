"""A report as a Word document. All formatting is in styles, so that an author can restyle it for a journal."""

from collections.abc import Mapping
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, BinaryIO

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Length, RGBColor

from engine.explain.italics import runs
from engine.i18n import language
from engine.progress import checkpoint
from gui.report.blocks import (
    CELL_PADDING,
    LINE_SPACING,
    LOOKS,
    MARGIN,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    TYPEFACES,
    Grid,
    Kind,
    Paragraph,
    Picture,
    Report,
)

STYLES: dict[Kind, str] = {
    "title": "Title",
    "heading": "Heading 1",
    "body": "Body Text",
    "bullet": "List Bullet",
    "equation": "Equation",
    "caption": "Caption",
    "legend": "Figure Legend",
    "cell": "Table Text",
    "small cell": "Small Table Text",
    "note": "Note",
}
TABLE_STYLE, FIGURE_STYLE = "Three-line Table", "Figure"
# Per language: which Chinese any Chinese text is taken to be, its font, and the font of Latin letters and digits.
SCRIPTS = {
    "en": ("zh-CN", "Microsoft YaHei", TYPEFACES[0]),
    "zh_CN": ("zh-CN", "SimSun", "Times New Roman"),
    "zh_TW": ("zh-TW", "PMingLiU", "Times New Roman"),
}


def write_word(report: Report, images: Mapping[Picture, bytes], stream: BinaryIO) -> None:
    document = _blank(report.title)
    # By id: python-docx searches the whole style sheet each time it is given a name.
    ids = {name: document.styles[name].style_id for name in (*STYLES.values(), FIGURE_STYLE)}
    for block in report.blocks:
        checkpoint()
        if isinstance(block, Grid):
            _table(document, block, ids[STYLES[block.kind]])
            continue
        paragraph = document.add_paragraph()
        if isinstance(block, Paragraph):
            paragraph._p.style = ids[STYLES[block.kind]]
            paragraph.paragraph_format.keep_with_next = block.held or None
            if block.lead:
                paragraph.add_run(block.lead, "Strong")
            if block.centred:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            _add_text(paragraph, block.text)
        else:
            paragraph._p.style = ids[FIGURE_STYLE]
            shape = paragraph.add_run().add_picture(BytesIO(images[block]), *map(_length, block.on_page))
            shape._inline.docPr.set("descr", block.name)
    document.save(stream)


def _add_text(paragraph: Any, text: str, bold: bool = False) -> None:
    for piece, italic in runs(text):
        run = paragraph.add_run(piece)
        if italic or bold:
            run.italic, run.bold = italic or None, bold or None


def _length(pixels: float) -> Length:
    return Emu(round(pixels * 9525))


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


def _blank(title: str) -> Any:
    document: Any = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.last_modified_by, properties.comments = title, "", "", ""
    properties.created = properties.modified = datetime.now(UTC)
    links = document.part.package.rels
    for key in [key for key, link in links.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del links[key]
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")

    section = document.sections[0]
    section.page_width, section.page_height = _length(PAGE_WIDTH), _length(PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _length(MARGIN)
    section.footer_distance = _length(MARGIN / 2)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add(_add(_add(footer._p, "fldSimple", instr="PAGE"), "r"), "t").text = "1"
    _set_fonts(document.styles)
    _paragraph_styles(document.styles)
    _table_style(document.styles)
    return document


def _set_fonts(styles: Any) -> None:
    east_asian, typeface, latin = SCRIPTS[language()]
    for fonts in styles.element.xpath("//w:rFonts"):
        fonts.attrib.clear()
        for script, name in (("ascii", latin), ("hAnsi", latin), ("eastAsia", typeface)):
            fonts.set(qn(f"w:{script}"), name)
    for tag in styles.element.xpath("//w:docDefaults//w:lang"):
        tag.set(qn("w:val"), "en-GB")
        tag.set(qn("w:eastAsia"), east_asian)


def _paragraph_styles(styles: Any) -> None:
    for kind, name in STYLES.items():
        look = LOOKS[kind]
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for unwanted in style.element.xpath(".//w:pBdr | .//w:contextualSpacing"):
            unwanted.getparent().remove(unwanted)
        style.base_style, style.font.size, style.font.bold = styles["Normal"], _length(look.pixels), look.bold or None
        style.font.color.rgb = RGBColor.from_string(look.colour[1:].upper())
        layout = style.paragraph_format
        layout.space_before, layout.space_after = _length(look.before), _length(look.after)
        layout.left_indent, layout.first_line_indent = _length(look.indent), _length(-look.indent)
        # Exact, because a Chinese font's own line height is far greater.
        layout.line_spacing = _length(LINE_SPACING * look.pixels)
        layout.keep_with_next, layout.keep_together, layout.widow_control = look.leads, look.whole or None, True
    styles["Footer"].font.size = _length(LOOKS["note"].pixels)
    figure = styles.add_style(FIGURE_STYLE, WD_STYLE_TYPE.PARAGRAPH).paragraph_format
    figure.alignment, figure.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    figure.space_before, figure.space_after, figure.line_spacing = _length(10), 0, 1.0


def _table_style(styles: Any) -> None:
    """A rule above and one below. The third belongs to the header's cells, since a header may have two lines."""
    style = styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    style.base_style = styles["Normal Table"]
    whole = _add(style.element, "tblPr")
    borders, margins = _add(whole, "tblBorders"), _add(whole, "tblCellMar")
    for side in ("top", "bottom"):
        _add(borders, side, val="single", sz=10, color="000000")
    for side in ("left", "right"):
        _add(margins, side, w=_length(CELL_PADDING).twips, type="dxa")


def _table(document: Any, grid: Grid, cell_style: str) -> None:
    table = document.add_table(0, len(grid.widths), TABLE_STYLE)
    table.autofit = False
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = _length(width)
    if grid.spans:
        cells = _add_row(table, heading=True).cells
        spanned = {span.first + offset for span in grid.spans for offset in range(span.count)}
        for column in set(range(len(cells))) - spanned:
            _fill(cells[column], "", cell_style, leads=True)
        for span in grid.spans:
            cell = cells[span.first].merge(cells[span.first + span.count - 1])
            _fill(cell, span.text, cell_style, leads=True, heading=True).alignment = WD_ALIGN_PARAGRAPH.CENTER
    for position, texts in enumerate(grid.rows):
        checkpoint()
        for column, (cell, text) in enumerate(zip(_add_row(table, not position).cells, texts, strict=True)):
            paragraph = _fill(cell, text, cell_style, grid.leads(position), heading=not position)
            if column >= grid.labels:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _add_row(table: Any, heading: bool) -> Any:
    row = table.add_row()
    properties = row._tr.get_or_add_trPr()
    _add(properties, "cantSplit")
    if heading:
        _add(properties, "tblHeader")
    return row


def _fill(cell: Any, text: str, style: str, leads: bool, heading: bool = False) -> Any:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style
    paragraph.paragraph_format.keep_with_next = leads or None
    _add_text(paragraph, text, bold=heading)
    if heading:
        _add(_add(cell._tc.get_or_add_tcPr(), "tcBorders"), "bottom", val="single", sz=4, color="000000")
    return paragraph

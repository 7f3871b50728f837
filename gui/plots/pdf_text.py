"""Keeping a PDF's text searchable. Qt names each glyph by the first character that has it, not by the one drawn."""

import re
from itertools import count

from PySide6.QtGui import QTextLayout

from gui.theme import font

_LATIN = {"\t": " ", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_LOOKALIKES = range(0x2E80, 0x3400)  # radicals, strokes and numerals
_IDEOGRAPHS = range(0x4E00, 0xA000)
_CHARACTER_MAP = re.compile(rb"\n(\d+) 0 obj\s*<<[^>]*>>\s*stream\n(/CIDInit .*?)endstream", re.DOTALL)
_RANGES = re.compile(rb"\d+ beginbfrange\n(.*?)endbfrange\n", re.DOTALL)
_RANGE = re.compile(rb"<(\w{4})> <(\w{4})> (?:<(\w{4})>|\[([^]]*)\])")
_TRAILER = re.compile(rb"trailer\s*<<(.*)>>\s*startxref\s*(\d+)", re.DOTALL)


def with_true_characters(pdf: bytes) -> bytes:
    """风 for the radical ⻛, whose glyph it shares. The mended maps are appended as an update of the file."""
    meant = _LATIN | _ideographs_by_lookalike()
    trailer = _TRAILER.match(pdf, pdf.rindex(b"trailer"))
    assert trailer
    update, index = b"", b"xref\n0 1\n0000000000 65535 f \n"
    for number, character_map in _CHARACTER_MAP.findall(pdf):
        mended = _RANGES.sub(lambda ranges: _glyph_by_glyph(ranges[1], meant), character_map)
        index += b"%s 1\n%010d 00000 n \n" % (number, len(pdf) + len(update))
        update += b"%s 0 obj\n<< /Length %d >>\nstream\n%s\nendstream\nendobj\n" % (number, len(mended), mended)
    ending = b"trailer\n<<%s/Prev %s >>\nstartxref\n%d\n%%%%EOF\n" % (trailer[1], trailer[2], len(pdf) + len(update))
    return pdf + update + index + ending


def _glyph_by_glyph(ranges: bytes, meant: dict[str, str]) -> bytes:
    lines = []
    for first, last, start, listed in _RANGE.findall(ranges):
        glyphs = range(int(first, 16), int(last, 16) + 1)
        codes = count(int(start, 16)) if start else (int(code, 16) for code in re.findall(rb"\w{4}", listed))
        for glyph, named in zip(glyphs, map(chr, codes), strict=False):
            text = meant.get(named, named).encode("utf-16-be", "surrogatepass")
            lines.append(b"<%04X> <%s>\n" % (glyph, text.hex().encode()))
    blocks = (lines[start : start + 100] for start in range(0, len(lines), 100))  # the most that the format allows
    return b"".join(b"%d beginbfchar\n%sendbfchar\n" % (len(block), b"".join(block)) for block in blocks)


def _ideographs_by_lookalike() -> dict[str, str]:
    layout = QTextLayout("风風", font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    pairs = {}
    for run in layout.glyphRuns():
        glyphs_of = run.rawFont().glyphIndexesForString
        lookalikes, ideographs = (glyphs_of("".join(map(chr, codes))) for codes in (_LOOKALIKES, _IDEOGRAPHS))
        owners = dict(zip(ideographs, _IDEOGRAPHS, strict=True))
        for code, glyph in zip(_LOOKALIKES, lookalikes, strict=True):
            if glyph and glyph in owners:
                pairs[chr(code)] = chr(owners[glyph])
    return pairs

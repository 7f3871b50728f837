"""Text with a separator between its values. The csv module defines the result; `blocks` gets it faster."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np

from ..errors import Refusal
from ..i18n import N_, _, language
from ..limits import MAX_COLUMNS
from ..progress import checkpoint
from ..table.table import ReadOptions, Source, Table, check_size
from .grid import Grid
from .layout import is_numeric

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp1252": "Windows-1252",
}
# In order of preference when two fit equally well.
SEPARATORS = {
    "\t": N_("Tab"),
    ";": N_("Semicolon"),
    ",": N_("Comma"),
    "，": N_("Full-width comma"),
    "；": N_("Full-width semicolon"),
    "|": N_("Vertical bar"),
    " ": N_("Spaces"),
    "  ": N_("Two or more spaces"),
}

_FIRST_BLOCK = 1 << 17
_BLOCK = 1 << 21
_LONGEST_LINE = 1 << 22
_ROWS_ABOVE_DATA = 1000
_CELL_ENDS = bytes.maketrans(b",;\t\r", b"\n" * 4)
_NOT_ASCII = re.compile(rb"[^\x01-\x7f]")
_MARKUP = re.compile(
    r"\s*(?:<(?:\?xml|!doctype|!--|(?:html|head|body|meta|style|script|link|table|div|form|span|p)[\s>])|mime-version:)"
    r"|.{0,20000}<table\b.{0,5000}<t[dh]\b",
    re.IGNORECASE | re.DOTALL,
)
# Exports write ="007" or '007, or pad a cell with a tab, so that Excel keeps it as text.
_KEPT_AS_TEXT = {
    '="': re.compile(r'''(?<![^\n,;\t])(?:="([^"\n]*)"|"=""([^"\n]*)""")(?![^\n,;\t])'''),
    "'": re.compile(r"(?<![^\n,;\t])'([0-9][0-9.Xx]*)(?![^\n,;\t])"),
}
_PADDING = re.compile(r'\t+"?(?:,|$)|(?:,|^)"?\t+', re.MULTILINE)


def read_delimited(path: Path, options: ReadOptions, as_typed: bool) -> Table:
    lines, sample = _survey(path)
    encoding = options.encoding or _encoding_of(sample)
    try:
        with path.open(encoding=encoding) as stream:
            return read_stream(stream, replace(options, encoding=encoding), as_typed, lines)
    except LookupError:
        raise Refusal(_("“{encoding}” is not a known encoding.").format(encoding=encoding)) from None
    except UnicodeError:
        raise Refusal(
            _("{name} is not {encoding} text throughout. Choose its encoding, or save it again as UTF-8.").format(
                name=path.name, encoding=ENCODINGS.get(encoding, encoding)
            )
        ) from None


def _survey(path: Path) -> tuple[int, bytes]:
    """The number of lines, and one of each cell that is not plain ASCII: numbers and repeats mislead chardet."""
    count, sampled, cells = 0, 0, dict[bytes, bytes]()
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 18):
            checkpoint()
            first = stream.tell() == len(chunk)
            if sampled < 4 and (first or not chunk.isascii()):
                sampled += 1
                chunk += stream.readline(1 << 16)
                for cell in filter(_NOT_ASCII.search, dict.fromkeys(chunk.translate(_CELL_ENDS).split(b"\n"))):
                    cells.setdefault(cell.translate(None, b"0123456789.-"), cell)
            octets = np.frombuffer(chunk, np.uint8)
            count += int(np.count_nonzero(octets == ord("\n")) or np.count_nonzero(octets == ord("\r")))
            check_size(rows=count - _ROWS_ABOVE_DATA)
    return count + 1, b"\n".join(cells.values())


def _encoding_of(sample: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=20_000, include_encodings=ENCODINGS, compat_names=False
    )
    # μ and ↑ score up to three times higher in the wrong one of GBK and Big5; words differ more.
    best = max(guesses, key=lambda guess: guess["confidence"] * (3.5 if guess["encoding"] == usual_encoding() else 1))
    if best["encoding"] is None:
        raise Refusal(_("This is not a text file or a spreadsheet: it holds binary data, such as NUL characters."))
    return best["encoding"]


def usual_encoding() -> str | None:
    """That of older files in the user's language, if it is Chinese."""
    return {"zh_CN": "gb18030", "zh_TW": "big5hkscs"}.get(language())


def read_stream(stream: TextIO, options: ReadOptions, as_typed: bool, lines: int) -> Table:
    first = _read_block(stream, _FIRST_BLOCK)
    while first.count("\n") < 50 and len(first) < _LONGEST_LINE and (more := _read_block(stream, _FIRST_BLOCK)):
        first += more
    if "\0" in first:
        line = first.count("\n", 0, first.index("\0")) + 1
        raise Refusal(_("This is not a text file: line {line} holds a NUL character.").format(line=line))
    if _MARKUP.match(first):
        raise Refusal(_("This file is a web page or XML inside. Open it in Excel or WPS and save it as .xlsx."))
    separator = options.separator or _find_separator(first)
    if (len(separator) != 1 and separator != "  ") or separator in '"\r\n':
        raise Refusal(_("“{separator}” cannot separate values.").format(separator=separator))
    text, delimiter = _normalise(first, separator)
    grid = Grid(_split(text, delimiter, 0), replace(options, separator=separator), as_typed, lines)

    def blocks() -> Iterator[str]:
        while block := _read_block(stream, _BLOCK if lines * len(grid.stores) > 100_000 else _FIRST_BLOCK):
            yield _normalise(block, separator)[0]

    if lines * len(grid.stores) <= 100_000:  # not worth the time that importing pandas takes
        for block in blocks():
            grid.add_rows(_split(block, delimiter, grid.size))
    else:
        from .blocks import parsed_blocks

        for block, columns in parsed_blocks(blocks(), delimiter, grid):
            checkpoint(min(grid.size / lines, 1))
            if columns is None:
                grid.add_rows(_split(block, delimiter, grid.size))
            else:
                grid.add_columns(*columns)
    return grid.finish(Source())


def _read_block(stream: TextIO, size: int) -> str:
    """About `size` characters, ending at a line end that is outside quotes."""
    parts = [stream.read(size), stream.readline(_LONGEST_LINE)]
    if len(parts[1]) == _LONGEST_LINE:
        raise Refusal(
            _("A line is too long to be a row of at most {limit:,} columns, which is the limit.").format(
                limit=MAX_COLUMNS
            )
        )
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < 1000 and (line := stream.readline(_LONGEST_LINE)):
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts).removesuffix("\x1a").replace("\ufeff", "")  # joined files have several


def _normalise(text: str, separator: str) -> tuple[str, str]:
    """The text with one plain character between its values, and that character."""
    for sign, wrapped in _KEPT_AS_TEXT.items():
        if sign[0] in text and sign in text:
            text = "\n".join(wrapped.sub(_unwrapped, line) if sign in line else line for line in text.split("\n"))
    if separator in "，；":
        narrow = "," if separator == "，" else ";"
        return text.replace(separator, narrow), narrow
    if separator == "  ":
        return "\n".join(re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in text.split("\n")), "\t"
    if separator == " ":
        return text.replace("\t", " ").replace("\u3000", " "), " "
    return text, separator


def _unwrapped(found: re.Match[str]) -> str:
    text = found[found.lastindex or 0]
    return f'"{text}"' if "," in text or ";" in text else text


def _rows(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text)
    trimmed = (line.strip(" \n") + "\n" for line in lines) if delimiter == " " else lines
    return csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split(text: str, delimiter: str, rows_before: int) -> list[list[str]]:
    rows: list[list[str]] = []
    if delimiter != " ":  # the csv module allows no space after a closing quotation mark
        text = re.sub(rf'" +(?={re.escape(delimiter)}|\n)', '"', text)
    try:
        rows.extend(_rows(text, delimiter, strict=True))
    except csv.Error:
        raise Refusal(
            _("A quotation mark near line {line} is not closed properly.").format(line=rows_before + len(rows) + 1)
        ) from None
    return rows


def _find_separator(text: str) -> str:
    """The one that cuts the lines most evenly, and into the most numbers."""
    head = "\n".join([line[:20_000] for line in text.split("\n") if line.strip()][:100])[:100_000]

    def merit(separator: str) -> float:
        if separator not in (_PADDING.sub("", head) if separator == "\t" and "," in head else head):
            return 0
        rows = list(_rows(*_normalise(head, separator), strict=False))
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if width < 2 and not all(len(row) > 1 for row in rows[len(rows) // 2 :]):
            return 0
        cells = [cell for row in rows[-30:] for cell in row[:30] if cell.strip()]
        numbers, uncut = sum(map(is_numeric, cells)), sum("\t" in cell.strip() or ";" in cell for cell in cells)
        evenness = count / len(rows)
        # Unlike commas and spaces, tabs on nearly every line are never there by chance.
        certain = separator == "\t" and evenness > 0.95 and len(cells) > len(rows[-30:])
        return evenness + certain + (numbers - uncut) / max(len(cells), 1)

    best = max(SEPARATORS, key=merit)
    return best if merit(best) else "\t"

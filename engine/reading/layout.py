"""Where the data starts in a grid of cells, what its columns are called and how its numbers are spelt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import accumulate, zip_longest

from ..errors import Refusal
from ..i18n import _
from ..table.guessing import is_id_name
from ..table.names import EXAM_NAMES, distinct_names
from ..table.numbers import Convention, DecimalMark, format_number, is_ambiguous, read_number
from ..table.table import ReadOptions, check_size
from ..table.vocabulary import UNIT, fold, is_missing_mark, tidy

Row = Sequence[object]  # text, or a workbook's numbers, dates and truth values

_LOOK_AHEAD = 200
_LETTER = re.compile(r"[^\W\d_]")
# What stands under a name: a unit, a reference range, a key to the codes or a rule.
_ANNOTATION = re.compile(rf"[(\[].*|{UNIT}|.*10\S+/.?l|[\d.]+ ?[-~] ?[\d.]+|0/1|1/[02]|\d ?=.+|-{{3,}}")
_NO_UNIT = re.compile(r"[-–—－/]*")


@dataclass(frozen=True)
class Layout:
    skip_rows: int
    header: list[str] | None
    width: int
    first_row: int


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e15 <= abs(cell) < 1e21 else format_number(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def is_blank(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in row)


def is_numeric(text: str) -> bool:
    return read_number(text, ".") is not None or read_number(text, ",") is not None


def _is_word(text: str) -> bool:
    """A name, as opposed to a number, a mistyped number (6O.5), a result such as <0.01 or a gap."""
    letters = len(_LETTER.findall(text))
    if not letters or (is_missing_mark(text) and text != "Na") or is_numeric(text):
        return False
    return text[0].isalpha() or letters > sum(map(str.isdigit, text))


def _reach(row: Sequence[str]) -> int:
    return max((index + 1 for index, text in enumerate(row) if text), default=0)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _commonest(sizes: Sequence[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size))


def find_layout(sample: Sequence[Row], options: ReadOptions) -> Layout:
    """`sample` is the start of the grid, without blank rows."""
    given = options.skip_rows or 0
    check_size(columns=max(map(len, sample[:_LOOK_AHEAD]), default=0))
    rows = [[cell_text(cell).strip() for cell in row] for row in sample[given : given + _LOOK_AHEAD]]
    if not rows:
        raise Refusal(_("The file holds no data."))
    skip, has_header = _find_start(rows)
    if options.skip_rows is not None:
        skip, has_header = 0, has_header or skip > 0
    if options.header is not None:
        has_header = options.header
    header, depth = _header(rows[skip:]) if has_header else (None, 0)
    body = rows[skip + depth :]
    if not body:
        raise Refusal(_("The file has column names but no patients."))
    width = _commonest([len(row) for row in body])
    if header is None:
        return Layout(given + skip, None, max(width, len(body[0])), given + skip)
    reach = _commonest([_reach(row) for row in body])
    if len(header) == reach - 1 and _has_row_names(header, body, options.separator):
        header.insert(0, "")
    if len(header) < reach or (options.separator in (" ", "  ") and len(header) > max(map(len, body))):
        raise Refusal(
            _(
                "The line “{line}” has {names} column names, but the rows under it have {values} values. "
                "Check the separator, and that no name or number holds one."
            ).format(line=" ".join(header)[:60], names=len(header), values=reach)
        )
    width = max(width, len(header))
    return Layout(given + skip, header + [""] * (width - len(header)), width, given + skip + depth)


def _header(rows: list[list[str]]) -> tuple[list[str], int]:
    """The names, and how many rows they take up with their second row and their units."""
    names, depth = rows[0], 1
    if joined := _joined_names(rows):
        names, depth = joined, 2
    while depth < len(rows) - 1 and _annotates(rows[depth], rows[depth + 1 :]):
        depth += 1
    return [" ".join(name.split()) for name in names], depth


def _joined_names(rows: list[list[str]]) -> list[str] | None:
    """The names, if they need the first two rows: groups in merged cells, and their members under them."""
    if len(rows) < 3 or any(map(is_numeric, rows[0] + rows[1])) or any(":" in tidy(text) for text in rows[0]):
        return None
    pairs = list(zip_longest(rows[0], rows[1], fillvalue=""))
    if _filled(rows[0]) < 2 or not any(_is_word(lower) and not upper for upper, lower in pairs[1:]):
        return None
    if _is_like_patient(rows[1], rows[2:]):
        return None
    groups = accumulate((upper for upper, _lower in pairs), lambda group, upper: str(upper or group))
    counts = Counter(rows[1])
    names = [
        f"{group} {lower}" if lower and counts[lower] > 1 else lower or upper
        for group, (upper, lower) in zip(groups, pairs, strict=True)
    ]
    return names if len({*names} - {""}) > len({*rows[1]} - {""}) else None


def _annotates(row: list[str], below: list[list[str]]) -> bool:
    if all(map(_NO_UNIT.fullmatch, row)):
        return True
    cells = [tidy(text) for text in row if text.startswith("---") or not is_missing_mark(text)]
    marked = any(map(_ANNOTATION.fullmatch, cells))
    return marked and not any(map(is_numeric, cells)) and not _is_like_patient(row, below)


def _is_like_patient(row: list[str], rows: list[list[str]]) -> bool:
    """Whether any of its cells occurs again in its column but for the digits, as a category or an ID does."""

    def shapes(cells: list[str]) -> set[tuple[int, str]]:
        return {(i, re.sub(r"\d+", "0", text)) for i, text in enumerate(cells[:20]) if not is_missing_mark(text)}

    own = shapes(row)
    return any(own & shapes(other) for other in rows[:30] if other != row)


def _has_row_names(header: list[str], body: list[list[str]], separator: str | None) -> bool:
    """R writes no name above its row names. A decimal comma or a forgotten name also leaves a row one too long."""

    def could_name_rows(index: int) -> bool:
        texts = [text for row in body for text in row[index : index + 1]]
        return len(set(texts)) == len(body) and all(text.isdecimal() or not is_numeric(text) for text in texts)

    if not could_name_rows(0) or (is_id_name(header[0]) and not could_name_rows(1)):
        return False
    numbers = [int(row[0]) for row in body if row[0].isdecimal() and len(row[0]) < 9]
    return numbers == sorted(numbers) or (separator != "," and len(body) >= 20)


def _find_start(rows: list[list[str]]) -> tuple[int, bool]:
    """How many title rows there are, and whether the next row holds names."""
    body = rows[len(rows) // 3 :] if len(rows) > 2 else rows[-1:]
    usual = _commonest([_filled(row) for row in body])
    numeric = {}
    for index in range(max(map(len, body))):
        texts = [row[index] for row in body[:60] if index < len(row) and not is_missing_mark(row[index])]
        if 2 * sum(map(is_numeric, texts)) > len(texts):
            numeric[index] = texts

    def is_wide(row: list[str]) -> bool:
        return 2 * _filled(row) > usual

    def holds_data(row: list[str]) -> bool:
        cells = {index: row[index] for index in numeric if index < len(row) and not is_missing_mark(row[index])}
        others = [index for index, text in cells.items() if not _is_word(text)]
        if len(others) == len(cells):
            return is_wide(row) and (bool(cells) or not any(map(_is_word, row)) or _recurs(row, rows))
        # Names may be numbers, such as years or wavelengths, but then they are unlike the values under them.
        return is_wide(row) and 2 * len(others) > len(cells) and any(_fits(row[i], numeric[i]) for i in others)

    if not numeric:
        first = next(index for index, row in enumerate(rows) if is_wide(row))
        return first, not _recurs(rows[first], rows)
    data = next((index for index, row in enumerate(rows) if holds_data(row)), len(rows) - 1)
    worded = [index for index in range(data) if any(map(_is_word, rows[index]))]
    headers = [index for index in worded if is_wide(rows[index])]
    if not headers and len(numeric) > 1:  # details of an export, such as "Rows, 60, Page, 1", look like a patient
        late = range(data + 1, min(data + 4, len(rows) - 1))
        headers = [i for i in late if _names_in(rows[i]) >= usual and all(map(_is_word, filter(None, rows[i])))]
    if not headers:
        return max(worded, default=-1) + 1, False
    width = _commonest([len(row) for row in body])

    def merit(index: int) -> tuple[bool, bool, int, int]:
        row = rows[index]
        return len(row) == width, not _is_like_patient(row, body[1:]), _names_in(row), index

    best = max(headers, key=merit)
    return best - bool(best and _joined_names(rows[best - 1 :])), True


def _names_in(row: list[str]) -> int:
    """How header-like a row is. A row of units under the names has gaps, repeats, slashes or brackets."""
    return len({text for text in row if text and not _ANNOTATION.fullmatch(tidy(text))})


def _recurs(row: list[str], rows: list[list[str]]) -> bool:
    """Whether most of a row's words occur again in their columns, as categories do and names do not."""
    others = [other for other in rows if other != row]
    again = [any(fold(text) == fold(other[i]) for other in others if i < len(other)) for i, text in enumerate(row[:20])]
    return 2 * sum(again) > len(again)


def _fits(text: str, column: list[str]) -> bool:
    values = [value for other in column if (value := read_number(other)) is not None]
    value = read_number(text)
    if value is None or not values or not value.is_integer():
        return True
    margin = max(values) - min(values) + 1
    return min(values) - margin <= value <= max(values) + margin


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    if header is None and width == len(EXAM_NAMES):
        return list(EXAM_NAMES)
    return distinct_names(header or [""] * width)


def shown_marks(texts: Sequence[str]) -> Counter[DecimalMark]:
    """How many of the texts can be read with one decimal mark only."""
    marks: Counter[DecimalMark] = Counter()
    for text in texts:
        if not text.isdecimal():
            with_point, with_comma = read_number(text, ".") is not None, read_number(text, ",") is not None
            if with_point != with_comma:
                marks["." if with_point else ","] += 1
    return marks


def convention(texts: Sequence[str], in_file: DecimalMark | None, separator: str | None) -> Convention | None:
    """The column's own evidence decides, then the file's. With neither, 1,234 is left for the user to settle."""
    if marks := shown_marks(texts):
        return marks.most_common(1)[0][0]
    if in_file:
        return in_file
    doubtful = "".join(filter(is_ambiguous, texts))
    # Beside whole numbers in the hundreds, a mark that always has three digits after it may well group thousands.
    hundreds = any(len(text) == 3 and text.isdecimal() for text in texts)
    if "," in doubtful:
        return "." if hundreds and separator != ";" else "?"
    if not hundreds:
        return "." if doubtful else None
    # `texts` is only a sample: the first doubtful number may be yet to come.
    return "." if separator == "," or not (doubtful or separator) else "?"

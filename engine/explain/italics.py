"""Text in which statistical symbols are italic, as journals print them."""

from html import escape
from itertools import groupby
from typing import Self


class Marked(str):
    """A plain string to whatever cannot show italics. Slicing or joining it gives plain text."""

    slanted: tuple[bool, ...]  # per character

    @classmethod
    def of(cls, template: str, /, **values: str) -> Self:
        """Stars in the template enclose italics. `values` are put in afterwards, so users' text is never marked."""
        pieces = [piece.format(**values) for piece in template.split("*")]
        marked = cls("".join(pieces))
        marked.slanted = tuple(index % 2 == 1 for index, piece in enumerate(pieces) for _letter in piece)
        return marked


def runs(text: str, part: slice = slice(None)) -> list[tuple[str, bool]]:
    """Any cell's text, or a part of it, in pieces, each with whether it is italic."""
    if not isinstance(text, Marked):
        return [(text[part], False)]
    groups = groupby(zip(text[part], text.slanted[part], strict=True), key=lambda pair: pair[1])
    return [("".join(letter for letter, _italic in group), italic) for italic, group in groups]


def as_html(text: str, part: slice = slice(None)) -> str:
    return "".join(f"<i>{escape(piece)}</i>" if italic else escape(piece) for piece, italic in runs(text, part))

"""What can be made of a composed report: a document, a workbook of its tables, a folder of its figures."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PySide6.QtGui import QImage

from engine.errors import Refusal
from engine.files import replacing
from engine.folders import new_folder, require_vacant
from engine.i18n import _
from gui.plots.export import LETTER_HEIGHT, MOST_PANELS, Format, Panels, as_image, rendered
from gui.plots.plot import Drawing
from gui.plots.style import CHART_WIDTH, FigureStyle, Size
from gui.report.blocks import PANEL_HEIGHT, Picture, Report

DPI = 300
SUFFIXES = (".docx", ".pdf")
Images = Mapping[Picture, bytes]


class Product(Protocol):
    @property
    def path(self) -> Path: ...
    @property
    def kind(self) -> Format: ...
    def pictures(self, report: Report) -> list[Picture]: ...
    def draw(self, picture: Picture) -> QImage | bytes:
        """The only step that needs the window's thread."""

    def save(self, report: Report, images: Images) -> None: ...


@dataclass(frozen=True)
class Document:
    path: Path
    kind = Format(".png", DPI)

    def __post_init__(self) -> None:
        if self.path.suffix.lower() not in SUFFIXES:
            message = _("A report's name must end in .docx or .pdf, and “{name}” does not.")
            raise Refusal(message.format(name=self.path.name))

    def pictures(self, report: Report) -> list[Picture]:
        return report.pictures

    def draw(self, picture: Picture) -> QImage:
        return as_image(picture.drawing, picture.size, DPI * picture.reduction, picture.style)

    def save(self, report: Report, images: Images) -> None:
        if self.path.suffix.lower() == ".pdf":
            from gui.report.pdf import write_pdf as write
        else:
            from gui.report.word import write_word as write
        with replacing(self.path) as stream:
            write(report, images, stream)


@dataclass(frozen=True)
class Workbook:
    path: Path
    kind = Document.kind

    def __post_init__(self) -> None:
        if self.path.suffix.lower() != ".xlsx":
            raise Refusal(
                _("The workbook's name must end in .xlsx, and “{name}” does not.").format(name=self.path.name)
            )

    def pictures(self, report: Report) -> list[Picture]:
        return []

    def draw(self, picture: Picture) -> bytes:
        raise NotImplementedError

    def save(self, report: Report, images: Images) -> None:
        from gui.report.workbook import write_tables

        with replacing(self.path) as stream:
            write_tables(report, stream)


@dataclass(frozen=True)
class FigureFolder:
    """A file for each figure, numbered as in the report, and their legends in a text file."""

    path: Path
    kind: Format

    def __post_init__(self) -> None:
        require_vacant(self.path)

    def pictures(self, report: Report) -> list[Picture]:
        return report.pictures

    def draw(self, picture: Picture) -> QImage | bytes:
        return rendered(picture.drawing, picture.size, picture.style, self.kind)

    def save(self, report: Report, images: Images) -> None:
        legends = []
        with new_folder(self.path) as folder:
            for number, picture in enumerate(report.pictures, 1):
                caption = _("Figure {number}. {title}").format(number=number, title=picture.name)
                (folder / (file_name(caption) + self.kind.suffix)).write_bytes(images[picture])
                legends.append(f"{caption}\n{picture.note}\n")
            (folder / _("Legends.txt")).write_text("\n".join(legends), encoding="utf-8-sig")


def file_name(text: str) -> str:
    """Letters, digits and spaces alone, since a title holds users' words."""
    return " ".join(re.findall(r"\w+", text))[:60].strip()


def combined(pictures: Sequence[Picture], columns: int, style: FigureStyle) -> tuple[Panels, Size, FigureStyle]:
    """Figures as the panels of one. A figure that has panels brings them all."""
    cells: list[tuple[Drawing, Picture]] = [
        (drawing, picture)
        for picture in pictures
        for drawing in (picture.drawing.drawings if isinstance(picture.drawing, Panels) else [picture.drawing])
    ]
    if not 2 <= len(cells) <= MOST_PANELS:
        raise Refusal(_("A combined figure needs from 2 to {limit} panels.").format(limit=MOST_PANELS))
    columns = min(columns, len(cells))
    needs = [picture.usual[1] if picture.in_rows else PANEL_HEIGHT for _drawing, picture in cells]
    heights = tuple(
        max(needs[row * columns : (row + 1) * columns]) + LETTER_HEIGHT
        for row in range(math.ceil(len(cells) / columns))
    )
    has_chart = any(picture.in_rows for picture in pictures)
    width = columns * (CHART_WIDTH if has_chart else CHART_WIDTH // 2)
    panels = Panels(tuple(drawing for drawing, _picture in cells), columns, heights)
    return panels, *style.fitted((width, sum(heights)), has_chart)

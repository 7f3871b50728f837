"""Write a Word or PDF report, its tables, its figures, or the data with an R script."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cli import shared_arguments as shared
from cli.inputs import check_targets, project_of
from cli.output import Output, saved_text
from cli.study import save_if_asked
from engine.errors import Refusal
from engine.folders import require_vacant
from engine.i18n import _

if TYPE_CHECKING:
    from gui.plots.style import FigureStyle
    from gui.report.blocks import Report

TARGETS = ("out", "tables", "figures", "combined", "r_script")
PICTURE_KINDS = ("png", "tiff", "svg", "pdf")


def declare(parser: shared.Parser) -> None:
    shared.add_study(parser)
    add = parser.add_argument_group(_("what to write (at least one)")).add_argument
    add("--out", type=Path, metavar="FILE", help=_("the report, as .docx or .pdf"))
    add("--tables", type=Path, metavar="FILE", help=_("its tables, as one .xlsx workbook"))
    add("--figures", type=Path, metavar="FOLDER", help=_("its figures, in a new folder"))
    add("--combined", type=Path, metavar="FILE", help=_("one picture of the figures given to --panels"))
    add("--r-script", type=Path, metavar="FOLDER", help=_("the analysed data and an R script, in a new folder"))
    add = parser.add_argument_group(_("parts (an unknown name lists them all)")).add_argument
    add("--parts", type=_names, metavar="PART[,PART]", help=_("only these parts"))
    add("--with", type=_names, default=[], dest="added", metavar="PART[,PART]", help=_("these parts too"))
    add("--without", type=_names, default=[], metavar="PART[,PART]", help=_("not these parts"))
    add = parser.add_argument_group(_("figures")).add_argument
    add("--figure-width", type=shared.number, metavar="MM", help=_("in millimetres"))
    add("--figure-height", type=shared.number, metavar="MM", help=_("in millimetres"))
    add("--font", default="", metavar="NAME", help=_("an installed font"))
    add("--text-size", type=shared.number, metavar="PT", help=_("in points (default: 9)"))
    add("--grey", action="store_true", help=_("grey-scale"))
    add("--figure-format", choices=PICTURE_KINDS, default="png", help=_("of the folder's files (default: png)"))
    add("--dpi", type=shared.whole, choices=(300, 600), default=300, help=_("of PNG and TIFF files (default: 300)"))
    add("--panels", type=_numbers, default=[], metavar="N,N", help=_("figures to letter A, B, C, by their numbers"))
    add("--panels-per-row", type=shared.whole, choices=(1, 2, 3, 4), default=2, help=_("default: 2"))


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _numbers(text: str) -> list[int]:
    return list(map(shared.whole, _names(text)))


def run(given: Namespace) -> Output:
    from engine.reproduction.script import write_reproduction
    from gui.plots.export import Format
    from gui.report.parts import compose
    from gui.report.products import Document, FigureFolder, Product, Workbook
    from gui.report.subject import Subject
    from gui.report.writing import start_drawing, write_product

    targets = _targets(given)
    products: list[Product] = [kind(path) for kind, path in ((Document, given.out), (Workbook, given.tables)) if path]
    if given.figures:
        products.append(FigureFolder(given.figures, Format(f".{given.figure_format}", given.dpi)))
    start_drawing()
    choice, style, subject = _choice(given), _style(given), Subject.of(project_of(given))
    record: dict[str, object] = {name: str(path) for name, path in targets.items()}
    if products or given.combined:
        report = compose(subject, choice, style)
        if given.combined:
            _combine(report, given)
        for product in products:
            write_product(report, product)
        record["parts"] = list(report.starts)
        record["figure_titles"] = [picture.name for picture in report.pictures]
    if given.r_script:
        write_reproduction(subject.analysis, given.r_script)
    record["saved"] = record.pop("out", None)
    saved = [*map(saved_text, targets.values()), save_if_asked(given, subject.project, subject.analysis)]
    return Output(record, saved)


def _targets(given: Namespace) -> dict[str, Path]:
    targets = {name: path for name in TARGETS if (path := getattr(given, name))}
    if not targets:
        raise Refusal(_("Say what to write: --out, --tables, --figures, --combined or --r-script."))
    if len({path.resolve() for path in targets.values()}) < len(targets):
        raise Refusal(_("Each result needs a name of its own."))
    for path in targets.values():
        check_targets(Namespace(**vars(given) | {"out": path}))
    if given.r_script:
        require_vacant(given.r_script)
    if bool(given.panels) != bool(given.combined) or (
        given.combined and given.combined.suffix[1:] not in PICTURE_KINDS
    ):
        raise Refusal(_("--panels and --combined go together, with a name that ends in .png, .tiff, .svg or .pdf."))
    return targets


def _choice(given: Namespace) -> dict[str, bool]:
    from gui.report.parts import PARTS, checked_ids

    choice = {part.id: False for part in PARTS if given.parts}
    choice |= dict.fromkeys(checked_ids([*(given.parts or ()), *given.added]), True)
    return choice | dict.fromkeys(checked_ids(given.without), False)


def _style(given: Namespace) -> FigureStyle:
    from PySide6.QtGui import QFontDatabase

    from gui.plots.style import DRAWN_POINTS, FigureStyle

    if given.font and not QFontDatabase.hasFamily(given.font):
        raise Refusal(_("The font “{name}” is not installed.").format(name=given.font))
    points = DRAWN_POINTS if given.text_size is None else given.text_size
    return FigureStyle(given.figure_width, given.figure_height, given.font, points, given.grey).checked()


def _combine(report: Report, given: Namespace) -> None:
    from gui.plots.export import Format, rendered
    from gui.plots.figure import write_picture
    from gui.report.products import combined

    if not all(1 <= number <= len(report.pictures) for number in given.panels):
        raise Refusal(_("The report's figures are numbered from 1 to {count}.").format(count=len(report.pictures)))
    figure = combined([report.pictures[number - 1] for number in given.panels], given.panels_per_row, report.style)
    kind = Format(given.combined.suffix, given.dpi)
    write_picture(rendered(*figure, kind), kind, given.combined)

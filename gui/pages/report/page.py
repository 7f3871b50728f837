"""The Report page: the choice of parts, the pages as they will be, and every way to export them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.folders import vacant_name
from engine.i18n import _
from engine.model.fitting import Fit
from engine.reproduction.script import write_reproduction
from gui.dialogs.figure_style import FigureStyleDialog
from gui.dialogs.prompts import ask, choose_folder, choose_target, present, tell
from gui.pages.model_tab import ModelTab, Worked
from gui.pages.report.combining import CombiningDialog
from gui.pages.report.preview import Pages, Preview, set_pages
from gui.plots.export import FORMATS, Format
from gui.plots.style import common_style
from gui.report.contents import Contents
from gui.report.parts import PARTS
from gui.report.products import FigureFolder, Workbook, file_name
from gui.report.subject import Subject
from gui.report.writing import export_product, export_report
from gui.session import Session
from gui.widgets.basics import Choice, button, column, holding, label, row, with_name

SIDE_WIDTH = 260
PART_ID = Qt.ItemDataRole.UserRole


class ReportPage(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to write its report."))
        self._contents = Contents.of(session)
        self._pages_work: Worked[Pages] = Worked(self, session.tasks, "preview", _("Preparing the preview…"))
        self.preview, self.parts = Preview(), with_name(QListWidget(), _("Parts of the report"))
        self.parts.setSpacing(1)
        self.parts.itemChanged.connect(self._tick)
        self.parts.itemClicked.connect(self._go_to)
        self.parts.currentItemChanged.connect(self._go_to)
        self._model = Choice(_("Model to report"), letters=16)
        self._model.activated.connect(self._choose_model)
        self._count = label(role="muted")
        self._style = button(_("Size, font and colour…"), self._choose_style)
        self._combine = button(_("Combine figures…"), self._combine_figures)
        self.figures_button = button(_("Figures as a folder"), lambda: None)
        self.figures_button.setMenu(formats := QMenu(self))
        for name, kind in FORMATS.items():
            formats.addAction(name, partial(self._export_figures, kind))
        exports = row(
            button(_("Save as Word or PDF…"), partial(export_report, self, session), "primary"),
            button(_("Tables as a workbook…"), self._export_tables),
            self.figures_button,
            button(_("Data and R script…"), self._export_script),
            None,
        )
        headings = label(_("Parts of the report"), "heading"), label(_("All figures"), "heading")
        contents = self._model, headings[0], self.parts, self._count
        side = holding(column(*contents, headings[1], self._style, self._combine, spacing=6))
        side.setFixedWidth(SIDE_WIDTH)
        pages = column(exports, self._pages_work.status, self.preview)
        pages.setStretchFactor(self.preview, 1)
        self.set_page(holding(row(side, pages, spacing=14, margin=12)))
        self.follow(session.spec_changed, session.models_changed, session.cutoff_changed, session.view_changed)
        self.follow(session.data_changed, session.validation_changed, self._pages_work.changed)

    def show_fit(self, fit: Fit) -> None:
        session, pages = self.session, None
        if session.settling or session.tasks.busy("validate"):
            self._pages_work.status.show_state(_("Validating…"))
        else:
            subject = self._contents.subject()
            self._model.offer((name, name) for name in subject.analyses)
            self._model.show_value(subject.name)
            parts = self._offer_parts(subject)
            project, ratio = subject.project, self.devicePixelRatioF()
            key = project, subject.name, subject.view, parts, common_style(), ratio
            pages = self._pages_work.want(key, partial(set_pages, self._contents.composing(), ratio))
        self._model.setVisible(bool(session.project and len(session.project.models) > 1))
        self.preview.show_pages(pages)
        for control in (self._style, self._combine):
            control.setEnabled(bool(pages and pages.figures))
        counts = _("Pages: {pages:,} · Tables: {tables:,} · Figures: {figures:,}")
        self._count.setText(
            counts.format(pages=len(pages.texts), tables=len(pages.report.tables), figures=len(pages.figures))
            if pages
            else ""
        )

    def _offer_parts(self, subject: Subject) -> dict[str, bool]:
        """Which parts apply is known only of a fitted model; the preview fits any other."""
        fitted = Analysis.fit.known(subject.analysis)
        parts = [part for part in PARTS if fitted and part.applies(subject)]
        wanted = {part.id: part.wanted(subject, self._contents.parts) for part in parts}
        self.parts.blockSignals(True)
        if list(wanted) != [self.parts.item(place).data(PART_ID) for place in range(self.parts.count())]:
            self.parts.clear()
            for part in parts:
                QListWidgetItem(_(part.title), self.parts).setData(PART_ID, part.id)
        for place, on in enumerate(wanted.values()):
            self.parts.item(place).setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
        self.parts.blockSignals(False)
        return wanted

    def _tick(self, item: QListWidgetItem) -> None:
        self._contents.parts[item.data(PART_ID)] = item.checkState() == Qt.CheckState.Checked
        self.outdate()

    def _go_to(self, item: QListWidgetItem | None) -> None:
        if item:
            self.preview.go_to(item.data(PART_ID))

    def _choose_model(self) -> None:
        self._contents.model = self._model.value
        self.outdate()

    def _choose_style(self) -> None:
        if pages := self.preview.pages:
            sample = next((each for each in pages.figures if not each.in_rows), next(iter(pages.figures)))
            dialog = FigureStyleDialog(self, sample.drawing, lambda style: style.fitted(sample.usual, sample.in_rows))
            dialog.accepted.connect(self.outdate)
            present(dialog)

    def _combine_figures(self) -> None:
        if pages := self.preview.pages:
            present(CombiningDialog(self, self.session.tasks, pages.report))

    def _export_tables(self) -> None:
        def chosen(path: Path, _kind: str) -> None:
            export_product(self, self.session, partial(Workbook, path))

        stem = _("{name} tables").format(name=self.session.stem)
        choose_target(self, _("Tables as a workbook"), stem, {_("Excel workbook"): ".xlsx"}, chosen)

    def _export_figures(self, kind: Format) -> None:
        def chosen(folder: Path) -> None:
            export_product(self, self.session, partial(FigureFolder, folder, kind))

        self._choose_folder(_("{name} figures").format(name=self.session.stem), chosen)

    def _export_script(self) -> None:
        def chosen(folder: Path) -> None:
            try:
                self.session.tasks.write(folder, partial(write_reproduction, self._contents.subject().analysis, folder))
            except Refusal as refusal:
                tell(self, refusal)

        warning = _(
            "This folder will hold every analysed patient's outcome and predictors, with no identifiers or dates. "
            "Share it only as your ethics approval allows."
        )
        choose = partial(self._choose_folder, f"{self.session.stem} R", chosen)
        ask(self, warning, (_("Choose where…"), choose), (_("Cancel"), None))

    def _choose_folder(self, name: str, chosen: Callable[[Path], object]) -> None:
        """`chosen` gets a new folder of this name, inside the one that the user picks."""
        title = _("Where to make the folder “{name}”").format(name=file_name(name))
        choose_folder(self, title, lambda parent: chosen(vacant_name(parent, file_name(name))))

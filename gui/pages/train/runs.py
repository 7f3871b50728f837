"""The table of runs on these patients. Ticked ones are overlaid on the cost curve and the boundary."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy, QTableWidget, QTableWidgetItem

from engine.formatting import UNDEFINED, fixed, number, percent
from engine.i18n import _
from gui.pages.panel import Panel
from gui.playback import Run
from gui.plots.cost import run_name
from gui.session import Session
from gui.theme import colours
from gui.widgets.basics import column, icon_button, label, row, tip, with_name
from gui.widgets.clipboard import copy_table

TEST = 6  # the column of test accuracy
MOST_COEFFICIENTS_SHOWN = 4


class RunsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._header = (_("Run"), "α", "λ", _("Steps"), _("Cost"), _("Accuracy"), _("Test"), "θ")
        self._runs: list[Run] = []
        self.table = with_name(QTableWidget(0, len(self._header)), _("Runs"))
        self.table.setHorizontalHeaderLabels(self._header)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setMinimumSectionSize(24)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(20)
        self.table.verticalHeader().setMinimumSectionSize(20)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.setProperty("role", "small")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.setMinimumHeight(70)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.itemChanged.connect(self._ticked)
        heading = row(label(_("Runs"), "strong"), label(_("Tick a run to overlay it."), "muted"), None)
        heading.addWidget(icon_button("copy", _("Copy the runs, with every coefficient"), self._copy))
        self.setLayout(column(heading, self.table, spacing=2))
        self.follow(session.data_changed, session.fit_changed, session.cutoff_changed)

    def refresh(self) -> None:
        playback, series = self.session.playback, colours().series
        self._runs = [run for run in (playback.run, *reversed(playback.earlier)) if run and run.trace.steps]
        self.table.blockSignals(True)
        self.table.setRowCount(len(self._runs))
        for line, run in enumerate(self._runs):
            items = [QTableWidgetItem(text) for text in _cells(run, MOST_COEFFICIENTS_SHOWN)]
            for position, item in enumerate(items):
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.table.setItem(line, position, item)
            items[0].setForeground(QColor(series[(run.number - 1) % len(series)]))
            items[0].setCheckState(Qt.CheckState.Checked if run.overlaid or not line else Qt.CheckState.Unchecked)
            items[0].setToolTip(tip(_details(run)))
            items[-1].setToolTip(tip(_cells(run, 40)[-1]))
            if run is not playback.run:
                items[0].setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
        self.table.blockSignals(False)
        self.table.setColumnHidden(TEST, not self.session.spec.holdout)
        self.table.resizeColumnsToContents()
        self.table.setColumnWidth(0, self.table.columnWidth(0) + 6)  # Qt leaves out the check box's border

    def _ticked(self, item: QTableWidgetItem) -> None:
        self.session.playback.overlay(self._runs[item.row()], item.checkState() == Qt.CheckState.Checked)

    def _copy(self) -> None:
        copy_table([(*self._header, ""), *((*_cells(run, None), _details(run)) for run in reversed(self._runs))])


def _cells(run: Run, most_coefficients: int | None) -> tuple[str, ...]:
    """θ is in the predictors' own units, whether or not they were standardised."""
    last, recipe = run.trace.steps[-1], run.recipe
    theta = (last.design.to_own_units()[1] @ last.theta).tolist()
    shown = [number(value) for value in theta[:most_coefficients]]
    strength = run.model.training.strength if run.model else recipe.strength
    return (
        run_name(run),
        (number(recipe.alpha) if recipe.alpha else _("auto")) if recipe.solver == "gd" else UNDEFINED,
        number(strength or 0, 3),
        f"{last.iteration:,}",
        _("Diverged") if run.diverged else fixed(last.cost, 5),
        *(UNDEFINED if share is None else percent(share) for share in (run.accuracy, run.test_accuracy)),
        ", ".join(shown + ["…"] * (len(theta) > len(shown))),
    )


def _details(run: Run) -> str:
    degree = _("Degree {degree}").format(degree=run.recipe.degree)
    scaling = _("standardised") if run.recipe.standardize else _("raw values")
    return f"{degree}  ·  {scaling}"

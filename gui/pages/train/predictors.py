"""The outcome, and one row for each column that could predict it."""

from collections.abc import Collection

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QLayout,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.formatting import listed
from engine.i18n import _
from engine.table.choices import with_outcome, with_role
from engine.table.table import Table
from gui.pages.panel import Panel
from gui.pages.train.predictor_rows import FORCED, FORM, NAME, STEP, Data, PredictorRows
from gui.session import Session
from gui.table.model import LEFT, Index
from gui.widgets.basics import Choice, Elided, button, column, holding, label, row, text_field, with_name

ROW_HEIGHT = 24
FEWEST_ROWS_SHOWN = 3
SEARCHED_FROM = 6  # candidates
WIDTHS = {FORM: 88, STEP: 52, FORCED: 44}
CELL_MARGINS = 8


class PredictorsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.outcome, self.positive = Choice(_("Outcome")), Elided("muted")
        self.outcome.activated.connect(self._choose_outcome)
        self.positive.setMaximumWidth(110)
        self.count = label(role="strong")
        self.search = text_field(_("Search the predictors"), _("Search"))
        self.search.textChanged.connect(self.refresh)
        self.rows = PredictorRows(self, session)
        self.view = self._table_view()
        everything, nothing = (
            button(_("All"), lambda: self.rows.use(self.rows.names, True), "link"),
            button(_("None"), lambda: self.rows.use(self.rows.names, False), "link"),
        )
        self.tools = holding(row(self.search, everything, nothing, spacing=0))
        outcome = row(label(_("Outcome"), "strong"), self.outcome, self.positive)
        outcome.setStretchFactor(self.outcome, 1)
        heading = row(self.count, self.tools, None)
        heading.setStretchFactor(self.tools, 100)
        top = holding(column(outcome, heading, spacing=5))
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout = column(top, self.view, spacing=5)
        layout.setStretchFactor(self.view, 1)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        self.setLayout(layout)
        self.follow(session.data_changed, session.spec_changed, session.fit_changed)
        session.opened.connect(self.search.clear)

    def _table_view(self) -> QTableView:
        view = with_name(_List(showGrid=False, wordWrap=False), _("Predictors"))
        view.setTabKeyNavigation(False)
        view.setModel(self.rows)
        view.setItemDelegateForColumn(FORM, _FormDelegate(view))
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.setEditTriggers(QTableView.EditTrigger.AnyKeyPressed | QTableView.EditTrigger.EditKeyPressed)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.clicked.connect(self._edit)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = view.horizontalHeader()
        header.setDefaultAlignment(LEFT)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for position, width in WIDTHS.items():
            view.setColumnWidth(position, width)
        return view

    def refresh(self) -> None:
        session, table = self.session, self.session.table
        if table is None:
            return
        self.outcome.offer((each.name, each.title) for each in table.columns if each.kind != "date")
        self.outcome.show_value(None if table.outcome is None else table.columns[table.outcome].name)
        self.positive.setText(f"= {listed(session.cohort.outcome.positive)}" if session.cohort else "")
        candidates = _candidates(table, (session.spec.holdout,))
        text = _("Predictors {chosen:,}/{total:,}")
        self.count.setText(text.format(chosen=len(table.predictors), total=len(candidates)))
        self.tools.setVisible(len(candidates) >= SEARCHED_FROM or bool(self.search.text()))
        wanted = self.search.text().strip().casefold()
        self.rows.show_columns([name for name, title in candidates.items() if wanted in f"{name} {title}".casefold()])
        self.view.setColumnHidden(FORCED, not session.spec.workflow.selection.chain)
        frame = self.view.horizontalHeader().sizeHint().height() + 2
        self.view.setMinimumHeight(frame + ROW_HEIGHT * min(len(candidates), FEWEST_ROWS_SHOWN))
        self.view.setMaximumHeight(frame + ROW_HEIGHT * len(candidates))

    def _edit(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.view.edit(index)
            if isinstance(editor := self.view.indexWidget(index), Choice):
                editor.showPopup()

    def _choose_outcome(self) -> None:
        name = self.outcome.value

        def change(table: Table) -> Table:
            """The former outcome is no predictor: it would usually give the new one away."""
            former, table = table.outcome, with_outcome(table, table.find(name))
            if former is None or former == table.outcome:
                return table
            return table.with_columns({former: with_role(table.columns[former], "unused")})

        if (table := self.session.table) is not None and table.outcome != table.find(name):
            self.session.edit(change)


def _candidates(table: Table, reserved: Collection[str]) -> dict[str, str]:
    """Names and titles. Identifiers and the like, which were set aside on opening, come last."""
    usable = (each for each in table.columns if each.role in ("predictor", "unused") and each.kind != "date")
    ordered = sorted(usable, key=lambda each: each.aside is not None)
    return {each.name: each.title for each in ordered if each.name not in reserved or each.role == "predictor"}


class _List(QTableView):
    def sizeHint(self) -> QSize:
        """It asks for little, and takes what room is left."""
        return self.minimumSize()


class _FormDelegate(QStyledItemDelegate):
    """A drop-down: straight or curved for a number, the reference for a category."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """Where there is no room for both, the reference needs it more than the "vs" before it does."""
        super().initStyleOption(option, index)
        level = index.data(Data.EditRole)
        is_reference = isinstance(level, str) and level in option.text
        if is_reference and option.fontMetrics.horizontalAdvance(option.text) > WIDTHS[FORM] - CELL_MARGINS:
            option.text = level

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = Choice(index.data(Data.AccessibleDescriptionRole), index.data(Data.UserRole), letters=2)
        editor.setParent(parent)
        editor.activated.connect(self._chosen)
        return editor

    def _chosen(self) -> None:
        self.commitData.emit(self.sender())
        self.closeEditor.emit(self.sender())

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, Choice)
        editor.show_value(index.data(Data.EditRole))

    def setModelData(self, editor: QWidget, rows: object, index: Index) -> None:
        assert isinstance(editor, Choice) and isinstance(rows, PredictorRows)
        rows.setData(index, editor.value)

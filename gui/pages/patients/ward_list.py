"""The ward list: every result as a row, to correct, sort, export and print."""

import re
from collections.abc import Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPagedPaintDevice, QTextDocument
from PySide6.QtWidgets import QTableView, QWidget

from engine.explain.about import model_title
from engine.explain.ward import Case, write_cases
from engine.formatting import UNDEFINED, risk, span
from engine.i18n import _
from engine.model.prediction import call, disclaimer
from gui.dialogs.prompts import ask, choose_target
from gui.pages.patients.ward import Ward
from gui.printing import print_pages
from gui.session import Session
from gui.table.model import LEFT, ROOT, Index, Role
from gui.theme import colours, font, icon
from gui.widgets.basics import button, column, label, row, tip, with_name
from gui.widgets.notice import Notices
from gui.widgets.patient_sheet import now

NUMBER, PATIENT, RISK, CALL, MODEL = range(5)
WIDTHS = 40, 76, 80, 108, 50


def cells(case: Case) -> list[str]:
    """From PATIENT on."""
    if (result := case.prediction) is None:
        return [case.label, UNDEFINED, _("No result"), model_title(case.model)]
    verdict = " · ".join([call(result.positive), *([result.group.name] if result.group else [])])
    return [case.label, risk(result.probability), verdict, model_title(case.model)]


def _natural(text: str) -> str:
    """Bed 2 sorts before bed 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold())


class WardModel(QAbstractTableModel):
    def __init__(self, ward: Ward, parent: QWidget) -> None:
        super().__init__(parent)
        self._ward, self._order = ward, (NUMBER, Qt.SortOrder.AscendingOrder)
        self.rows: list[tuple[int, Case]] = []  # with each case's number in the order of entry
        self._marks = {grade: icon(grade, getattr(colours(), grade)) for grade in ("caution", "poor")}
        ward.changed.connect(self.reload)
        self.reload()

    def reload(self) -> None:
        self.sort(*self._order)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def key(numbered: tuple[int, Case]) -> Any:
            number, case = numbered
            if column in (RISK, CALL):
                result = case.prediction
                return (column == CALL and result.positive, result.probability) if result else (False, -1)
            return number if column == NUMBER else _natural(cells(case)[column - PATIENT])

        self.beginResetModel()
        self._order = column, order
        self.rows = sorted(enumerate(self._ward.cases, 1), key=key, reverse=order == Qt.SortOrder.DescendingOrder)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return MODEL + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return ["#", _("Patient"), _("Risk"), _("Result"), _("Model")][section]
        return LEFT if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        (number, case), place = self.rows[index.row()], index.column()
        if role == Role.DisplayRole:
            return [str(number), *cells(case)][place]
        if role == Role.ToolTipRole:
            return tip(" · ".join(filter(None, (cells(case)[-1], "; ".join(case.entries), case.note))))
        if role == Role.DecorationRole and place == RISK and case.note:
            return self._marks["caution" if case.prediction else "poor"]
        if role == Role.ForegroundRole and place == CALL and case.prediction and case.prediction.positive:
            return QColor(colours().disease)
        return None


class WardList(QWidget):
    correction_wanted = Signal(object)  # a Case

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.ward = session, Ward.of(session)
        self.rows = WardModel(self.ward, self)
        self.view = view = with_name(QTableView(), _("Ward list"))
        view.setModel(self.rows)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(26)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        header = view.horizontalHeader()
        header.setSortIndicator(NUMBER, Qt.SortOrder.AscendingOrder)
        header.setHighlightSections(False)
        for place, width in enumerate(WIDTHS):
            header.resizeSection(place, width)
        header.setStretchLastSection(True)
        view.setSortingEnabled(True)
        self.note = Notices()
        self._for_chosen = [button(_("Correct"), self._correct), button(_("Remove"), self._remove)]
        self._for_all = [button(_("Export…"), self._export), button(_("Print list…"), self._print)]
        privacy = label(_("The list is gone when you close, unless you export it."), "muted", wrap=True)
        self.setLayout(column(view, self.note, row(*self._for_chosen, None, *self._for_all), privacy, margin=8))
        view.activated.connect(self._correct)
        view.selectionModel().selectionChanged.connect(self._follow_choice)
        self.rows.modelReset.connect(self._follow_choice)
        self.ward.added.connect(view.scrollToBottom)
        self._follow_choice()

    @property
    def chosen(self) -> list[Case]:
        return [self.rows.rows[index.row()][1] for index in self.view.selectionModel().selectedRows()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self.chosen:
            self._remove()
        else:
            super().keyPressEvent(event)

    def _follow_choice(self) -> None:
        chosen = self.chosen
        self._for_chosen[0].setEnabled(len(chosen) == 1)
        self._for_chosen[1].setEnabled(bool(chosen))
        for each in self._for_all:
            each.setEnabled(bool(self.ward.cases))
        self.note.show_messages([("caution", "", chosen[0].note)] if len(chosen) == 1 and chosen[0].note else [])

    def _correct(self) -> None:
        if len(chosen := self.chosen) == 1:
            self.correction_wanted.emit(chosen[0])

    def _remove(self) -> None:
        remove = partial(self.ward.remove, chosen := self.chosen)
        question = _("Remove the chosen rows ({count:,}) from the list?").format(count=len(chosen))
        ask(self, question, (_("Remove"), remove), (_("Cancel"), None))

    def _export(self) -> None:
        def chosen(path: Path, _kind: str) -> None:
            self.session.tasks.write(path, partial(write_cases, [case for _number, case in self.rows.rows], path))

        kinds = {_("Excel workbook"): ".xlsx", _("CSV file"): ".csv"}
        choose_target(self, _("Export the ward list"), _("Ward list"), kinds, chosen)

    def _print(self) -> None:
        print_pages(self.window(), _("Ward list"), partial(print_ward, list(self.rows.rows)))


def print_ward(rows: Sequence[tuple[int, Case]], device: QPagedPaintDevice) -> None:
    def line(texts: Sequence[str]) -> str:
        return "<tr bgcolor='#eeeeee'>" + "".join(f"<th align='left'>{escape(text)}</th>" for text in texts) + "</tr>"

    def entry(number: int, case: Case) -> str:
        patient, probability, verdict, model = cells(case)
        if (result := case.prediction) and result.low is not None and result.high is not None:
            probability += f" ({span(result.low, result.high, risk)})"
        details = "<br>".join(escape(text) for text in ("; ".join(case.entries), case.note) if text)
        return (
            line([str(number), patient, probability, verdict, model])
            + f"<tr><td></td><td colspan='4'>{details}</td></tr>"
        )

    headings = ["#", _("Patient"), _("Risk (95% interval)"), _("Result"), _("Model")]
    document, type_face = QTextDocument(), font()
    type_face.setPointSizeF(8)
    document.setDefaultFont(type_face)
    document.setHtml(
        f"<h2>{escape(_('Ward list'))}</h2><p>{now()}</p>"
        "<table width='100%' border='1' cellpadding='3' style='border-collapse: collapse; border-color: #999'>"
        f"<thead>{line(headings)}</thead>{''.join(entry(*each) for each in rows)}</table>"
        f"<p>{escape(disclaimer())}</p>"
    )
    document.print_(device)

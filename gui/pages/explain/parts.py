"""What the sections share: working out a part of the analysis in the background, and choosing columns."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from weakref import ref

from PySide6.QtWidgets import QMenu, QPushButton, QWidgetAction

from engine.analysis import Analysis
from engine.errors import Refusal
from engine.i18n import _
from engine.parts import Part
from engine.study.observed import describable
from engine.table.names import sentences
from engine.table.questions import Unanswered
from engine.table.table import Table
from gui.pages.model_tab import Worked
from gui.session import Session
from gui.widgets.basics import button, column, holding, row
from gui.widgets.check_list import CheckList


def wanted[Result](worked: Worked[Result], session: Session, part: Part[Any]) -> Result | None:
    """The part of the current analysis. Its slot changes exactly when one of its inputs does."""
    assert session.analysis
    return worked.want(ref(session.analysis.slots[part]), partial(_work_out, part, session.analysis))


def _work_out[Result](part: Part[Result], analysis: Analysis) -> Result:
    try:
        return part.of(analysis)
    except Unanswered as doubt:
        advice = _("Leave this column out, or make it a predictor so that the Data page asks about it.")
        raise Refusal(sentences(doubt.question.message, advice)) from None


class ColumnChooser(QPushButton):
    """Opens a list of columns to tick. Choosing none means the predictors."""

    def __init__(self, text: str, chosen: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__(text, autoDefault=False)
        self._chosen = chosen
        self._names: list[str] = []
        self._ticked: Collection[str] = ()
        self.list = CheckList(_("Columns"))
        self.list.setMinimumWidth(280)
        self.list.ticked.connect(self._toggled)
        shortcuts = row(
            button(_("The predictors"), self._reset, "link"), button(_("All columns"), self._all, "link"), None
        )
        self.popup = QMenu(self)
        holder = QWidgetAction(self.popup)
        holder.setDefaultWidget(holding(column(self.list, shortcuts, margin=6)))
        self.popup.addAction(holder)
        self.setMenu(self.popup)

    def offer(self, table: Table, ticked: Collection[int]) -> None:
        options = [(each.name, each.caption) for each in table.columns if describable(each)]
        self._names, self._ticked = [name for name, _text in options], {table.columns[at].name for at in ticked}
        self.list.offer(options, self._ticked)

    def _toggled(self, toggled: str, on: bool) -> None:
        self._chosen(tuple(name for name in self._names if (on if name == toggled else name in self._ticked)))

    def _reset(self) -> None:
        self._chosen(())

    def _all(self) -> None:
        self._chosen(tuple(self._names))

"""The patients scored since the window opened. They outlive its widgets, and are never stored."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from engine.explain.ward import Case
from engine.model.model import Model
from gui.session import Session


class Ward(QObject):
    changed = Signal()
    added = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.cases: list[Case] = []
        self.other_model: Model | None = None  # on show in the Patients page, in place of the open document's
        session.opened.connect(self._empty_if_closed)
        session.validation_changed.connect(self._pass_on_doubts)

    @classmethod
    def of(cls, session: Session) -> Ward:
        return session.findChild(cls) or cls(session)

    def record(self, case: Case, instead_of: Case | None = None) -> None:
        if instead_of and instead_of in self.cases:
            self.cases[self.cases.index(instead_of)] = case
            self.changed.emit()
        else:
            self.add([case])

    def add(self, cases: Sequence[Case]) -> None:
        self.cases += cases
        self.changed.emit()
        self.added.emit()

    def remove(self, cases: Sequence[Case]) -> None:
        gone = set(cases)
        self.cases = [case for case in self.cases if case not in gone]
        self.changed.emit()

    def _empty_if_closed(self) -> None:
        if self._session.table is None and self._session.opened_model is None:
            self.remove(self.cases)

    def _pass_on_doubts(self) -> None:
        """To patients who were scored while validation was still running."""
        if not self.cases or (model := self._session.vouched_model) is None or model.track_record is None:
            return
        for case in self.cases:
            if case.model.theta is model.theta and case.model.track_record is None:
                case.take_doubts_of(replace(case.model, track_record=model.track_record))
        self.changed.emit()

"""Score a file: choose it, match its columns, choose where the result goes, and say how it went."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMessageBox, QWidget

from engine.cohort.matching import ColumnMap
from engine.errors import Refusal
from engine.explain.ward import Case, cases_of
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.model import Model
from engine.model.new_patients import OtherUnit
from engine.model.results import can_impute
from engine.model.scoring import ScoredRows, score_rows, write_scored
from engine.table.choices import Choices
from engine.table.export import EXCEL_ROWS
from engine.table.table import Table
from gui.dialogs.column_mapping import with_matched_file
from gui.dialogs.prompts import Answer, ask, choose_target, tell
from gui.pages.patients.desk import titled
from gui.pages.patients.ward import Ward
from gui.session import Session
from gui.sharing import finishing

LANE = "score"


def score_file(parent: QWidget, session: Session) -> None:
    other, own = Ward.of(session).other_model, session.vouched_model
    model = other or (own and titled(session, own))
    finished = (lambda: other) if other else finishing(session)
    if model is None or finished is None:
        tell(parent, _("Train or open a model first."))
        return

    def matched(source: Path, table: Table, mapping: ColumnMap, _choices: Choices) -> None:
        def chosen(path: Path, _kind: str) -> None:
            _Scoring(parent, session, lambda: replace(finished(), title=model.title), table, mapping, path).start()

        kinds = {_("Excel workbook"): ".xlsx", _("CSV file"): ".csv"}
        if source.suffix.lower() in (".csv", ".txt", ".tsv", ".data", ".dat") or len(table) >= EXCEL_ROWS:
            kinds = dict(reversed(kinds.items()))
        choose_target(parent, _("Save the scored file"), _("{name} scored").format(name=source.stem), kinds, chosen)

    with_matched_file(parent, session, model, _("Score a file"), matched, as_typed=True)


@dataclass
class _Scoring:
    """It may run again, once the user has vouched for a column's unit or asked for missing values to be estimated."""

    parent: QWidget
    session: Session
    finished: Callable[[], Model]
    table: Table
    mapping: ColumnMap
    path: Path
    extrapolate: bool = False
    impute: bool | None = None
    listed: list[Case] = field(default_factory=list)

    def start(self) -> None:
        self.session.tasks.start(LANE, self._score, self._write, _("Scoring…"), self._refused)

    def _score(self) -> tuple[ScoredRows, list[Case]]:
        rows = score_rows(self.finished(), self.table, self.mapping, self.extrapolate, self.impute)
        return rows, cases_of(self.table, self.mapping, rows, self.extrapolate)

    def _refused(self, refusal: Refusal) -> None:
        if isinstance(refusal, OtherUnit):
            again = partial(self._again, extrapolate=True)
            ask(self.parent, str(refusal), (_("Cancel"), None), (_("It is right: score it"), again))
        else:
            tell(self.parent, refusal)

    def _again(self, **changes: Any) -> None:
        replace(self, **changes).start()

    def _write(self, scored: tuple[ScoredRows, list[Case]]) -> None:
        work = partial(write_scored, self.table, scored[0], self.path)
        self.session.tasks.write(self.path, work, partial(self._written, *scored))

    def _written(self, rows: ScoredRows, cases: list[Case]) -> None:
        ward, model = Ward.of(self.session), rows.results.model
        ward.remove(self.listed)
        ward.add(cases)
        self.listed = cases
        self.session.go_to("patients", "ward")
        paragraphs = [rows.counts.in_words(), *(doubt.message for doubt in doubts(model))]
        paragraphs.append(_("The result is in {name}.").format(name=self.path.name))
        if len(cases) < len(self.table):
            paragraphs.append(_("The ward list shows its first {count:,} rows.").format(count=len(cases)))
        answers: list[Answer] = [(_("OK"), None)]
        if can_impute(model) and any(each.finding.code == "missing_value" for each in rows.results.obstacles):
            answers.append((_("Score the incomplete rows too"), partial(self._again, impute=True)))
        icon = QMessageBox.Icon.Warning if rows.counts.unscored or doubts(model) else QMessageBox.Icon.Information
        ask(self.parent, "\n\n".join(paragraphs), *answers, icon=icon)

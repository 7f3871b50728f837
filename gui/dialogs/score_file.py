"""Score a file: choose it, match its columns, choose where the result goes, and say how it went."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from engine.cohort.matching import ColumnMap
from engine.i18n import _
from engine.model.scoring import Scored, score_table
from engine.table.choices import Choices
from engine.table.export import EXCEL_ROWS
from engine.table.table import Table
from gui.dialogs.column_mapping import with_matched_file
from gui.dialogs.prompts import choose_target, tell
from gui.session import Session


def score_file(parent: QWidget, session: Session) -> None:
    model = session.vouched_model
    if model is None:
        tell(parent, _("Train or open a model first."))
        return

    def matched(source: Path, table: Table, mapping: ColumnMap, _choices: Choices) -> None:
        kinds = {_("Excel workbook"): ".xlsx", _("CSV file"): ".csv"}
        if source.suffix.lower() in (".csv", ".txt", ".tsv", ".data", ".dat") or len(table) >= EXCEL_ROWS:
            kinds = dict(reversed(kinds.items()))
        stem = _("{name} scored").format(name=source.stem)
        choose_target(parent, _("Save the scored file"), stem, kinds, partial(write, source, table, mapping))

    def write(source: Path, table: Table, mapping: ColumnMap, path: Path, _kind: str) -> None:
        if path.exists() and any(each and each.exists() and path.samefile(each) for each in (source, session.path)):
            tell(parent, _("{name} holds your data. Choose another name for the result.").format(name=path.name))
            return
        results: list[Scored] = []

        def written() -> None:
            saved = _("The result is in {name}.").format(name=path.name)
            icon = QMessageBox.Icon.Warning if results[0].unscored else QMessageBox.Icon.Information
            tell(parent, f"{results[0].in_words()}\n\n{saved}", icon)

        session.tasks.write(path, lambda: results.append(score_table(model, table, mapping, path)), written)

    with_matched_file(parent, session, model, _("Score a file"), matched, as_typed=True)

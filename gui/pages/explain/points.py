"""The model as a card of whole points, with its bands open to editing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from engine.errors import Refusal
from engine.explain import points_tables
from engine.i18n import _
from engine.model.findings import doubts
from engine.model.fitting import Fit
from engine.model.risk_groups import RiskGroup
from engine.points.bands import edges_text, read_edges
from engine.points.score import Score
from engine.points.validation import CardValidation
from engine.saving.model_file import SUFFIX, save_model
from engine.study.points import points_card, points_validation, score_so_far, validated_score
from gui import sharing
from gui.dialogs.intended_use import IntendedUseDialog
from gui.dialogs.prompts import choose_target, present
from gui.pages.explain.parts import wanted
from gui.pages.model_tab import ModelTab, Worked
from gui.pages.patients.library import remember
from gui.printing import print_pages
from gui.session import Session
from gui.widgets.basics import Fold, button, column, empty, form, label, row, scrolling, text_field
from gui.widgets.notice import Message, Notices
from gui.widgets.patient_result import as_message
from gui.widgets.points_sheet import print_card
from gui.widgets.readout import ReadoutView


class PointsPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to turn it into a points score."))
        self._card: Worked[Score] = Worked(self, session.tasks, "points", _("Making the card…"))
        self._validation: Worked[CardValidation] = Worked(
            self, session.tasks, "validate points", _("Validating the points score…")
        )
        self.score: Score | None = None
        self.fields: dict[str, QLineEdit] = {}
        self._offered: dict[str, str] = {}
        self.notices, self.problem, self._editors = Notices(), label(role="error", wrap=True), column()
        self.items, self.risks, self.groups, self.loss = ReadoutView(), ReadoutView(), ReadoutView(), ReadoutView()
        self.print = button(_("Print…"), self._print)
        self.save = button(_("Save as a model…"), self._describe, "primary")
        self._automatic = button(_("Choose all bands for me"), self._reset, "link")
        hint = label(
            _("Where each band starts, such as 40, 50, 60. An empty field is chosen for you."), "muted", wrap=True
        )
        self.problem.hide()
        self.bands = Fold(_("Edit the bands"), column(hint, self._editors, self.problem, row(self._automatic, None)))
        self._rename = button(_("Title and risk groups…"), self._edit_words, "link")

        top = row(column(self._card.status, self._validation.status, self.notices), spacing=12)
        top.setStretch(0, 1)
        top.addLayout(column(row(self.print, self.save), None))
        tables = row(spacing=20)
        tables.addLayout(column(self.bands, self.items, None), 6)
        tables.addLayout(column(self.risks, None), 5)
        tables.addLayout(column(self.loss, self.groups, row(self._rename, None), None, spacing=12), 9)
        self.set_page(scrolling(column(top, tables, None, spacing=12, margin=12)))
        self.follow(session.spec_changed, session.cutoff_changed, session.validation_changed)
        self.follow(self._card.changed, self._validation.changed)

    def show_fit(self, fit: Fit) -> None:
        session = self.session
        assert session.analysis
        card = wanted(self._card, session, points_card)
        if card and session.validated:
            wanted(self._validation, session, points_validation)
        else:
            self._validation.status.show_state(_("Validating…") if card else "", session.validation_problem)
        self.score = score = score_so_far(session.analysis) if card else None
        validation = score.validation if score else None
        self.notices.show_messages(_messages(score) if score else [])
        self.items.show_readout(points_tables.card_table(score) if score else None)
        self.risks.show_readout(points_tables.risk_table(score) if score else None)
        self.groups.show_readout(points_tables.group_table(score) if score else None)
        self.loss.show_readout(points_tables.loss_table(validation) if validation else None)
        self._rename.setVisible(score is not None)
        self.print.setEnabled(score is not None)
        self.save.setEnabled(score is not None)
        self._show_bands(fit)

    def _show_bands(self, fit: Fit) -> None:
        model, chosen = fit.model, dict(self.session.spec.bands)
        numbers = {
            variable.name: variable.caption
            for position, variable in enumerate(model.variables)
            if (span := model.span(position)) and not span.two_valued and position not in model.idle
        }
        if numbers != self._offered:
            self._offered = numbers
            empty(self._editors)
            self.fields = {name: text_field(_("Bands of {name}").format(name=numbers[name])) for name in numbers}
            for name, field in self.fields.items():
                field.editingFinished.connect(partial(self._edited, name))
            self._editors.addLayout(form(*((numbers[name], field) for name, field in self.fields.items())))
        items = self.score.card.items if self.score else ()
        edges = {fit.candidates.variables[item.position].name: item.edges for item in items}
        for name, field in self.fields.items():
            field.setPlaceholderText(edges_text(edges[name]) if name in edges else _("no points") if items else "")
            if not field.isModified():
                field.setText(edges_text(chosen.get(name, ())))
        self.bands.setVisible(bool(numbers or chosen))
        self._automatic.setVisible(bool(chosen))
        if self._card.problem and chosen:
            self.bands.toggle.setChecked(True)

    def _edited(self, name: str) -> None:
        if (field := self.fields.get(name)) is None or not field.isModified():
            return
        bands = dict(self.session.spec.bands)
        try:
            bands[name] = read_edges(field.text()) if field.text().strip() else ()
        except Refusal as refusal:
            self.problem.setText(_("{field}: {problem}").format(field=self._offered[name], problem=refusal))
            self.problem.show()
            return
        self.problem.hide()
        field.setModified(False)
        self.session.change(bands=tuple((each, edges) for each, edges in bands.items() if edges))

    def _reset(self) -> None:
        for field in self.fields.values():
            field.clear()
            field.setModified(False)
        self.problem.hide()
        self.session.change(bands=())

    def _edit_words(self) -> None:
        if self.score and (model := self.session.vouched_model):
            offered = replace(model, risk_groups=self.score.model.risk_groups)
            present(IntendedUseDialog(self.window(), offered, _("About this model"), self._set_words))

    def _set_words(self, words: sharing.Words) -> None:
        """Groups that were only offered do not become the full model's."""
        if self.score and _as_shown(words["risk_groups"]) == _as_shown(self.score.model.risk_groups):
            del words["risk_groups"]
        self.session.change(**words)

    def _print(self) -> None:
        """It waits for validation, so that the page has all its cautions."""
        if analysis := self.session.analysis:
            self.session.tasks.start("handover", partial(validated_score, analysis), self._send, _("Validating…"))

    def _send(self, score: Score) -> None:
        print_pages(self.window(), self._stem(), partial(print_card, score))

    def _describe(self) -> None:
        if self.score:
            present(
                IntendedUseDialog(self.window(), self.score.model, _("Save model"), self._choose_file, leaving=True)
            )

    def _choose_file(self, words: sharing.Words) -> None:
        """The words go into this file alone: the full model keeps its own."""
        analysis, tasks = self.session.analysis, self.session.tasks
        assert analysis

        def write(path: Path, _kind: str) -> None:
            tasks.write(
                path,
                lambda: save_model(replace(validated_score(analysis).model, **words), path),
                partial(remember, path),
            )

        choose_target(self.window(), _("Save model"), self._stem(), {_("LogitDesk model"): SUFFIX}, write)

    def _stem(self) -> str:
        return _("{name} points").format(name=self.session.stem)


def _as_shown(groups: Sequence[RiskGroup]) -> list[RiskGroup]:
    return [replace(group, start=round(group.start, 10)) for group in groups]


def _messages(score: Score) -> list[Message]:
    """What was lost, and the gravest doubt."""
    if score.validation is None:
        return []
    grade = "caution" if score.validation.best.change.high < 0 else "advice"
    return [(grade, "", points_tables.loss_text(score.validation)), *map(as_message, doubts(score.model)[:1])]

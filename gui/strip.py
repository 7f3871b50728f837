"""The line above every page: the outcome, the counts, the current model and its verdict."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QToolButton

from engine.evaluation.verdict import summary
from engine.explain.readouts import cohort_text
from engine.formatting import fixed
from engine.i18n import _
from engine.project import Project
from gui.dialogs.prompts import ask_for_text
from gui.pages.check.evidence import statements_of
from gui.pages.panel import Panel
from gui.session import Session
from gui.theme import grade_icon
from gui.widgets.basics import Choice, Elided, button, icon_button, label, row, tip


class Strip(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.outcome, self.counts = Elided("heading"), Elided("muted")
        self.name_outcome = icon_button("edit", _("Name the outcome…"), self._name_outcome)
        self.models = Choice(_("Current model"), letters=14)
        self.models.activated.connect(self._switch)
        self.manage = icon_button("more", _("Copy, rename or delete this model"))
        self.menu = QMenu(self.manage)
        self.menu.addAction(_("New model, as a copy of this one"), self._copy)
        self.menu.addAction(_("Rename this model…"), self._rename)
        self._delete_action = self.menu.addAction(_("Delete this model"), self._delete)
        self.manage.setMenu(self.menu)
        self.manage.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.verdict = button("", self._explain_verdict, "verdict")
        self.verdict.setAccessibleName(_("Verdict"))
        self.last_stop = self.train = button(_("Train"), lambda: session.run("train"), "primary")
        self._training_offered = False
        layout = row(self.outcome, self.name_outcome, self.counts, None, spacing=6)
        for widget in (label(_("Model"), "muted"), self.models, self.manage, self.verdict, self.train):
            layout.addWidget(widget)
        layout.setContentsMargins(6, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedHeight(30)
        self.follow(session.data_changed, session.spec_changed, session.models_changed)
        self.follow(session.fit_changed, session.validation_changed, session.cutoff_changed)

    def offer_training(self, offered: bool) -> None:
        """The Train page has a button of its own."""
        self._training_offered = offered
        self.outdate()

    def refresh(self) -> None:
        session, project, cohort = self.session, self.session.project, self.session.cohort
        if project is None:
            return
        self.outcome.setText(cohort.outcome.event if cohort else session.spec.event_name or session.name)
        self.name_outcome.setVisible(cohort is not None)
        self.counts.setText("  ·  ".join(self._counts()))
        self.models.offer((name, name) for name in project.names)
        self.models.show_value(project.current.name)
        self._delete_action.setEnabled(len(project.names) > 1)
        grade, text, details = self._verdict()
        self.verdict.setText(" " + text)
        self.verdict.setIcon(grade_icon(grade))
        self.verdict.setToolTip(tip(details))
        self.train.setVisible(self._training_offered and cohort is not None and not session.live)

    def _counts(self) -> list[str]:
        analysis, cohort = self.session.analysis, self.session.cohort
        if analysis is None or cohort is None:
            return []
        parts = [cohort_text(len(cohort), cohort.events, cohort.patient_count)]
        if held_out := analysis.sets[1]:
            parts.append(_("{count:,} more in the validation set").format(count=len(held_out)))
        if cohort.incomplete is not None:
            parts.append(_("{count:,} with imputed values").format(count=int(cohort.incomplete.sum())))
        if cohort.exclusions.total:
            parts.append(_("{count:,} left out").format(count=cohort.exclusions.total))
        return parts

    def _verdict(self) -> tuple[str, str, str]:
        """A grade, a few words and the details."""
        session = self.session
        if session.problem:
            return "caution", _("Cannot train yet"), session.problem_text
        if session.fit is None:
            return "advice", _("Training…") if session.tasks.busy("train") else _("Not trained"), ""
        if session.model is None:
            return "poor", _("Training has not converged"), ""
        if session.validation_problem:
            return "caution", _("Not validated"), session.validation_problem
        if first := session.first_estimate:
            return "advice", _("Validating… AUC about {value}").format(value=fixed(first.validated.auc, 2)), ""
        if not (session.validation and session.validated):
            return "advice", _("Validating…"), ""
        statements = statements_of(session)
        grade, text = summary(statements, session.validation.validated.auc)
        return grade, text, next((each.text for each in statements if each.grade == grade), "")

    def _explain_verdict(self) -> None:
        self.session.go_to("check" if self.session.model else "train")

    def _name_outcome(self) -> None:
        session = self.session
        if session.cohort:
            question = _("What should this outcome be called? For example: Death in hospital.")
            name = session.cohort.outcome.event
            ask_for_text(self, _("Name the outcome"), question, name, self._outcome_named)

    def _outcome_named(self, name: str) -> None:
        self.session.change(event_name=name)

    def _switch(self) -> None:
        name = self.models.value
        self.session.revise(lambda project: project.switched_to(name))

    def _copy(self) -> None:
        self.session.revise(Project.with_copy)

    def _rename(self) -> None:
        ask_for_text(self, _("Rename this model"), _("Name"), self.models.value, self._renaming(self.models.value))

    def _renaming(self, old: str) -> Callable[[str], None]:
        return lambda new: self.session.revise(lambda project: project.renamed(old, new))

    def _delete(self) -> None:
        name = self.models.value
        self.session.revise(lambda project: project.without(name))

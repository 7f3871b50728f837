"""Entering a published model, which is read back as it is typed."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QPlainTextEdit, QWidget
from shiboken6 import isValid

from engine.errors import Refusal
from engine.explain.about import model_title
from engine.explain.entry_table import ranges_advice, terms_table
from engine.i18n import _
from engine.model.model import Model
from engine.model.origin import Publication
from engine.published.coefficients import is_table
from engine.published.entry import MOST_CHARACTERS, entered_model, example_text, read
from engine.published.equation import Equation
from engine.published.fields import implied_values, tested_values
from engine.saving.model_file import SUFFIX, save_model
from gui.dialogs.prompts import choose_target, present
from gui.pages.patients.page import PatientsPage
from gui.session import Session
from gui.widgets.basics import (
    Choice,
    Elided,
    button,
    column,
    form,
    holding,
    label,
    row,
    scrolling,
    text_field,
    with_name,
)
from gui.widgets.notice import Message, Notices
from gui.widgets.readout import ReadoutView

if TYPE_CHECKING:
    from gui.window import MainWindow

EXAMPLE = "logit(P) = −4.2 + 0.05 × age + 0.17 × LDL (mmol/L) + 0.9 × (smoker = yes)"


def enter_published(window: MainWindow, session: Session, open_file: Callable[[Path], object]) -> None:
    """Once saved, the model goes on the form. An open project stays open."""

    def use(path: Path) -> None:
        if session.table is None or window.workspace is None:
            open_file(path)
            return
        session.go_to("patients")
        page = window.workspace.page("patients")
        assert isinstance(page, PatientsPage)
        page.library.changed.connect(partial(page.use, path.resolve()), Qt.ConnectionType.SingleShotConnection)
        page.library.add(path)

    present(PublishedDialog(window, session, use))


class _InputRow:
    """What is typed here outlasts edits of the equation. An empty field takes what the equation itself says."""

    def __init__(self, name: str, edited: Callable[[], object]) -> None:
        self.name = Elided()
        self.name.setText(name)
        titles = _("Unit of {name}"), _("Values of {name}"), _("Example's {name}")
        self.unit, self.values, self.example = (_field(title.format(name=name), edited) for title in titles)
        self.widgets: tuple[QWidget, ...] = self.name, self.unit, self.values, self.example

    def suggest(self, equation: Equation) -> None:
        name = self.name.text()
        hint = _("all its categories") if tested_values(equation, name) else _("lowest to highest")
        self.unit.setPlaceholderText(equation.notes.units.get(name, ""))
        self.values.setPlaceholderText(implied_values(equation, name).rstrip(";") or hint)


def _field(name: str, edited: Callable[[], object], placeholder: str = "") -> QLineEdit:
    made = text_field(name, placeholder)
    made.textEdited.connect(edited)
    return made


class PublishedDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, use: Callable[[Path], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Enter a published model"))
        self._session, self._use = session, use
        self._rows: dict[str, _InputRow] = {}
        self._names: list[str] = []
        self.model: Model | None = None

        self.text = with_name(QPlainTextEdit(placeholderText=EXAMPLE, tabChangesFocus=True), _("Equation or table"))
        self.text.setFixedHeight(130)
        kinds = ((None, _("as headed")), ("coefficients", _("coefficients")), ("odds-ratios", _("odds ratios")))
        self.figures = Choice(_("The figures are"), kinds, letters=14)
        self._figures_row = holding(row(label(_("The figures are")), self.figures, None))
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        headings = (_("Input"), 3), (_("Unit"), 2), (_("Range or categories"), 5), (_("Worked example"), 3)
        for place, (heading, stretch) in enumerate(headings):
            self._grid.addWidget(label(heading, "muted"), 0, place)
            self._grid.setColumnStretch(place, stretch)
        self.example_risk = _field(_("Risk in the paper's example"), self._read, _("such as 12%"))
        self.example_risk.setFixedWidth(120)
        stated = row(None, label(self.example_risk.accessibleName()), self.example_risk)
        self._inputs = holding(column(self._grid, stated))
        self.event_name = _field(_("Outcome"), self._read, _("such as Death within 30 days"))
        self.cutoff = _field(_("Cut-off"), self._read, "50%")
        self.title, self.citation = _field(_("Title"), self._read), _field(_("Citation"), self._read)
        self.note = _field(_("Intended use"), self._read)
        self._words = self.event_name, self.cutoff, self.title, self.citation, self.note
        self.notices, self.terms = Notices(), ReadoutView()
        self.save = button(_("Save and use…"), self._choose_file, "primary")

        guide = _("Type or paste its equation, or its table of coefficients or odds ratios with the intercept.")
        words = form(*((each.accessibleName(), each) for each in self._words))
        entry = column(self.text, self._figures_row, self._inputs, words, None, spacing=12, margin=2)
        halves = row(spacing=16)
        halves.addWidget(scrolling(entry), 3)
        halves.addWidget(scrolling(column(self.notices, self.terms, None, spacing=12, margin=2)), 2)
        top = label(self.windowTitle(), "heading")
        buttons = row(None, button(_("Cancel"), self.reject), self.save)
        self.setLayout(column(top, label(guide, "muted", wrap=True), halves, buttons, margin=16))
        self.resize(1040, 620)
        self.text.textChanged.connect(self._read)
        self.figures.activated.connect(self._read)
        self._read()
        self.text.setFocus()

    def _read(self) -> None:
        text, self.model = self.text.toPlainText(), None
        tabular = is_table(text[:MOST_CHARACTERS])
        self._figures_row.setVisible(tabular)
        messages: list[Message] = [
            ("advice", "", _("The model is shown here as it is read. Compare it with the paper."))
        ]
        shown = None
        try:
            if text.strip():
                figures = self.figures.value if tabular else None
                self._offer_inputs(read(text, figures))
                rows = {name: self._rows[name] for name in self._names}
                units = {name: each.unit.text() for name, each in rows.items() if each.unit.text().strip()}
                values = {name: each.values.text() for name, each in rows.items()}
                # Shown first, so that a worked example that disagrees can be traced to its term.
                shown = entered_model(text, figures=figures, units=units, values=values)
                self.model = entered_model(
                    text,
                    figures=figures,
                    units=units,
                    values=values,
                    example={name: each.example.text() for name, each in rows.items()},
                    example_risk=self.example_risk.text().strip(),
                    cutoff=self.cutoff.text().strip(),
                    event_name=self.event_name.text().strip(),
                    citation=self.citation.text().strip(),
                    title=self.title.text().strip(),
                    note=self.note.text().strip(),
                )
                messages = _messages(self.model)
        except Refusal as refusal:
            messages = [("poor", "", str(refusal))]
        self._inputs.setVisible(bool(self._names))
        self.notices.show_messages(messages)
        self.terms.show_readout(terms_table(shown) if shown else None)
        self.save.setEnabled(self.model is not None)

    def _offer_inputs(self, equation: Equation) -> None:
        if equation.names != self._names:
            for name in self._names:
                for widget in self._rows[name].widgets:
                    self._grid.removeWidget(widget)
                    widget.hide()
            self._names = equation.names
            stops: list[QWidget] = []
            for line, name in enumerate(self._names, 1):
                if name not in self._rows:
                    self._rows[name] = _InputRow(name, self._read)
                for place, widget in enumerate(self._rows[name].widgets):
                    self._grid.addWidget(widget, line, place)
                    widget.show()
                stops += self._rows[name].widgets[1:]
            for first, second in pairwise([self.text, self.figures, *stops, self.example_risk, *self._words]):
                self.setTabOrder(first, second)
        for name in self._names:
            self._rows[name].suggest(equation)

    def _choose_file(self) -> None:
        if model := self.model:
            kinds = {_("LogitDesk model"): SUFFIX}
            choose_target(self, _("Save model"), model_title(model), kinds, partial(self._write, model))

    def _write(self, model: Model, path: Path, _kind: str) -> None:
        """The dialog stays until the file is written, so that a failure loses nothing."""
        self._session.tasks.write(path, partial(save_model, model, path), partial(self._written, path))

    def _written(self, path: Path) -> None:
        use = self._use
        if isValid(self):
            self.accept()
        use(path)


def _messages(model: Model) -> list[Message]:
    checked = isinstance(model.origin, Publication) and model.origin.example is not None
    advice: list[Message] = [("advice", "", text)] if (text := ranges_advice(model)) else []
    return [("good" if checked else "caution", "", example_text(model)), *advice]

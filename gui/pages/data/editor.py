"""The form that derived columns and rules share: a name, a formula, and what it would do if it were added."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.formulas.syntax import FormulaError
from engine.i18n import _
from engine.table.asking import Change
from engine.table.table import Table
from gui.pages.data.formula_field import FormulaField
from gui.pages.data.profiles import Profile
from gui.session import Session
from gui.widgets.basics import button, column, form, holding, label, row, text_field, with_name
from gui.widgets.histogram import Bars, Histogram

PAUSE_MS = 150


@dataclass(frozen=True, eq=False)
class Preview:
    lines: list[str]
    caution: str = ""
    profile: Profile | None = None


class FormulaEditor(QWidget):
    """Subclasses say what the formula is for. Nothing typed is lost to a refusal."""

    def __init__(self, session: Session, title: str, example: str, name_hint: str) -> None:
        super().__init__()
        self.session, self._lane = session, f"preview {title}"
        self._submitting = False
        self.name = text_field(_("Name"), name_hint)
        self.field = FormulaField(title, example)
        self.fields = form((title, self.field), (_("Name"), self.name))
        self.message, self.result = label(role="error", wrap=True), label(wrap=True)
        self.histogram = Histogram(180, 44)
        self.submit_button, self.cancel_button = button("", self.submit, "primary"), button(_("Cancel"), self.reset)
        functions = button(_("Functions"), lambda: None)
        functions.setMenu(self.field.function_menu())
        self.buttons = row(self.submit_button, self.cancel_button, None, functions)
        outcome = row(self.result, self.histogram)
        outcome.setStretchFactor(self.result, 1)
        outcome.setAlignment(self.histogram, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.fields, self.buttons, self.message, outcome, None))
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self.preview)
        self.field.declined.connect(self.preview)
        self.field.submitted.connect(self.submit)
        self.name.returnPressed.connect(self.submit)

    def change(self) -> Change:
        """What the form asks for. It runs off the window's thread."""
        raise NotImplementedError

    def describer(self) -> Callable[[Table], Preview]:
        """What that would do. It runs off the window's thread."""
        raise NotImplementedError

    def start(self, name: str, formula: str, action: str) -> None:
        self._submitting = False
        self.name.setText(name)
        self.field.show_text(formula)
        self.submit_button.setText(action)
        self.cancel_button.setVisible(bool(formula))

    def reset(self) -> None:
        raise NotImplementedError

    def preview(self) -> None:
        table = self.field.table = self.session.table
        if self._submitting:
            return
        self.submit_button.setEnabled(bool(self.field.text.strip()))
        if table is None or not self.field.text.strip():
            self.session.tasks.drop(self._lane)
            self._show(Preview([]))
        else:
            work = partial(self.describer(), table)
            self.session.tasks.start(self._lane, work, self._show, refused=self._refused, delay_ms=PAUSE_MS)

    def submit(self) -> None:
        """The change is tried first, so that a fault is shown here and not in a message box."""
        if self.session.table is not None and self.field.text.strip():
            self._submitting, change = True, self.change()
            work = partial(change, self.session.table)
            self.session.tasks.start(self._lane, work, partial(self._accepted, change), refused=self._refused)

    def _accepted(self, change: Change, _tried: Table) -> None:
        self.session.edit(change)
        self.reset()

    def _show(self, preview: Preview) -> None:
        self.field.mark(None)
        self._say(preview.caution)
        self.result.setText("\n".join(preview.lines))
        self.histogram.show_bars(Bars(preview.profile.counts if preview.profile else ()))

    def _refused(self, refusal: Refusal) -> None:
        self._submitting = False
        self._show(Preview([]))
        if self.field.is_completing:  # a name that is half typed is no fault
            return
        if isinstance(refusal, FormulaError) and refusal.formula == self.field.text:
            self.field.mark(refusal.span)
            self._say(refusal.problem)
        else:
            self._say(str(refusal))

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))


def entry(title: str, detail: str, caution: str, edit: Callable[[], object], delete: Callable[[], object]) -> QWidget:
    """A derived column or a rule in its list."""
    lines = ((title, "strong"), (detail, "muted"), (caution, "error"))
    words = column(*(label(text, role, wrap=True) for text, role in lines if text), spacing=1)
    layout = row(
        words,
        with_name(button(_("Edit"), edit, "link"), _("Edit {name}").format(name=title)),
        with_name(button(_("Delete"), delete, "link"), _("Delete {name}").format(name=title)),
        spacing=2,
        margin=6,
    )
    layout.setStretch(0, 1)
    return holding(layout, "card")

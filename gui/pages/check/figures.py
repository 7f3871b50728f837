"""The figures for a paper: performance, how it was validated, and the sample size."""

from functools import partial
from weakref import ref

from PySide6.QtWidgets import QWidget

from engine.evaluation.sample_size import sample_size_for
from engine.explain import performance_tables as tables
from engine.formatting import fixed
from engine.i18n import _
from engine.model.fitting import Fit
from engine.model.model import Model
from gui.pages.check.evidence import curves_of, sample_size_of
from gui.pages.check.scheme import SchemeForm
from gui.pages.check.section import ValidationSection
from gui.pages.model_tab import Worked
from gui.session import Session
from gui.widgets.basics import column, label, row
from gui.widgets.notice import Notices
from gui.widgets.number_field import NumberField
from gui.widgets.readout import ReadoutView


class FiguresSection(ValidationSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.inclusion, self._hosmer_lemeshow = ReadoutView(), ReadoutView(), label(wrap=True)
        self._scheme, self._size = SchemeForm(session), _SampleSize(session)
        # In the background, because the first p-value has to load scipy.
        self._test: Worked[str] = Worked(self, session.tasks, "hosmer-lemeshow", "")
        self.follow(self._test.changed)
        scheme = column(label(_("How it is validated"), "heading"), self._scheme, spacing=6)
        sides = row(
            column(self.table, self._hosmer_lemeshow, self._test.status, self.inclusion, None, spacing=12),
            column(scheme, self._size, None, spacing=16),
            spacing=32,
        )
        sides.setStretch(0, 3)
        sides.setStretch(1, 2)
        self.set_content(sides)

    def show_fit(self, fit: Fit) -> None:
        assessment, validation, test = self.session.assessment, self.session.validation, None
        if validation:
            self.table.show_readout(tables.validation_table(validation))
            test = self._test.want(ref(validation), partial(tables.hosmer_lemeshow_of, validation))
        elif assessment:
            note = _("Apparent figures flatter: they come from the training patients.")
            columns = {name: each.performance for name, each in reversed(curves_of(self.session).items())}
            self.table.show_readout(tables.performance_table(columns, note))
        else:
            self.table.show_readout(None)
        self._hosmer_lemeshow.setText(test or "")
        self.inclusion.show_readout(tables.inclusion_table(validation) if validation else None)
        self._scheme.show_scheme(fit)
        self._size.show_size(fit.model)


class _SampleSize(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._table, self._fault = session, ReadoutView(), Notices()
        name = _("Assumed Cox-Snell R²")
        self._r_squared = NumberField(name, self._entered, _("Automatic"))
        self._r_squared.setFixedWidth(110)
        hint = _("Take it from an earlier model of the same outcome. Left empty, it is estimated from this cohort.")
        field = row(label(name), self._r_squared, None)
        self.setLayout(column(self._table, field, label(hint, "muted", wrap=True), self._fault, spacing=6))

    def show_size(self, model: Model) -> None:
        size, fault = sample_size_of(model, self._session.spec.r_squared)
        instead = _("{value} is used instead.").format(value=fixed(size.r_squared))
        self._fault.show_messages([("caution", fault, instead)] if fault else [])
        self._r_squared.show_value(self._session.spec.r_squared)
        self._table.show_readout(tables.sample_size_table(model, size))

    def _entered(self, r_squared: float | None) -> None:
        if self._session.model:
            sample_size_for(self._session.model, r_squared)  # refuses an impossible one
            self._session.change(r_squared=r_squared)

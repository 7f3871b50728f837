"""One predictor along its range: as an odds ratio against a reference, and as risk."""

from functools import partial
from weakref import ref

from PySide6.QtWidgets import QCheckBox, QSizePolicy

from engine.explain.curves import Curve, curve
from engine.formatting import number
from engine.i18n import _
from engine.model.fitting import Fit
from gui.pages.model_tab import ModelTab, Worked
from gui.plots.effects import draw_odds_curve, draw_risk_curve, risk_curve_height
from gui.plots.figure import Figure
from gui.session import Session
from gui.widgets.basics import Choice, column, holding, label, row, scrolling, tip
from gui.widgets.number_field import NumberField


class WholeRange(QCheckBox):
    """One choice for curves, the nomogram and the report."""

    def __init__(self, session: Session) -> None:
        super().__init__(_("Whole range"))
        self._session = session
        self.setToolTip(tip(_("Otherwise about 1% of the patients at each end are left off the axis.")))
        self.clicked.connect(self._chosen)
        session.spec_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.setChecked(self._session.spec.whole_range)

    def _chosen(self) -> None:
        self._session.change(whole_range=self.isChecked())


class CurvesPanel(ModelTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Train a model to see what each predictor does to the risk."))
        self._curve: Worked[Curve] = Worked(self, session.tasks, "effect curve", _("Drawing the curve…"))
        self._shown: Curve | None = None
        self._varied = Choice(_("Predictor"), letters=24)
        self._varied.activated.connect(self.outdate)
        self._reference = NumberField(_("Reference value"), self._reference_entered, "")
        self._reference.setFixedWidth(90)
        self._for_numbers = holding(row(label(_("Reference value")), self._reference, WholeRange(session)))
        self.odds = Figure(
            session.tasks, _("Odds ratio curve"), _("Marks along the bottom show where the patients lie.")
        )
        held = _("The other predictors are held at their typical values: the median, or the commonest category.")
        self.risk = Figure(session.tasks, _("Risk curve"), held)
        figures = row(spacing=20)
        for figure in (self.odds, self.risk):
            figure.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            figures.addWidget(figure, 1)
        controls = row(label(_("Predictor")), self._varied, self._for_numbers, None)
        page = column(controls, self._curve.status, figures, margin=12)
        page.setStretch(2, 1)
        self.set_page(scrolling(page))
        self.follow(session.spec_changed, self._curve.changed)

    def show_fit(self, fit: Fit) -> None:
        model, before = fit.model, self._varied.value
        names = [variable.name for variable in model.variables]
        curved = [name for name in names if name in model.recipe.splines]
        self._varied.offer((variable.name, variable.caption) for variable in model.variables)
        self._varied.show_value(name := before if before in names else (curved or names)[0])
        position, reference = names.index(name), dict(self.session.spec.references).get(name)
        choices = position, reference, not self.session.spec.whole_range
        self._reference.show_value(reference)
        self._reference.setPlaceholderText(number(float(model.training_range.typical[position])))
        shown = self._curve.want((ref(fit.estimate), choices), partial(curve, fit, *choices))
        if shown is self._shown:
            return
        self._shown = shown
        self.odds.show_drawing(partial(draw_odds_curve, curve=shown) if shown and not shown.axis.discrete else None)
        self.risk.show_drawing(
            partial(draw_risk_curve, model=model, position=position, axis=shown.axis) if shown else None
        )
        if shown:
            self.risk.plot.setMinimumHeight(risk_curve_height(model, position))
            for widget in (self.odds, self._for_numbers):
                widget.setVisible(not shown.axis.discrete)

    def _reference_entered(self, value: float | None) -> None:
        references = dict(self.session.spec.references) | {self._varied.value: value}
        self.session.change(references=tuple((name, at) for name, at in references.items() if at is not None))

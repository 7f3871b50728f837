"""The controls for the model's shape and its penalty."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout

from engine.design.terms import KNOT_QUANTILES
from engine.formatting import number
from engine.i18n import _
from engine.limits import MAX_DEGREE
from engine.table.table import Table
from engine.workflow.recipe import Recipe
from gui.pages.panel import Panel
from gui.pages.train.predictor_rows import toggled
from gui.session import Session
from gui.widgets.basics import Choice, Slider, button, column, form, label, row, tip
from gui.widgets.check_list import CheckList
from gui.widgets.number_field import NumberField

NOTCHES_PER_DECADE = 10


class RecipePanel(Panel):
    """Controls for some of the recipe's fields."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.follow(session.data_changed, session.fit_changed)
        session.spec_changed.connect(self.refresh)

    @property
    def recipe(self) -> Recipe:
        return self.session.spec.workflow.recipe

    def set(self, **changes: Any) -> None:
        self.session.change(recipe=replace(self.recipe, **changes))


class ShapePanel(RecipePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.interactions = CheckList(_("Interactions"))
        self.interactions.ticked.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        self.pair = (
            Choice(_("First predictor of an interaction"), letters=4),
            Choice(_("Second predictor of an interaction"), letters=4),
        )
        adding = row(self.pair[0], label("×"), self.pair[1], button(_("Add"), self._add_interaction), spacing=4)
        for choice in self.pair:
            adding.setStretchFactor(choice, 1)
        meaning = label(_("An interaction lets one predictor's effect depend on another."), "muted", wrap=True)
        self.setLayout(column(self._shape_controls(), meaning, adding, self.interactions, spacing=4))

    def _shape_controls(self) -> QFormLayout:
        self.degree = Slider(_("Degree"), 1, MAX_DEGREE, lambda degree: self.set(degree=degree))
        self.degree.setToolTip(tip(_("Degree 1 draws a straight boundary; higher degrees let it bend.")))
        self.degree_text = label()
        penalties = {
            None: _("Automatic"),
            "none": _("None"),
            "ridge": _("Ridge"),
            "lasso": _("Lasso"),
            "firth": _("Firth"),
        }
        self.penalty = Choice(_("Penalty"), penalties.items())
        self.penalty.setToolTip(tip(_("A penalty guards against overfitting. Automatic uses ridge for curved shapes.")))
        self.penalty.activated.connect(self._choose_penalty)
        reach = 3 * NOTCHES_PER_DECADE
        self.strength_slider = Slider(_("Strength λ"), -reach, reach, self._slide_strength)
        self.strength = NumberField(_("Value of λ"), lambda value: self.set(strength=value), _("auto"))
        self.strength.setToolTip(
            tip(_("A larger λ gives a smoother model. Leave it empty to choose it by cross-validation."))
        )
        for narrow in (self.degree_text, self.strength):
            narrow.setFixedWidth(86)
        self.knots = Choice(_("Knots of a curve"), ((count, str(count)) for count in KNOT_QUANTILES))
        self.knots.setToolTip(tip(_("For the predictors marked as curved. More knots allow more bends.")))
        self.knots.activated.connect(lambda: self.set(knots=self.knots.value))
        return form(
            (_("Degree"), row(self.degree, self.degree_text)),
            (_("Penalty"), self.penalty),
            (_("Strength λ"), row(self.strength_slider, self.strength)),
            (_("Knots"), self.knots),
        )

    def refresh(self) -> None:
        session, recipe = self.session, self.recipe
        fitted = session.fit.model.training.strength if session.fit else 0
        strength = recipe.strength or fitted
        notch = round(NOTCHES_PER_DECADE * math.log10(strength)) if strength else self.strength_slider.minimum()
        self.degree.show_value(recipe.degree)
        self.strength_slider.show_value(notch)
        self.degree_text.setText(
            (_("{degree}: straight") if recipe.degree == 1 else _("{degree}: curved")).format(degree=recipe.degree)
        )
        self.penalty.show_value(recipe.penalty)
        automatic = _("auto {value}").format(value=number(fitted, 2)) if fitted else _("auto")
        self.strength.setPlaceholderText(automatic if recipe.penalised else _("none"))
        self.strength.show_value(recipe.strength)
        for control in (self.strength, self.strength_slider):
            control.setEnabled(recipe.penalty not in ("none", "firth"))
        self.knots.show_value(recipe.knots)
        self.knots.setEnabled(bool(recipe.splines))
        if session.table is not None:
            self._show_interactions(session.table)

    def _show_interactions(self, table: Table) -> None:
        titles = {table.columns[position].name: table.columns[position].title for position in table.predictors}
        pairs = [pair for pair in self.recipe.interactions if set(pair) <= titles.keys()]
        self.interactions.offer([(pair, " × ".join(map(titles.__getitem__, pair))) for pair in pairs], pairs)
        for place, choice in enumerate(self.pair):
            before = choice.value
            choice.offer(titles.items())
            choice.show_value(before if before in titles else next(iter(list(titles)[place:]), None))

    def _slide_strength(self, notch: int) -> None:
        self.set(strength=float(f"{10 ** (notch / NOTCHES_PER_DECADE):.2g}"))

    def _choose_penalty(self) -> None:
        penalty = self.penalty.value
        changes: dict[str, Any] = {} if penalty in ("ridge", "lasso") else {"strength": None}
        if penalty in ("lasso", "firth"):
            changes |= {"solver": "newton", "alpha": None, "iterations": None, "stop_below": None}
        self.set(penalty=penalty, **changes)

    def _tick(self, pair: tuple[str, ...], on: bool) -> None:
        self.set(interactions=toggled(self.recipe.interactions, tuple(pair), on))

    def _add_interaction(self) -> None:
        first, second = (choice.value for choice in self.pair)
        if first and second and first != second:
            self._tick(tuple(sorted((first, second))), on=True)

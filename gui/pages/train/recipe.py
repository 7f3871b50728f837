"""The controls that decide what is fitted, and how."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout

from engine.formatting import number
from engine.i18n import _
from engine.limits import MAX_DEGREE
from engine.table.choices import with_role
from engine.table.table import Table
from engine.workflow.recipe import SOLVER_NAMES, Recipe
from gui.pages.panel import Panel
from gui.session import Session
from gui.widgets.basics import Choice, Fold, Slider, button, column, form, label, literal, row, tip
from gui.widgets.check_list import CheckList
from gui.widgets.number_field import NumberField, whole

NOTCHES_PER_DECADE = 10


class RecipePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.predictors = CheckList(_("Predictors"))
        self.predictors.ticked.connect(self._use_predictor)
        self.predictors_fold = Fold(_("Predictors"), column(self.predictors))
        self.setLayout(
            column(
                self._shape_controls(), self.predictors_fold, self._term_controls(), self._solver_controls(), spacing=2
            )
        )
        self.follow(session.data_changed, session.fit_changed)
        session.spec_changed.connect(self.refresh)

    def _shape_controls(self) -> QFormLayout:
        self.degree = Slider(_("Degree"), 1, MAX_DEGREE, lambda degree: self._set(degree=degree))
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
        self.strength = NumberField(_("Value of λ"), lambda value: self._set(strength=value), _("auto"))
        self.strength.setToolTip(
            tip(_("A larger λ gives a smoother model. Leave it empty to choose it by cross-validation."))
        )
        for narrow in (self.degree_text, self.strength):
            narrow.setFixedWidth(86)
        layout = form(
            (_("Degree"), row(self.degree, self.degree_text)),
            (_("Penalty"), self.penalty),
            (_("Strength λ"), row(self.strength_slider, self.strength)),
        )
        layout.setContentsMargins(0, 0, 0, 4)
        return layout

    def _term_controls(self) -> Fold:
        self.splines, self.interactions = CheckList(_("Splines")), CheckList(_("Interactions"))
        self.splines.ticked.connect(partial(self._tick, "splines"))
        self.interactions.ticked.connect(partial(self._tick, "interactions"), Qt.ConnectionType.QueuedConnection)
        self.pair = (
            Choice(_("First predictor of an interaction"), letters=4),
            Choice(_("Second predictor of an interaction"), letters=4),
        )
        adding = row(self.pair[0], label("×"), self.pair[1], button(_("Add"), self._add_interaction), spacing=4)
        for choice in self.pair:
            adding.setStretchFactor(choice, 1)
        content = column(
            label(_("A spline lets one number's effect bend."), "muted", wrap=True),
            self.splines,
            label(_("An interaction lets one predictor's effect depend on another."), "muted", wrap=True),
            adding,
            self.interactions,
            spacing=4,
        )
        return Fold(_("Splines and interactions"), content)

    def _solver_controls(self) -> Fold:
        self.solver = Choice(_("Solver"), ((solver, _(name)) for solver, name in SOLVER_NAMES.items()))
        self.solver.activated.connect(
            lambda: self._set(solver=self.solver.value, alpha=None, iterations=None, stop_below=None)
        )
        self.alpha = NumberField(_("Step size α"), lambda value: self._set(alpha=value), _("a safe one"))
        self.iterations = NumberField(_("Most steps"), lambda value: self._set(iterations=whole(value)), _("auto"))
        self.stop_below = NumberField(
            _("Until cost is below"), lambda value: self._set(stop_below=value), _("the minimum")
        )
        self.standardize = QCheckBox(_("Standardise predictors"))
        self.standardize.clicked.connect(lambda on: self._set(standardize=on))
        limits = form(*((field.accessibleName(), field) for field in (self.alpha, self.iterations, self.stop_below)))
        content = column(form((_("Solver"), self.solver)), limits, self.standardize, spacing=6)
        return Fold(_("Solver details"), content)

    def refresh(self) -> None:
        session, recipe = self.session, self.session.spec.workflow.recipe
        found = session.fit.model.training.strength if session.fit else 0
        strength = recipe.strength or found
        notch = round(NOTCHES_PER_DECADE * math.log10(strength)) if strength else self.strength_slider.minimum()
        self.degree.show_value(recipe.degree)
        self.strength_slider.show_value(notch)
        self.degree_text.setText(
            (_("{degree}: straight") if recipe.degree == 1 else _("{degree}: curved")).format(degree=recipe.degree)
        )
        self.penalty.show_value(recipe.penalty)
        automatic = _("auto {value}").format(value=number(found, 2)) if found else _("auto")
        self.strength.setPlaceholderText(automatic if recipe.penalised else _("none"))
        self.strength.show_value(recipe.strength)
        for control in (self.strength, self.strength_slider):
            control.setEnabled(recipe.penalty not in ("none", "firth"))

        self.solver.show_value(recipe.solver)
        self.solver.setEnabled(recipe.penalty not in ("lasso", "firth"))
        self.iterations.show_value(recipe.iterations)
        for field, setting in ((self.alpha, recipe.alpha), (self.stop_below, recipe.stop_below)):
            field.show_value(setting)
            field.setEnabled(recipe.solver == "gd")
        self.standardize.setChecked(recipe.standardize)
        if session.table is not None:
            self._show_columns(session.table, recipe)

    def _show_columns(self, table: Table, recipe: Recipe) -> None:
        usable = [
            (i, each.title) for i, each in enumerate(table.columns) if each.role != "outcome" and each.kind != "date"
        ]
        chosen = table.predictors
        self.predictors.offer(usable, set(chosen))
        title = _("Predictors ({chosen:,} of {total:,})").format(chosen=len(chosen), total=len(usable))
        self.predictors_fold.toggle.setText(literal(title))
        columns = [table.columns[position] for position in chosen]
        titles = {each.name: each.title for each in columns}
        numbers = [(each.name, each.title) for each in columns if each.kind == "number" or each.name in recipe.splines]
        self.splines.offer(numbers, recipe.splines)
        pairs = [pair for pair in recipe.interactions if set(pair) <= titles.keys()]
        self.interactions.offer([(pair, " × ".join(map(titles.__getitem__, pair))) for pair in pairs], pairs)
        for place, choice in enumerate(self.pair):
            before = choice.value
            choice.offer(titles.items())
            choice.show_value(before if before in titles else next(iter(list(titles)[place:]), None))

    def _set(self, **changes: Any) -> None:
        self.session.change(recipe=replace(self.session.spec.workflow.recipe, **changes))

    def _slide_strength(self, notch: int) -> None:
        self._set(strength=float(f"{10 ** (notch / NOTCHES_PER_DECADE):.2g}"))

    def _choose_penalty(self) -> None:
        penalty = self.penalty.value
        changes: dict[str, Any] = {} if penalty in ("ridge", "lasso") else {"strength": None}
        if penalty in ("lasso", "firth"):
            changes |= {"solver": "newton", "alpha": None, "iterations": None, "stop_below": None}
        self._set(penalty=penalty, **changes)

    def _tick(self, setting: str, value: object, on: bool) -> None:
        others = tuple(each for each in getattr(self.session.spec.workflow.recipe, setting) if each != value)
        self._set(**{setting: (*others, value) if on else others})

    def _add_interaction(self) -> None:
        first, second = (choice.value for choice in self.pair)
        if first and second and first != second:
            self._tick("interactions", tuple(sorted((first, second))), on=True)

    def _use_predictor(self, position: int, on: bool) -> None:
        self.session.edit(
            lambda table: table.with_columns(
                {position: with_role(table.columns[position], "predictor" if on else "unused")}
            )
        )

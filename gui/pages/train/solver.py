"""The solver's details, and the classic exercise's presets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QGridLayout

from engine.i18n import _
from engine.options.applying import with_options
from engine.workflow.recipe import SOLVER_NAMES, Recipe
from gui.pages.train.recipe import RecipePanel
from gui.session import Session
from gui.widgets.basics import Choice, button, column, form, tip
from gui.widgets.number_field import NumberField, whole

PLAIN_DESCENT = Recipe(solver="gd", standardize=False, alpha=0.0001, iterations=1500)
TO_A_TARGET = Recipe(solver="gd", standardize=False, alpha=0.0005, stop_below=0.3)
TNC = Recipe(solver="tnc", standardize=False)
POLYNOMIAL = Recipe(solver="bfgs", degree=6, strength=1.0)
LARGEST_RAW_VALUE = 2  # sixth powers of anything larger need standardising
TEST_SHARE = 0.2


class SolverPanel(RecipePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.solver = Choice(_("Solver"), ((solver, _(name)) for solver, name in SOLVER_NAMES.items()))
        self.solver.activated.connect(
            lambda: self.set(solver=self.solver.value, alpha=None, iterations=None, stop_below=None)
        )
        self.alpha = NumberField(_("Step size α"), lambda value: self.set(alpha=value), _("a safe one"))
        self.iterations = NumberField(_("Most steps"), lambda value: self.set(iterations=whole(value)), _("auto"))
        self.stop_below = NumberField(
            _("Until cost is below"), lambda value: self.set(stop_below=value), _("the minimum")
        )
        self.standardize = QCheckBox(_("Standardise predictors"))
        self.standardize.clicked.connect(lambda on: self.set(standardize=on))
        fields = (self.alpha, self.iterations, self.stop_below)
        settings = form(*((field.accessibleName(), field) for field in fields))
        self.setLayout(column(self._presets(), self.solver, settings, self.standardize, spacing=6))

    def _presets(self) -> QGridLayout:
        presets: tuple[tuple[str, str, Callable[[], object]], ...] = (
            (_("Plain descent"), _("α = 0.0001 for 1,500 steps, on the raw values"), partial(self._run, PLAIN_DESCENT)),
            (_("Descent to a cost"), _("α = 0.0005 until the cost is below 0.3"), partial(self._run, TO_A_TARGET)),
            ("TNC", _("Truncated Newton, on the raw values"), partial(self._run, TNC)),
            (_("Polynomial, BFGS"), _("Degree 6 with λ = 1"), self._run_polynomial),
            (_("80/20 test"), _("Train on 80% of the patients, and test on the other 20%"), self._hold_out),
        )
        grid = QGridLayout()
        grid.setSpacing(4)
        for (text, meaning, run), place in zip(
            presets, ((0, 0, 1, 3), (0, 3, 1, 3), (1, 0, 1, 1), (1, 1, 1, 3), (1, 4, 1, 2)), strict=True
        ):
            preset = button(text, run, "chip")
            preset.setToolTip(tip(meaning))
            grid.addWidget(preset, *place)
        return grid

    def refresh(self) -> None:
        recipe = self.recipe
        self.solver.show_value(recipe.solver)
        self.solver.setEnabled(recipe.penalty not in ("lasso", "firth"))
        self.iterations.show_value(recipe.iterations, digits=12)
        for field, setting in ((self.alpha, recipe.alpha), (self.stop_below, recipe.stop_below)):
            field.show_value(setting)
            field.setEnabled(recipe.solver == "gd")
        self.standardize.setChecked(recipe.standardize)

    def _run(self, preset: Recipe) -> None:
        recipe = replace(preset, seed=self.recipe.seed)
        self.session.revise(lambda project: project.with_spec(project.spec.changed(recipe=recipe)))
        self.session.run("train")

    def _run_polynomial(self) -> None:
        seen = self.session.training_range
        is_small = seen is not None and np.abs([seen.low, seen.high]).max() <= LARGEST_RAW_VALUE
        self._run(replace(POLYNOMIAL, standardize=not is_small))

    def _hold_out(self) -> None:
        self.session.edit_project(
            lambda project: project if project.spec.holdout else with_options(project, {"holdout": TEST_SHARE})
        )
        self.session.after_edits(self.session.train)

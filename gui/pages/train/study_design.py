"""The controls for selecting predictors, and for the validation set."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.cohort.sets import VALIDATION
from engine.errors import Refusal
from engine.i18n import _
from engine.options.applying import with_options
from engine.options.declared import Options
from engine.project import Project
from engine.reading.opening import SUFFIXES
from engine.table.table import Table
from gui.dialogs.prompts import choose_file
from gui.pages.train.recipe import RecipePanel
from gui.session import Session
from gui.widgets.basics import Choice, button, column, form, holding, label, row, text_field
from gui.widgets.number_field import NumberField, whole
from gui.widgets.percent import share_of

NONE, RANDOM, CONDITION, FILE = range(4)  # kinds of validation set; one that exists goes by its column's name


class SelectionPanel(RecipePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        kinds = {
            "univariable": _("Univariable screen"),
            "backward": _("Backward elimination"),
            "lasso": _("Lasso"),
            "lasso-1se": _("Lasso, one standard error"),
        }
        self.stages = [Choice(name, {"": _("None"), **kinds}.items()) for name in (_("Select by"), _("Then by"))]
        for stage in self.stages:
            stage.activated.connect(self._choose_chain)
        self.p = NumberField(_("Keep if p is below"), lambda value: self._select(p=value), "0.05")
        note = _("Validation repeats the selection. Tick Force in the list above to keep a predictor in.")
        settings = form(*((each.accessibleName(), each) for each in (*self.stages, self.p)))
        self.setLayout(column(settings, label(note, "muted", wrap=True), spacing=4))

    def refresh(self) -> None:
        selection = self.session.spec.workflow.selection
        for stage, kind in zip(self.stages, (*selection.chain, "", ""), strict=False):
            stage.show_value(kind)
        self.stages[1].setEnabled(bool(selection.chain))
        defaults = {"univariable": "0.05", "backward": "AIC"}
        applying = [defaults[kind] for kind in selection.chain if kind in defaults]
        self.p.setPlaceholderText(", ".join(applying) or _("none"))
        self.p.setEnabled(bool(applying))
        self.p.show_value(selection.p)

    def _choose_chain(self) -> None:
        first, second = (stage.value for stage in self.stages)
        self._select(chain=tuple(dict.fromkeys(filter(None, (first, first and second)))))
        self.refresh()

    def _select(self, **changes: Any) -> None:
        self.session.change(selection=replace(self.session.spec.workflow.selection, **changes))


class SetsPanel(RecipePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._share, self._shown = 0.3, ("", [""])
        self.kind = Choice(_("Hold out"))
        self.kind.activated.connect(self._choose_kind)
        self.share = NumberField(_("Share held out, in percent"), self._set_share)
        self.share.show_value(100 * self._share)
        self.condition = text_field(_("True of the validation set"), "year >= 2022")
        self.condition.returnPressed.connect(self._split)
        self._random = holding(row(self.share, label("%"), button(_("Draw the set"), self._draw)))
        self._by_condition = holding(row(self.condition, button(_("Split"), self._split)))
        self.refit = button(_("Refit on everyone"), self._refit)
        self.seed = NumberField(_("Random seed"), self._set_seed)
        self.setLayout(
            column(
                form((_("Hold out"), self.kind)),
                self._random,
                self._by_condition,
                self.refit,
                form((_("Random seed"), self.seed)),
                spacing=6,
            )
        )

    def refresh(self) -> None:
        table, holdout = self.session.table, self.session.spec.holdout
        self.seed.show_value(self.recipe.seed, digits=12)
        self.refit.setVisible(bool(holdout))
        columns = list(dict.fromkeys(filter(None, [*([] if table is None else _set_columns(table)), holdout])))
        # A kind that is chosen but not yet applied stays chosen while other things change.
        if (holdout, columns) != self._shown:
            self._shown = holdout, columns
            self.kind.offer(
                [
                    (NONE, _("Nobody")),
                    *((name, _("As in the column “{name}”").format(name=name)) for name in columns),
                    (RANDOM, _("A random share")),
                    (CONDITION, _("By a condition")),
                    (FILE, _("A second file…")),
                ]
            )
            self.kind.show_value(holdout or NONE)
            self._show_fields()

    def _show_fields(self) -> None:
        self._random.setVisible(self.kind.value == RANDOM)
        self._by_condition.setVisible(self.kind.value == CONDITION)

    def _choose_kind(self) -> None:
        kind = self.kind.value
        if kind == FILE:
            self.kind.show_value(self.session.spec.holdout or NONE)
            patterns = {_("Data files"): " ".join(f"*{suffix}" for suffix in SUFFIXES), _("All files"): "*"}
            choose_file(self, _("Validation set"), patterns, self._append)
        elif kind not in (RANDOM, CONDITION):
            self.session.change(holdout=kind or "")
        self._show_fields()

    def _set_share(self, percent: float | None) -> None:
        self._share = share_of(percent)

    def _draw(self) -> None:
        self.share.editingFinished.emit()
        self._apply({"holdout": self._share})

    def _split(self) -> None:
        self._apply({"holdout": self.condition.text()})

    def _append(self, path: Path) -> None:
        self.session.files.protect(path)
        self._apply({"holdout_file": path})

    def _apply(self, options: Options) -> None:
        self.session.edit_project(lambda project: with_options(project, options))

    def _set_seed(self, value: float | None) -> None:
        seed, scheme = whole(value), self.session.spec.scheme
        if seed is None:
            raise Refusal(_("Enter a number."))
        self.session.change(recipe=replace(self.recipe, seed=seed), scheme=scheme and replace(scheme, seed=seed))

    def _refit(self) -> None:
        self.session.revise(_on_everyone)
        self.session.after_edits(self.session.train)


def _set_columns(table: Table) -> list[str]:
    unused = (each for each in table.columns if each.role == "unused" and each.kind == "category")
    return [each.name for each in unused if each.has_at_most(2) and each.levels.find(VALIDATION) is not None]


def _on_everyone(project: Project) -> Project:
    """A new model, so that the tested one and its results stay."""
    name = _("{model}, on everyone").format(model=project.current.name)
    copy = project.with_copy("" if name in project.names else name)
    return copy.with_spec(replace(copy.spec, holdout=""))

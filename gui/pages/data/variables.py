"""The variables at a glance, the settings of the chosen one, and the columns that one click derives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Indices
from engine.formatting import listed
from engine.formulas import shortcuts
from engine.formulas.naming import titled
from engine.formulas.rules import with_rules_applied
from engine.formulas.shortcuts import Shortcut
from engine.i18n import _
from engine.progress import checkpoint
from engine.table.column import Column
from engine.table.notes import table_notes
from engine.table.table import Table
from gui.dialogs.column_settings import ColumnSettings
from gui.pages.data.profiles import Profile, profile_of
from gui.pages.data.section import LinkedPanel
from gui.pages.data.sheet import VariableSheet
from gui.session import Session
from gui.widgets.basics import Fold, button, column, empty, label, row, scrolling, tip

LANE = "variables"
DETAILS_WIDTH = 310
MOST_OFFERS = 3
MOST_NOTES = 6


@dataclass(frozen=True, eq=False)
class Survey:
    table: Table
    profiles: list[Profile]
    offers: list[Shortcut]
    notes: list[str]


def survey(table: Table, earlier: Sequence[Profile]) -> Survey:
    excluded = with_rules_applied(table).excluded
    known = {profile.column: profile for profile in earlier if np.array_equal(profile.excluded, excluded)}
    profiles = []
    for position, each in enumerate(table.columns):
        checkpoint(position / len(table.columns))
        profiles.append(known.get(each) or profile_of(each, excluded))
    return Survey(table, profiles, shortcuts.suggestions(table), [note for _code, note in table_notes(table)])


class VariablesPanel(LinkedPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._survey: Survey | None = None
        self.sheet, self.settings = VariableSheet(), ColumnSettings()
        self.summary, self._offers = label(role="strong", wrap=True), row()
        self._notes = label(role="muted", wrap=True)
        self._noted = Fold("", column(self._notes))
        self._noted.hide()
        self.name, self.formula = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self._log = button(_("Logarithm"), partial(self._transform, shortcuts.logarithm))
        self._bands = button(_("Bands"), partial(self._transform, shortcuts.bands))
        self._edit = button(_("Edit formula"), self._edit_formula)
        self._log.setToolTip(tip(_("Use its logarithm instead, which suits skewed values.")))
        self._bands.setToolTip(tip(_("Use four bands instead. You can then change where they are cut.")))
        actions = row(self._log, self._bands, self._edit, None, spacing=6)
        self._details = scrolling(column(self.name, self.formula, actions, self.settings, None, spacing=6, margin=2))
        self._details.setFixedWidth(DETAILS_WIDTH)
        heading = row(self.summary, self._offers)
        heading.setStretchFactor(self.summary, 1)
        self.setLayout(row(column(heading, self.sheet, self._noted, spacing=6), self._details, spacing=12, margin=10))

        self.sheet.moved.connect(self._moved)
        self.sheet.rows_wanted.connect(self._find_rows)
        self.settings.changed.connect(self._change)
        session.selection_changed.connect(self._mark_selection)
        session.typing_wanted.connect(self.settings.commit)
        session.opened.connect(self._forget)
        self.follow(session.data_changed)

    def refresh(self) -> None:
        table = self.session.table
        if table is not None and not self._is_current():
            work = partial(survey, table, self.sheet.profiles)
            self.session.tasks.start(LANE, work, self._show, _("Summarising the variables…"))

    def column_entered(self, position: int) -> None:
        self.sheet.go_to(position)
        self._show_details()

    def _is_current(self) -> bool:
        return self._survey is not None and self._survey.table is self.session.table

    def _forget(self) -> None:
        self.session.tasks.drop(LANE)
        self._survey = None
        self.sheet.show_profiles([])
        self.summary.clear()
        self._noted.hide()
        empty(self._offers)
        self._show_details()

    def _show(self, latest: Survey) -> None:
        if latest.table is not self.session.table:
            return
        former, self._survey = self._survey, latest
        self.sheet.show_profiles(latest.profiles)
        self.summary.setText(_in_words(latest.profiles))
        self._noted.toggle.setText(_("Notes on the table ({count:,})").format(count=len(latest.notes)))
        self._notes.setText("\n".join(latest.notes[:MOST_NOTES] + ["…"] * (len(latest.notes) > MOST_NOTES)))
        self._noted.setVisible(bool(latest.notes))
        if former is None or former.offers != latest.offers:
            self._show_offers(latest.offers)
        if former and len(latest.profiles) > len(former.profiles):
            self.sheet.go_to(len(latest.profiles) - 1)
            self.column_wanted.emit(len(latest.profiles) - 1)
        self._mark_selection()
        self._show_details()

    def _show_offers(self, offers: Sequence[Shortcut]) -> None:
        empty(self._offers)
        for offer in offers[:MOST_OFFERS]:
            offered = button(offer.title, partial(self._change, offer.apply), "link")
            offered.setToolTip(tip(listed(f"{name} = {formula}" for name, formula in offer.definitions)))
            self._offers.addWidget(offered)

    def _show_details(self) -> None:
        position = self.sheet.currentIndex().row()
        self._details.setVisible(position >= 0)
        if position < 0 or self._survey is None:
            return
        profile = self.sheet.profiles[position]
        shown = profile.column
        self.name.setText(shown.caption)
        self.formula.setText(f"= {titled(shown.formula, self._survey.table)}")
        for widget in (self.formula, self._edit):
            widget.setVisible(bool(shown.formula))
        for widget in (self._log, self._bands):
            widget.setVisible(profile.outliers is not None and shown.role in ("predictor", "unused"))
        has_levels = bool(profile.counts) and profile.outliers is None
        has_levels &= shown.kind == "category" or shown.role == "outcome"
        one_row = self._survey.table.one_row if self._survey else None
        self.settings.show_column(position, shown, has_levels, one_row)

    def _moved(self) -> None:
        self._show_details()
        self.column_wanted.emit(self.sheet.currentIndex().row())

    def _mark_selection(self) -> None:
        self.sheet.mark(self.session.selection)

    def _find_rows(self, find: Callable[[], Indices]) -> None:
        self.session.tasks.start("find rows", find, self._show_rows)

    def _show_rows(self, rows: Indices) -> None:
        if self._is_current():
            self.rows_wanted.emit(rows)

    def _change(self, change: Callable[[Table], Table]) -> None:
        """The controls name columns by position, so a change is dropped if columns have since come or gone."""
        names = [profile.column.name for profile in self.sheet.profiles]
        self.session.edit(lambda table: change(table) if [each.name for each in table.columns] == names else table)

    def _transform(self, shortcut: Callable[[Column], Shortcut]) -> None:
        position = self.sheet.currentIndex().row()
        self._change(lambda table: shortcut(table.columns[position]).apply(table))

    def _edit_formula(self) -> None:
        if self._is_current():
            self.formula_wanted.emit(self.sheet.currentIndex().row())


def _in_words(profiles: Sequence[Profile]) -> str:
    used = [profile for profile in profiles if profile.column.role in ("predictor", "outcome")]
    gaps = sum(profile.gaps > 0 for profile in used)
    outliers = sum(profile.outliers is not None and len(profile.outliers) > 0 for profile in used)
    text = _("Variables in use: {used:,} of {count:,}. With missing values: {gaps:,}. With outliers: {outliers:,}.")
    return text.format(used=len(used), count=len(profiles), gaps=gaps, outliers=outliers)

"""The flow chart of patients, from the file to the study."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from engine.cohort.cohort import Cohort
from engine.i18n import _
from gui.plots.items import pen
from gui.plots.plot import SMALL_TEXT, Plot
from gui.plots.sheet import LINE, Pencil, Sheet, Type

STEP, PADDING, MARGINS = 50, 6, 18
WIDEST, TRUNK = 640, 190
ARROW = 6


def flow_height(development: Cohort, validation: Cohort | None = None) -> int:
    steps = max(len(development.exclusions.flow), 0.4) + 1.2 * (validation is not None)
    return round(MARGINS + 2 * LINE + 3 * PADDING + steps * (STEP + 2 * LINE))


def draw_flow(plot: Plot, development: Cohort, validation: Cohort | None = None) -> None:
    """Without a validation set, `development` is the whole cohort."""
    Chart(plot, development, validation)


@dataclass(frozen=True)
class Box:
    heading: str
    detail: str = ""
    final: bool = False


def _counts(*cohorts: Cohort) -> str:
    rows, events = sum(map(len, cohorts)), sum(cohort.events for cohort in cohorts)
    return _("n = {rows:,}; events: {events:,}").format(rows=rows, events=events)


class Chart(Sheet):
    def __init__(self, plot: Plot, development: Cohort, validation: Cohort | None) -> None:
        super().__init__(plot)
        self.bold = Type(SMALL_TEXT, bold=True)
        self.steps = development.exclusions.flow
        cohorts = [development] if validation is None else [development, validation]
        self.trunk = [Box(f"n = {step.remaining:,}") for step in self.steps[:-1]]
        if self.steps:
            self.trunk.insert(0, Box(_("In the file"), f"n = {self.steps[0].removed + self.steps[0].remaining:,}"))
        self.trunk.append(Box(_("In the study"), _counts(*cohorts), final=True))
        names = (_("Development set"), _("Validation set"))
        self.sets = [Box(name, _counts(cohort)) for name, cohort in zip(names, cohorts, strict=False)]

    def compose(self, pencil: Pencil, page: QRectF) -> None:
        width, is_split = min(page.width(), WIDEST), len(self.sets) > 1
        trunk = min(TRUNK, 0.42 * width)
        left = page.center().x() - (width if self.steps or is_split else trunk) / 2
        x, aside = left + trunk / 2, left + trunk + 18
        height = 2 * LINE + 2 * PADDING
        pitch = min((page.height() - height - 2) / max(len(self.steps) + is_split, 1), 2 * STEP)
        y, above = page.top() + height / 2 + 1, None
        for box, step in zip(self.trunk, (None, *self.steps), strict=True):
            y += pitch * (step is not None)
            area = self._box(pencil, box, left, y, trunk)
            if above and step:
                self._arrow_down(pencil, x, above.bottom(), area.top())
                middle = (above.bottom() + area.top()) / 2
                pencil.line(x, middle, aside - ARROW, middle, self.theme.muted)
                tip = [(aside, middle), (aside - ARROW, middle - 3.5), (aside - ARROW, middle + 3.5)]
                pencil.polygon(tip, self.theme.muted)
                removed = Box(_("Left out: {count:,}").format(count=step.removed), step.reason)
                self._box(pencil, removed, aside, middle, width - trunk - 18)
            above = area
        if is_split and above:
            first = self._box(pencil, self.sets[0], left, y + pitch, trunk)
            second = self._box(pencil, self.sets[1], aside, y + pitch, trunk)
            fork = (above.bottom() + first.top()) / 2
            self._arrow_down(pencil, x, above.bottom(), first.top())
            pencil.line(x, fork, second.center().x(), fork, self.theme.muted)
            self._arrow_down(pencil, second.center().x(), fork, second.top())

    def _arrow_down(self, pencil: Pencil, x: float, top: float, bottom: float) -> None:
        pencil.line(x, top, x, bottom - ARROW, self.theme.muted)
        pencil.polygon([(x, bottom), (x - 3.5, bottom - ARROW), (x + 3.5, bottom - ARROW)], self.theme.muted)

    def _box(self, pencil: Pencil, box: Box, left: float, middle: float, width: float) -> QRectF:
        inner, theme = width - 2 * PADDING, self.theme
        lines = [(self.bold.shortened(box.heading, inner), self.bold)]
        lines += [(line, self.plain) for line in self.plain.in_two_lines(box.detail, inner)]
        height = len(lines) * (LINE + 1) + 2 * PADDING - 2
        area = QRectF(left, middle - height / 2, width, height)
        pencil.painter.setPen(pen(theme.accent if box.final else theme.disabled))
        pencil.painter.setBrush(QColor(theme.accent_soft if box.final else theme.surface))
        pencil.painter.drawRoundedRect(area, 4, 4)
        for index, (text, face) in enumerate(lines):
            y = middle + (index - (len(lines) - 1) / 2) * (LINE + 1)
            pencil.write(area.center().x(), y, text, face, theme.text, anchor=0.5)
        return area

"""The verdict as four tiles, each with a small plot and its advice as a button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from engine.evaluation.remedies import Remedy
from engine.evaluation.scheme import Scheme
from engine.evaluation.verdict import IN_VERDICT, Statement, Topic, validation_findings
from engine.i18n import _
from engine.model.findings import fit_findings
from engine.model.fitting import Fit
from gui.pages.check.curves import SquareFigure
from gui.pages.check.evidence import curves_of, sample_size_of, statements_of
from gui.pages.check.section import ValidationSection
from gui.plots.performance import draw_calibration, draw_calls, draw_roc, draw_sample_size
from gui.plots.plot import Drawing
from gui.plots.series import brief
from gui.session import Session
from gui.widgets.basics import Elided, Part, button, column, holding, label, literal, row, tip
from gui.widgets.notice import Notices

SMALLEST_PLOT = 190
AROUND_PLOT = 150  # pixels of a tile's height
MARGIN = 8
LONGEST_BUTTON = 170  # pixels of text


class Tile(QFrame):
    """A card behind a column of a grid, so that the answers, plots and buttons of all the tiles line up."""

    def __init__(self, session: Session, name: str, section: str, follow: Callable[[Remedy], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._follow = follow
        self._remedy: Remedy | None = None
        self.answer, self.text, self._source = Notices(), label(wrap=True), Elided("muted")
        self.figure: SquareFigure | None = None
        self._tasks, self._name, self._figure_holder = session.tasks, name, column()
        self.advice = button("", self._advice_taken, "primary")
        self._details = button(_("Details"), partial(session.go_to, "check", section), "link")
        self._details.setAccessibleName(_("Details: {name}").format(name=name))
        self._buttons = row(self.advice, None, self._details)

    def place(self, grid: QGridLayout, position: int) -> None:
        grid.addWidget(self, 0, position, 4, 1)
        grid.setColumnStretch(position, 1)
        grid.setColumnMinimumWidth(position, SMALLEST_PLOT + 2 * MARGIN)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        contents: list[Part] = [self.answer, self._figure_holder, self.text, self._buttons]
        for line, content in enumerate(contents):
            inside, side = column(content), MARGIN * (line > 0)
            inside.setContentsMargins(side, 0, side, MARGIN * (line == 3))
            cell = holding(inside)
            policy = cell.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            cell.setSizePolicy(policy)
            grid.addWidget(cell, line, position)

    def add_figure(self) -> None:
        self.figure = SquareFigure(self._tasks, self._name, height=SMALLEST_PLOT, titled=False)
        self.figure.heading.insertWidget(0, self._source, 100)
        self._figure_holder.addWidget(self.figure)
        self.setTabOrder(self._details, self.figure.export_button)

    def show_tile(self, statement: Statement | None, drawing: Drawing | None, source: str = "") -> None:
        """`source` says which patients the drawing is of."""
        self.answer.show_messages(
            [(statement.grade, statement.heading, "") if statement else ("advice", _("Not known yet"), "")]
        )
        self._source.setText(" · ".join(filter(None, [self._name, source])))
        if self.figure:
            self.figure.show_drawing(drawing)
        self.text.setText(statement.text if statement else "")
        self._remedy = statement.remedy if statement else None
        self.advice.setVisible(self._remedy is not None)
        if self._remedy:
            self.advice.setText(literal(brief(self._remedy.label, LONGEST_BUTTON)))
            self.advice.setToolTip(tip(self._remedy.label))
            self.advice.setAccessibleName(self._remedy.label)

    def _advice_taken(self) -> None:
        if self._remedy:
            self._follow(self._remedy)


class VerdictSection(ValidationSection):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        follow = partial(_follow, session)
        self.tiles: dict[Topic, Tile] = {
            "discrimination": Tile(session, _("ROC curve"), "curves", follow),
            "calibration": Tile(session, _("Calibration"), "curves", follow),
            "sample_size": Tile(session, _("Sample size"), "figures", follow),
            "cutoff": Tile(session, _("Calls"), "cutoff", follow),
        }
        self._next, self._scheme = label(wrap=True), label(role="muted")
        self._switch, self.findings = button("", self._switch_scheme, "link"), Notices()
        footer = row(self._next, self._scheme, self._switch)
        footer.setStretch(0, 1)
        tiles = QGridLayout()
        tiles.setHorizontalSpacing(10)
        tiles.setVerticalSpacing(4)
        tiles.setContentsMargins(0, 0, 0, 0)
        tiles.setRowStretch(1, 1)
        for position, tile in enumerate(self.tiles.values()):
            tile.place(tiles, position)
        self._grid = holding(tiles)
        content = column(self._grid, footer, self.findings, None, spacing=6)
        content.setStretch(0, 1000)
        self.set_content(content)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grid.setMaximumHeight(max(self.width() // len(self.tiles), 2 * SMALLEST_PLOT) + AROUND_PLOT)

    def show_fit(self, fit: Fit) -> None:
        session, model = self.session, fit.model
        statements = {statement.topic: statement for statement in statements_of(session)}
        size, validation = sample_size_of(model, session.spec.r_squared)[0], session.validation
        drawings: dict[str, tuple[Drawing, str]] = {
            "sample_size": (partial(draw_sample_size, patients=model.training.patients, needed=size.needed), "")
        }
        if curves := curves_of(session):
            source, best = next(iter(curves.items()))
            both = bool(validation and validation.on_set)
            shown, heading = (curves, "") if both else ({source: best}, source)
            calls = partial(draw_calls, histogram=best.histogram, cutoff=model.cutoff, event=model.outcome.event)
            drawings |= {
                "discrimination": (partial(draw_roc, curves=shown, small=True), heading),
                "calibration": (partial(draw_calibration, curves=shown, small=True), heading),
                "cutoff": (calls, source),
            }
        for topic, tile in self.tiles.items():
            tile.show_tile(statements.get(topic), *drawings.get(topic, (None, "")))

        # Making all four plots at once would stall the first look.
        if bare := next((tile for tile in self.tiles.values() if tile.figure is None), None):
            bare.add_figure()
            self.outdate()

        advice = statements.get("advice")
        self._next.setText(_("{heading}: ").format(heading=advice.heading) + advice.text if advice else "")
        self._scheme.setText(validation.scheme.in_words() if validation else "")
        self._switch.setText(_("Use cross-validation") if self._bootstrapped else _("Use the optimism bootstrap"))
        findings = validation_findings(model, validation, size) if validation else fit_findings(model)
        self.findings.show_messages(("caution", "", each.message) for each in findings if each.code not in IN_VERDICT)

    @property
    def _bootstrapped(self) -> bool:
        scheme = self.session.spec.scheme
        return scheme is not None and scheme.kind == "bootstrap"

    def _switch_scheme(self) -> None:
        seed = self.session.spec.workflow.recipe.seed
        self.session.change(scheme=None if self._bootstrapped else Scheme("bootstrap", seed=seed))


def _follow(session: Session, remedy: Remedy) -> None:
    session.change(workflow=remedy.applied_to(session.spec.workflow))

"""The report's parts, in order. The window's list, the command line's choices and the checklist follow from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from engine.errors import Refusal, require_one_of
from engine.explain.points_tables import methods_text
from engine.i18n import N_, _
from engine.progress import checkpoint, subtask
from engine.study.markers import markers
from engine.study.points import points_card, validated_score
from engine.study.stability import stability
from gui.plots.style import PLAIN, FigureStyle
from gui.report import methods
from gui.report.blocks import Report
from gui.report.sections import checks, model, overview, patients
from gui.report.subject import Subject
from gui.report.tripod import tripod_table

Test = Callable[[Subject], object]
Choice = Mapping[str, bool]  # by id, the parts that the user turned on or off


def _always(_subject: Subject) -> bool:
    return True


@dataclass(frozen=True)
class Part:
    """Its tests run on the window's thread, so they must work nothing out but the fit."""

    id: str
    title: str
    write: Callable[[Report, Subject], object] | None  # None: it describes the other parts, and `compose` writes it
    applies: Test = _always
    usual: Test = _always  # whether it is in the report unless the user says otherwise
    method: Callable[[Subject], Iterable[str]] = lambda _subject: ()  # what it adds to the Methods

    def wanted(self, subject: Subject, choice: Choice) -> bool:
        return bool(self.applies(subject) and choice.get(self.id, self.usual(subject)))


PARTS = (
    Part("summary", N_("Summary"), overview.summary),
    Part("methods", N_("Methods"), None),
    Part("flow", N_("Patients"), patients.flow),
    Part("baseline", N_("Characteristics"), patients.baseline, method=methods.baseline),
    Part("missing", N_("Missing values"), patients.missing, patients.has_gaps),
    Part("size", N_("Sample size"), patients.sample_size),
    Part("selection", N_("Selection of predictors"), model.selection, model.has_selection),
    Part("coding", N_("Coding of the variables"), model.coding),
    Part("regression", N_("Effects of the predictors"), model.regression),
    Part("curves", N_("Curved effects"), model.curves, model.curved),
    Part("equation", N_("The full equation"), model.full_equation),
    Part("nomogram", N_("Nomogram"), model.nomogram_figure),
    # It shows each patient as a point, and with more predictors only one slice of the model.
    Part("boundary", N_("Decision boundary"), model.boundary, usual=lambda of: len(of.analysis.cohort.variables) <= 2),
    Part("performance", N_("Performance"), checks.performance),
    Part(
        "points",
        N_("Points score"),
        model.points_score,
        usual=lambda of: of.analysis.spec.bands or points_card.known(of.analysis),
        method=lambda of: [methods_text(validated_score(of.analysis))],
    ),
    Part(
        "markers",
        N_("Markers against the model"),
        checks.single_markers,
        usual=lambda of: of.analysis.spec.markers or markers.known(of.analysis),
        method=methods.markers,
    ),
    Part(
        "comparison",
        N_("Compared models"),
        checks.comparison,
        lambda of: of.analysis.spec.against or len(of.analyses) > 1,
        method=methods.comparison,
    ),
    Part(
        "subgroups", N_("Subgroups"), checks.subgroups, lambda of: of.analysis.spec.subgroup, method=methods.subgroups
    ),
    Part("centres", N_("Centres"), checks.centres, lambda of: of.analysis.spec.centres, method=methods.centres),
    Part(
        "stability",
        N_("Stability"),
        checks.steadiness,
        usual=lambda of: stability.known(of.analysis),
        method=methods.steadiness,
    ),
    Part(
        "external",
        N_("External validation"),
        checks.externals,
        lambda of: of.project.externals,
        method=methods.external,
    ),
    Part("limitations", N_("Limitations"), overview.limitations),
    Part("provenance", N_("Reproducibility"), overview.provenance),
    Part("tripod", N_("Reporting checklist"), None),
)


def checked_ids(ids: list[str]) -> list[str]:
    for each in ids:
        require_one_of(each, [part.id for part in PARTS])
    return ids


def compose(subject: Subject, choice: Choice | None = None, style: FigureStyle = PLAIN) -> Report:
    """Nothing is drawn yet, so this may run off the window's thread. A part that is refused gives the reason."""
    analysis = subject.analysis
    with subtask():
        outcome = analysis.model.outcome
    report = Report(analysis.spec.title or _("Prediction model for {outcome}").format(outcome=outcome.event), style)
    wanted, written = [part for part in PARTS if part.wanted(subject, choice or {})], list[Part]()
    for position, part in enumerate(wanted):
        checkpoint(position / len(wanted))
        report.heading(_(part.title))
        report.starts[part.id] = report.blocks[-1]
        try:
            with subtask():
                if part.write:
                    part.write(report, subject)
        except Refusal as reason:
            report.write(str(reason))
        else:
            written.append(part)
    if "tripod" in report.starts:
        report.table(tripod_table({part.id: _(part.title) for part in written}))
    if "methods" in report.starts:
        further = [sentence for part in written for sentence in part.method(subject)]
        report.insert(report.starts["methods"], methods.methods(analysis, further))
    return report

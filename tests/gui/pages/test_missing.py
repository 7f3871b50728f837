import numpy as np
import pandas as pd
import pytest

from engine.formatting import ratio
from engine.reading.opening import table_from_text
from engine.study.gap_patterns import patterns_of
from engine.study.missing import readouts
from gui.pages.data.page import DataPage
from gui.plots.export import as_svg
from tests.engine.cohorts import clinic, logit_fit
from tests.gui.driving import click, named, open_section, pick, settle, show_active, type_into, words


def holed():
    """Marker is missing in 60 rows, stage in 30, and both in 10 of those."""
    frame, rows = clinic()[["age", "marker", "stage", "y"]], np.arange(300)
    return frame.assign(marker=frame.marker.mask(rows < 60), stage=frame.stage.mask((rows >= 50) & (rows < 80)))


@pytest.fixture
def show(qtbot, session):
    def shown(frame):
        page = DataPage(session)
        show_active(qtbot, page, 1240, 600)
        pages.append(page)
        session.open_table(table_from_text(frame.to_csv(index=False)), None)
        settle(qtbot, session)
        panel = open_section(qtbot, page, "missing")
        settle(qtbot, session)
        return panel

    pages = []
    return shown


def test_the_gaps_are_described_before_training(session, show):
    frame = holed()
    panel = show(frame)
    assert "80 of 300 rows (26.7%) lack a predictor. They are kept, with 20 imputations." in words(panel)
    assert panel.gaps.readout.rows[0] == (
        "marker",
        "60 (20.0%)",
        f"{frame.y[60:].mean():.1%}",
        f"{frame.y[:60].mean():.1%}",
    )
    (age,) = (row for row in panel.completeness.readout.rows if row[0].startswith("age"))
    assert age[1].startswith(f"{frame.age[80:].mean():.1f}") and age[2].startswith(f"{frame.age[:80].mean():.1f}")
    patterns = patterns_of(session.cohort)
    assert patterns.counts.tolist() == [220, 50, 20, 10] and patterns.lacking.tolist() == [[0, 1, 0, 1], [0, 0, 1, 1]]
    assert b"marker" in as_svg(panel.patterns.drawing, (500, 300)) and not panel.comparison.isVisible()


def test_the_controls_change_the_model_and_the_complete_rows_stand_beside_it(qtbot, session, show):
    panel = show(holed())
    type_into(qtbot, named(panel, "Imputations"), "1")
    assert session.spec.workflow.gaps.imputations is None
    type_into(qtbot, panel.imputations, "4")
    settle(qtbot, session)
    click(qtbot, panel, "Train to see what imputation changes")
    settle(qtbot, session)
    assert session.fit.model.training.pooling.imputations == 4 and not panel.train.isVisible()

    complete = holed().dropna()
    rival = logit_fit(pd.get_dummies(complete.drop(columns="y"), drop_first=True), complete.y)
    comparison, pooled = panel.comparison.readout, session.analysis.effects[0].contrasts[0].multivariable
    assert comparison.header[2:4] == ("Imputed (n = 300)", "Complete rows (n = 220)")
    assert comparison.rows[0][2] == ratio(pooled.odds_ratio, pooled.low, pooled.high)
    expected = np.exp(np.column_stack([rival.params, rival.conf_int()]))[1:]
    assert [row[3] for row in comparison.rows] == [ratio(*odds) for odds in expected]
    assert comparison in readouts(session.analysis)

    assert b"III" not in as_svg(panel.imputed.drawing, (500, 300))
    pick(qtbot, named(panel, "Predictor"), "stage")
    assert b"III" in as_svg(panel.imputed.drawing, (500, 300))

    pick(qtbot, panel.policy, "Always leave out")
    settle(qtbot, session)
    assert (
        session.fit.model.training.rows == 220
        and "80 of 300 rows (26.7%) lack a predictor. They are left out." in words(panel)
    )
    assert panel.patterns.isVisible() and not (panel.comparison.isVisible() or panel.imputations.isEnabled())
    assert readouts(session.analysis) == []


def test_a_complete_file_has_nothing_to_show(show):
    panel = show(clinic())
    assert "No predictor has a missing value." in words(panel) and not panel.patterns.isVisible()


def test_a_cohort_with_no_complete_row_is_still_compared(qtbot, session, show):
    frame = clinic()
    third = frame.index % 3
    panel = show(
        frame.assign(
            age=frame.age.mask(third == 0), marker=frame.marker.mask(third == 1), smoker=frame.smoker.mask(third == 2)
        )
    )
    click(qtbot, panel, "Train to see what imputation changes")
    settle(qtbot, session)
    assert "too few" in panel.comparison.readout.note and {row[3] for row in panel.comparison.readout.rows} == {"–"}

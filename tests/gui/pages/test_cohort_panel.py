import pandas as pd
from scipy import stats

from engine.table.edits import change_column
from gui.pages.data.cohort import CohortPanel
from tests.gui.driving import DATA, open_trained, settle, words


def test_the_summary_follows_the_data(qtbot, session):
    panel = CohortPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    open_trained(qtbot, session, DATA / "two-exams.txt")
    qtbot.waitUntil(lambda: panel.summary.readout is not None, timeout=20_000)
    frame = pd.read_csv(DATA / "two-exams.txt", header=None)
    well, ill = (frame[0][frame[2] == outcome] for outcome in (0, 1))
    sizes, first, _second = panel.summary.readout.rows
    assert sizes[1:4] == tuple(str(len(group)) for group in (frame, well, ill))
    assert first[2:4] == tuple(f"{group.mean():.1f} ({group.std():.1f})" for group in (well, ill))
    assert stats.ttest_ind(well, ill, equal_var=False).pvalue < 0.001 and first[5] == "<0.001†"
    assert "† Welch's t test" in words(panel)

    session.edit(lambda table: change_column(table, 2, role="unused"))
    settle(qtbot, session)
    qtbot.waitUntil(lambda: "Which column is the outcome?" in words(panel))
    assert panel.summary.readout is None and "--outcome" not in words(panel)


def test_exclusions_are_stated(qtbot, session):
    panel = CohortPanel(session)
    qtbot.addWidget(panel)
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    panel.show()
    settle(qtbot, session)
    assert f"{len(session.table) - len(session.cohort)} rows were left out" in words(panel)

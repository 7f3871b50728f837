import pandas as pd
from scipy import stats

from engine.options.applying import with_options
from engine.table.edits import change_column
from engine.workflow.gaps import Gaps
from gui.pages.data.cohort import CohortPanel
from tests.gui.driving import DATA, named, open_trained, pick, settle, words
from tests.gui.pages.test_explain_page import tick


def test_the_summary_follows_the_data(qtbot, session):
    panel = CohortPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    open_trained(qtbot, session, DATA / "two-exams.txt")
    qtbot.waitUntil(lambda: panel.summary.readout is not None, timeout=20_000)
    frame = pd.read_csv(DATA / "two-exams.txt", header=None)
    well, ill = (frame[0][frame[2] == outcome] for outcome in (0, 1))
    header, (first, _second) = panel.summary.readout.header, panel.summary.readout.rows
    assert all(f"(n = {len(group)})" in text for group, text in zip((frame, well, ill), header[1:4], strict=True))
    assert first[2:4] == tuple(f"{group.mean():.1f} ({group.std():.1f})" for group in (well, ill))
    assert first[5] == f"t = {stats.ttest_ind(ill, well, equal_var=False).statistic:.3f}"
    assert "t = Welch's t test" in words(panel)

    session.edit(lambda table: change_column(table, 2, role="unused"))
    settle(qtbot, session)
    qtbot.waitUntil(lambda: "Which column is the outcome?" in words(panel))
    assert panel.summary.readout is None and "--outcome" not in words(panel)


def test_exclusions_are_stated(qtbot, session):
    panel = CohortPanel(session)
    qtbot.addWidget(panel)
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    session.change(gaps=Gaps("drop"))
    panel.show()
    settle(qtbot, session)
    assert f"{len(session.table) - len(session.cohort)} rows were left out" in words(panel)


def test_columns_and_groups_can_be_chosen(qtbot, session):
    panel = CohortPanel(session)
    qtbot.addWidget(panel)
    panel.show()
    open_trained(qtbot, session, DATA / "chest-pain-clinic.csv")
    session.revise(lambda project: with_options(project, {"predictors": "BMI", "holdout": 0.3}))
    settle(qtbot, session)
    tick(qtbot, panel.chooser, "Sex")
    pick(qtbot, named(panel, "Groups"), "Characteristics of the development and validation sets")
    settle(qtbot, session)
    table = panel.summary.readout
    assert table.header[3] == "Validation set (n = 180)"
    assert [row[0] for row in table.rows[:3]] == ["Coronary disease, n (%)", "BMI, mean (SD)", "Sex, n (%)"]

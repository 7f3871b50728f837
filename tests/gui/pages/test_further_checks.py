import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine import api
from engine.study.groups import centres
from engine.study.rivals import against
from engine.study.stability import stability
from engine.table.choices import with_predictors
from engine.table.edits import set_cell
from tests.engine.cohorts import clinic
from tests.gui.driving import click, go_to, named, open_trained, pick, settle, words
from tests.gui.tabs import cells

FRAME = clinic().assign(site=np.resize(list("ABC"), 300))[["age", "marker", "smoker", "site", "y"]]


@pytest.fixture(autouse=True)
def trained(qtbot, window, tmp_path):
    FRAME.to_csv(tmp_path / "clinic.csv", index=False)
    open_trained(qtbot, window.session, tmp_path / "clinic.csv")


def choose(qtbot, window, section, name, text):
    pick(qtbot, named(section, name), text)
    settle(qtbot, window.session)


def test_a_rival_of_ticked_predictors_gives_the_same_figures_as_python(qtbot, window, session):
    section = go_to(qtbot, window, "check", "compare")
    predictors = named(section, "The rival's predictors")
    predictors.setCurrentRow(2)
    qtbot.keyClick(predictors, Qt.Key.Key_Space)
    settle(qtbot, session)
    expected = against.of(api.train(FRAME, against=["smoker"]).analysis)
    assert "“Model 1” ranks patients better" in words(section) and "likelihood-ratio" in words(section)
    assert cells(section.table)["AUC"][1].startswith(f"{expected.rival.performance.auc:.3f}")
    session.undo()
    settle(qtbot, session)
    assert not section.table.isVisible() and "Tick the predictors" in words(section)


def test_a_doubtful_rival_gets_the_windows_advice(qtbot, window, session):
    session.edit(lambda table: with_predictors(set_cell(table, 0, 1, "<0.5"), [0]))
    session.change(against=("marker",))
    section = go_to(qtbot, window, "check", "compare")
    assert "Leave this column out" in words(section) and "--" not in words(section)


def test_any_two_named_models_are_compared(qtbot, window, session):
    section = go_to(qtbot, window, "check", "compare")
    click(qtbot, section, "New model, as a copy of this one")
    session.edit(lambda table: with_predictors(table, [0, 1]))
    session.change(recipe=api.train(FRAME, lambda_=5).model.recipe)
    go_to(qtbot, window, "check", "compare")
    assert section.table.readout.header[1:] == ("Model 2", "Model 1")
    assert [row[1] for row in cells(section.all_models).values()] == ["Maximum likelihood", "Ridge, λ = 5"]
    choose(qtbot, window, section, "First model", "Model 1")
    assert section.table.readout.header[1:] == ("Model 1", "Model 2")
    assert all(figure.drawing for figure in section.overlays.figures)
    choose(qtbot, window, section, "Second model", "A model of other predictors")
    assert named(section, "The rival's predictors") and not section.overlays.isVisible()
    choose(qtbot, window, section, "Second model", "Model 1")
    session.revise(lambda project: project.without("Model 1"))
    settle(qtbot, session)
    assert list(cells(section.all_models)) == ["Model 2"] and not section.table.isVisible()


def test_centres_are_left_out_once_their_column_is_no_predictor(qtbot, window, session):
    section = go_to(qtbot, window, "check", "centres")
    choose(qtbot, window, section, "Column of centres", "site")
    qtbot.waitUntil(lambda: "“site” is a predictor" in words(section))
    click(qtbot, section, "Stop using it as a predictor")
    settle(qtbot, session)
    expected = centres.of(api.train(FRAME, centres="site").analysis)
    assert cells(section.table)["B"][3].startswith(f"{expected.groups[1].estimate('auc').value:.2f}")
    assert "Pooled" in cells(section.table) and section.figure.isVisible()
    choose(qtbot, window, section, "Column of centres", "None")
    assert not section.table.isVisible() and not section.figure.isVisible()


def test_subgroups(qtbot, window, session):
    section = go_to(qtbot, window, "check", "subgroups")
    choose(qtbot, window, section, "Subgroups of", "smoker")
    counts = [[str(len(group)), str(group.y.sum())] for _level, group in FRAME.groupby("smoker")]
    assert [row[:2] for row in cells(section.table).values()] == counts


def test_influential_patients_lead_to_their_rows(qtbot, window, session):
    section = go_to(qtbot, window, "check", "stability")
    rows = [int(number) - 1 for number in cells(section.table)]
    click(qtbot, section, "Show them in the table")
    assert (window.workspace.current, session.selection.tolist()) == ("data", sorted(rows))
    go_to(qtbot, window, "check", "stability")
    grid = section.table.table
    place = grid.visualItemRect(grid.item(1, 0)).center()
    for press in (qtbot.mouseClick, qtbot.mouseDClick):
        press(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert session.selection.tolist() == [rows[1]]
    go_to(qtbot, window, "check", "stability")
    click(qtbot, section, "Show the unsettled calls in the table")
    result = stability.known(session.analysis)
    assert len(session.selection) and np.abs(session.risks[session.selection] - result.cutoff).max() < 0.15

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QScrollArea
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine.model.prediction import risks
from engine.published.entry import entered_model
from engine.reading.opening import read_table
from engine.saving.model_file import load_model, save_model
from engine.saving.project_file import load_project
from gui.dialogs.column_mapping import MappingDialog
from gui.dialogs.external import RisksDialog
from tests.engine.study.test_externals import PUBLISHED, patients
from tests.gui.driving import (
    answer,
    click,
    command,
    dialog,
    give_path,
    go_to,
    named,
    open_trained,
    pick,
    settle,
    turn_wheel,
    type_into,
    words,
)
from tests.gui.tabs import CLINIC, cells

OTHERS = patients(-2.5, rows=500, seed=1)


@pytest.fixture
def section(qtbot, window, tmp_path):
    frame = patients(rows=400)
    frame.assign(b=np.log(frame.b) + 10).to_csv(tmp_path / "first.csv", index=False)
    open_trained(qtbot, window.session, tmp_path / "first.csv")
    return go_to(qtbot, window, "check", "external")


def add(qtbot, section, entry):
    (action,) = (action for action in section.menu.actions() if action.text().startswith(entry))
    section.menu.popup(section.add.mapToGlobal(section.add.rect().bottomLeft()))
    qtbot.mouseClick(section.menu, Qt.MouseButton.LeftButton, pos=section.menu.actionGeometry(action).center())


def add_file(qtbot, section, frame, path):
    frame.to_csv(path, index=False)
    add(qtbot, section, "This model")
    give_path(qtbot, path)
    settle(qtbot, section.session)


def shown_auc(section):
    return float(cells(section.tables[0])["AUC"][0][:5])


def test_a_validation_is_shown_updated_saved_and_undone(qtbot, window, session, section, tmp_path):
    frame = OTHERS.assign(b=np.log(OTHERS.b) + 10)
    add_file(qtbot, section, frame[["b", "y", "a"]], tmp_path / "second.csv")
    columns = [frame.a.to_numpy(), frame.b.to_numpy()]
    assert shown_auc(section) == pytest.approx(
        roc_auc_score(frame.y, risks(session.model, columns).probability), abs=6e-4
    )
    assert "Probabilities are too high" in words(section) and session.unsaved
    assert named(section, "Update").currentText() == "New intercept"

    pick(qtbot, named(section, "Update"), "New intercept and slope")
    click(qtbot, section, "Save as a model…")
    give_path(qtbot, tmp_path / "new.ldmodel")
    settle(qtbot, session)
    saved = load_model(tmp_path / "new.ldmodel")
    assert risks(saved, columns).probability.mean() == pytest.approx(frame.y.mean(), abs=1e-6)
    assert saved.theta[1] != session.model.theta[1]
    assert f"{saved.track_record.auc:.3f}" == cells(section.updates)["New intercept and slope"][0]

    command(qtbot, window, "File", "Save project")
    give_path(qtbot, tmp_path / "study.ldproj")
    settle(qtbot, session)
    click(qtbot, section, "Remove")
    settle(qtbot, session)
    assert session.unsaved and not section.tables[0].isVisible()
    command(qtbot, window, "Edit", "Undo")
    settle(qtbot, session)
    before = shown_auc(section)
    session.open_project(load_project(tmp_path / "study.ldproj"), tmp_path / "study.ldproj")
    assert shown_auc(go_to(qtbot, window, "check", "external")) == before


def test_several_validations_and_a_backwards_one(qtbot, session, section, tmp_path):
    frame = OTHERS.assign(b=np.log(OTHERS.b) + 10)
    add_file(qtbot, section, frame, tmp_path / "second.csv")
    forwards = shown_auc(section)
    add_file(qtbot, section, frame.assign(y=1 - frame.y), tmp_path / "third.csv")
    assert shown_auc(section) == pytest.approx(1 - forwards) and "backwards" in words(section)
    pick(qtbot, named(section, "Update"), "New intercept and slope")
    settle(qtbot, session)
    assert not named(section, "Save as a model…").isEnabled()
    pick(qtbot, section._choice, "second.csv")
    settle(qtbot, session)
    assert shown_auc(section) == forwards


def test_a_column_in_another_unit_is_named_and_needs_confirming(qtbot, session, section, tmp_path):
    frame = OTHERS.assign(b=np.log(OTHERS.b) + 15)
    for text, count in (("Cancel", 0), ("It is right as it stands", 1)):
        add_file(qtbot, section, frame, tmp_path / "second.csv")
        assert "“b” seems to be in another unit" in answer(qtbot, text)
        settle(qtbot, session)
        assert len(session.project.externals) == count
    assert section.tables[0].isVisible()


def test_a_published_model_on_its_own_becomes_a_project_with_a_report(qtbot, window, session, tmp_path):
    session.open_model(replace(PUBLISHED, title="Death/MI"), tmp_path / "paper.ldmodel")
    OTHERS.to_csv(tmp_path / "local.csv", index=False)
    command(qtbot, window, "Model", "Validate on another file…")
    give_path(qtbot, tmp_path / "local.csv")
    settle(qtbot, session)
    section = window.workspace.page("check").content("external")
    area = roc_auc_score(OTHERS.y, OTHERS.a + np.log(OTHERS.b))
    assert shown_auc(section) == pytest.approx(area, abs=6e-4) and session.unsaved
    click(qtbot, section, "Write the report…")
    assert Path(dialog(qtbot, QFileDialog).selectedFiles()[0]).name == "Death MI external validation.docx"
    give_path(qtbot, tmp_path / "report.docx")
    settle(qtbot, session)
    with zipfile.ZipFile(tmp_path / "report.docx") as document:
        text = document.read("word/document.xml").decode()
    assert all(part in text for part in (f"{area:.3f}", "local.csv", "-1 + a + ln(b)", "new logit = -1."))


def test_a_saved_model_and_a_column_of_risks_on_the_projects_own_table(qtbot, window, session, tmp_path):
    risk = expit(-1 + OTHERS.a)
    OTHERS.assign(risk=100 * risk)[["a", "b", "risk", "y"]].to_csv(tmp_path / "local.csv", index=False)
    open_trained(qtbot, session, tmp_path / "local.csv")
    section = go_to(qtbot, window, "check", "external")
    save_model(PUBLISHED, tmp_path / "paper.ldmodel")
    add(qtbot, section, "A saved or published model")
    give_path(qtbot, tmp_path / "paper.ldmodel")
    mapping = dialog(qtbot, MappingDialog)
    settle(qtbot, session)
    click(qtbot, mapping, "Continue")
    settle(qtbot, session)
    assert shown_auc(section) == pytest.approx(roc_auc_score(OTHERS.y, OTHERS.a + np.log(OTHERS.b)), abs=6e-4)

    add(qtbot, section, "A column of ready-made risks")
    asking = dialog(qtbot, RisksDialog)
    pick(qtbot, named(asking, "Column of risks"), "risk")
    click(qtbot, asking, "Validate")
    settle(qtbot, session)
    assert "does not hold risks from 0 to 1" in words(asking)
    qtbot.keyClick(named(asking, "They are percentages, from 0 to 100"), Qt.Key.Key_Space)
    click(qtbot, asking, "Validate")
    settle(qtbot, session)
    assert cells(section.tables[0])["Brier score"][0] == f"{((risk - OTHERS.y) ** 2).mean():.3f}"


def test_the_wheel_scrolls_the_page_from_over_a_plot(qtbot, section, tmp_path):
    add_file(qtbot, section, OTHERS.assign(b=np.log(OTHERS.b) + 10), tmp_path / "second.csv")
    plot, bar = named(section, "Calibration"), section.findChild(QScrollArea).verticalScrollBar()
    for part in (plot.view, plot.y_axis, plot.x_axis):
        bar.setValue(0)
        turn_wheel(plot, plot.mapFromScene(part.sceneBoundingRect().center()))
        assert bar.value() > 0, part


def test_categories_that_the_model_lacks_are_refused_with_a_remedy_that_works(qtbot, window, session, tmp_path):
    save_model(entered_model("logit(P) = -4.2 + 0.05 × age + 0.9 × (smoker = yes)"), tmp_path / "paper.ldmodel")
    session.open_table(read_table(CLINIC), CLINIC)
    settle(qtbot, session)

    def validate():
        add(qtbot, section := go_to(qtbot, window, "check", "external"), "A saved")
        give_path(qtbot, tmp_path / "paper.ldmodel")
        mapping = dialog(qtbot, MappingDialog)
        for name, title in (("Outcome", "Coronary disease"), ("age", "Age"), ("smoker", "Smoking")):
            choice = named(mapping, name)
            pick(qtbot, choice, choice.itemText(choice.findText(title, Qt.MatchFlag.MatchStartsWith)))
            settle(qtbot, session)
        click(qtbot, mapping, "Continue")
        settle(qtbot, session)
        return section

    validate()
    message = answer(qtbot, "OK")
    assert "“Never” is not one of" in message and "Data page" in message and "“Names of the values”" in message

    sheet = named(go_to(qtbot, window, "data", "variables"), "Variables")
    sheet.scrollTo(smoking := sheet.model().index(session.table.find("Smoking"), 0))
    qtbot.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=sheet.visualRect(smoking).center())
    settle(qtbot, session)
    assert "Names of the values" in words(window)
    for value, name in (("Never", "no"), ("Past", "no"), ("Still smokes", "yes")):
        type_into(qtbot, named(window, f"Name of “{value}”"), name)
        settle(qtbot, session)
    frame = pd.read_csv(CLINIC).dropna(subset=["Age (years)", "Smoking"])
    logits = 0.05 * frame["Age (years)"] + 0.9 * (frame["Smoking"] == "Still smokes")
    assert shown_auc(validate()) == pytest.approx(roc_auc_score(frame["Coronary disease"] == "Yes", logits), abs=1e-3)

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.evaluation.scheme import Scheme
from engine.model.prediction import risks
from engine.model.results import predict_typed
from engine.saving.model_file import load_model, save_model
from gui.dialogs.prevalence import PrevalenceDialog, adjust_prevalence
from tests.engine.study.test_externals import PUBLISHED
from tests.gui.driving import answer, dialog, give_path, named, open_trained, settle, type_into, words


def patients(path, seed, intercept, slope):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(400, 2)).round(3), columns=["A", "B"])
    frame["Disease"] = (random.logistic(size=400) < intercept + slope * (frame.A + frame.B)).astype(int)
    frame[["B", "A", "Disease"] if seed else frame.columns].to_csv(path, index=False)
    return frame


@pytest.fixture
def parent(qtbot, session, tmp_path):
    patients(tmp_path / "first.csv", 0, 0, 1.5)
    open_trained(qtbot, session, tmp_path / "first.csv")
    session.change(note="Adults only", scheme=Scheme(resamples=20))
    settle(qtbot, session)
    widget = QWidget()
    qtbot.addWidget(widget)
    widget.resize(900, 700)
    widget.show()
    return widget


def test_prevalence_shifts_the_odds_and_is_said_back(qtbot, parent, session, tmp_path):
    adjust_prevalence(parent, session)
    asking = dialog(qtbot, PrevalenceDialog)
    field = named(asking, "Prevalence (%)")
    for text, expected in (("100", "below 100"), ("five", "not a number"), ("0.05", "1 patient in 2000")):
        type_into(qtbot, field, text, then=None)
        assert expected in words(asking)
        assert named(asking, "Save adjusted model…").isEnabled() == (text == "0.05")
    type_into(qtbot, field, "5%", then=Qt.Key.Key_Return)
    give_path(qtbot, tmp_path / "rare.ldmodel")
    settle(qtbot, session)
    saved, share = load_model(tmp_path / "rare.ldmodel"), session.cohort.diseased.mean()
    before, after = (risks(model, session.cohort.columns).probability for model in (session.model, saved))
    assert after / (1 - after) == pytest.approx(before / (1 - before) * (0.05 / 0.95) / (share / (1 - share)))
    assert saved.note == "Adults only"
    assert saved.track_record.auc == session.validation.validated.auc


def test_the_open_model_file_is_never_replaced(qtbot, parent, session, tmp_path):
    path = tmp_path / "original.ldmodel"
    save_model(session.model, path)
    session.open_model(load_model(path), path)
    original = path.read_bytes()
    adjust_prevalence(parent, session)
    type_into(qtbot, named(dialog(qtbot, PrevalenceDialog), "Prevalence (%)"), "5")
    chooser = dialog(qtbot, QFileDialog)
    chooser.setOption(QFileDialog.Option.DontConfirmOverwrite)
    give_path(qtbot, path)
    assert "original model" in answer(qtbot, "OK")
    settle(qtbot, session)
    assert path.read_bytes() == original


def test_a_published_model_is_asked_for_its_own_prevalence(qtbot, parent, session, tmp_path):
    session.open_model(PUBLISHED, tmp_path / "paper.ldmodel")
    adjust_prevalence(parent, session)
    asking = dialog(qtbot, PrevalenceDialog)
    type_into(qtbot, named(asking, "Prevalence (%)"), "5", then=None)
    assert not named(asking, "Save adjusted model…").isEnabled()
    type_into(qtbot, named(asking, "In the model's own study (%)"), "50")
    give_path(qtbot, tmp_path / "rare.ldmodel")
    settle(qtbot, session)
    assert predict_typed(load_model(tmp_path / "rare.ldmodel"), ["1", "1"]).probability == pytest.approx(0.05)

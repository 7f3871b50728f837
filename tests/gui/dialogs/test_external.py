import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget
from sklearn.metrics import roc_auc_score

from engine.evaluation.scheme import Scheme
from engine.model.prediction import risks
from engine.saving.model_file import load_model, save_model
from gui.dialogs.external import ExternalDialog, validate_externally
from gui.dialogs.prevalence import PrevalenceDialog, adjust_prevalence
from tests.gui.driving import answer, click, dialog, give_path, named, open_trained, settle, type_into, words
from tests.gui.tabs import cells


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


def validated_on(qtbot, parent, session, path):
    validate_externally(parent, session)
    give_path(qtbot, path)
    return dialog(qtbot, ExternalDialog)


def test_validation_on_another_file_and_recalibration(qtbot, parent, session, tmp_path):
    frame, model = patients(tmp_path / "second.csv", 1, -1, 0.6), session.model
    columns = [frame.A.to_numpy(), frame.B.to_numpy()]
    results = validated_on(qtbot, parent, session, tmp_path / "second.csv")
    area = roc_auc_score(frame.Disease, risks(model, columns).probability)
    assert cells(results.tables[0])["AUC (95% CI)"][0].startswith(f"{area:.3f}")
    assert "Probabilities are too high" in words(results) and "vary too much" in words(results)
    assert "may be the training patients" not in words(results)

    click(qtbot, results, "Save recalibrated model…")
    give_path(qtbot, tmp_path / "new.ldmodel")
    settle(qtbot, session)
    saved = load_model(tmp_path / "new.ldmodel")
    assert risks(saved, columns).probability.mean() == pytest.approx(frame.Disease.mean(), abs=1e-6)
    assert (saved.note, saved.track_record, session.model) == ("Adults only", None, model)


def test_the_training_file_is_not_passed_off_as_external(qtbot, parent, session, tmp_path):
    assert "may be the training patients" in words(validated_on(qtbot, parent, session, tmp_path / "first.csv"))


def test_a_backwards_model_is_not_flipped_or_recalibrated(qtbot, parent, session, tmp_path):
    patients(tmp_path / "second.csv", 1, 0, -1)
    results = validated_on(qtbot, parent, session, tmp_path / "second.csv")
    assert float(cells(results.tables[0])["AUC (95% CI)"][0][:5]) < 0.5
    assert "backwards" in words(results)
    assert not named(results, "Save recalibrated model…").isEnabled()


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

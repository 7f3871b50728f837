"""The model is shown first. Slow intervals and a slow validation follow."""

from threading import Event

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from engine import analysis, api
from engine.evaluation import scheme
from engine.formatting import fixed
from engine.model import fitting
from engine.progress import checkpoint
from engine.workflow.cutoff import CutoffRule
from tests.engine.cohorts import clinic
from tests.gui.driving import click, go_to, settle, words


def held_back(monkeypatch, name, when=lambda *_given: True):
    """Makes one of the analysis's steps last until the event that is returned is set."""
    work, release = getattr(analysis, name), Event()

    def waiting(*given, **named):
        while when(*given) and not release.wait(0.01):
            checkpoint()
        return work(*given, **named)

    monkeypatch.setattr(analysis, name, waiting)
    return release


def train_on(qtbot, window, frame, path):
    frame.to_csv(path, index=False)
    window.documents.open(path)
    settle(qtbot, window.session)
    click(qtbot, go_to(qtbot, window, "train"), "Train")


def turn_to(qtbot, window, page):
    """Unlike `go_to`, without waiting for the work to end."""
    qtbot.mouseClick(window.workspace.buttons[page], Qt.MouseButton.LeftButton)
    return window.workspace.page(page)


@pytest.fixture
def separated():
    frame = clinic().head(80)
    return frame.assign(y=frame.y | (frame.stage == "III"))


@pytest.fixture
def awaiting_intervals(qtbot, window, monkeypatch, separated, tmp_path):
    monkeypatch.setattr(fitting, "SLOW_PROFILES", 0)
    release = held_back(monkeypatch, "with_profiles")
    train_on(qtbot, window, separated, tmp_path / "separated.csv")
    qtbot.waitUntil(lambda: "Training accuracy" in words(window))
    return release


def test_the_model_is_shown_while_its_intervals_are_worked_out(qtbot, window, separated, awaiting_intervals):
    session, early, handed_over = window.session, window.session.model, []
    session.when_settled(lambda: handed_over.append(session.model))
    session.change(cutoff=CutoffRule("fixed", 0.2))
    assert session.model.cutoff == 0.2
    explain = turn_to(qtbot, window, "explain")
    qtbot.waitUntil(lambda: words(explain) == "Working out the odds ratios…")
    assert not handed_over

    awaiting_intervals.set()
    settle(qtbot, session)
    (model,), whole = handed_over, api.train(separated).model
    np.testing.assert_allclose(early.theta, whole.theta)
    assert any(whole.training.profiles) and model.training.profiles == whole.training.profiles
    assert model.cutoff == 0.2 and session.validated


def test_cancelling_the_intervals_leaves_no_model_without_them(qtbot, window, awaiting_intervals):
    qtbot.waitUntil(window.statusBar().working.isVisible)
    click(qtbot, window.statusBar(), "Cancel")
    settle(qtbot, window.session)
    assert window.session.model is None and "Press Train to start again." in words(window)


def test_a_first_estimate_is_shown_without_a_verdict_and_then_replaced(qtbot, window, monkeypatch, tmp_path):
    first, whole = (api.validate(clinic(), folds=10, repeats=repeats).validated.auc for repeats in (1, 10))
    monkeypatch.setattr(scheme, "WORTH_A_FIRST_ESTIMATE", 0)
    release = held_back(monkeypatch, "validate", lambda _fit, chosen, *_rest: chosen is None)
    train_on(qtbot, window, clinic(), tmp_path / "clinic.csv")
    strip = window.workspace.strip
    qtbot.waitUntil(lambda: strip.verdict.text() == f" Validating… AUC about {fixed(first, 2)}")
    check = turn_to(qtbot, window, "check")
    qtbot.waitUntil(lambda: "These are first estimates" in words(check) and "Not known yet" in words(check))

    release.set()
    settle(qtbot, window.session)
    assert window.session.validation.validated.auc == pytest.approx(whole, abs=1e-9)
    assert "first estimate" not in words(check).lower() and "about" not in strip.verdict.text()


@pytest.mark.parametrize("options", [{"folds": 7, "repeats": 3}, {"folds": 7, "repeats": 1}, {"bootstrap": 130}])
def test_a_first_estimate_changes_nothing_in_the_validation(monkeypatch, options):
    monkeypatch.setattr(scheme, "WORTH_A_FIRST_ESTIMATE", 0)
    alone, after = (api.train(clinic(), select="backward", **options).analysis for _each in range(2))
    assert after.first_estimate.resamples < alone.validation.resamples
    assert after.validation.failed == alone.validation.failed == 0
    assert after.validation.inclusion == alone.validation.inclusion
    pd.testing.assert_series_equal(*(pd.Series(each.validation.validated.figures) for each in (alone, after)))

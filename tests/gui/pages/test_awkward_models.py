"""Every tab on the models that leave least to draw."""

import numpy as np
import pandas as pd
import pytest
from gui.pages.check.performance import PerformancePanel
from PySide6.QtCore import Qt

from gui.pages.explain.effects import EffectsPanel
from gui.pages.explain.nomogram import NomogramPanel
from gui.plots.export import as_image
from gui.plots.figure import Figure
from tests.gui.driving import settle, words
from tests.gui.tabs import show_tab

RANDOM = np.random.default_rng(3)
X, NOISE = RANDOM.normal(size=(2, 300)).round(3)
OUTCOME = RANDOM.logistic(size=300) < X
CASES = {
    "one two-valued predictor": ({"A": (X > 0) * 5}, OUTCOME, {}),
    "separation": ({"A": X, "B": NOISE}, X > 0, {}),
    "nothing left by the lasso": ({"A": X, "B": NOISE}, OUTCOME, {"penalty": "lasso", "strength": 1e5}),
    "one dropped by the lasso": ({"A": X, "B": NOISE}, OUTCOME, {"penalty": "lasso", "strength": 20}),
    "extreme units": ({"A": X * 1e-7, "B": NOISE * 1e6 + 1e9}, OUTCOME, {}),
    "three cases": ({"A": X}, np.arange(300) < 3, {}),
    "a polynomial": ({"A": X}, OUTCOME, {"degree": 6}),
    "many levels": ({"A": X, "B": [f"Ward {row % 15}" for row in range(300)]}, OUTCOME, {"penalty": "ridge"}),
}


@pytest.mark.parametrize("case", CASES)
def test_every_tab_draws_and_takes_keys(qtbot, session, tmp_path, case):
    columns, diseased, recipe = CASES[case]
    pd.DataFrame(columns | {"Disease": diseased.astype(int)}).to_csv(tmp_path / "case.csv", index=False)
    tabs = [show_tab(qtbot, session, PerformancePanel, tmp_path / "case.csv", **recipe)]
    for kind in (EffectsPanel, NomogramPanel):
        tabs.append(kind(session))
        qtbot.addWidget(tabs[-1])
        tabs[-1].resize(700, 620)
        tabs[-1].show()
    settle(qtbot, session)
    for plot in (tabs[0].cutoff.figure.plot, tabs[2].figure.plot):
        for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):
            qtbot.keyClick(plot, key)
    settle(qtbot, session)
    figures = [figure for tab in tabs for figure in tab.findChildren(Figure) if figure.isVisible()]
    assert len(figures) >= 8
    for figure in figures:
        as_image(figure.drawing, (620, figure.plot.height()), 96)
        assert np.isfinite(figure.plot.view.viewRange()).all()
    assert not any("nan" in words(tab).split() for tab in tabs)
    assert tabs[2].figure.isVisible() != ("no nomogram" in words(tabs[2]))

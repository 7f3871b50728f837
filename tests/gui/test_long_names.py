"""Long names give way without hiding a figure, or the end that tells one name from the next."""

from engine.explain.lines import Line
from engine.explain.readouts import Readout
from gui.plots.forest import Forest
from gui.plots.plot import Plot
from gui.plots.sheet import Pencil
from gui.theme import LIGHT
from gui.widgets.readout import ReadoutView

NAMES = [f"Laboratory measurement {number} (mmol/L)" for number in range(1, 13)]


def test_a_narrow_forest_plot_tells_its_rows_apart(qtbot, monkeypatch):
    written, plot = [], Plot(LIGHT)
    monkeypatch.setattr(Pencil, "write", lambda _self, _x, _y, text, *_style: written.append(text))
    qtbot.addWidget(plot)
    plot.resize(520, 400)
    lines = [Line(f"{name}, per 1") for name in NAMES]
    plot.show_drawing(lambda plot: Forest(plot, lines, [("OR", ["1.112 (1.093 to 1.131)"] * len(lines))]))
    plot.show()
    plot.grab()
    assert len({text for text in written if text.startswith("Lab")}) == len(NAMES)


def test_a_list_of_names_leaves_the_figures_in_view(qtbot):
    view = ReadoutView()
    qtbot.addWidget(view)
    view.setFixedWidth(700)
    view.show_readout(Readout("Models", ("Model", "Predictors", "AUC"), (("A", ", ".join(NAMES), "0.79"),), labels=2))
    qtbot.waitExposed(view)
    view.grab()
    assert view.table.horizontalHeader().length() <= view.table.viewport().width()
    assert NAMES[-1] in view.table.item(0, 1).toolTip()

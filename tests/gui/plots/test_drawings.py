import re
from dataclasses import replace
from functools import partial
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QTransform
from scipy.special import expit

from engine.cohort.building import build_cohort
from engine.evaluation.performance import assess
from engine.explain.effects import effects
from engine.explain.nomogram import nomogram
from engine.explain.readouts import INDENT
from engine.model.fitting import fit
from engine.model.prediction import predict
from engine.reading.opening import read_table
from engine.study.selection import penalty_path
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from gui.plots.effects import draw_forest, draw_risk_curve, forest_height
from gui.plots.export import as_image, as_pdf, as_svg, encoded
from gui.plots.nomogram import draw_nomogram, nomogram_height
from gui.plots.penalty import draw_lambda_search, draw_path
from gui.plots.performance import draw_calibration, draw_decision, draw_roc
from gui.plots.plot import Plot
from gui.plots.sheet import Pencil
from gui.theme import LIGHT
from tests.gui.driving import DATA
from tests.gui.tabs import CLINIC, painted, painted_at, place_of

ODD_NAME = 'Age<65 & "x"'


@pytest.fixture(scope="module")
def awkward():
    """Long and Chinese names, and splines that turn."""
    cohort = build_cohort(read_table(CLINIC))
    age, cholesterol, *others, pain = cohort.variables
    variables = (
        replace(age, label=ODD_NAME),
        replace(cholesterol, label="低密度脂蛋白胆固醇（入院后第一次空腹静脉血测定值）" * 2),
        *others,
        replace(pain, levels=tuple(f"{level}, as described at the first visit" for level in pain.levels)),
    )
    return fit(replace(cohort, variables=variables), Workflow(Recipe(splines=tuple(each.name for each in others[:3]))))


@pytest.fixture(scope="module")
def wide():
    return fit(build_cohort(read_table(DATA / "wisconsin-diagnostic.csv")), Workflow(Recipe(penalty="lasso")))


def assessed(found):
    return assess(found.logits(), found.cohort.diseased, 0.5, fitted_here=True)


def shown(qtbot, drawing, size=(600, 400)):
    plot = Plot(LIGHT)
    qtbot.addWidget(plot)
    plot.resize(*size)
    plot.show()
    plot.show_drawing(drawing)
    for _pass in range(2):
        qtbot.wait(5)
        plot.grab()
    return plot


@pytest.fixture
def written(monkeypatch):
    """Each text that a chart writes, by the box of its letters."""
    boxes, write = {}, Pencil.write

    def record(pencil, x, y, text, face, colour, anchor=0):
        height = face.metrics.capHeight() + 2
        if text:
            boxes[x - anchor * face.width(text), y - height / 2, face.width(text), height] = text
        write(pencil, x, y, text, face, colour, anchor)

    monkeypatch.setattr(Pencil, "write", record)
    return boxes


@pytest.mark.parametrize("width", [560, 900])
@pytest.mark.parametrize("source", ["awkward", "wide"])
@pytest.mark.parametrize(
    ("find", "draw", "height"),
    [(effects, draw_forest, forest_height), (lambda found: nomogram(found.model), draw_nomogram, nomogram_height)],
    ids=["forest", "nomogram"],
)
def test_no_label_overlaps_or_leaves_the_page(qtbot, request, written, find, draw, height, source, width):
    found = request.getfixturevalue(source)
    subject = find(found)
    plot = shown(qtbot, lambda plot: draw(plot, subject), (width, height(subject)))
    written.clear()
    plot.grab()
    page = plot.view.sceneBoundingRect()
    assert len(written) > 2 * len(found.model.variables)
    assert [text for box, text in written.items() if not page.contains(QRectF(*box))] == []
    assert [(written[a], written[b]) for a, b in combinations(written, 2) if QRectF(*a).intersects(QRectF(*b))] == []


def test_forest_marks_stand_over_their_values_on_the_log_axis(qtbot, awkward, written):
    found = effects(awkward)
    plot = shown(qtbot, partial(draw_forest, effects=found), (700, forest_height(found)))
    centres = {text: QRectF(*box).center() for box, text in written.items()}
    one, two = centres["1"].x(), centres["2"].x()
    x = one + (two - one) * np.log2(found[5].contrasts[0].multivariable.odds_ratio)
    # Above the interval's line, only the square is painted.
    y = centres[f"{INDENT}Male"].y() + 4.5 - 3
    assert painted_at(plot, QPointF(x, y + 1), LIGHT.accent, reach=0)
    assert not painted_at(plot, QPointF(x + 10, y), LIGHT.accent, reach=0)


def test_risk_curve_passes_through_the_forms_answer(qtbot, awkward):
    model = awkward.model
    plot = shown(qtbot, partial(draw_risk_curve, model=model, position=0))
    probability = predict(model, [75, *model.training_range.typical[1:]]).probability
    assert painted_at(plot, place_of(plot, 75, probability), LIGHT.accent)
    assert not painted_at(plot, place_of(plot, 75, probability + 0.05), LIGHT.accent)


def test_decision_curve_is_drawn_at_the_net_benefit(qtbot, awkward):
    plot = shown(qtbot, partial(draw_decision, curves={"Model": assessed(awkward)}))
    treated, diseased = expit(awkward.logits()) >= 0.4, awkward.cohort.diseased
    benefit = np.mean(treated & diseased) - np.mean(treated & ~diseased) * 0.4 / 0.6
    assert painted_at(plot, place_of(plot, 0.4, benefit), LIGHT.series[0])


def test_a_rare_outcome_fills_the_calibration_plot(qtbot):
    random = np.random.default_rng(1)
    logits = random.normal(-5, 0.5, 20_000)
    found = assess(logits, random.random(len(logits)) < expit(logits), 0.5, fitted_here=False)
    plot = shown(qtbot, partial(draw_calibration, curves={"Rare": found}))
    assert found.groups.predicted.max() < plot.view.viewRange()[0][1] < 0.1


def test_overlaid_curves_differ_by_dash_and_name_their_auc(qtbot, awkward):
    found = assessed(awkward)
    plot = shown(qtbot, partial(draw_roc, curves={f"{'Long ' * 40}{index}": found for index in range(5)}))
    assert len({key.style() for key, _text in plot.key.entries}) == 5
    assert all(f"{index}: AUC {found.performance.auc:.3f} (" in plot.key.entries[index][1] for index in range(5))


def unclipped_texts(svg):
    def numbers(text):
        return [float(each) for each in re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", text)]

    root = ElementTree.fromstring(svg)
    clips = {f"url(#{clip.get('id')})": numbers(clip[0].get("d")) for clip in root.iterfind(".//{*}clipPath")}
    for group in root.iterfind(".//{*}g[@clip-path]"):
        left, top, _right, _top, right, bottom = clips[group.get("clip-path")][:6]
        for text in group.iterfind("*/{*}text"):
            x, y = QTransform(*numbers(group[0].get("transform"))).map(float(text.get("x")), float(text.get("y")))
            if left <= x <= right and top <= y <= bottom:
                yield text.text


def test_every_drawing_exports_in_every_format(awkward, wide):
    found, size = assessed(awkward), (600, 640)
    drawings = [
        (partial(draw_roc, curves={ODD_NAME: found}, confusion=found.performance.confusion), ODD_NAME),
        (partial(draw_calibration, curves={ODD_NAME: found}), ODD_NAME),
        (partial(draw_decision, curves={ODD_NAME: found}), "Treat all"),
        (partial(draw_forest, effects=effects(awkward)), ODD_NAME),
        (partial(draw_risk_curve, model=awkward.model, position=6), "Still smokes"),
        (partial(draw_path, path=penalty_path(wide)), "Other terms"),
        (partial(draw_lambda_search, path=penalty_path(wide)), "Mean of 10 folds"),
        (partial(draw_nomogram, nomogram=nomogram(awkward.model)), "Total points"),
    ]
    for drawing, text in drawings:
        assert text in "".join(unclipped_texts(as_svg(drawing, size)))
        assert b"/Font" in as_pdf(drawing, size)
        image = as_image(drawing, size, 150)
        assert painted(image, LIGHT.text)[-image.height() // 4 :].any()
        for kind in ("png", "tiff"):
            assert QImage.fromData(encoded(image, kind)).convertToFormat(image.format()) == image

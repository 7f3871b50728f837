import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from engine.errors import Refusal
from gui.dialogs.figure_style import FigureStyleDialog
from gui.plots.export import Panels, as_image, as_pdf, as_svg
from gui.plots.figure import Figure
from gui.plots.style import PLAIN, FigureStyle, common_style
from gui.theme import font
from tests.gui.driving import click, dialog, give_path, named, type_into


def filled(plot):
    """Shares on both axes, with the whole plotting area in one colour."""
    plot.set_axes("Share", "Share", (0, 1), (0, 1), padding=0)
    plot.in_percent(x=True, y=True)
    plot.line([0, 1], [0, 1], plot.theme.accent, name="A line with a name that is long enough to matter")
    plot.band([-1, 2], [-1, -1], [2, 2], "#ff0000")


def red_area(image):
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4).astype(int)
    red = pixels[..., 2] - pixels[..., 1] > 30
    return red.any(axis=0).sum(), red.any(axis=1).sum()


@pytest.mark.parametrize("size", [(600, 300), (300, 600)])
def test_shares_against_shares_are_square(size):
    width, height = red_area(as_image(filled, size, 96))
    assert width > 180 and abs(width - height) <= 2


def test_marks_keep_their_proportions():
    def dot(plot):
        plot.set_axes("x", "y", (0, 1), (0, 1))
        plot.marks([0.5], [0.5], "#ff0000", size=40)

    assert [red_area(as_image(dot, (400, 300), dpi))[0] * 96 / dpi for dpi in (48, 192)] == pytest.approx(
        [40, 40], abs=4
    )


def test_every_format_has_the_size_asked_for():
    size, style = FigureStyle(85, 60, "DejaVu Serif", 7).fitted((420, 320))
    image = as_image(filled, size, 600, style)
    assert (image.width(), image.height()) == pytest.approx((85 / 25.4 * 600, 60 / 25.4 * 600), abs=3)
    svg = as_svg(filled, size, style)
    assert float(ElementTree.fromstring(svg).get("width").removesuffix("mm")) == pytest.approx(85, abs=0.3)
    assert b"DejaVu Serif" in svg and "DejaVu Serif" not in font().families()
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", as_pdf(filled, size, style))
    assert [float(side) / 72 * 25.4 for side in box.groups()] == pytest.approx([85, 60], abs=0.3)
    assert style.points == pytest.approx(7, abs=0.02)


def test_grey_vectors_hold_no_colour():
    def lines(plot):
        for colour in (*plot.theme.series, plot.theme.disease, plot.theme.healthy):
            plot.line([0, 1], [0, 1], colour)

    def colours(style):
        return set(re.findall(rb'stroke="#(..)(..)(..)"', as_svg(Panels((lines, lines)), (600, 300), style)))

    assert all(len(set(each)) == 1 for each in colours(FigureStyle(grey=True)))
    assert any(len(set(each)) > 1 for each in colours(PLAIN))


def test_a_picture_beyond_memory_is_refused():
    size, style = FigureStyle(500).fitted((300, 900))
    with pytest.raises(Refusal, match="too large"):
        as_image(filled, size, 600, style)


def test_one_figure_takes_its_own_size(qtbot, session, tmp_path):
    def choose(entry):
        menu = figure.export_button.menu()
        (action,) = (action for action in menu.actions() if action.text() == entry)
        menu.popup(figure.mapToGlobal(figure.rect().center()))
        qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())

    qtbot.addWidget(figure := Figure(session.tasks, "Shares"))
    figure.show_drawing(filled)
    figure.show()
    choose("Size, font and colour…")
    styling = dialog(qtbot, FigureStyleDialog)
    type_into(qtbot, named(styling, "Width (mm)"), "127")
    assert styling.proof.measures.text().startswith("127 × ")
    click(qtbot, styling, "Use for this figure")
    choose("Save picture…")
    with qtbot.waitSignal(session.tasks.wrote):
        give_path(qtbot, tmp_path / "shares.png")
    assert QImage(str(tmp_path / "shares.png")).width() == 1500 and common_style() == PLAIN


def test_counts_against_shares_keep_the_shape_asked_for():
    def counts(plot):
        filled(plot)
        plot.y_axis.wording = str

    width, height = red_area(as_image(counts, (600, 300), 96))
    assert width > 1.5 * height

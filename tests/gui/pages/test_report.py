import docx
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListWidget

from engine.explain.performance_tables import validation_table
from gui.dialogs.figure_style import FigureStyleDialog
from gui.pages.report.combining import CombiningDialog
from gui.pages.report.page import ReportPage
from gui.plots.style import FigureStyle, common_style
from tests.gui.driving import DATA, answer, click, dialog, give_path, named, open_trained, pick, settle, type_into


@pytest.fixture
def page(qtbot, session):
    open_trained(qtbot, session, DATA / "two-exams.txt")
    qtbot.addWidget(page := ReportPage(session))
    page.resize(1280, 640)
    page.show()
    previewed(qtbot, page)
    return page


def previewed(qtbot, page):
    settle(qtbot, page.session)
    qtbot.waitUntil(lambda: page.preview.pages is not None, timeout=60_000)
    return page.preview.pages.report


def toggle(qtbot, items: QListWidget, text):
    (item,) = items.findItems(text, Qt.MatchFlag.MatchEndsWith)
    items.setCurrentItem(item)
    qtbot.keyClick(items, Qt.Key.Key_Space)


def saved(qtbot, page, path):
    with qtbot.waitSignal(page.session.tasks.wrote, timeout=60_000) as signal:
        give_path(qtbot, path)
    return signal.args[0]


def test_preview_follows_the_parts_and_the_model(qtbot, session, page, tmp_path):
    assert validation_table(session.validation).rows in [table.rows for table in previewed(qtbot, page).tables]
    (item,) = page.parts.findItems("Performance", Qt.MatchFlag.MatchExactly)
    page.parts.setCurrentItem(item)
    page.preview.verticalScrollBar().setValue(page.preview.verticalScrollBar().value() + 500)
    qtbot.waitUntil(lambda: any(picture.name == "ROC curves" for picture in page.preview.drawn))
    assert len(page.preview.drawn) < len(page.preview.pages.figures)

    toggle(qtbot, page.parts, "Nomogram")
    toggle(qtbot, page.parts, "Markers against the model")
    assert {"nomogram", "markers"} & previewed(qtbot, page).starts.keys() == {"markers"}
    session.change(event_name="Relapse")
    assert previewed(qtbot, page).title.endswith("Relapse")
    click(qtbot, page, "Save as Word or PDF…")
    headings = [each.text for each in docx.Document(saved(qtbot, page, tmp_path / "r.docx")).paragraphs]
    assert "Markers against the model" in headings and "Nomogram" not in headings

    session.revise(lambda project: project.with_copy("Second"))
    session.change(title="The second model")
    assert previewed(qtbot, page).title == "The second model"
    pick(qtbot, named(page, "Model to report"), "Model 1")
    assert previewed(qtbot, page).title.endswith("Relapse")


def test_tables_script_and_styled_figures(qtbot, page, tmp_path):
    click(qtbot, page, "Tables as a workbook…")
    book = openpyxl.load_workbook(saved(qtbot, page, tmp_path / "tables.xlsx"))
    assert len(book.sheetnames) == 1 + len(page.preview.pages.report.tables)

    click(qtbot, page, "Data and R script…")
    assert "every analysed patient" in answer(qtbot, "Choose where…")
    assert sorted(path.name for path in saved(qtbot, page, tmp_path).iterdir()) == ["data.csv", "reproduce.R"]

    click(qtbot, page, "Size, font and colour…")
    styling = dialog(qtbot, FigureStyleDialog)
    click(qtbot, styling, "One column")
    named(styling, "Grey-scale").setFocus()
    qtbot.keyClick(named(styling, "Grey-scale"), Qt.Key.Key_Space)
    type_into(qtbot, named(styling, "Text size (pt)"), "80")
    type_into(qtbot, named(styling, "Text size (pt)"), "8")
    click(qtbot, styling, "Use for all figures")
    assert common_style() == FigureStyle(85, points=8, grey=True) == previewed(qtbot, page).style

    menu = page.figures_button.menu()
    menu.popup(page.mapToGlobal(page.rect().center()))
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[2]).center())
    folder = saved(qtbot, page, tmp_path)
    images = [QImage(str(path)) for path in folder.glob("*.tiff")]
    assert (
        len(images) == len(page.preview.pages.figures)
        and "Figure 2. Forest plot" in (folder / "Legends.txt").read_text()
    )
    assert all(image.width() == 1004 and image.isGrayscale() for image in images)


def test_figures_are_combined_in_the_order_ticked(qtbot, page, tmp_path):
    click(qtbot, page, "Combine figures…")
    combining = dialog(qtbot, CombiningDialog)
    for name in ("Decision curves", "ROC curves", "Calibration curves"):
        toggle(qtbot, combining.figures, name)
    pick(qtbot, named(combining, "Panels in a row"), "3")
    click(qtbot, combining, "Save picture…")
    svg = saved(qtbot, page, tmp_path / "panels.svg").read_text()
    places = [svg.index(f">{text}<") for text in ("Net benefit", "A", "Sensitivity", "B", "Predicted risk", "C")]
    assert places == sorted(places)

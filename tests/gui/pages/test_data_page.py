import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from engine.formulas.columns import derive
from engine.formulas.rules import with_rule
from engine.reading.opening import blank_table, table_from_text
from engine.table.edits import change_column
from gui.pages.data.formula_field import completions
from gui.pages.data.page import DataPage
from gui.pages.data.profiles import profile_of
from gui.pages.data.rules import RulesPanel
from gui.pages.data.sheet import Field
from gui.plots.export import as_svg
from tests.gui.driving import click, named, open_section, pick, settle, show_active, type_into, words

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
ROWS = 80


def clinic():
    random = np.random.default_rng(3)
    lines = ["age,body weight,height,CRP,BP,sex,died"]
    for row in range(ROWS):
        crp = "" if row in (7, 30) else f"{random.lognormal(1, 0.7):.2f}"
        height = 128 if row == 50 else random.integers(165, 176)
        pressure = f"{random.integers(105, 180)}/{random.integers(60, 100)}"
        age = 10 + 7 * row % ROWS
        lines.append(f"{age + 0.5},{random.integers(55, 90)},{height},{crp},{pressure},{'FM'[row % 2]},{row % 3 // 2}")
    return table_from_text("\n".join(lines))


@pytest.fixture
def page(qtbot, session):
    page = DataPage(session)
    show_active(qtbot, page, 1240, 600)
    session.open_table(clinic(), None)
    settle(qtbot, session)
    return page


@pytest.fixture
def do(qtbot, session, page):
    """What a person does on the page, each followed by a wait for the result."""

    class Hands:
        def tab(self, section):
            open_section(qtbot, page, section)
            settle(qtbot, session)

        def click(self, name):
            click(qtbot, page, name)
            settle(qtbot, session)

        def type(self, name, text):
            type_into(qtbot, field := named(page, name), text, then=None)
            if popup := QApplication.activePopupWidget():
                qtbot.keyClick(popup, Key.Key_Escape)
            settle(qtbot, session)
            return field

        def cell(self, line, field, x=None):
            sheet = named(page, "Variables")
            index = sheet.model().index(line, field)
            sheet.scrollTo(index)
            area = sheet.visualRect(index)
            point = area.center() if x is None else QPoint(area.left() + x, area.center().y())
            qtbot.mouseClick(sheet.viewport(), LEFT, pos=point)
            settle(qtbot, session)
            return index.data()

    return Hands()


def predictors(session):
    return [variable.name for variable in session.cohort.variables]


def top_rows(page, count):
    return [page.table.view.patients.row_at(line) for line in range(count)]


def test_gaps_outliers_and_bars_lead_to_their_rows(qtbot, session, page, do):
    assert "With missing values: 1. With outliers: 1." in words(page)
    assert do.cell(3, Field.GAPS) == "2 (2.5%)"
    assert session.selection.tolist() == top_rows(page, 2) == [7, 30]
    assert do.cell(2, Field.OUTLIERS) == "1" and session.selection.tolist() == top_rows(page, 1) == [50]
    assert page.table.view.currentIndex().column() == 3
    do.click("File order")
    assert top_rows(page, 2) == [0, 1]
    do.cell(5, Field.HISTOGRAM, x=12)
    assert session.selection.tolist() == list(range(0, ROWS, 2))
    for _bar in range(2):
        qtbot.keyClick(named(page, "Variables"), Key.Key_Return)
        settle(qtbot, session)
    assert session.selection.tolist() == list(range(1, ROWS, 2))


def test_the_sheet_follows_the_table(qtbot, session, page):
    sheet, view = named(page, "Variables"), page.table.view
    histogram = sheet.visualRect(sheet.model().index(0, Field.HISTOGRAM))
    before = sheet.viewport().grab(histogram).toImage()
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(1, 4)).center())
    assert sheet.currentIndex().row() == 3
    marked = sheet.viewport().grab(histogram).toImage()
    session.select(np.zeros(0, int))
    assert marked != sheet.viewport().grab(histogram).toImage() and marked != before


def test_a_skewed_test_has_no_outliers_but_a_slipped_decimal_is_one():
    values = np.random.default_rng(0).lognormal(1, 1, 2000).round(2)
    table = table_from_text("crp,potassium\n" + "\n".join(f"{x},{4 + row % 10 / 10}" for row, x in enumerate(values)))
    assert not len(profile_of(table.columns[0]).outliers)
    slipped = table_from_text("potassium,y\n" + "\n".join(f"{x},0" for x in (4.1, 3.8, 44, 4.5, 4, 0.39, 4.2, 3.9)))
    assert profile_of(slipped.columns[0]).outliers.tolist() == [2, 5]


def test_one_click_columns_can_be_undone(qtbot, session, page, do):
    do.click("Notes on the table (1)")
    assert "“BP” is not used" in words(page)
    do.click("Split “BP” in two")
    assert "Split it" not in words(page)
    do.click("Add BMI")
    do.cell(3, Field.NAME)
    do.click("Logarithm")
    do.cell(0, Field.NAME)
    do.click("Bands")
    assert set(predictors(session)) == {
        "age band", "body weight", "height", "ln(CRP)", "sex", "Systolic pressure", "Diastolic pressure", "BMI",
    }  # fmt: skip
    table = session.table
    assert float(table.text(0, table.find("ln(CRP)"))) == pytest.approx(math.log(float(table.text(0, 3))))
    do.click("Edit formula")
    do.type("Formula", "cut(age, 65)")
    do.click("Change column")
    assert session.table.columns[-1].levels.names == ("<65", "≥65")
    for _step in range(5):
        session.undo()
    assert len(session.table.columns) == 7


def test_a_variable_s_settings_are_changed_beside_it(qtbot, session, page, do):
    do.cell(1, Field.NAME)
    pick(qtbot, named(page, "Role"), "Not used")
    settle(qtbot, session)
    assert "body weight" not in predictors(session) and do.cell(1, Field.ROLE) == "Not used"


def test_a_formula_is_completed_previewed_and_added(qtbot, session, page, do):
    do.tab("formulas")
    field = named(page, "Formula")
    field.setFocus()
    qtbot.keyClicks(field, "wei")
    settle(qtbot, session)
    assert not field.extraSelections()
    qtbot.keyClick(field.completer.popup(), Key.Key_Return)
    qtbot.keyClicks(field, " / (age - 10.5)")
    settle(qtbot, session)
    assert field.text == "[body weight] / (age - 10.5)" and len(session.table.columns) == 7
    assert "1 row has no result" in words(page) and "Row 2: body weight" in words(page)
    do.type("Name", "ratio")
    qtbot.keyClick(field, Key.Key_Return)
    settle(qtbot, session)
    assert "ratio" in predictors(session) and not field.text and "1 row has no result" in words(page)
    do.click("Edit ratio")
    assert field.text == "[body weight] / (age - 10.5)"
    do.click("Cancel")
    assert not field.text
    do.click("Delete ratio")
    assert len(session.table.columns) == 7


def test_a_fault_is_underlined_and_nothing_typed_is_lost(session, page, do):
    do.tab("formulas")
    field = do.type("Formula", "ln(heigt) + 1")
    do.click("Add column")
    assert [fault.cursor.selectedText() for fault in field.extraSelections()] == ["heigt"]
    assert "Did you mean: height" in words(page) and field.text == "ln(heigt) + 1"
    do.type("Formula", "ln(height)")
    do.type("Name", "age")
    do.click("Add column")
    assert "already a column" in words(page) and not field.extraSelections() and len(session.table.columns) == 7


def test_the_menus_start_a_formula(qtbot, page, do):
    do.tab("formulas")

    def choose(title, entry):
        menu = named(page, title).menu()
        menu.popup(QPoint(0, 0))
        qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[entry]).center())

    choose("Examples", 1)
    named(page, "Formula").selectAll()
    choose("Functions", 0)
    assert named(page, "Formula").text == "ln(cut(age, 35, 50))"


@pytest.mark.parametrize(
    ("typed", "first"),
    [("1 + he", "height"), ("[body w", "[body weight]"), ("sq", "sqrt("), ("sex = ", "'F'"), ("sex = 'm", "'M'"),
     ("sex = 'M'", None), ("2e", None), ("height", None), ("age > 1 or", None)],
)  # fmt: skip
def test_completions(typed, first):
    _start, choices = completions(clinic(), typed)
    assert (choices[0][1] if choices else None) == first


def test_a_derived_outcome_is_not_predicted_from_its_inputs(qtbot, session, page, do):
    do.tab("formulas")
    do.type("Formula", "died = 1 or CRP > 5")
    do.type("Name", "Poor outcome")
    pick(qtbot, named(page, "Role"), "Outcome")
    do.click("Add column")
    assert session.cohort.outcome.name == "Poor outcome" and not {"died", "CRP"} & set(predictors(session))


def test_rules_draw_the_flow_chart(session, page, do):
    do.tab("rules")
    do.type("Keep if", "age >= 18")
    assert "Keeps 72 of 80 rows, and leaves out 8." in words(page)
    do.type("Name", "Adults <18")
    do.click("Add rule")
    do.type("Keep if", "CRP > 0")
    assert "because a value is missing: 2" in words(page)
    do.click("Add rule")
    chart = as_svg(page.findChild(RulesPanel).figure.drawing, (600, 400)).decode()
    assert all(text in chart for text in ("n = 80", "Left out: 8", "Adults &lt;18", "n = 72", "Left out: 2", "n = 70"))
    assert page.table.view.model().index(0, 0).data() == "by rule"
    do.click("Edit Adults <18")
    do.type("Keep if", "age >= 20")
    do.click("Change rule")
    do.click("Delete CRP > 0")
    assert [rule.condition for rule in session.table.rules] == ["age >= 20"]
    session.undo()
    assert len(session.table.rules) == 2


def test_questions_have_a_tab_only_while_they_are_open(qtbot, session, page, do):
    assert not page.sections.isTabVisible(0)
    session.open_table(table_from_text("x,y\n1,0\n<2,1\n3,0\n4,1\n5,0\n"), None)
    settle(qtbot, session)
    assert page.sections.current == "questions" and "“<2”" in words(page)
    do.click(next(each.text() for each in page.findChildren(QPushButton) if each.text().startswith("Use the limit")))
    assert len(session.cohort) == 5 and not page.sections.isTabVisible(0)
    assert page.sections.current == "variables"


def test_every_section_shows_a_blank_table(qtbot, session, page, do):
    session.open_table(blank_table(), None)
    settle(qtbot, session)
    assert page.sections.current == "table" and page.table.height() > 540
    for section in page.sections.ids[1:]:
        do.tab(section)
        assert page.table.isVisible() == (section in ("variables", "table", "formulas"))


def test_a_name_that_needs_brackets_is_shown_in_them(page, do):
    do.tab("formulas")
    do.type("Formula", "ln(body weight)")
    do.click("Add column")
    assert "square brackets: [body weight]" in words(page)


def test_formulas_and_rules_are_listed_and_edited_by_display_names(qtbot, session, page, do):
    table = with_rule(derive(session.table, "x", "ln(CRP)"), "CRP > 1")
    session.open_table(change_column(table, table.find("CRP"), label="C-reactive protein"), None)
    for section, field, text, edit, change in (
        ("formulas", "Formula", "ln([C-reactive protein])", "Edit x", "Change column"),
        ("rules", "Keep if", "[C-reactive protein] > 1", "Edit [C-reactive protein] > 1", "Change rule"),
    ):
        settle(qtbot, session)
        do.tab(section)
        assert text in words(page)
        do.click(edit)
        assert named(page, field).text == text
        do.click(change)
    assert (session.table.columns[-1].formula, session.table.rules[0].condition) == ("ln(CRP)", "CRP > 1")

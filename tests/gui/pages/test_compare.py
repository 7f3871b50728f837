from dataclasses import replace

from sklearn.metrics import roc_auc_score

from engine.model.fitting import fit, with_predictors
from engine.model.recipe import CutoffRule, Recipe
from engine.table.choices import Choices, choose
from engine.table.edits import set_cell
from gui.pages.check.compare import ComparePanel
from gui.pages.check.keeping import describe
from tests.gui.driving import click, named, pick, settle, type_into, words
from tests.gui.tabs import cells, show_tab


def keep(qtbot, tab, session):
    click(qtbot, tab, "Keep this model")
    settle(qtbot, session)
    return roc_auc_score(session.cohort.diseased, session.risks)


def test_keep_compare_rename_and_remove(qtbot, session):
    tab = show_tab(qtbot, session, ComparePanel)
    plain = keep(qtbot, tab, session)
    session.change(cutoff_rule=CutoffRule("fixed", 0.2))
    settle(qtbot, session)
    assert not named(tab, "Kept for comparison").isEnabled()
    assert list(cells(tab.table)) == ["9 predictors"]

    session.change(recipe=Recipe(splines=("CRP (mg/L)",)))
    settle(qtbot, session)
    assert list(cells(tab.table)) == ["9 predictors", "Current model"]
    curved = keep(qtbot, tab, session)
    assert cells(tab.table)["splines for CRP (mg/L)"][3] == f"{curved:.3f}"
    difference = "Apparent AUC, second minus first (95% CI)"
    assert cells(tab.test)[difference][0].startswith(f"{curved - plain:.3f}")
    pick(qtbot, named(tab, "First model"), "splines for CRP (mg/L)")
    pick(qtbot, named(tab, "Second model"), "9 predictors")
    settle(qtbot, session)
    assert cells(tab.test)[difference][0].startswith(f"{plain - curved:.3f}")

    for number in (1, 2):
        type_into(qtbot, named(tab, f"Name of model {number}"), "Age<65 & {x}")
        settle(qtbot, session)
    names = ["Age<65 & {x}", "Age<65 & {x} (2)"]
    assert [text for _key, text in tab.calibration.plot.key.entries][1:] == names
    type_into(qtbot, named(tab, "Name of model 1"), "unfinished", then=None)
    click(qtbot, tab, "Remove model 1")
    settle(qtbot, session)
    assert list(cells(tab.table)) == names[1:]
    assert not tab.test.isVisible()


def test_models_of_different_outcomes_are_not_tested(qtbot, session):
    tab = show_tab(qtbot, session, ComparePanel)
    keep(qtbot, tab, session)
    cohort = session.cohort
    other = replace(cohort, diseased=~cohort.diseased, outcome=replace(cohort.outcome, positive=("No",)))
    session.keep((*session.kept, replace(session.kept[0], name="Other", fit=fit(other, Recipe()))))
    settle(qtbot, session)
    assert "different outcomes" in words(tab)
    assert not tab.test.isVisible()


def test_an_edit_between_models_is_called_out_until_it_is_undone(qtbot, session):
    tab = show_tab(qtbot, session, ComparePanel)
    keep(qtbot, tab, session)
    session.edit(lambda table: set_cell(table, 0, 2, "33"))
    settle(qtbot, session)
    assert "Cells were edited" in words(tab)
    session.undo()
    session.edit(lambda table: choose(table, Choices(predictors=["BMI", "Sex"])))
    settle(qtbot, session)
    assert "Current model" in cells(tab.table) and "Cells were edited" not in words(tab)


def test_names_say_what_differs(qtbot, session):
    show_tab(qtbot, session, ComparePanel)
    first, cohort = session.model, session.cohort
    fewer = fit(with_predictors(cohort, [0, 1, 2, 4, 5, 6, 7, 8]), Recipe(penalty="ridge", strength=2)).model
    pair = fit(with_predictors(cohort, [3, 5]), Recipe(interactions=(("BMI", "Sex"),))).model
    assert describe(fewer, first) == "without BMI, Ridge λ = 2"
    assert describe(first, fewer) == "with BMI"
    assert describe(pair, first) == "BMI, Sex, BMI × Sex"

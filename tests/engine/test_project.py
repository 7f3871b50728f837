"""Named models, what an analysis reuses, and options applied to a project."""

from dataclasses import replace

import pytest

from engine import api
from engine.analysis import Analysis
from engine.errors import Refusal
from engine.options.applying import with_options
from engine.options.declared import declared
from engine.project import Project
from engine.reading.opening import read_table
from engine.saving.project_file import load_project, save_project
from engine.table.edits import add_rows, change_column, delete_column, delete_rows, name_level
from engine.workflow.cutoff import CutoffRule
from engine.workflow.recipe import Recipe
from tests.engine.cohorts import RECORDED, clinic

TABLE = read_table(RECORDED / "clinic.csv")


def predictors(analysis):
    return [variable.name for variable in analysis.fit.model.variables]


@pytest.fixture
def two_models():
    return with_options(Project.of(TABLE, trained=True).with_copy("Small"), {"predictors": "marker,age", "lambda_": 2})


def test_each_model_keeps_its_own_columns_through_edits_and_a_file(two_models, tmp_path):
    save_project(two_models.with_table(add_rows(two_models.table)).renamed("Model 1", "全部"), tmp_path / "a.ldproj")
    project = load_project(tmp_path / "a.ldproj")
    assert project.names == ["全部", "Small"] and project.current.name == "Small"
    assert predictors(project.analysis()) == ["marker", "age"] and project.model().training.method == "ridge"
    assert predictors(project.analysis("全部")) == ["age", "marker", "smoker", "stage"]
    assert project.model("全部").track_record
    shorter = project.with_table(delete_column(project.table, project.table.find("smoker"))).without("Small")
    assert shorter.names == ["全部"] and predictors(shorter.analysis()) == ["age", "marker", "stage"]


def test_names_stay_distinct_and_one_model_stays(two_models):
    for change in (
        lambda: two_models.renamed("Small", "Model 1"),
        lambda: two_models.renamed("Small", " "),
        lambda: two_models.with_copy("Small"),
        lambda: two_models.without("Small").without("Model 1"),
        lambda: two_models.switched_to("Large"),
    ):
        with pytest.raises(Refusal):
            change()


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({"note": "For adults"}, {"sets", "first_fit", "first_validation", "validation"}),
        ({"cutoff": CutoffRule("youden")}, {"sets", "first_fit", "first_validation"}),
        ({"recipe": Recipe(strength=1)}, {"sets"}),
        ({"event_name": "Death"}, set()),
    ],
)
def test_a_change_outdates_just_what_follows_from_it(change, reused):
    first = with_options(Project.of(TABLE), {"folds": 3, "repeats": 1}).analysis()
    assert first.validation
    second, fresh = (Analysis(first.table, first.spec.changed(**change), earlier) for earlier in (first, None))
    parts = ("sets", "first_fit", "first_validation", "validation")
    assert {name for name in parts if getattr(Analysis, name).known(second)} == reused
    assert second.validation.validated.confusion == fresh.validation.validated.confusion


def test_switching_away_and_back_refits_nothing_but_an_edit_does(two_models):
    first = two_models.analysis()
    assert two_models.switched_to("Model 1").switched_to("Small").analysis(earlier=first).fit is first.fit
    assert two_models.with_table(add_rows(two_models.table)).analysis(earlier=first).fit is not first.fit


def test_options_override_a_projects_choices():
    project = with_options(Project.of(TABLE), {"lambda_": 2, "solver": "gd", "alpha": 0.1, "bootstrap": 50})
    changed = with_options(project, {"penalty": "none", "solver": "newton", "seed": 9}).spec
    assert changed.workflow.recipe == Recipe(penalty="none", seed=9)
    assert (changed.scheme.resamples, changed.scheme.seed) == (50, 9)
    unpenalised = with_options(Project.of(TABLE), {"penalty": "none"})
    assert with_options(unpenalised, {"lambda_": 3}).spec.workflow.recipe.method == "ridge"


def test_a_baseline_that_was_chosen_to_predict_its_change_stays_a_predictor():
    derived = {"derive": {"rise": "20 * marker > age"}, "outcome": "rise"}
    assert TABLE.find("age") not in with_options(Project.of(TABLE), derived).table.predictors
    project = with_options(Project.of(TABLE), derived | {"predictors": "age,smoker"})
    assert with_options(project, {"holdout": 0.2}).table.predictors == project.table.predictors


@pytest.mark.parametrize(
    "options",
    [{"select_p": 0.1}, {"force": "age"}, {"knots": 3}, {"gaps": "drop", "imputations": 5}, {"exposure": "age"}],
    ids=str,
)
def test_an_option_that_could_have_no_effect_is_refused(options):
    with pytest.raises(Refusal, match="has no effect without"):
        api.train(clinic(), **options)


@pytest.mark.parametrize(
    ("options", "cause"), [({"step": {"stage": 2}}, "is a category"), ({"holdout": True}, "share")]
)
def test_an_option_of_the_wrong_kind_is_refused(options, cause):
    with pytest.raises(Refusal, match=cause):
        api.train(clinic(), **options)


def test_a_fitted_model_refuses_options_for_fitting():
    with pytest.raises(Refusal, match="cutoff does not apply"):
        api.train(clinic()).evaluate(clinic(), cutoff=0.2)


def test_every_option_sets_a_part_that_is_applied():
    parts = {"choices", "table", "sets", "gaps", "selection", "recipe", "cutoff", "scheme", "spec"}
    assert {option.sets.split(".")[0] for option in declared().values()} == parts


@pytest.mark.parametrize(("events", "cutoff"), [(100, 0.5), (200, 0.5), (99, 0.33), (7, 0.023), (299, 0.9967)])
def test_the_default_cutoff(events, cutoff):
    assert CutoffRule().for_prevalence(events / 300) == pytest.approx(cutoff)


def test_a_saved_model_lasts_until_the_table_or_the_workflow_changes():
    project = Project.of(TABLE, trained=True)
    project = replace(project, saved_models={"Model 1": project.model()})
    assert project.with_spec(project.spec.changed(note="For adults")).analysis().saved_model
    assert project.with_table(delete_rows(TABLE, range(100))).model().training.rows == 200
    assert project.with_spec(project.spec.changed(recipe=Recipe(strength=5))).model().training.method == "ridge"


def test_the_events_name_belongs_to_its_outcome_column():
    project = with_options(Project.of(TABLE), {"event_name": "Death", "derive": {"old": "age > 60"}})
    table = project.table
    for same in (delete_column(table, table.find("marker")), change_column(table, table.outcome, name="died")):
        assert project.with_table(same).spec.event_name == "Death"
    other = {"outcome": "old", "predictors": "marker"}
    assert with_options(project, other).spec.event_name == ""
    assert with_options(project, other | {"event_name": "Old age"}).spec.event_name == "Old age"


def test_a_validation_file_needs_the_columns_behind_a_formula():
    cohort = clinic()[["age", "marker", "y"]]
    options = {"derive": {"decades": "age / 10"}, "predictors": "decades,marker"}
    with pytest.raises(Refusal, match="validation set has no column “age”"):
        api.train(cohort[:200], holdout_file=cohort[200:].drop(columns="age"), **options)


def test_the_events_name_goes_from_every_model_when_the_other_value_becomes_the_event():
    project = with_options(Project.of(TABLE), {"event_name": "Death"}).with_copy("Second").with_copy("Third")
    project = with_options(project, {"outcome": "smoker", "predictors": "age", "event_name": "Smoking"})
    project = project.switched_to("Model 1")

    def names(project):
        return [model.spec.event_name for model in project.models]

    assert names(with_options(project, {"positive": "1"})) == ["Death", "Death", "Smoking"]
    assert names(with_options(project, {"positive": "0"})) == ["", "", "Smoking"]
    assert names(with_options(project, {"positive": "0", "event_name": "Survival"})) == ["Survival", "", "Smoking"]
    table = project.table
    assert names(project.with_table(name_level(table, table.outcome, "1", "Dead"))) == names(project)
    assert names(project.with_table(delete_column(table, table.find("smoker")))) == ["Death", "Death", ""]


def test_the_events_name_goes_when_a_formula_behind_the_outcome_changes():
    derived = {"years": "age + 0", "old": "years > 60", "twice": "2 * marker"}
    options = {"derive": derived, "outcome": "old", "predictors": "twice", "event_name": "Old age"}
    project = with_options(Project.of(TABLE), options)
    for name, formula, kept in (("old", "years < 40", ""), ("years", "100 - age", ""), ("twice", "marker", "Old age")):
        assert with_options(project, {"derive": {name: formula}}).spec.event_name == kept

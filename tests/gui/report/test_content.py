from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from engine.evaluation.external_set import ExternalSet, Reading
from engine.explain.about import about
from engine.formulas.columns import derive
from engine.formulas.rules import with_rule
from engine.i18n import set_language
from engine.options.applying import with_options
from engine.project import Project
from engine.table.choices import with_predictors
from engine.table.edits import set_cells
from gui.report.blocks import TALLEST_FIGURE, TEXT_WIDTH, Grid, Paragraph
from gui.report.conditions import with_discreet_flow
from gui.report.methods import methods
from gui.report.parts import PARTS, compose
from gui.report.subject import Subject
from tests.engine.cohorts import chest_pain, clinic, draw, logit_fit

NOTHING = {part.id: False for part in PARTS}


def only(subject, *parts):
    return compose(subject, NOTHING | dict.fromkeys(parts, True))


def rows_of(report):
    return [row for table in report.tables for row in table.rows]


def text_of(report):
    return "\n".join(block.lead + block.text for block in report.blocks if isinstance(block, Paragraph))


def methods_of(subject):
    return " ".join(text for _lead, text in methods(subject.analysis))


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"reference": {"stage": "III"}, "bootstrap": 10},
            ["maximum likelihood", "stage = III.", "10 resamples", "mean optimism", "no automatic selection"],
            ["λ", "spline", "Firth", "imput", "folds", "validation set"],
        ),
        ({"degree": 3}, ["degree 3, with cross terms, was used for age, marker.", "ridge", "choice of λ"], ["Wald"]),
        ({"penalty": "lasso", "lambda_": 1000}, ["λ = 1000", "by the analyst", "kept 0 of 5"], ["ridge", "choice of"]),
        ({"penalty": "firth", "holdout": 0.3}, ["FLIC", "profile", "7:3 at random", "n = 90"], ["all the patients"]),
        ({"holdout": "stage = 'II' and age > 60 or smoker = 1"}, ["defined by stage = ", "smoker = 1."], ["at random"]),
        ({"spline": "age", "interaction": "age:stage"}, ["age entered as a restricted", "age × stage"], ["polynomial"]),
        ({"cutoff": "youden"}, ["Youden", "choice of cut-off", "3-fold", "mean over the folds"], ["fixed at"]),
        ({"select": "backward", "r_squared": 0.1}, ["by AIC", "steps: selection of", "assumed Cox"], ["cohort's own"]),
    ],
)
def test_methods_say_what_was_done(studied, options, said, unsaid):
    text = methods_of(studied(**options))
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_an_edited_split_is_not_called_random(studied):
    project = studied(holdout=0.3).project
    table, position = project.table, project.table.find(project.spec.holdout)
    edited = set_cells(table, np.arange(6), position, ["validation"] * 6)
    text = methods_of(Subject.of(project.with_table(edited)))
    assert "at random" not in text and "“Set” gave each patient's set" in text


def test_imputation_and_repeated_patients_are_described(studied):
    frame = clinic().assign(who=np.arange(300) // 2)
    frame.loc[:40, "age"] = np.nan
    text = text_of(
        only(studied(frame, outcome="y", patient="who", imputations=3, as_is="all"), "methods", "limitations")
    )
    said = ("300 rows of 150 patients", "imputed 3 times", "cluster-robust", "steps: imputation", "cannot confirm")
    assert [phrase for phrase in said if phrase not in text] == []
    assert "leaving them out" not in text


def test_a_predictor_that_the_validation_set_lacks_is_a_limitation(studied):
    frame = clinic().assign(year=np.arange(300))
    frame.loc[200:, "marker"] = np.nan
    subject = studied(frame, outcome="y", predictors="age,marker", holdout="year >= 200", as_is="all")
    text = text_of(only(subject, "limitations"))
    assert "marker was missing for 100 of 100" in text and "another clinic or period" not in text


def test_a_cell_never_parts_a_number_from_its_sign(studied):
    (grid,) = (
        block for block in only(studied(clinic().eval("age = -age")), "baseline").blocks if isinstance(block, Grid)
    )
    statistics = [row[5] for row in grid.rows[1:] if row[5]]
    assert statistics and not any(" " in cell or "-" in cell for cell in statistics)


def test_separation_is_a_method_and_a_limitation(studied):
    frame = clinic().head(40)
    subject = studied(frame.assign(y=(frame.y | (frame.stage == "III")).astype(int)))
    assert "The data were separated" in methods_of(subject)
    assert "stage: III" in text_of(only(subject, "limitations"))


def test_odds_ratio_and_checksums(studied, tmp_path):
    frame = clinic()[["age", "smoker", "y"]]
    frame.loc[:6, "age"] = np.nan
    report, complete = compose(studied(frame, event_name="Stroke")), frame.dropna()
    rows = rows_of(report)
    assert report.title == "Prediction model for Stroke" and "the disease" not in text_of(report) + str(rows)
    assert "293 patients" in text_of(report) and "age (7)" in text_of(report)
    odds = np.exp(logit_fit(complete[["age", "smoker"]], complete.y).params[2])
    assert any(row[-1].startswith(f"{odds:.2f}") for row in rows if row[0].startswith("smoker"))
    named = dict(row for row in rows if len(row) == 2)
    assert named["SHA-256 of the data as opened"] == sha256((tmp_path / "clinic.csv").read_bytes()).hexdigest()
    assert named["SHA-256 of the values analysed"] == sha256(complete.to_numpy("<f8").T.tobytes()).hexdigest()


def test_the_report_covers_the_whole_project(studied):
    frame = clinic().assign(site=["A", "B", "C"] * 100)
    options = {"subgroup": "smoker", "exposure": "age", "centres": "site", "markers": "marker", "spline": "age"}
    project = studied(frame, outcome="y", predictors="age,marker,stage", select="lasso", force="age", **options).project
    second = project.with_copy("Small")
    project = second.with_table(with_predictors(second.table, [second.table.find("age")])).switched_to("Model 1")
    reading = Reading(project.analysis().cohort.outcome, ())
    project = project.with_external(ExternalSet("Elsewhere", reading, project.table))
    report = compose(Subject.of(project))
    assert [part.id for part in PARTS if part.id not in report.starts and part.id != "points"] == [
        "missing",
        "boundary",
        "stability",
    ]
    titles = " ".join(table.title for table in report.tables)
    assert all(word in titles for word in ("Lasso", "“Model 1” against “Small”", "age by smoker", "Elsewhere"))
    assert "Each centre was left out" in text_of(report)
    assert ("12d, 23b", "Differences between centres", "Centres", "Reasons for any differences") in rows_of(report)
    assert "Its predictors are: age." in text_of(only(replace(Subject.of(project), name="Small"), "summary"))

    without = compose(Subject.of(project), NOTHING | {"methods": True, "tripod": True})
    assert "centre" not in text_of(without)
    assert [row[-1] for row in rows_of(without) if row[0] == "12d, 23b"] == ["All that applies"]


def test_names_and_notes_stay_out(studied):
    frame = clinic().assign(name=[f"Patient Zhang {number}" for number in range(300)])
    report = compose(studied(frame, keep=["name != 'Patient Zhang 7'", "age > 30"]), {"stability": True})
    reasons = [step.reason for step in report.pictures[0].drawing.keywords["development"].exclusions.flow]
    assert reasons == ["Not meeting: a condition on name", "Not meeting: age > 30"]
    assert not any(word in text_of(report) + str(rows_of(report)) for word in ("Zhang", "clinic.csv"))


def test_cross_terms_explain_the_missing_nomogram(studied):
    report = only(studied(degree=2, lambda_=1), "nomogram", "tripod")
    assert not report.pictures and "no nomogram can show it" in text_of(report)
    assert "Nomogram" not in str(rows_of(report))


@pytest.mark.parametrize(("width", "has_nomogram"), [(30, True), (50, False)])
def test_many_predictors_fit_the_page(studied, width, has_nomogram):
    values, diseased = draw(400, width)
    frame = pd.DataFrame(values).add_prefix("a rather long name for measurement ").assign(y=diseased)
    report = compose(studied(frame, lambda_=5))
    forests = [picture.drawing.keywords["effects"] for picture in report.pictures if picture.name == "Forest plot"]
    assert len(forests) == 1 + width // 40 and sum(map(len, forests)) == width
    assert all(each.on_page[0] < TEXT_WIDTH + 1 and each.on_page[1] < TALLEST_FIGURE + 1 for each in report.pictures)
    assert all(sum(block.widths) == pytest.approx(TEXT_WIDTH) for block in report.blocks if isinstance(block, Grid))
    assert ("too large to print" in text_of(report)) != has_nomogram


def test_formulas_and_rules_are_worded_by_the_titles_of_their_columns():
    set_language("zh_CN")
    table = with_rule(derive(chest_pain(), "lnCRP", "ln([CRP (mg/L)])"), "[Age (years)] >= 40")
    table = with_rule(table, "[Patient ID] != 'SYN-0001'")
    options = {"predictors": "Age (years),lnCRP", "holdout": "[Age (years)] > 70", "folds": 3, "repeats": 1}
    subject = Subject.of(with_options(Project.of(table), options))
    report = only(subject, "methods", "coding", "equation", "points")
    steps = [step.reason for step in with_discreet_flow(subject.analysis.cohort, table).exclusions.flow]
    text = "\n".join([text_of(report), *map(" ".join, rows_of(report)), *steps, str(about(subject.analysis.model))])
    assert "lnCRP = ln([C 反应蛋白 (mg/L)])" in text and "由 ln([C 反应蛋白 (mg/L)])" in text
    assert "不符合：[年龄 (岁)] >= 40" in text and "[年龄 (岁)] > 70" in text
    assert not any(each in text for each in ("CRP (mg/L)", "Age (years)", "SYN-0001"))
    assert subject.analysis.model.variables[-1].formula == "ln([CRP (mg/L)])"

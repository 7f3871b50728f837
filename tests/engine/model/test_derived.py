"""A derived predictor has the same value at the bedside as in training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.errors import Refusal
from engine.formulas.columns import derive, refreshed
from engine.model.results import predict_typed
from engine.project import Project
from engine.reading.frames import table_from_frame
from engine.table import edits

RANDOM = np.random.default_rng(0)
TABLE = table_from_frame(
    pd.DataFrame(
        {
            "age": RANDOM.integers(20, 80, 200),
            "crp": ["<0.5" if value < 0.5 else f"{value:.1f}" for value in RANDOM.exponential(3, 200)],
            "grade": RANDOM.integers(1, 4, 200),
            "y": RANDOM.integers(0, 2, 200),
        }
    )
)
AGE, GRADE, DERIVED = 0, 2, 4


def model_of(table, *others):
    return Project.of(refreshed(edits.with_predictors(table, [DERIVED, *others]))).analysis().fit.model


def values(model, *texts):
    return [predict_typed(model, [text]).values[0] for text in texts]


def test_bands_keep_the_names_given_to_them_until_their_formula_changes():
    table = edits.name_level(derive(TABLE, "band", "cut(age, 40, 60)"), DERIVED, "1", "Young")
    model = model_of(refreshed(edits.set_cell(table, 0, AGE, "33")))
    assert model.variables[0].levels == ("Young", "40–<60", "≥60")
    assert values(model, "30", "50", "70") == [0, 1, 2]
    assert derive(table, "band", "cut(age, 70)").columns[DERIVED].levels.names == ("<70", "≥70")


def test_a_formula_reads_the_numbers_of_merged_categories_as_it_did_in_training():
    table = derive(edits.merge_levels(TABLE, GRADE, [("3", "2")]), "twice", "2 * grade")
    assert set(table.columns[DERIVED].measurements.values) == {2, 4, 6}
    assert values(model_of(table), "1", "2", "3") == [2, 4, 6]
    with pytest.raises(Refusal, match="merged"):
        model_of(table, GRADE)


def test_a_label_among_numbers_stands_for_its_number():
    grade = replace(TABLE.columns[GRADE], kind="number", value_labels=(("3", "Refused"),), accepted=("all",))
    table = TABLE.with_columns({GRADE: grade})
    assert values(model_of(derive(table, "known", "if(grade = 'refused', 0, grade)")), "2", "3") == [2, 0]
    with pytest.raises(Refusal, match="does not occur"):
        derive(edits.declare_missing(table, GRADE, ["3"]), "refused", "grade = 'Refused'")


def test_a_formula_may_look_for_a_text_among_numbers():
    assert values(model_of(derive(TABLE, "known", "if(crp = '<0.5', 0, crp)")), "<0.5", "3") == [0, 3]

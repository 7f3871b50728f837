import re

import numpy as np
import pytest

from engine.cohort.building import build_cohort
from engine.cohort.matching import match_columns
from engine.i18n import set_language
from engine.model.fitting import fit
from engine.model.scoring import score_rows
from engine.reading.examples import EXAMPLES
from engine.reading.opening import read_table
from engine.table.questions import open_questions
from engine.table.table import ReadOptions
from engine.workflow.workflow import Workflow
from tools.translations import TRANSLATED

each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.path.name)


@each_example
@pytest.mark.parametrize("language", TRANSLATED)
def test_columns_and_categories_are_named_in_chinese(example, language):
    set_language(language)
    table = example.read(ReadOptions())
    cohort = build_cohort(table)
    levels = [level for variable in cohort.variables for level in variable.levels]
    names = [*(column.title for column in table.columns), *levels, cohort.outcome.event.split(" = ")[-1]]
    assert [name for name in names if not re.search("[\u4e00-\u9fff]", name)] == []
    assert open_questions(table) == []


@each_example
def test_english_adds_no_labels(example):
    assert not any(column.label or column.value_labels for column in example.read(ReadOptions()).columns)


@pytest.mark.parametrize("language", TRANSLATED)
def test_labels_leave_the_model_as_it_is_and_able_to_score_the_file(language):
    clinic = EXAMPLES[2]
    plain = read_table(clinic.path)
    english = fit(build_cohort(plain), Workflow()).model
    set_language(language)
    chinese = fit(build_cohort(clinic.read(ReadOptions())), Workflow()).model
    np.testing.assert_allclose(chinese.theta, english.theta)

    def probabilities(model):
        mapping = match_columns(plain, model.inputs, model.outcome)
        return score_rows(model, plain, mapping).results.risks.probability

    assert np.isfinite(probabilities(english)).sum() > 100
    np.testing.assert_allclose(probabilities(chinese), probabilities(english))

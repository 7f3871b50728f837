from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine import api
from engine.analysis import Analysis
from engine.errors import Refusal
from engine.explain.cohort_readout import baseline_table
from engine.explain.italics import Marked, as_html
from engine.explain.readouts import INDENT
from engine.i18n import set_language
from engine.study.baseline import baselines, by_outcome, by_set
from tests.engine.cohorts import clinic


def lines(baseline):
    return {row[0]: row[1:] for row in baseline_table(baseline).rows}


def with_gaps():
    frame = clinic()
    frame.loc[:4, "age"], frame.loc[3:10, "marker"] = np.nan, np.nan
    return frame


@pytest.mark.parametrize("gaps", ["drop", "impute"])
def test_any_column_is_described_by_its_recorded_values(gaps):
    frame = with_gaps()
    analysis = api.train(frame, predictors="age,smoker", describe="age,stage", gaps=gaps).analysis
    shown, ages = lines(by_outcome.of(analysis)), frame.age.dropna()
    assert shown["age, mean (SD)"][0] == f"{ages.mean():.1f} ({ages.std():.1f})"
    assert shown["age, mean (SD)"][3] == f"5 ({5 - frame.y[:5].sum()} / {frame.y[:5].sum()})"
    assert "stage, n (%)" in shown and "smoker, n (%)" not in shown
    assert ("uses the 295" in baseline_table(by_outcome.of(analysis)).note) == (gaps == "drop")


def test_selection_does_not_shrink_it():
    frame = clinic().assign(noise=np.random.default_rng(1).normal(size=300))
    trained = api.train(frame, outcome="y", select="backward", select_p=0.01)
    assert "noise" not in [variable.name for variable in trained.model.variables]
    assert "noise, mean (SD)" in lines(by_outcome.of(trained.analysis))


def test_the_sets_are_compared_outcome_first():
    frame = clinic().assign(site=np.resize(["A", "B", "C"], 300))
    analysis = api.train(frame, outcome="y", holdout="site = 'C'", event_name="Death").analysis
    held, shown = frame.site == "C", lines(by_set.of(analysis))
    assert next(iter(shown)) == "Death, n (%)" and shown["Death, n (%)"][2].startswith(f"{frame.y[held].sum()} (")
    test = stats.ttest_ind(frame.age[held], frame.age[~held], equal_var=False)
    assert shown["age, mean (SD)"][4:6] == (f"t = {test.statistic:.3f}", f"{test.pvalue:.3f}")
    assert [each.summary.sizes[0] for each in baselines(analysis)] == [300, 300, 200]


def test_missing_counts_survive_shared_labels_and_a_change_of_language():
    frame = with_gaps()
    for table in (api.train(frame).analysis.table, api.train(frame.set_axis(range(5), axis=1)).analysis.table):
        if table.columns[0].name == "age":
            table = table.with_columns({at: replace(table.columns[at], label="Same") for at in (0, 1)})
        baseline = by_outcome.of(Analysis(table, api.train(frame).analysis.spec))
        try:
            for language in ("en", "zh_CN"):
                set_language(language)
                assert [row[4].split()[0] for row in baseline_table(baseline).rows[:2]] == ["5", "8"]
        finally:
            set_language("en")


def test_repeated_patients_get_no_tests():
    frame = clinic().assign(person=np.arange(300) // 2)
    shown = lines(by_outcome.of(api.train(frame, outcome="y", patient="person").analysis))
    assert shown["age, mean (SD)"][4:6] == ("–", "–")


def test_free_text_and_stray_results_are_refused():
    frame = clinic().assign(notes=[f"seen by doctor {row}" for row in range(300)], crp=clinic().marker.astype(object))
    frame.loc[5, "crp"] = "<0.5"
    for column, words in (("notes", "cannot be used"), ("crp", "<0.5")):
        with pytest.raises(Refusal, match=words):
            by_outcome.of(api.train(frame, outcome="y", predictors="age", describe=column).analysis)


def test_only_the_template_marks_italics():
    assert as_html(Marked.of("{name}, *n* (%)", name="*a* <b>")) == "*a* &lt;b&gt;, <i>n</i> (%)"


def test_a_grade_is_counted():
    frame = clinic().assign(edema=np.resize([0, 0, 0, 0, 0.5, 1], 300))
    assert lines(by_outcome.of(api.train(frame, outcome="y").analysis))[f"{INDENT}0.5"][0] == "50 (16.7)"

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.cohort.building import build_cohort
from engine.cohort.summary import summarise
from engine.reading.examples import EXAMPLES
from engine.reading.frames import table_from_frame
from engine.reading.opening import read_table

CLINIC = pd.read_csv(EXAMPLES[2].path)
WELL, ILL = (group for _outcome, group in CLINIC.dropna().groupby("Coronary disease"))


@pytest.fixture(scope="module")
def clinic():
    return {each.variable.name: each for each in summarise(build_cohort(read_table(EXAMPLES[2].path))).variables}


def of_counts(counts):
    rows = [(f"g{level}", y) for level, pair in enumerate(counts) for y in (0, 1) for _row in range(pair[y])]
    return summarise(build_cohort(table_from_frame(pd.DataFrame(rows)))).variables[0]


def test_a_symmetric_number(clinic):
    name = "LDL cholesterol (mmol/L)"
    found, well, ill = clinic[name], WELL[name], ILL[name]
    assert (found.test, found.missing) == ("welch", CLINIC[name].isna().sum())
    assert found.p == pytest.approx(stats.ttest_ind(well, ill, equal_var=False).pvalue)
    assert found.difference == pytest.approx((ill.mean() - well.mean()) / np.sqrt((ill.var() + well.var()) / 2))
    assert found.lines[0].cells[2] == f"{ill.mean():.2f} ({ill.std():.2f})"


def test_a_skewed_number(clinic):
    found, well, ill = clinic["CRP (mg/L)"], WELL["CRP (mg/L)"], ILL["CRP (mg/L)"]
    assert found.p == pytest.approx(stats.mannwhitneyu(well, ill).pvalue)
    spread = found.spreads[1]
    assert [spread.low, spread.median, spread.high] == pytest.approx(well.quantile([0.25, 0.5, 0.75]).tolist())


def test_a_category(clinic):
    counts = pd.crosstab(CLINIC.dropna()["Smoking"], CLINIC.dropna()["Coronary disease"])
    assert [list(groups[1:]) for _level, groups in clinic["Smoking"].counts] == counts.to_numpy().tolist()
    assert clinic["Smoking"].p == pytest.approx(stats.chi2_contingency(counts).pvalue)


def test_small_counts_get_the_exact_test():
    found = of_counts([[8, 2], [1, 5]])
    assert found.p == pytest.approx(stats.fisher_exact([[8, 2], [1, 5]]).pvalue)
    assert found.difference == pytest.approx((5 / 7 - 1 / 9) / np.sqrt((5 / 7 * 2 / 7 + 1 / 9 * 8 / 9) / 2))
    # R: fisher.test(rbind(c(8, 2), c(1, 5), c(3, 3), c(20, 4)))
    assert of_counts([[8, 2], [1, 5], [3, 3], [20, 4]]).p == pytest.approx(0.008293709452)


def test_a_category_that_separates_the_groups_has_no_finite_difference():
    assert of_counts([[6, 0], [0, 6]]).difference is None

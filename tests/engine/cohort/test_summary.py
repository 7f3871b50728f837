import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.cohort.building import build_cohort
from engine.cohort.summary import summarise
from engine.reading.examples import EXAMPLES
from engine.reading.opening import read_table
from tests.engine.cohorts import cohort_of

CLINIC = pd.read_csv(EXAMPLES[2].path)
WELL, ILL = (group for _outcome, group in CLINIC.groupby("Coronary disease"))


@pytest.fixture(scope="module")
def clinic():
    cohort = build_cohort(read_table(EXAMPLES[2].path), most_dropped=0)
    return {each.variable.name: each for each in summarise(cohort, cohort.diseased).variables}


def of_counts(counts):
    rows = [(f"g{level}", y) for level, pair in enumerate(counts) for y in (0, 1) for _row in range(pair[y])]
    cohort = cohort_of({"group": [level for level, _y in rows]}, [y for _level, y in rows])
    return summarise(cohort, cohort.diseased).variables[0].difference


def test_a_symmetric_number(clinic):
    name = "LDL cholesterol (mmol/L)"
    summary, well, ill = clinic[name], WELL[name].dropna(), ILL[name].dropna()
    assert summary.missing == tuple(group[name].isna().sum() for group in (CLINIC, WELL, ILL))
    assert (summary.difference.statistic, summary.difference.p) == pytest.approx(
        stats.ttest_ind(ill, well, equal_var=False)
    )
    assert summary.difference.standardised == pytest.approx(
        (ill.mean() - well.mean()) / np.sqrt((ill.var() + well.var()) / 2)
    )
    assert (summary.spreads[2].mean, summary.spreads[2].sd) == pytest.approx((ill.mean(), ill.std()))


def test_a_skewed_number(clinic):
    summary, well, ill = clinic["CRP (mg/L)"], WELL["CRP (mg/L)"].dropna(), ILL["CRP (mg/L)"].dropna()
    assert summary.difference.p == pytest.approx(stats.mannwhitneyu(well, ill).pvalue)
    spread = summary.spreads[1]
    assert [spread.low, spread.median, spread.high] == pytest.approx(well.quantile([0.25, 0.5, 0.75]).tolist())


def test_a_category(clinic):
    counts = pd.crosstab(CLINIC["Smoking"], CLINIC["Coronary disease"])
    assert [list(groups[1:]) for _level, groups in clinic["Smoking"].counts] == counts.to_numpy().tolist()
    assert (clinic["Smoking"].difference.statistic, clinic["Smoking"].difference.p) == pytest.approx(
        stats.chi2_contingency(counts)[:2]
    )


def test_small_counts_get_the_exact_test():
    summary = of_counts([[8, 2], [1, 5]])
    assert summary.p == pytest.approx(stats.fisher_exact([[8, 2], [1, 5]]).pvalue)
    assert summary.standardised == pytest.approx((5 / 7 - 1 / 9) / np.sqrt((5 / 7 * 2 / 7 + 1 / 9 * 8 / 9) / 2))
    # R: fisher.test(rbind(c(8, 2), c(1, 5), c(3, 3), c(20, 4)))
    assert of_counts([[8, 2], [1, 5], [3, 3], [20, 4]]).p == pytest.approx(0.008293709452)


def test_a_category_that_separates_the_groups_has_no_finite_difference():
    assert np.isnan(of_counts([[6, 0], [0, 6]]).standardised)

"""Multiple imputation beside R's mice, on cohorts that lack a fifth of each predictor but the first.

mice keeps its defaults: predictive mean matching, and five cycles for each imputation.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import api
from engine.evaluation.splits import Partitions
from engine.model.inference import coefficients
from engine.workflow.gaps import FEW_IMPUTATIONS

from ._r import has_package, race_r, run_r
from .cohorts import cohort, with_gaps
from .harness import OURS, Row, against_fastest, duration, timed

AGREEMENT = 1.0  # standard errors
POOLED = """summary(pool(with(
  mice(cohort, m = 20, printFlag = FALSE), glm(reformulate(setdiff(names(cohort), "y"), "y"), binomial)
)))"""
TIMED_FOLDS = 2
# The held-out rows are imputed without their outcome, and take no part in the imputation model.
FOLDS = f"""for (fold in 1:{TIMED_FOLDS}) {{
  out <- cohort$fold == fold
  data <- cohort[names(cohort) != "fold"]
  data$y[out] <- NA
  copies <- complete(mice(data, m = {FEW_IMPUTATIONS}, ignore = out, printFlag = FALSE), "all")
  for (copy in copies) predict(step(glm(y ~ ., binomial, copy[!out, ]), trace = 0), copy[out, ])
}}"""


def rows() -> Iterator[Row]:
    yield _pooled_row()
    yield _validation_row()


def _pooled_row() -> Row:
    frame, work = with_gaps(cohort(1000, 12)), "20 imputations, fitted and pooled, 1,000×12"
    train = partial(api.train, frame, outcome="y", imputations=20)
    if not has_package("mice"):
        return Row(work, duration(timed(train)[0]), "R with mice is absent", "25×")
    ours, theirs, figures = race_r(train, "mice", frame, POOLED, "result$estimate, result$std.error")
    estimates, errors = figures.reshape(2, -1)
    pooled = [each.estimate for each in coefficients(train().model).values()]
    np.testing.assert_array_less(np.abs(pooled - estimates), AGREEMENT * errors)
    return against_fastest(work, {OURS: ours, "mice": theirs}, 25)


def _validation_row() -> Row:
    frame, work = with_gaps(cohort(1000, 20)), "Gaps, backward selection and the default validation, 1,000×20"
    ours, result = timed(partial(api.validate, frame, outcome="y", select="backward"))
    assert isinstance(result, api.Validated) and result.model.analysis
    analysis = result.model.analysis
    if not has_package("mice"):
        return Row(work, duration(ours), "R with mice is absent", "50×")
    splits = analysis.validation.scheme.splits(analysis.cohort)
    assert isinstance(splits, Partitions)
    each = run_r("mice", frame.assign(fold=splits.fold_of(0) + 1), FOLDS, "NULL")[0] / TIMED_FOLDS
    peer = f"mice and step, scaled from {TIMED_FOLDS} of the same {result.resamples} folds"
    return against_fastest(work, {OURS: ours, peer: each * result.resamples}, 50)

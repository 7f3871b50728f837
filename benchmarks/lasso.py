"""The lasso with its search, beside R's cv.glmnet with the same folds and 30 values of λ.

We start from a DataFrame and end with a whole model. glmnet is given a ready matrix and keeps its default tolerance.
Agreement is checked on one tight glmnet fit at the λ that we chose.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import api
from engine.solvers.folds import stratified_folds
from engine.solvers.path import FOLDS
from engine.workflow.recipe import DEFAULT_SEED

from ._r import has_package, race_r, run_r
from .cohorts import cohort, sparse_cohort
from .harness import OURS, Row, against_fastest, duration, timed

AGREEMENT = 1e-5
CASES = (
    (500, 30, cohort, "", 2),
    (5000, 30, cohort, "", 2),
    (200, 500, cohort, ", every effect weak", 1),
    (200, 999, cohort, ", every effect weak", 1),
    (200, 500, sparse_cohort, ", ten strong effects", 1),
    (200, 999, sparse_cohort, ", ten strong effects", 1),
)
PREPARE = 'x <- as.matrix(cohort[startsWith(names(cohort), "x")])'
SEARCH = 'cv.glmnet(x, cohort$y, family = "binomial", nlambda = 30, foldid = cohort$fold)'
VALIDATION_GOAL = 4
VALIDATION = """for (again in 1:10) for (out in split(sample(nrow(x)), 1:10)) {
  predict(cv.glmnet(x[-out, ], cohort$y[-out], family = "binomial", nlambda = 30), x[out, ], s = "lambda.min")
}"""
TIGHT = 'predict(glmnet(x, cohort$y, "binomial", lambda = {} * 1.2^(20:0), thresh = 1e-15), x, type = "response")[, 21]'


def rows() -> Iterator[Row]:
    for count, width, draw, kind, goal in CASES:
        frame, work = draw(count, width), f"Lasso with its search, {count:,}×{width}{kind}"
        train = partial(api.train, frame, outcome="y", penalty="lasso")
        if not has_package("glmnet"):
            yield Row(work, duration(timed(train)[0]), "R with glmnet is absent", f"{goal}×")
            continue
        model = train()
        folds = stratified_folds(frame.y.to_numpy() == 1, FOLDS, np.random.default_rng(DEFAULT_SEED))
        tight = TIGHT.format(model.training.strength / count)
        ours, theirs, risks = race_r(train, "glmnet", frame.copy().assign(fold=folds + 1), SEARCH, tight, PREPARE)
        np.testing.assert_allclose(model.predict(frame).probability, risks, rtol=0, atol=AGREEMENT)
        yield against_fastest(work, {OURS: ours, "cv.glmnet": theirs}, goal)
    yield _validation_row()


def _validation_row() -> Row:
    """Ten repeats of 10-fold cross-validation, with the whole search in each of the 100 fits."""
    frame, work = cohort(500, 30), "Validate the lasso by 10×10 folds, 500×30"
    ours = timed(partial(api.validate, frame, outcome="y", penalty="lasso", folds=10, repeats=10), at_least=3)[0]
    if not has_package("glmnet"):
        return Row(work, duration(ours), "R with glmnet is absent", f"{VALIDATION_GOAL}×")
    theirs = run_r("glmnet", frame, VALIDATION, "NULL", PREPARE)[0]
    return against_fastest(work, {OURS: ours, "100 fits by cv.glmnet": theirs}, VALIDATION_GOAL)

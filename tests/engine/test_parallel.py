import itertools
import threading

import pytest
from threadpoolctl import threadpool_info

from engine import parallel
from engine.evaluation.scheme import Scheme
from engine.evaluation.validation import validate
from engine.model.fitting import fit
from engine.parallel import in_parallel
from engine.progress import Cancelled, listening
from engine.workflow.recipe import Recipe
from engine.workflow.workflow import Workflow
from tests.engine.cohorts import clinic_cohort, cohort_of, draw, separated_clinic

LONG_WORK = {
    "large fit": lambda: fit(cohort_of(*draw(60_000, 20)), Workflow(Recipe())),
    "descent": lambda: fit(clinic_cohort(), Workflow(Recipe(solver="gd", standardize=False))),
    "tnc": lambda: fit(clinic_cohort(), Workflow(Recipe(solver="tnc"))),
    "lasso search": lambda: fit(clinic_cohort(), Workflow(Recipe(penalty="lasso"))),
    "profiles": lambda: fit(separated_clinic(), Workflow(Recipe())),
    "bootstrap": lambda: validate(fit(clinic_cohort(), Workflow(Recipe())), Scheme(resamples=5000)),
}


def test_results_keep_their_order_when_jobs_nest():
    nested = in_parallel(lambda row: list(in_parallel(lambda item: row * item, range(3))), range(20))
    assert list(nested) == [[0, row, 2 * row] for row in range(20)]


def test_the_number_of_cores_changes_no_digit(monkeypatch):
    cohort, thetas = cohort_of(*draw(60_000, 20)), []
    for workers in (1, 3):
        monkeypatch.setattr(parallel, "WORKERS", workers)
        thetas.append(fit(cohort, Workflow(Recipe())).model.theta.tolist())
    assert thetas[0] == thetas[1]


@pytest.mark.parametrize("name", LONG_WORK)
def test_cancelling_stops_the_work_and_leaves_nothing_behind(name):
    fit(clinic_cohort(), Workflow(Recipe(solver="tnc")))  # loads scipy's own BLAS
    calls, threads, pools = itertools.count(), threading.active_count(), threadpool_info()

    def listener(_fraction):
        if next(calls) >= 40:
            raise Cancelled

    with listening(listener), pytest.raises(Cancelled):
        LONG_WORK[name]()
    assert next(calls) < 200
    assert (threading.active_count(), threadpool_info()) == (threads, pools)


def test_validations_progress_only_rises():
    found, fractions = fit(clinic_cohort(), Workflow(Recipe(strength=1))), []
    with listening(fractions.append):
        validate(found, Scheme(resamples=100))
    known = [fraction for fraction in fractions if fraction is not None]
    assert known == sorted(known) and known[-1] == 1 and len(known) >= 5

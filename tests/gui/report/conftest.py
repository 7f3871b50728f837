import pytest

from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from tests.engine.cohorts import clinic


@pytest.fixture
def analysed(tmp_path):
    def analysed(frame=None, **options):
        (clinic() if frame is None else frame).to_csv(tmp_path / "clinic.csv", index=False)
        scheme = {} if options.keys() & {"folds", "holdout"} else {"bootstrap": 10}
        return with_options(Project.of(read_table(tmp_path / "clinic.csv")), scheme | options).analysis()

    return analysed

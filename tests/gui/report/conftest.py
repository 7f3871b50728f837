import pytest

from engine.analysis import analyse
from engine.options import study
from engine.reading.opening import read_table
from tests.engine.cohorts import clinic


@pytest.fixture
def analysed(tmp_path):
    def analysed(frame=None, **options):
        (clinic() if frame is None else frame).to_csv(tmp_path / "clinic.csv", index=False)
        scheme = {} if options.keys() & {"folds", "holdout"} else {"bootstrap": 10}
        found = study(read_table(tmp_path / "clinic.csv"), scheme | options)
        return analyse(found.table, found.settings, found.fit)

    return analysed

import pytest

from engine.options.applying import with_options
from engine.project import Project
from engine.reading.opening import read_table
from gui.report.subject import Subject
from tests.engine.cohorts import clinic


@pytest.fixture
def studied(tmp_path):
    def studied(frame=None, **options):
        (clinic() if frame is None else frame).to_csv(tmp_path / "clinic.csv", index=False)
        scheme = {} if options.keys() & {"folds", "bootstrap"} else {"folds": 3, "repeats": 1}
        return Subject.of(with_options(Project.of(read_table(tmp_path / "clinic.csv")), scheme | options))

    return studied

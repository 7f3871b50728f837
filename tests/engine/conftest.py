import pytest

from engine.reading.opening import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Save text as a file and read it."""

    def read(text, codec="utf-8", as_typed=False, **options):
        path = tmp_path / "数据 1.csv"
        path.write_bytes(text.encode(codec))
        return read_table(path, ReadOptions(**options), as_typed)

    return read


@pytest.fixture
def texts():
    """Every cell's text, row by row."""
    return lambda table: [[column.text(row) for column in table.columns] for row in range(len(table))]

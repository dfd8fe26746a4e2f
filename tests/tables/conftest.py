import pytest
from simon.tables.options import ReadOptions
from simon.tables.sources import read_table


@pytest.fixture
def write_file(tmp_path):
    """Save text or bytes as a file, and give its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read_content(write_file):
    return lambda content, name="table.csv", **options: read_table(
        write_file(content, name), ReadOptions(**options)
    )


@pytest.fixture
def list_rows():
    """A table as lists: its names, then each row."""

    def convert(table):
        cells = zip(*(column.to_pylist() for column in table.columns))
        return [list(table.names), *map(list, cells)]

    return convert

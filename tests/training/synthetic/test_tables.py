import pytest
from simon.columns.labels.builtin import BASE_LABELS
from simon.columns.labels.registry import BUILTIN_LABELS

pytest.importorskip("faker")

from simon.training.synthetic import generate_tables

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tables():
    return list(generate_tables(list(BUILTIN_LABELS.values()), 100, seed=0))


def test_generate_tables_yields_rectangular_tables_with_distinct_names(tables):
    assert all(
        len({(len(column.cells), column.table) for column in table}) == 1 for table in tables
    )
    assert len({table[0].table for table in tables}) == 100


@pytest.mark.parametrize(
    ("left", "right"),
    [("latitude", "longitude"), ("first_name", "last_name"), ("boolean", "boolean")],
)
def test_generate_tables_makes_related_columns_adjacent(tables, left, right):
    pairs = [pair for table in tables for pair in zip(table, table[1:])]
    assert sum(left in first.labels and right in second.labels for first, second in pairs) >= 3


def test_generate_tables_omits_columns_of_other_labels():
    names = {spec.name for spec in BASE_LABELS}
    tables = generate_tables(BASE_LABELS, 30, seed=0)
    assert all(column.labels & names for table in tables for column in table)

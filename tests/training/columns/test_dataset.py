import numpy as np
import pytest
import simon
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.training.columns import dataset
from simon.training.examples import LabelledColumn


def make_column(table):
    return LabelledColumn("a", ["1"], frozenset(), table=table)


@pytest.mark.parametrize("seed", range(3))
def test_split_tables_keeps_tables_whole_and_follows_fractions(seed):
    columns = [make_column(f"t{index // 4}") for index in range(4000)]
    splits = dataset.split_tables(columns, (60, 30, 10), seed)
    tables = [{column.table for column in split} for split in splits]
    assert sum(map(len, tables)) == len(set.union(*tables)) == 1000
    assert list(map(len, tables)) == pytest.approx([600, 300, 100], abs=50)


def test_split_tables_separates_user_tables_with_equal_file_names():
    columns = [make_column(f"{index}/data.csv") for index in range(100)]
    splits = dataset.split_tables(columns, (60, 30, 10), 0)
    assert all(splits)
    assert sum(map(len, splits)) == 100


def test_compute_targets_adds_ancestors_and_labels_that_cells_imply():
    labels = np.array(BUILTIN_LABELS.tree.labels)
    column = LabelledColumn("a", ["$1", "$2"], frozenset(["int"]), frozenset(["ordinal"]))
    targets, is_known = dataset.compute_targets([column], BUILTIN_LABELS.tree)
    assert set(labels[targets[0]]) == {"money", "float"}
    assert set(labels[~is_known[0]]) == {"ordinal"}


def test_encode_columns_gives_context_only_within_a_table():
    columns = list(map(make_column, ["", "", "t", "t", "u"]))
    model = simon.ColumnClassifier.load()
    inputs = dataset.encode_columns(columns, model.encoding, model.tree).inputs
    assert inputs["context_mask"].ravel().tolist() == [0, 0, 1, 1, 0]

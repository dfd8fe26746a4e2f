from decimal import Decimal

import pandas as pd
import pytest
from simon.tables.partitions import DaskSource

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

READS = []


def load_partition(number):
    READS.append(number)
    return pd.DataFrame({"key": range(number * 10, number * 10 + 10)})


def count_rows(table):
    return table.rows


@pytest.mark.slow
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_map_batches_reads_each_source_partition_once(monkeypatch, is_shuffled):
    monkeypatch.setattr("simon.tables.partitions._count_threads", lambda: 1)
    frame = dd.from_map(load_partition, range(40), meta=load_partition(0)[:0])
    with dask.config.set({"scheduler": "synchronous"}):
        source = DaskSource(frame.shuffle("key") if is_shuffled else frame)
        READS.clear()
        results = source.map_batches(count_rows)
        row_count = next(results)
        assert len(READS) == (40 if is_shuffled else 8)
        assert row_count + sum(results) == 400
    assert sorted(READS) == list(range(40))


def test_first_pass_finds_originals_in_object_columns():
    frame = pd.DataFrame({"name": list("abcd"), "price": [None, None, Decimal("1.250"), None]})
    with dask.config.set({"dataframe.convert-string": False}):
        source = DaskSource(dd.from_pandas(frame, npartitions=2))
        assert list(source.map_batches(lambda table: list(table.typed_columns))) == [[], [1]]
    assert list(source.empty_table.typed_columns) == [1]

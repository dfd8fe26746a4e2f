"""Every kind of input gives the right result on both sides of each internal size limit."""

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
import simon

# Around the limits of bulk conversion, exact counts, slices, and the second step of counting.
ROW_COUNTS = [
    *(4097, 2**14 + 1, 2**15, 2**15 + 1, 2**16, 2**16 + 1, 70_000, 200_001),
    9 * 2**16 + 1,
]
INPUT_KINDS = ["mapping", "object", "pandas", "polars", "sliced", "chunked", "csv", "parquet"]


def convert_table(table, input_kind, directory):
    if input_kind in ("csv", "parquet"):
        write = pyarrow.csv.write_csv if input_kind == "csv" else pyarrow.parquet.write_table
        write(table, directory / f"table.{input_kind}")
        return directory / f"table.{input_kind}"
    return {
        "mapping": table.to_pydict,
        "object": lambda: table.to_pandas().astype(object),
        "pandas": table.to_pandas,
        "polars": lambda: pytest.importorskip("polars").from_arrow(table),
        "sliced": lambda: pa.concat_tables([table[:7], table]).combine_chunks()[7:],
        "chunked": lambda: pa.Table.from_batches(table.to_batches(30_001)),
    }[input_kind]()


@pytest.mark.slow
@pytest.mark.parametrize("row_count", ROW_COUNTS)
def test_annotate_and_cast_across_size_limits(row_count, tmp_path):
    keys = [f"K{index}" for index in range(row_count)]
    amounts = [index + 0.25 for index in range(row_count)]
    table = pa.table({"id": keys, "amount": [f"${amount:,}" for amount in amounts]})
    for input_kind in INPUT_KINDS if row_count < 2**18 else ["object", "sliced"]:
        source = convert_table(table, input_kind, tmp_path)
        result = simon.annotate(source)
        assert [column.type for column in result] == ["string", "real"], input_kind
        assert result["id"].unique, input_kind
        typed = simon.cast(source, result)
        typed = typed.to_pydict() if isinstance(typed, pa.Table) else typed
        assert (list(typed["id"]), list(typed["amount"])) == (keys, amounts), input_kind


@pytest.mark.parametrize("row_count", ROW_COUNTS)
def test_annotate_counts_each_repeated_value_once_across_size_limits(row_count):
    sizes = pa.array(["small", "large"]).take([index % 2 for index in range(row_count)])
    assert f"{row_count:,} cells, 2 distinct" in simon.annotate({"size": sizes})["size"].reason


@pytest.mark.parametrize("ordered", [False, True])
def test_chunks_with_different_categories_do_not_overflow(ordered):
    levels = [[f"{prefix}{index}" for index in range(100)] for prefix in "ab"]
    chunks = [pa.array(pd.Categorical(part, part, ordered)) for part in levels]
    assert chunks[0].type.index_type == pa.int8()
    table = pa.table({"code": pa.chunked_array(chunks)})
    assert "categorical" in simon.annotate(table)["code"].labels
    assert simon.cast(table)["code"].to_pylist() == levels[0] + levels[1]

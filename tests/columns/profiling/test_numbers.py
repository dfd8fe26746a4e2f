import numpy as np
import pyarrow as pa
import pytest
from simon.columns.profiling.batches import build_value_batch, count_columns
from simon.columns.profiling.profiles import profile_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.tables.table import Table

RANDOM = np.random.RandomState(0)


@pytest.mark.parametrize(
    "numbers",
    [
        RANDOM.normal(50, 9, 3000),
        RANDOM.permutation(3000),
        RANDOM.randint(5, size=3000),
        np.where(RANDOM.rand(3000) < 0.4, 0, RANDOM.rand(3000)),
        np.append(np.arange(2999), 0.5),
    ],
)
def test_sampled_number_statistics_approximate_exact_statistics(numbers):
    column = pa.array(numbers, mask=np.arange(3000) == 7)
    table = Table(["x"], [pa.chunked_array([column[:1000], column[1000:]])])
    (profile,) = profile_columns(table, sample_numbers=True)
    actual = compute_statistics(build_value_batch([profile.counts]))
    expected = compute_statistics(count_columns([column]))
    assert profile.distinct_count == expected.distinct_count
    for name in ("row_count", "value_count", "minimum", "maximum", "is_whole"):
        assert getattr(actual, name) == getattr(expected, name), name
    for name in ("distinct_count", "mean", "zero_fraction", "top_fraction"):
        assert getattr(actual, name) == pytest.approx(getattr(expected, name), 0.05, 0.02), name

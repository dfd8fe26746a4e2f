import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simon._utils.arrow import TEXT
from simon.columns.quality import (
    find_duplicate_rows,
    find_level_variants,
    match_lost_zeros,
    match_sentinels,
)


def count_text(cells):
    values, counts = np.unique(cells, return_counts=True)
    return pa.array(values.tolist(), TEXT), counts


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([*range(18, 90), 99, 999, -999], [-999, 999]),
        ([1, 2, 3, 4, 5, 98, 99, -9], [98, 99]),
        ([*range(0, 50_000, 500), -99], [-99]),
        ([-12.5, 3.25, 30.0, -999.9, np.nan], [-999.9]),
        ([*range(1990, 2020), 9999], [9999]),
        ([*range(40), *[-1] * 9], [-1]),
        ([*range(-1, 40)], []),
        ([-1, 0, 1] * 5, []),
        ([-1, 1] * 5, []),
        ([*range(5, 800, 7), 999], []),
        ([*range(-150, 150)], []),
        ([900, 905, 910, 999], []),
        ([-999], []),
        ([], []),
    ],
)
def test_match_sentinels_requires_conventional_value_outside_regular_range(cells, expected):
    numbers, counts = np.unique(np.array(cells, float), return_counts=True)
    assert numbers[match_sentinels(numbers, counts)].tolist() == expected


@pytest.mark.parametrize(
    ("cells", "width", "expected"),
    [
        (["10001", "94103", "60601", "2134", "501", "0", "n/k"], None, ["2134", "501"]),
        (["2134", "2139", "6510", "10001"], None, ["2134", "2139", "6510"]),
        (["10001.0", "94103.0", "2134.0"], None, ["2134.0"]),
        (["10001-1234", "94103", "2134-0001"], None, ["2134-0001"]),
        (["10001", "94103", "941031234"], None, []),
        (["05021", "12209", "8010"], None, []),
        (["2134", "2139"], None, []),
        (["SW1A 1AA"], None, []),
        (["2134", "02139", "10001"], 5, ["2134"]),
    ],
)
def test_match_lost_zeros_finds_short_codes(cells, width, expected):
    values, counts = count_text(cells)
    assert values.filter(match_lost_zeros(values, counts, width)).to_pylist() == expected


def test_find_level_variants_groups_case_accents_and_separators():
    cells = ["male"] * 3 + ["Male", "female", "São Paulo", "São Paulo", "sao_paulo"]
    values, counts = count_text([*cells, "A", "A-", "1-2", "1 2", "はは", "ばば"])
    groups = [values.take(group).to_pylist() for group in find_level_variants(values, counts)]
    assert groups == [["male", "Male"], ["São Paulo", "sao_paulo"]]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["a", "ab", ""]), st.sampled_from([1, 2, None]))))
def test_find_duplicate_rows_matches_naive_search(rows):
    columns = [
        pa.chunked_array([[row[0] for row in rows]], TEXT),
        pa.array([row[1] for row in rows], pa.int64()),
    ]
    expected = [index for index, row in enumerate(rows) if row in rows[:index]]
    assert find_duplicate_rows(columns).tolist() == expected

import math
import random

import numpy as np
import pyarrow as pa
import pytest
from simon.columns.profiling.batches import count_columns
from simon.parsing.numbers.shapes import NumberCells


def profile_numbers(*cells):
    batch = count_columns([pa.array(cells)])
    numbers_by_cell = dict(zip(batch.raw_values.to_pylist(), batch.numbers.tolist()))
    return [numbers_by_cell[cell] for cell in cells]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12", 12),
        (" -7.5 ", -7.5),
        ("1E3", 1000),
        ("1,234,567", 1234567),
        ("1.234.567,89", 1234567.89),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("$1,200.50", 1200.5),
        ("3,20 €", 3.2),
        ("(58.00)", -58),
        ("58-", -58),
        ("−4", -4),
        ("7 %", 7),
    ],
)
def test_count_columns_parses_localized_numbers(cell, number):
    assert profile_numbers(cell) == [number]


@pytest.mark.parametrize("cell", ["1.2.3", "1,23,4", "12a", "--5", "(5", "2020-01-02", "e", "$"])
def test_count_columns_returns_nan_for_non_numbers(cell):
    assert math.isnan(profile_numbers(cell)[0])


def test_count_columns_resolves_ambiguous_comma_from_other_cells():
    assert profile_numbers("1,234", "2,5")[0] == 1.234
    assert profile_numbers("1,234", "2.5")[0] == 1234


@pytest.mark.parametrize("alphabet", ["0019", "0019.", "00119.-", "ainf "])
def test_number_flags_do_not_depend_on_array_length(alphabet):
    rng = random.Random(0)
    cells = ["".join(rng.choices(alphabet, k=rng.randrange(12))).strip() for _ in range(9000)]
    cells = [cell for cell in cells if cell.count(".") < 2 and "-" not in cell[1:]]
    values = pa.array([*cells, "inf" if "i" in alphabet else "0"], pa.large_string())
    parts = [NumberCells(values[start : start + 150]).flags for start in range(0, len(values), 150)]
    assert NumberCells(values).flags.tolist() == np.concatenate(parts).tolist()

import re

import pyarrow as pa
import pytest
from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.parsing.text import normalize_values

pytest.importorskip("faker")

from simon.training.synthetic.generators import numbers, times
from simon.training.synthetic.headers import sample_header
from simon.training.synthetic.random_source import LOCALES, RandomSource
from simon.training.synthetic.registry import GENERATORS

pytestmark = pytest.mark.slow


def generate_in_locales(generator, row_count, locales=LOCALES):
    rng = RandomSource(row_count)
    for rng.locale in locales:
        yield rng, generator(rng, row_count)


def get_generators(label):
    return [generator for generator in GENERATORS if generator.label == label]


def match_cells(label, cells):
    return BUILTIN_LABELS[label].match_values(normalize_values(pa.array(cells, TEXT)))


def test_every_label_has_a_generator_and_every_generator_a_label():
    assert {generator.label for generator in GENERATORS} - {None} == set(BUILTIN_LABELS)


def test_generator_names_are_unique():
    assert len({generator.function.__name__ for generator in GENERATORS}) == len(GENERATORS)


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda generator: generator.function.__name__)
@pytest.mark.parametrize("row_count", [1, 2, 20])
def test_generator_returns_cells_that_pass_their_pattern_and_validator(generator, row_count):
    for rng, column in generate_in_locales(generator, row_count):
        assert len(column.cells) == row_count
        assert generator.label == "empty" or all(column.cells)
        assert "~" not in sample_header(rng, column)
        for label in column.labels:
            is_valid = match_cells(label, column.cells)
            assert [cell for cell, valid in zip(column.cells, is_valid) if not valid] == []


@pytest.mark.parametrize(
    "generator",
    [numbers.generate_integers, numbers.generate_decimals, numbers.generate_mostly_integers],
)
@pytest.mark.parametrize("row_count", [1, 3, 50])
def test_quantity_is_int_exactly_when_every_value_is_whole(generator, row_count):
    for _, column in generate_in_locales(generator, row_count, ["en_US"] * 100):
        values = [float(re.sub(r"[^\d.]", "", cell)) for cell in column.cells]
        assert column.labels == (("int",) if all(map(float.is_integer, values)) else ("float",))


@pytest.mark.parametrize("label", [x for x, spec in BUILTIN_LABELS.items() if spec.value_range])
def test_generator_returns_numbers_within_value_range(label):
    low, high = BUILTIN_LABELS[label].value_range
    for generator in get_generators(label):
        for _, column in generate_in_locales(generator, 100):
            assert all(low <= float(cell.replace(",", ".")) <= high for cell in column.cells)


def test_epoch_timestamps_always_have_a_descriptive_header():
    for rng, column in generate_in_locales(times.generate_epoch, 20):
        assert all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in column.cells)
        assert not re.fullmatch(r"(col\w*)?\d*", sample_header(rng, column))


@pytest.mark.parametrize("label", ["address", "email", "person_name", "phone", "text", "uri"])
def test_vocabulary_size_does_not_limit_distinct_count(label):
    generator = max(get_generators(label), key=lambda generator: generator.weight)
    columns = generate_in_locales(generator, 4000, ["en_US"] * 8)
    assert max(len(set(column.cells)) for _, column in columns) > 3800

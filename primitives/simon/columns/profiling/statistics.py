"""Statistics of whole columns: what the sample that the network reads cannot show.

They are network inputs, so their definitions are frozen. They read numbers by the majority's
notation, whatever format the column is later given. For a sampled column, those that can decide a
type are exact and the others are estimates.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from simon._utils.arrow import get_byte_lengths, get_string_buffers
from simon.columns.profiling.batches import DistinctValueBatch
from simon.parsing.booleans import count_boolean_word_rows
from simon.parsing.numbers import shapes

MIN_VALID_FRACTION = 0.8
"""A column keeps its type while this fraction of its cells are valid."""

STEP_COUNT = 12
YEAR_RANGE = 1000, 2200
LATITUDE_RANGE = -90, 90
LONGITUDE_RANGE = -180, 360
MAX_MAGNITUDE = 1e30
"""Stands in for anything larger, so that sums of squares stay finite."""

_MIN_MAX_FUNCTIONS = np.fmin, np.fmax


@dataclass(frozen=True)
class ColumnStatistics:
    """Arrays with an entry for each column. Fractions are of the cells that are not missing."""

    row_count: np.ndarray
    value_count: np.ndarray
    distinct_count: np.ndarray
    is_sampled: np.ndarray
    """Whether `distinct_count` is an estimate."""
    singleton_count: np.ndarray
    """How many values occur only once."""
    top_fraction: np.ndarray
    entropy: np.ndarray
    min_length: np.ndarray
    max_length: np.ndarray
    mean_length: np.ndarray

    is_numeric: np.ndarray
    """Whether most cells are numbers, or the rest only repeat a mark such as `*` or `<5`."""
    number_fraction: np.ndarray
    is_whole: np.ndarray
    """Whether the column has numbers, and every one is whole and fits in 64 bits."""
    has_numbered_parts: np.ndarray
    """Whether the digits after the point are a minor version, as in 3.1, 3.9 and 3.10."""
    whole_fraction: np.ndarray
    plain_fraction: np.ndarray
    digits_fraction: np.ndarray
    zero_padded_fraction: np.ndarray
    currency_fraction: np.ndarray
    percent_fraction: np.ndarray
    boolean_fraction: np.ndarray
    zero_fraction: np.ndarray
    negative_fraction: np.ndarray
    year_fraction: np.ndarray
    latitude_fraction: np.ndarray
    longitude_fraction: np.ndarray
    round_fraction: np.ndarray
    """The fraction of multiples of five."""

    minimum: np.ndarray
    maximum: np.ndarray
    minimum_fraction: np.ndarray
    maximum_fraction: np.ndarray
    mean: np.ndarray
    standard_deviation: np.ndarray
    skew: np.ndarray
    step_fractions: np.ndarray
    """A row for each column: the fractions of the minimum, of that plus one, and so on.

    Counts rise and fall smoothly over these steps, and codes seldom do.
    """


def match_range(values: np.ndarray, bounds: tuple[float, float]) -> np.ndarray:
    return (values >= bounds[0]) & (values <= bounds[1])


def match_boolean_digits(base_flags: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    is_bare = base_flags & (shapes.CURRENCY | shapes.PERCENT | shapes.ZERO_PADDED) == 0
    return np.asarray(is_bare & ((numbers == 0) | (numbers == 1)))


def compute_statistics(batch: DistinctValueBatch) -> ColumnStatistics:
    reduce, counts, weights = batch.reduce_by_column, batch.counts, batch.weights
    value_count = reduce(weights)
    denominators = np.maximum(value_count, 1)
    is_present = counts > 0
    represented_values = weights / np.maximum(counts, 1)  # So many distinct values.
    exact_min_max = np.clip(batch.min_max.T, -MAX_MAGNITUDE, MAX_MAGNITUDE)

    def compute_fraction(mask: np.ndarray) -> np.ndarray:
        return reduce(weights * mask) / denominators

    def count_distinct(mask: np.ndarray) -> np.ndarray:
        return np.rint(reduce(represented_values * mask)).astype(np.int64)

    def compute_min_max(values: np.ndarray, ends: np.ndarray) -> np.ndarray:
        min_max = np.array(
            [
                function(reduce(values, function), end)
                for function, end in zip(_MIN_MAX_FUNCTIONS, ends)
            ]
        )
        return np.where(min_max == min_max, min_max, 0)

    lengths = get_byte_lengths(batch.values)
    shortest, longest = compute_min_max(np.where(is_present, lengths, np.nan), exact_min_max[2:])

    values = np.clip(batch.numbers, -MAX_MAGNITUDE, MAX_MAGNITUDE)
    is_number = values == values
    is_whole = (values == np.floor(values)) & (np.abs(values) < 2.0**63)
    flags = batch.base_flags * is_number
    minimum, maximum = compute_min_max(values, exact_min_max[:2])
    number_fraction, whole_fraction = compute_fraction(is_number), compute_fraction(is_whole)

    # Moments are taken from the lowest value, which keeps large numbers from cancelling.
    offsets = np.where(is_number, values - batch.broadcast_to_values(minimum), 0)
    first, second, third = (
        compute_fraction(power) / np.maximum(number_fraction, 1e-12)
        for power in (offsets, offsets * offsets, offsets * offsets * offsets)
    )
    deviation = np.sqrt(np.maximum(second - first**2, 0))
    fifths = values / 5
    distinct, distinct_numbers = count_distinct(is_present), count_distinct(is_number)

    boolean_word_rows = count_boolean_word_rows(
        batch.values, batch.base_flags == 0, weights, batch.offsets
    )

    near = np.flatnonzero(is_whole & (offsets < STEP_COUNT))
    columns = np.searchsorted(batch.offsets, near, side="right") - 1
    steps = np.bincount(
        columns * STEP_COUNT + offsets[near].astype(int),
        weights[near],
        len(denominators) * STEP_COUNT,
    )

    return ColumnStatistics(
        row_count=reduce(batch.raw_counts),
        value_count=value_count,
        distinct_count=distinct,
        is_sampled=batch.is_sampled.copy(),
        singleton_count=count_distinct(counts == 1),
        top_fraction=reduce(counts, np.maximum) / denominators,
        entropy=np.log(denominators) - compute_fraction(np.log(np.maximum(counts, 1))),
        min_length=shortest,
        max_length=longest,
        mean_length=compute_fraction(lengths),
        is_numeric=(number_fraction >= MIN_VALID_FRACTION)
        | ((number_fraction >= MIN_VALID_FRACTION / 2) & (distinct_numbers >= 0.9 * distinct)),
        number_fraction=number_fraction,
        is_whole=(number_fraction > 0) & (whole_fraction == number_fraction),
        has_numbered_parts=_match_numbered_parts(batch, is_number),
        whole_fraction=whole_fraction,
        plain_fraction=compute_fraction(flags & shapes.PLAIN > 0),
        digits_fraction=compute_fraction(flags & shapes.DIGITS > 0),
        zero_padded_fraction=compute_fraction(flags & shapes.ZERO_PADDED > 0),
        currency_fraction=compute_fraction(flags & shapes.CURRENCY > 0),
        percent_fraction=compute_fraction(flags & shapes.PERCENT > 0),
        boolean_fraction=compute_fraction(match_boolean_digits(batch.base_flags, values))
        + boolean_word_rows / denominators,
        zero_fraction=compute_fraction(values == 0),
        negative_fraction=compute_fraction(values < 0),
        year_fraction=compute_fraction(is_whole & match_range(values, YEAR_RANGE)),
        latitude_fraction=compute_fraction(match_range(values, LATITUDE_RANGE)),
        longitude_fraction=compute_fraction(match_range(values, LONGITUDE_RANGE)),
        round_fraction=compute_fraction(fifths == np.floor(fifths)),
        minimum=minimum,
        maximum=maximum,
        minimum_fraction=compute_fraction(is_number & (offsets == 0)),
        maximum_fraction=compute_fraction(values == batch.broadcast_to_values(maximum)),
        mean=minimum + first,
        standard_deviation=deviation,
        skew=(third - 3 * first * second + 2 * first**3) / np.maximum(deviation**3, 1e-90),
        step_fractions=steps.reshape(-1, STEP_COUNT) / denominators[:, None],
    )


def _match_numbered_parts(batch: DistinctValueBatch, is_number: np.ndarray) -> np.ndarray:
    """Whether a column has both `.1` and `.10`, and only fractions from `.0` to `.39`."""
    data, offsets = get_string_buffers(batch.values)
    if not len(data):
        return np.zeros(len(batch), bool)
    third, second, last = (data.take(offsets[1:] - back, mode="clip") for back in (3, 2, 1))
    one_digit, two_digits = ((mark == ord(".")) & is_number for mark in (second, third))
    is_part = one_digit | (two_digits & (second - np.uint8(ord("1")) < 3))
    has_one, has_ten, has_other = (
        batch.reduce_by_column(mask, np.logical_or)
        for mask in (
            one_digit & (last == ord("1")),
            two_digits & (second == ord("1")) & (last == ord("0")),
            is_number & ~is_part,
        )
    )
    return np.asarray(has_one & has_ten & ~has_other)

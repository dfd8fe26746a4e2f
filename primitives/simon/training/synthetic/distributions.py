"""Distributions of quantities, each with the topic of the headers for it."""

from __future__ import annotations

from typing import Callable, Tuple

import numpy as np

from simon.training.synthetic.random_source import RandomSource

Sample = Tuple[np.ndarray, str]
Distribution = Callable[[RandomSource, int], Sample]


def _sample_small_counts(rng: RandomSource, row_count: int) -> Sample:
    mean = rng.log_uniform(0.3, 25)
    values = rng.choose(
        rng.np.poisson(mean, row_count), rng.np.geometric(1 / (1 + mean), row_count) - 1
    )
    return _insert_zeros(rng, values + rng.choose(0, 0, 1)), "count"


def _sample_large_counts(rng: RandomSource, row_count: int) -> Sample:
    values = rng.np.lognormal(np.log(rng.log_uniform(8, 1e6)), rng.uniform(0.3, 2.2), row_count)
    return _insert_zeros(rng, values), rng.choose("count", "count", "size")


def _sample_sizes(rng: RandomSource, row_count: int) -> Sample:
    return rng.np.lognormal(
        np.log(rng.log_uniform(1e4, 1e12)), rng.log_uniform(0.05, 2), row_count
    ), "size"


def _sample_code_like_sizes(rng: RandomSource, row_count: int) -> Sample:
    """Quantities in the ranges of years, postal codes, dates, epoch stamps and phone numbers."""
    low, high = rng.choose(
        (1500, 2400),
        (1e4, 99999),
        (3.5e4, 4.7e4),
        (1.8e7, 2.2e7),
        (1e9, 1.9e9),
        (2e9, 9.9e9),
        (1e12, 1.8e12),
    )
    return rng.np.uniform(rng.uniform(low, (low + high) / 2), high, row_count), "size"


def _sample_year_like_sizes(rng: RandomSource, row_count: int) -> Sample:
    """Floor areas, calories and elevations, which only the header distinguishes from years."""
    values = rng.np.normal(rng.uniform(1880, 2020), rng.log_uniform(20, 250), row_count)
    return values, rng.choose("size", "size", "measure", "count", "price")


def _sample_ages(rng: RandomSource, row_count: int) -> Sample:
    """Ages of objects and other spans of years, which resemble the ages of people."""
    values = rng.np.normal(rng.uniform(10, 65), rng.uniform(3, 20), row_count)
    return np.abs(values).clip(rng.choose(0, 1, 6), 100), "age"


def _sample_scores(rng: RandomSource, row_count: int) -> Sample:
    top = rng.choose(20, 30, 50, 100, 100, 100, 255, 360, 800, 1000)
    return top * rng.np.beta(rng.log_uniform(0.6, 8), rng.log_uniform(0.6, 4), row_count), "score"


def _sample_round_amounts(rng: RandomSource, row_count: int) -> Sample:
    units = np.ceil(rng.np.lognormal(rng.uniform(1, 5), rng.uniform(0.3, 1.2), row_count))
    return units * rng.choose(5, 10, 25, 50, 100, 500, 1000), rng.choose("price", "size", "measure")


def _sample_measurements(rng: RandomSource, row_count: int) -> Sample:
    mean = rng.log_uniform(1, 5000)
    return np.abs(rng.np.normal(mean, mean * rng.log_uniform(0.01, 0.6), row_count)), "measure"


def _sample_skewed_measurements(rng: RandomSource, row_count: int) -> Sample:
    values = rng.np.gamma(rng.log_uniform(0.4, 5), rng.log_uniform(0.05, 2000), row_count)
    return _insert_zeros(rng, values), "measure"


def _sample_changes(rng: RandomSource, row_count: int) -> Sample:
    return rng.np.standard_t(rng.choose(3, 30), row_count) * rng.log_uniform(1, 1e5), "change"


def _sample_series(rng: RandomSource, row_count: int) -> Sample:
    """A running total or a drifting reading: sorted and nearly unique, but not a key."""
    steps = rng.np.exponential(rng.log_uniform(3, 500), row_count)
    if rng.bernoulli(0.5):
        return steps.cumsum(), "size"
    return np.abs(rng.log_uniform(50, 1e4) + (steps - steps.mean()).cumsum()), "measure"


def _sample_few_values(rng: RandomSource, row_count: int) -> Sample:
    step = rng.choose(0.1, 0.25, 0.5, 0.05, 2.5, rng.log_uniform(0.01, 100))
    levels = [step * level for level in rng.choose_distinct(range(40), rng.randint(2, 12))]
    return np.array(rng.repeat_levels(levels, row_count)), rng.choose("measure", "ratio", "price")


def sample_prices(rng: RandomSource, row_count: int) -> Sample:
    values = rng.np.lognormal(np.log(rng.log_uniform(3, 3e5)), rng.uniform(0.3, 1.6), row_count)
    if rng.bernoulli(0.15):
        values = np.ceil(values) - 0.01
    if rng.bernoulli(0.15):
        values *= np.where(rng.np.random(row_count) < rng.uniform(0.05, 0.5), -1, 1)
    return _insert_zeros(rng, values), "price"


def sample_ratios(rng: RandomSource, row_count: int) -> Sample:
    values = rng.np.beta(rng.log_uniform(0.3, 8), rng.log_uniform(0.3, 8), row_count)
    return _insert_zeros(rng, values * rng.choose(1, 1, 100)), "ratio"


def _sample_standardized(rng: RandomSource, row_count: int) -> Sample:
    return rng.np.normal(
        rng.choose(0, 0, rng.gauss(0, 2)), rng.log_uniform(0.01, 10), row_count
    ), "feature"


def _sample_coordinate_like(rng: RandomSource, row_count: int) -> Sample:
    """Measurements in the range of latitudes and longitudes."""
    values = rng.np.normal(rng.uniform(-20, 75), rng.log_uniform(0.8, 25), row_count).clip(
        -89.9, 89.9
    )
    return values, rng.choose("temperature", "temperature", "measure", "feature")


def _insert_zeros(rng: RandomSource, values: np.ndarray) -> np.ndarray:
    if not rng.bernoulli(0.18):
        return values
    return np.where(rng.np.random(len(values)) < rng.uniform(0.05, 0.9), 0, values)


WHOLE: dict[Distribution, float] = {
    _sample_small_counts: 26,
    _sample_large_counts: 20,
    _sample_sizes: 6,
    _sample_code_like_sizes: 6,
    _sample_year_like_sizes: 4,
    _sample_ages: 3,
    _sample_scores: 10,
    _sample_round_amounts: 6,
    _sample_measurements: 11,
    _sample_changes: 4,
    _sample_series: 3,
}
FRACTIONAL: dict[Distribution, float] = {
    _sample_measurements: 18,
    _sample_skewed_measurements: 14,
    sample_prices: 14,
    sample_ratios: 14,
    _sample_standardized: 12,
    _sample_coordinate_like: 13,
    _sample_few_values: 7,
    _sample_changes: 5,
    _sample_scores: 3,
    _sample_series: 2,
    _sample_sizes: 2,
}

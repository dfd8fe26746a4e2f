"""Columns of identifiers."""

from __future__ import annotations

import numpy as np

from simon.training.synthetic import vocabulary
from simon.training.synthetic.random_source import RandomSource
from simon.training.synthetic.registry import (
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_MASKS = (
    "??######", "???-####", "?#######", "??-####-###", "####-######", "**********", "******",
    "##?###", "???###??", "20##-#####", "?##-###-??", "*****************", "#####?", "B0********",
    "??####################", "##-???-##", "########?", "??????##?##?###?", "###-#######-#######",
    "1Z***###########", "??-######", "#####-####-##",
)
# fmt: on


def _build_key_column(
    cells: list[str], header_noise: HeaderNoise, topic: str = "id"
) -> SyntheticColumn:
    repeats = len(set(cells)) < 0.9 * len(cells)
    return SyntheticColumn(
        cells,
        topic,
        labels=("identifier",),
        header_noise=header_noise,
        unknown_labels=("categorical",) if repeats else (),
    )


def sample_serial_numbers(rng: RandomSource, row_count: int, first: int) -> list[int]:
    """Consecutive numbers, or a random subset of them."""
    numbers = np.arange(row_count)
    if rng.bernoulli(0.35):
        numbers = np.sort(rng.np.permutation(int(row_count * rng.log_uniform(1.05, 5)))[:row_count])
    return (first + (rng.np.permutation(numbers) if rng.bernoulli(0.2) else numbers)).tolist()


@register_generator("identifier", 2, can_be_constant=False)
def generate_row_numbers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    first = rng.choose(0, 0, 1, 1, 1, 10 ** rng.randint(2, 6) + 1, rng.log_randint(2, 10**6))
    cells = list(map(str, sample_serial_numbers(rng, row_count, first)))
    header_noise = HeaderNoise.MEDIUM if row_count > 15 and first < 2 else HeaderNoise.LOW
    return _build_key_column(
        cells, header_noise if row_count > 5 else HeaderNoise.NONE, rng.choose("id", "row")
    )


@register_generator("identifier", 1.3, can_be_constant=False)
def generate_sparse_keys(rng: RandomSource, row_count: int) -> SyntheticColumn:
    low = rng.log_randint(100, 10**9)
    numbers = rng.choose_distinct(
        range(low, low + max(row_count * 3, int(low * rng.log_uniform(0.01, 50)))), row_count
    )
    suffix = ".0" if rng.bernoulli(0.03) else ""
    cells = [f"{number}{suffix}" for number in (sorted(numbers) if rng.bernoulli(0.4) else numbers)]
    return _build_key_column(cells, HeaderNoise.LOW if row_count > 15 else HeaderNoise.NONE)


@register_generator("identifier", 1.5, can_be_constant=False)
def generate_foreign_keys(rng: RandomSource, row_count: int) -> SyntheticColumn:
    count = max(2, row_count // rng.log_randint(2, 15))
    keys = rng.choose(
        generate_row_numbers, generate_row_numbers, generate_sparse_keys, generate_prefixed_keys
    )(rng, count)
    cells = (
        rng.repeat_levels(keys.cells, row_count)
        if rng.bernoulli(0.6)
        else rng.choose_many(keys.cells, row_count)
    )
    topic = "foreign_key" if keys.topic == "id" else keys.topic
    return SyntheticColumn(
        cells, topic, header_noise=HeaderNoise.NONE, unknown_labels=("categorical",)
    )


@register_generator("identifier", 0.4, headers="foreign_key", can_be_constant=False)
def generate_year_like_keys(rng: RandomSource, row_count: int) -> SyntheticColumn:
    first = rng.randint(1000, 1850)
    cells = list(map(str, rng.randints(first, first + rng.log_randint(4, 300), row_count)))
    return SyntheticColumn(cells, header_noise=HeaderNoise.NONE, unknown_labels=("categorical",))


@register_generator("identifier", 1, can_be_constant=False)
def generate_digit_strings(rng: RandomSource, row_count: int) -> SyntheticColumn:
    width = rng.choose(6, 7, 8, 9, 10, 10, 11, 12, 13, 14, 16, 18, 19, 20, 24)
    stem = rng.fill_mask(rng.choose("!", "!", "!##", "0", "000"), 1)[0]
    cells = rng.fill_mask(stem.ljust(width, "#"), row_count)
    return _build_key_column(cells, HeaderNoise.MEDIUM if width > 13 else HeaderNoise.LOW)


@register_generator("identifier", 1, can_be_constant=False)
def generate_prefixed_keys(rng: RandomSource, row_count: int) -> SyntheticColumn:
    word = rng.choice(vocabulary.get_entries("thing", rng.language, "headers.tsv"))
    prefix = rng.choose(word, word[:3], *rng.fill_mask("?" * rng.randint(1, 4), 2), "")
    prefix += rng.choose("", "", "-", "_", f"-{rng.randint(2005, 2026)}-") if prefix else ""
    width = rng.choose(0, 4, 5, 6, 8) if prefix else len(str(row_count)) + rng.randint(2, 5)
    numbers = sample_serial_numbers(
        rng, row_count, rng.choose(1, 1, rng.log_randint(10, 99_999) if prefix else 0)
    )
    return _build_key_column(
        [prefix + str(number).zfill(width) for number in numbers], HeaderNoise.MEDIUM
    )


@register_generator("identifier", 1, can_be_constant=False)
def generate_codes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    runs = [rng.choose("#", "#", "?", "*") * rng.randint(2, 5) for _ in range(rng.randint(1, 3))]
    random_mask = rng.choose("", "-", "-", "_", "/").join(
        [rng.choose("?", "??", "???"), *runs, "##"]
    )
    cells = rng.fill_mask(rng.choose(rng.choice(_MASKS), random_mask), row_count)
    return _build_key_column(cells, HeaderNoise.MEDIUM)


@register_generator("identifier", 0.25, can_be_constant=False)
def generate_exponent_lookalikes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Codes with an E in the middle, which parse as numbers."""
    before, after = rng.choose("!#", "!##", "!###"), rng.choose("#", "#", "##")
    mixed = rng.fill_mask(f"{before}E{after}", row_count * 2)
    mixed += rng.fill_mask(f"{before}?{after}", rng.choose(0, row_count // 3, row_count))
    return _build_key_column(
        rng.choose_distinct(list(dict.fromkeys(mixed)), row_count), HeaderNoise.LOW
    )


@register_generator("identifier", 0.7, headers="id", can_be_constant=False)
def generate_opaque_keys(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Random keys that are not digests: object IDs, tokens and keys with a type prefix."""
    mask = rng.choose("^" * rng.choose(10, 12, 16, 24), "*" * rng.choose(8, 11, 15, 18, 22, 32))
    mask = rng.choose_weighted({"": 8, "cus_": 1, "id_": 1, "i-": 0.5}) + mask
    cells = rng.build_column(lambda count: rng.fill_mask(mask, count), row_count, 0.85)
    return _build_key_column(cells, HeaderNoise.MEDIUM)


@register_generator("uuid", 0.7, can_be_constant=False)
def generate_uuid(rng: RandomSource, row_count: int) -> SyntheticColumn:
    mask = f"{'^' * 8}-^^^^-{rng.choose('4', '4', '1', '^')}^^^-^^^^-{'^' * 12}"
    mask = "{" + mask + "}" if rng.bernoulli(0.12) else mask
    cells = rng.build_column(lambda count: rng.fill_mask(mask, count), row_count, 0.85)
    return SyntheticColumn(cells, rng.choose("id", "uuid"))

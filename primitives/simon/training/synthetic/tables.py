"""Whole synthetic tables, in which related columns are neighbours."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

from simon.columns.labels.spec import LabelSpec
from simon.training.examples import LabelledColumn
from simon.training.synthetic.columns import (
    generate_column,
    label_column,
    sample_row_count,
    select_generators,
)
from simon.training.synthetic.generators import (
    categories,
    identifiers,
    numbers,
    people,
    places,
    times,
)
from simon.training.synthetic.random_source import LOCALES, RandomSource
from simon.training.synthetic.registry import ColumnGenerator, HeaderNoise, SyntheticColumn

# Columns that usually stand together, in their usual order, with the frequency of each group.
_COLUMN_GROUPS: dict[tuple[ColumnGenerator, ...], float] = {
    (
        places.generate_address,
        places.generate_apartment_line,
        places.generate_city,
        places.generate_state_code,
        places.generate_postal_code,
    ): 2,
    (
        places.generate_address,
        places.generate_postal_code,
        places.generate_small_town,
        places.generate_state,
        places.generate_country,
    ): 2,
    (
        places.generate_region_code,
        places.generate_state,
        places.generate_region_code,
        places.generate_county,
        places.generate_city,
    ): 2,
    (
        places.generate_country,
        places.generate_country_code,
        places.generate_continent,
        numbers.generate_year,
    ): 1,
    (
        people.generate_first_name,
        people.generate_last_name,
        people.generate_gender,
        people.generate_birth_date,
    ): 2,
    (
        people.generate_person_name,
        people.generate_job_title,
        people.generate_email,
        people.generate_phone,
    ): 1.5,
    (
        people.generate_age,
        people.generate_gender,
        people.generate_ethnicity,
        categories.generate_worded_scale,
    ): 1,
    (times.generate_date, times.generate_time_of_day, times.generate_duration): 0.7,
    (numbers.generate_year, categories.generate_month, categories.generate_weekday): 0.5,
    (identifiers.generate_foreign_keys, numbers.generate_integers, numbers.generate_money): 1,
}
_MAX_ROW_COUNT = 1500


def generate_tables(
    specs: Sequence[LabelSpec], count: int, seed: int
) -> Iterator[list[LabelledColumn]]:
    """Generate tables of one locale each, which mix groups of related columns with other columns.

    Args:
        specs: The built-in labels whose generators are used, as in `generate`.
        count: The number of tables. A table has about 11 columns.
        seed: Equal arguments give equal tables.

    Yields:
        The columns of one table, in order. They have equal lengths and the same `table`.
    """
    generators = select_generators(specs)
    rng = RandomSource(" ".join(["tables", str(seed), *(spec.name for spec in specs)]))
    names = {spec.name for spec in specs}
    for table_index in range(count):
        columns = _generate_table(rng, generators)
        columns = [column for column in columns if column.labels & names or not column.labels]
        # Corruptions lengthen some columns.
        row_count = min((len(column.cells) for column in columns), default=0)
        yield [
            replace(column, cells=column.cells[:row_count], table=f"synthetic/{seed}/{table_index}")
            for column in columns
        ]


def _generate_table(rng: RandomSource, generators: list[ColumnGenerator]) -> list[LabelledColumn]:
    locale = rng.choose_weighted(LOCALES)
    row_count = min(sample_row_count(rng), _MAX_ROW_COUNT)

    def generate_group(members: Sequence[ColumnGenerator]) -> list[LabelledColumn]:
        rng.locale = locale
        return [
            generate_column(rng, member, row_count) for member in members if member in generators
        ]

    weights = [generator.weight for generator in generators]
    groups = [
        generate_group([generator])
        for generator in rng.choices(generators, weights, k=rng.log_randint(2, 16))
    ]
    for _ in range(rng.choose(0, 0, 1, 1, 2)):
        groups.append(
            generate_group(
                [member for member in rng.choose_weighted(_COLUMN_GROUPS) if rng.bernoulli(0.8)]
            )
        )
    rng.locale = locale
    if rng.bernoulli(0.2):
        groups.append(_generate_coordinate_pair(rng, row_count))
    if rng.bernoulli(0.1):
        groups.append(_generate_one_hot_run(rng, row_count))
    if rng.bernoulli(0.25):
        groups.append(_generate_numbered_run(rng, row_count))
    rng.shuffle(groups)
    if rng.bernoulli(0.45):
        key = rng.choose(
            *[identifiers.generate_row_numbers] * 3,
            identifiers.generate_sparse_keys,
            identifiers.generate_prefixed_keys,
        )
        groups.insert(0, generate_group([key]))
    return [column for group in groups for column in group]


def _generate_coordinate_pair(rng: RandomSource, row_count: int) -> list[LabelledColumn]:
    points, decimals = places.sample_points(rng, row_count), rng.randint(3, 9)
    pair = [
        label_column(
            rng,
            SyntheticColumn(
                numbers.format_numbers(rng, points[:, axis], decimals, 0),
                generator.topic,
                (str(generator.label),),
                HeaderNoise.NONE,
            ),
            0,
        )
        for axis, generator in enumerate((places.generate_latitude, places.generate_longitude))
    ]
    if rng.bernoulli(0.12) and decimals > 4:
        pair = [replace(column, name=name) for column, name in zip(pair, rng.choose("yx", "YX"))]
    return pair[:: rng.choose(1, 1, -1)]


def _generate_one_hot_run(rng: RandomSource, row_count: int) -> list[LabelledColumn]:
    headers = categories.sample_one_hot_headers(rng, rng.log_randint(2, 12))
    levels = rng.repeat_levels(headers, row_count)
    template = categories.generate_one_hot(rng, 1)
    return [
        replace(
            label_column(
                rng, replace(template, cells=[str(int(level == header)) for level in levels]), 0
            ),
            name=header,
        )
        for header in headers
    ]


def _generate_numbered_run(rng: RandomSource, row_count: int) -> list[LabelledColumn]:
    """Columns from one distribution whose headers differ in a number, such as q1 to q8."""
    generator = rng.choose(
        numbers.generate_decimals,
        numbers.generate_integers,
        numbers.generate_integers,
        categories.generate_numeric_scale,
        categories.generate_worded_scale,
        categories.generate_boolean_digits,
        categories.generate_number_codes,
    )
    column_count = rng.randint(3, 10)
    pooled = generator(rng, row_count * column_count)
    stem = label_column(rng, replace(pooled, cells=pooled.cells[:50]), 0).name.rstrip(
        "0123456789_ "
    )
    stem += rng.choose("", "_", " ", ".") if stem else ""
    first_number = rng.choose(0, 1, 1, 1, rng.randint(1990, 2015))
    return [
        replace(
            label_column(rng, replace(pooled, cells=pooled.cells[index::column_count]), 0),
            name=f"{stem}{first_number + index}",
        )
        for index in range(column_count)
    ]

"""Labelled columns from the registered generators, with headers and corruptions."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

import simon.training.synthetic.generators  # noqa: F401
from simon.columns.labels.builtin import PAPER_LABELS
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.spec import LabelSpec
from simon.training.examples import LabelledColumn
from simon.training.synthetic import corruptions
from simon.training.synthetic.headers import sample_header
from simon.training.synthetic.random_source import LOCALES, RandomSource
from simon.training.synthetic.registry import GENERATORS, ColumnGenerator, SyntheticColumn

_ROW_COUNT_RANGES = {(1, 15): 9, (15, 400): 82, (400, 1000): 3, (1000, 5000): 6}


def generate(specs: Sequence[LabelSpec], count: int, seed: int) -> Iterator[LabelledColumn]:
    """Generate independent columns, each with all the labels that apply to it.

    Args:
        specs: The built-in labels whose generators are used. If any is not one of the paper's,
            the generators of columns without a label are used too.
        count: The number of columns.
        seed: Equal arguments give equal columns.
    """
    generators = select_generators(specs)
    rng = RandomSource(" ".join([str(seed), *(spec.name for spec in specs)]))
    for generator in rng.choices(generators, [item.weight for item in generators], k=count):
        rng.locale = rng.choose_weighted(LOCALES)
        yield generate_column(rng, generator, sample_row_count(rng))


def select_generators(specs: Sequence[LabelSpec]) -> list[ColumnGenerator]:
    names: set[str | None] = {spec.name for spec in specs}
    if names - {spec.name for spec in PAPER_LABELS}:
        names.add(None)
    # The order of registration depends on which module a program imports first.
    selected = (generator for generator in GENERATORS if generator.label in names)
    return sorted(selected, key=lambda generator: generator.function.__name__)


def sample_row_count(rng: RandomSource) -> int:
    return rng.log_randint(*rng.choose_weighted(_ROW_COUNT_RANGES))


def generate_column(
    rng: RandomSource, generator: ColumnGenerator, row_count: int
) -> LabelledColumn:
    """A column of `generator` with `row_count` cells, some missing, plus any invalid cells."""
    is_key = generator.label is not None and "key" in BUILTIN_LABELS[generator.label].roles
    missing_count = corruptions.sample_missing_count(rng, row_count, is_key)
    if generator.can_be_constant and rng.bernoulli(0.03):
        column = generator(rng, 1)
        column = replace(column, cells=column.cells * (row_count - missing_count))
    else:
        column = generator(rng, row_count - missing_count)
    return label_column(rng, column, missing_count)


def label_column(rng: RandomSource, column: SyntheticColumn, missing_count: int) -> LabelledColumn:
    """`column` with a header, the ancestors of its labels, and corruptions."""
    labels = frozenset(BUILTIN_LABELS.tree.include_ancestors(set(column.labels)))
    specs = [BUILTIN_LABELS[label] for label in sorted(labels)]
    cells, unknown_labels = column.cells, set(column.unknown_labels)
    # Repeated addresses, URLs and codes may or may not count as categories.
    is_untyped = all(spec.type is None and spec.parser is None for spec in specs)
    if is_untyped and len(set(cells)) < len(cells) / 2:
        unknown_labels.add("categorical")
    has_words = any(
        spec.type in ("string", "categorical", "boolean") or "text" in spec.compatible_labels
        for spec in specs
    )
    if has_words or "text" in unknown_labels:
        cells = corruptions.vary_case(rng, cells)
    return LabelledColumn(
        name=sample_header(rng, column),
        cells=corruptions.corrupt_cells(rng, cells, specs, missing_count),
        labels=labels,
        unknown_labels=frozenset(unknown_labels - labels),
        source="synthetic",
    )

"""Variants of real tables, and table context for synthetic columns."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby
from typing import Iterable, Iterator, Sequence

import numpy as np

from simon.training.columns.corpus import hash_column_identity, load_role_annotations
from simon.training.columns.dataset import MIN_ROW_COUNT
from simon.training.examples import Examples, LabelledColumn
from simon.training.synthetic.corruptions import sample_invalid_cells
from simon.training.synthetic.random_source import RandomSource

_MIN_VARIANT_ROWS, _MAX_VARIANT_ROWS = 8, 4000
_MAX_FULL_WEIGHT_COPIES = 32
_MIN_DONOR_COUNT = 20
_CONTEXT_INPUTS = ("context", "name_context", "context_mask")


def augment_columns(columns: Iterable[LabelledColumn], seed: int) -> Iterator[LabelledColumn]:
    """Yield each table, then copies of it with other numbers of rows and some invalid cells.

    A table with role annotations, the most reliable labels, gets four copies instead of one.
    """
    rng = RandomSource(seed)
    for table, group in groupby(columns, lambda column: column.table):
        members = list(group)
        yield from members
        keys = (hash_column_identity(column.source, table, column.name) for column in members)
        for copy in range(4 if load_role_annotations().keys() & keys else 1):
            position = rng.random()
            for column in members:
                cells = _resample_cells(rng, column.cells, position)
                yield replace(column, cells=cells, table=table and f"{table} {copy}")


def compute_column_weights(columns: Sequence[LabelledColumn]) -> np.ndarray:
    """The loss weight of each column: less than 1 if many tables of its source repeat it."""
    keys = [(column.source, column.name, column.labels) for column in columns]
    counts = Counter(keys)
    copies = np.array([counts[key] if key[0] and key[1] else 1 for key in keys], np.float32)
    return np.minimum(np.sqrt(_MAX_FULL_WEIGHT_COPIES / copies), 1)


def borrow_context(synthetic: Examples, real: Examples, seed: int) -> Examples:
    """Give synthetic columns without a table the context of real ones, of equal labels if possible.

    Otherwise the presence of a context would rule out the labels that have few real examples.
    """
    if "context" not in real.inputs or synthetic.inputs["context_mask"].any():
        return synthetic
    rng = np.random.default_rng(seed)
    candidates = defaultdict(list)
    for index, targets in enumerate(real.targets):
        candidates[targets.tobytes()].append(index)
    donors = rng.integers(len(real), size=len(synthetic))
    for index, targets in enumerate(synthetic.targets):
        matches = candidates.get(targets.tobytes(), ())
        if len(matches) >= _MIN_DONOR_COUNT and donors[index] % 4:
            donors[index] = matches[donors[index] // 4 % len(matches)]
    context = {name: real.inputs[name][donors] for name in _CONTEXT_INPUTS}
    return replace(synthetic, inputs={**synthetic.inputs, **context})


def _resample_cells(rng: RandomSource, cells: Sequence[str], position: float) -> Sequence[str]:
    """`position`, from 0 to 1, selects the number of rows on a logarithmic scale."""
    row_count = len(cells)
    if row_count < MIN_ROW_COUNT:
        return cells
    # Only a closed set of values can be drawn with replacement without inventing repeats.
    is_longer = position > 0.7 and len(set(cells)) * 8 < row_count
    low, high = (row_count, _MAX_VARIANT_ROWS) if is_longer else (_MIN_VARIANT_ROWS, row_count)
    size = int(low * (high / low) ** position**0.7)
    sample = rng.choices(cells, k=size) if is_longer else rng.sample(cells, size)
    return sample + (sample_invalid_cells(rng, sample) if rng.bernoulli(0.15) else [])

"""The input of the paper's network: a grid of cells by characters (section 3.2.5)."""

from __future__ import annotations

import string
from dataclasses import dataclass
from typing import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, to_byte_matrix
from simon._utils.hashing import hash_prefixes
from simon.columns.profiling.batches import DistinctValueBatch
from simon.columns.profiling.statistics import ColumnStatistics

ALPHABET = string.ascii_lowercase + string.digits + "\n" + string.punctuation + " "
CHARACTER_COUNT = len(ALPHABET) + 1
"""The paper's 71: letters, digits, the new line, 33 others, and one for any other character."""

PADDING = CHARACTER_COUNT
"""The code after the end of a cell, whose one-hot vector is all zeros."""

_CODES = np.full(256, len(ALPHABET), np.uint8)
_CODES[list(ALPHABET.encode())] = range(len(ALPHABET))
_CODES[0] = PADDING


def encode_characters(cells: Sequence[str] | pa.Array, max_len: int) -> np.ndarray:
    """A matrix with the codes of one cell's first characters in each row."""
    text = cells.cast(TEXT) if isinstance(cells, pa.Array) else pa.array(cells, TEXT)
    lowered = pc.utf8_lower(pc.utf8_slice_codeunits(text, 0, max_len))
    one_byte_each = pc.replace_substring_regex(lowered, r"[^\x01-\x7f]", "\x7f")
    return _CODES[to_byte_matrix(one_byte_each, max_len)]


@dataclass(frozen=True)
class CharacterMatrixEncoder:
    """Samples a long column down to `max_cells`, and pads a short one with its own cells."""

    max_cells: int = 500
    max_len: int = 20

    def encode(
        self, summaries: DistinctValueBatch, facts: ColumnStatistics, names: Sequence[str]
    ) -> dict[str, np.ndarray]:
        keys = hash_prefixes(summaries.values)
        entries = [self._draw(summaries, column, keys) for column in range(len(summaries))]
        codes = encode_characters(summaries.values.take(np.concatenate(entries)), self.max_len)
        return {"cells": codes.reshape(len(summaries), self.max_cells, self.max_len)}

    def _draw(self, summaries: DistinctValueBatch, column: int, keys: np.ndarray) -> np.ndarray:
        span = summaries.get_slice(column)
        # Rows are numbered in order of hash, so the draw does not depend on their real order.
        entries = span.start + np.argsort(keys[span])
        ends = np.cumsum(summaries.raw_counts[entries])
        rows = max(int(ends[-1]), 1)
        random = np.random.RandomState(0)  # Unlike a Generator, it never changes its stream.
        kept = random.permutation(rows)[: self.max_cells]
        drawn = np.concatenate([kept, random.randint(rows, size=self.max_cells - len(kept))])
        return entries[np.searchsorted(ends[:-1], drawn, side="right")]

"""Chooses a table's primary key among its unique columns and sets of columns."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations
from math import prod
from typing import Collection, Mapping

import numpy as np

from simon.columns.keys import vocabulary
from simon.columns.keys.indexes import Key, KeyIndex, build_indexes
from simon.columns.keys.names import ABBREVIATED, PARTIAL, mentions
from simon.columns.keys.samples import ColumnSample, TableSample
from simon.columns.profiling.distinct import SpillableHashStore

MAX_KEY_COLUMNS = 5
MIN_SCORE = 2.0
"""A column that is unique but scores less, such as a timestamp or a remark, is so by chance."""

_MIN_COMPOSITE_SCORE = 3.5
_MAX_MEMBERS, _MAX_PARENT_COLUMNS = 8, 3
_VERIFIED_KEYS_PER_PASS = (1, 2, 3)
_MAX_CODE_LENGTH = 16
_MIN_EXPECTED_COLLISIONS = 3
"""Columns are unique by design if independent ones would give this many pairs of equal rows."""

References = Mapping[ColumnSample, ColumnSample]
"""The referenced column of each foreign key."""


def score_column(column: ColumnSample) -> float:
    """The evidence, from its name, position and labels, that a unique column is the primary key."""
    name = column.name
    own_similarity = column.own_similarity if column.own_similarity >= PARTIAL else 0
    score = 3 * name.key_strength + own_similarity * (6 if name.key_strength else 1.5)
    score += 3 if column.index == 0 else -min(0.1 * column.index, 1)
    score += "identifier" in column.annotation.labels
    score -= 3 * (name.is_quantity and column.integers is not None)
    return score - 4 * (column.has_spaces and column.mean_length > 2 * _MAX_CODE_LENGTH)


def list_parent_columns(table: TableSample) -> list[ColumnSample]:
    """The columns, unique in the sample, to which another may refer. The likeliest is first."""
    if len(table.declared.primary_key) == 1:
        declared = table.columns.get(table.declared.primary_key[0])
    else:
        declared = None
    scores = {
        column: np.inf if column is declared else score_column(column)
        for column in table.columns.values()
        if column.is_unique or column is declared
    }
    columns = sorted(scores, key=scores.__getitem__, reverse=True)
    columns = [
        column
        for rank, column in enumerate(columns)
        if (scores[column] >= MIN_SCORE and not rank) or _is_code(column)
    ]
    return columns[:_MAX_PARENT_COLUMNS]


def choose_primary_key(
    table: TableSample,
    indexes: Mapping[ColumnSample, KeyIndex],
    references: References,
    referenced: Collection[ColumnSample],
) -> Key:
    """The likeliest key that is unique and complete in all rows, or an empty tuple.

    `indexes` has those of the table's `list_parent_columns`, and `referenced` has each column to
    which a foreign key refers.
    """
    scores: dict[Key, float] = {}
    for column in table.columns.values():
        index = indexes.get(column)
        if index and index.is_unique and not index.has_missing:
            score = score_column(column) + 4 * (column in referenced)
            if column in references:
                score = min(score, 7) - 2 * (column.index > 0)
            if score >= MIN_SCORE and (table.annotation.rows or column.name.key_strength):
                scores[column,] = score
    has_own_key = any(
        column.own_similarity >= ABBREVIATED - 0.05
        and column.name.key_strength
        and column not in references
        for (column,) in scores
    )
    rejected: list[set[ColumnSample]] = []
    # The likeliest key is nearly always unique in all rows too, so it is verified alone first.
    for count in _VERIFIED_KEYS_PER_PASS:
        composites = {} if has_own_key else _score_composite_keys(table, references, rejected)
        candidates = {**scores, **composites}
        keys = sorted(candidates, key=candidates.__getitem__, reverse=True)[:count]
        unverified = [key for key in keys if len(key) > 1 and not table.is_complete]
        for index in build_indexes(table, unverified, SpillableHashStore()):
            if index.has_missing or not index.is_unique:
                keys.remove(index.key)
                rejected.append(set(index.key))
        if keys or not unverified:
            return keys[0] if keys else ()
    return max(scores, key=scores.__getitem__, default=())


def _is_code(column: ColumnSample) -> bool:
    if column.name.key_strength:
        return True
    is_text = column.integers is None and not column.is_date and bool(column.distinct_count)
    is_short = not column.has_spaces and column.mean_length <= _MAX_CODE_LENGTH
    return is_text and is_short and column.name.words.isdisjoint(vocabulary.DESCRIPTION_WORDS)


def _score_member(column: ColumnSample, references: References) -> float:
    if column in references:
        return 2.4
    if column.name.key_strength:
        return 2.4 * column.name.key_strength
    if column.is_date or not column.name.words.isdisjoint(vocabulary.SEQUENCE_WORDS):
        return 1
    is_quantity = column.name.is_quantity and column.integers is not None
    return -4 if is_quantity else -0.4 * column.has_spaces


def _is_counter(column: ColumnSample) -> bool:
    """Whether the column numbers the lines of an order, or the like."""
    integers = column.integers
    is_named = not column.name.words.isdisjoint(vocabulary.SEQUENCE_WORDS)
    return is_named and integers is not None and integers[0] <= 1 and integers[-1] <= len(integers)


def _score_composite_keys(
    table: TableSample, references: References, rejected: list[set[ColumnSample]]
) -> dict[Key, float]:
    """The score of each likely set of columns that is unique in the sample and not `rejected`."""
    member_scores = {
        column: _score_member(column, references)
        for column in table.columns.values()
        if not column.has_missing
    }
    members = sorted(member_scores, key=lambda column: column.index / 2 - member_scores[column])
    members = sorted(members[:_MAX_MEMBERS], key=lambda column: column.index)
    row_count = len(members[0].codes) if members else 0
    leading_count = 0  # Of the table's first columns that look like parts of a key.
    for column in members:
        leading_count += column.index == leading_count and member_scores[column] > 0
    # `film_actor` is named after the two tables that it joins.
    junction = tuple(
        column
        for column in members
        if column in references
        and mentions(table.parsed_name.entity, references[column].table.parsed_name.entity)
    )

    @lru_cache(maxsize=None)
    def count_collisions(key: Key) -> int:
        """The pairs of sampled rows that are equal in `key`."""
        codes = np.zeros(row_count, np.uint64)
        for column in key:
            codes = codes * np.uint64(row_count) + column.codes
        counts = np.unique(codes, return_counts=True)[1]
        return int((counts * (counts - 1)).sum()) // 2

    def is_unique_by_design(key: Key) -> bool:
        pair_count = max(row_count * (row_count - 1) // 2, 1)
        expected = min(
            count_collisions(tuple(other for other in key if other is not column))
            * count_collisions((column,))
            for column in key
        )
        return expected >= _MIN_EXPECTED_COLLISIONS * pair_count

    scores: dict[Key, float] = {}
    designed: list[set[ColumnSample]] = []
    for size in range(2, MAX_KEY_COLUMNS + 1):
        for key in combinations(members, size):
            skipped_count = key[-1].index + 1 - size
            score = 1 + sum(map(member_scores.__getitem__, key)) / size - 0.7 * (size - 2)
            score += (key[0].index == 0) + (-min(0.15 * skipped_count, 1) if skipped_count else 1.5)
            score += 4 * (len(junction) > 1 and set(junction) <= set(key))
            score += 3 * (
                key[0].index == 0 and key[-1].index < leading_count and _is_counter(key[-1])
            )
            has_unique_member = any(column.is_unique for column in key)
            if (
                score + 1.5 < _MIN_COMPOSITE_SCORE
                or prod(column.distinct_count for column in key) < row_count
                or (has_unique_member and key[-1].index >= leading_count and key != junction)
                or (key[0].is_unique and key[0] not in references)
                or any(subset.issubset(key) for subset in designed)
                or any(superset.issuperset(key) for superset in rejected)
                or count_collisions(key)
            ):
                continue
            if is_unique_by_design(key):
                designed.append(set(key))
                score += 1.5
            if score >= _MIN_COMPOSITE_SCORE:
                scores[key] = score
    return scores

"""The log odds that one column refers to another, from their names and values."""

from __future__ import annotations

from math import asinh, lgamma, log
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT
from simon._utils.hashing import hash_values
from simon.columns.keys import vocabulary
from simon.columns.keys.indexes import KeyIndex
from simon.columns.keys.names import (
    ABBREVIATED,
    EXACT,
    PARTIAL,
    QUALIFIED,
    RELATED,
    TableName,
    compare_stems,
    get_root,
    mentions,
)
from simon.columns.keys.samples import BLOCK_ROWS, ColumnSample

MAX_ORPHAN_FRACTION, MAX_UNNAMED_ORPHAN_FRACTION = 0.4, 0.1
"""The second holds for a column whose name does not suggest the table."""

MAX_VALUE_SCORE = 11.0

_SIMILARITIES = (RELATED, PARTIAL, ABBREVIATED, QUALIFIED, EXACT)
_SIMILARITY_SCORES = (-1.0, 1.0, 4.0, 6.0, 8.0)
_MIN_VALUE_SCORE = -3.0
_NO_PARENT_HASHES = hash_values(pa.array(["0", "-1"], TEXT))
_STAFF_ROOTS = frozenset(map(get_root, vocabulary.STAFF_TABLES))
_PERSON_ROOTS = frozenset(map(get_root, vocabulary.PERSON_TABLES))
_ROLES = (
    vocabulary.RECURSIVE_ROLES
    | vocabulary.STAFF_ROLES
    | vocabulary.PERSON_ROLES
    | vocabulary.OTHER_ROLES
)


class Parent(NamedTuple):
    """A unique column to which others may refer."""

    column: ColumnSample
    key_index: KeyIndex
    is_primary: bool
    """Whether the column is its table's likeliest key."""


def has_role(column: ColumnSample) -> bool:
    """Whether the name says what the referenced row is to this one, as `reports_to` does."""
    return not column.name.words.isdisjoint(_ROLES)


def holds_people(table: TableName) -> bool:
    return bool(table.entity) and get_root(table.entity[-1]) in _PERSON_ROOTS


def compare_names(child: ColumnSample, parent: ColumnSample) -> float:
    """How well `child` names the table of `parent` or `parent` itself, from 0 to `EXACT`."""
    stems, table = child.name.stems, parent.table.parsed_name
    similarity = compare_stems(stems, table.entity)
    if similarity < EXACT and child.table is not parent.table:
        # In `products`, `type_id` names `product_types`.
        in_context = [(*child.table.parsed_name.entity, *stem) for stem in stems]
        if compare_stems(in_context, table.entity) > QUALIFIED:
            similarity = EXACT - 0.05
    if len(table.column_prefix) > 1 and any(stem[-1] == table.column_prefix for stem in stems):
        similarity = max(similarity, QUALIFIED)
    if not parent.name.is_generic and not child.name.is_generic:
        by_column = max(
            (compare_stems(stems, stem) for stem in parent.name.stems if len("".join(stem)) > 1),
            default=0,
        )
        # Several tables may have a key of one name, and the table named like it is its owner.
        if by_column >= ABBREVIATED:
            similarity = max(similarity, by_column - 0.12 + 0.1 * parent.own_similarity)
    return max(similarity, _compare_role(child, parent))


def score_names(child: ColumnSample, parent: Parent, similarity: float, table_count: int) -> float:
    """The log odds before any value is compared. Minus infinity rules the pair out."""
    column, name = parent.column, child.name
    if child is column or not _is_admissible(child, parent, similarity):
        return -np.inf
    if similarity >= RELATED:
        score = float(np.interp(similarity, _SIMILARITIES, _SIMILARITY_SCORES))
    else:
        score = -2.5 - log(table_count) + 2 * has_role(child)
    if not has_role(child):
        score -= 3 * (1 - name.key_strength)
        score += 0.5 * ("identifier" in child.annotation.labels and not name.key_strength)
    if child.integers is not None and name.key_strength < 1:
        is_plural = any(stem[-1] == f"{get_root(stem[-1])}s" for stem in name.stems)
        score -= 3 * (is_plural and not name.key_strength and not has_role(child))
        is_sequence = not name.words.isdisjoint(vocabulary.SEQUENCE_WORDS)
        score -= 4 * (is_sequence and similarity <= QUALIFIED)
    child_table, parent_table = child.table.parsed_name, column.table.parsed_name
    if child.table is column.table:
        score += 2.5 * (child.has_missing and bool(name.key_strength or has_role(child)))
    else:
        score += 0.5 * mentions(child_table.entity, parent_table.entity)
    # Among equals, the table in the same schema or with the same suffix wins.
    qualifiers = (child_table.words & parent_table.words).difference(parent_table.entity)
    return score + 0.6 * min(len(qualifiers), 2) - 2 * (not parent.is_primary)


def score_values(
    child: ColumnSample, parent: Parent, similarity: float, is_found: np.ndarray
) -> float:
    """The log likelihood ratio, where `is_found` marks the `child.hashes` that `parent` holds."""
    if not child.distinct_count:
        return -4.0 if child.name.key_strength else -np.inf
    if not is_found.any():
        return -np.inf
    integers, penalty = child.integers, 0.0
    if not is_found.all():
        is_orphan = ~is_found & ~np.isin(child.hashes, _NO_PARENT_HASHES)
        fraction = (is_orphan.mean() + child.counts[is_orphan].sum() / child.counts.sum()) / 2
        if fraction > (
            MAX_ORPHAN_FRACTION if similarity > PARTIAL else MAX_UNNAMED_ORPHAN_FRACTION
        ):
            return -np.inf
        penalty = 1.5 + 15 * fraction
    if integers is None or parent.column.integers is None:
        # The more and the longer the shared values are, the less likely is a coincidence.
        evidence = 0.8 * child.mean_length * int(is_found.sum())
    else:
        evidence = _compare_integers(integers, parent.column.integers, parent.key_index.row_count)
    # Compressed and not clipped, so that the better fit still wins between equal names.
    if evidence > 7:
        evidence = min(7 + asinh(evidence - 7), MAX_VALUE_SCORE)
    elif evidence < -1:
        evidence = max(-1 + asinh(evidence + 1) / 2, _MIN_VALUE_SCORE)
    return float(evidence - penalty)


def _compare_integers(values: np.ndarray, keys: np.ndarray, key_count: int) -> float:
    """Compares `values` as a draw from the keys with `values` as a draw from their own range.

    Small integers are in most keys by chance. A reference spreads over the keys and skips their
    gaps, while a count or a rating fills a short range of its own. `keys` are the sampled ones.
    """
    # The ends of the sample of keys may fall short of the true ends.
    margin = (int(keys[-1]) - int(keys[0])) // 50 if len(keys) < key_count else 0
    values = values[(values >= int(keys[0]) - margin) & (values <= int(keys[-1]) + margin)]
    count = min(len(values), key_count)
    if not count:
        return _MIN_VALUE_SCORE
    low, high = int(values[0]), int(values[-1])
    span, inner_count = high - low + 1, max(count - 2, 0)
    by_chance = -_get_code_length(low) - _get_code_length(span) - _log_choose(span - 2, inner_count)
    from_all_keys = -_log_choose(key_count, count)
    # A reference may also use one stretch of the keys, such as the latest.
    keys_in_span = int(np.searchsorted(keys, high, "right") - np.searchsorted(keys, low))
    if len(keys) < key_count:  # Rounded up by two of the sample's blocks.
        keys_in_span = min(span, (keys_in_span + 2 * BLOCK_ROWS) * key_count // len(keys))
    from_a_stretch = -2 * log(key_count) - _log_choose(keys_in_span - 2, inner_count)
    return float(np.logaddexp(from_all_keys + log(0.9), from_a_stretch + log(0.1)) - by_chance)


def _get_code_length(integer: int) -> float:
    """The negative log probability of `integer`, under a prior that favours small ones."""
    size = max(abs(integer), 1)
    return log(size) + log(1.5 + log(size))


def _log_choose(total: int, count: int) -> float:
    total = max(int(total), count)
    if total > 10**9:  # The difference of two `lgamma` values this large has no precision.
        return count * log(total) - lgamma(count + 1)
    return lgamma(total + 1) - lgamma(count + 1) - lgamma(total - count + 1)


def _compare_role(child: ColumnSample, parent: ColumnSample) -> float:
    words, table = child.name.words, parent.table.parsed_name
    is_recursive = child.table is parent.table
    if is_recursive and not words.isdisjoint(vocabulary.RECURSIVE_ROLES):
        return QUALIFIED - 0.05 if words <= _ROLES | vocabulary.ID_WORDS else ABBREVIATED - 0.05
    if holds_people(table):
        if not words.isdisjoint(vocabulary.STAFF_ROLES):
            return ABBREVIATED + (0.05 if get_root(table.entity[-1]) in _STAFF_ROOTS else -0.05)
        if not words.isdisjoint(vocabulary.PERSON_ROLES):
            return ABBREVIATED - 0.05
    return PARTIAL * (is_recursive and not words.isdisjoint(vocabulary.STAFF_ROLES))


def _is_admissible(child: ColumnSample, parent: Parent, similarity: float) -> bool:
    column, name = parent.column, child.name
    if name.is_quantity and child.integers is not None:
        return False
    if column.is_date and column.table.parsed_name.words.isdisjoint(vocabulary.CALENDAR_WORDS):
        return False
    if not parent.is_primary and similarity < (ABBREVIATED if name.key_strength else EXACT - 0.15):
        return False
    if not child.distinct_count and (similarity < ABBREVIATED or not parent.is_primary):
        return False
    is_own_name = child.own_similarity >= max(similarity, ABBREVIATED - 0.05) and not has_role(
        child
    )
    if child.table is column.table:
        # `track_number` does not refer to `tracks`, but an optional `comment_id` may be a parent.
        is_optional_id = child.has_missing and name.key_strength == 1 and not name.is_generic
        return parent.is_primary and not child.is_unique and (is_optional_id or not is_own_name)
    if not child.is_unique:
        is_repeated_id = name.is_generic and 2 * child.distinct_count < len(child.codes)
        is_own_number = is_own_name and child.integers is not None and not is_repeated_id
        return similarity >= ABBREVIATED or not is_own_number
    if is_own_name or not child.index or name.stems == column.name.stems:
        return _may_extend(child, column, similarity, is_own_name)
    return similarity >= PARTIAL or not _is_consecutive(child)


def _may_extend(
    child: ColumnSample, parent: ColumnSample, similarity: float, is_own_name: bool
) -> bool:
    """Whether a table's own key may also refer to `parent`, as that of a subtype does."""
    child_table, parent_table = child.table.parsed_name, parent.table.parsed_name
    is_named = similarity >= ABBREVIATED and not is_own_name
    names_table = compare_stems(child.name.stems, parent_table.entity) >= ABBREVIATED
    if is_named and names_table and child.own_similarity < parent.own_similarity:
        return True
    # Of two tables with the same keys, only one may be the parent.
    if _rank_as_parent(child) >= _rank_as_parent(parent):
        return False
    if is_named or child.integers is None:
        return bool(child.distinct_count)
    is_part = mentions(child_table.entity, parent_table.entity) or (
        compare_stems([child_table.entity], parent_table.entity) > QUALIFIED
        and len(child_table.words) > len(parent_table.words)
    )
    if is_part and names_table:
        return True
    is_reference = not is_own_name and bool(child.name.key_strength)
    return (is_part or is_reference or similarity >= QUALIFIED) and not _is_consecutive(child)


def _rank_as_parent(column: ColumnSample) -> tuple[float, ...]:
    table = column.table
    return (
        table.annotation.rows,
        column.own_similarity,
        -len(table.parsed_name.words),
        len(table.annotation),
        -table.index,
    )


def _is_consecutive(column: ColumnSample) -> bool:
    """Whether a unique column counts its rows."""
    integers = column.integers
    if integers is None:
        return False
    return int(integers[-1]) - int(integers[0]) < 1.1 * column.table.annotation.rows

"""Finds foreign keys. Each column is compared with a bounded number of candidate keys."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import Iterable, Sequence

import numpy as np

from simon.columns.keys.evidence import (
    MAX_VALUE_SCORE,
    Parent,
    compare_names,
    has_role,
    holds_people,
    score_names,
    score_values,
)
from simon.columns.keys.names import ABBREVIATED, QUALIFIED, list_index_terms
from simon.columns.keys.samples import ColumnSample

_MAX_PARENTS_PER_TERM, _MAX_PARENTS_BY_NAME, _MAX_PARENTS_PER_VALUE = 16, 12, 4
_PEOPLE_TERM = "<people>"


def find_references(
    children: Sequence[ColumnSample], parents: Sequence[Parent]
) -> dict[ColumnSample, ColumnSample]:
    """The column to which each of `children` refers, if any. `parents` are in table order."""
    table_count = len({parent.column.table for parent in parents})
    by_value = _match_values(children, parents)
    by_term = _index_names(parents)
    by_table = defaultdict(list)
    for number, parent in enumerate(parents):
        by_table[parent.column.table].append(number)

    pairs = defaultdict(list)
    for child, numbers in zip(children, by_value):
        # A text key with none of the probed values is no parent, whatever its name.
        if numbers or child.name.key_strength or child.integers is not None:
            numbers.update(_match_name(child, by_term), by_table[child.table])
        similarities = {n: compare_names(child, parents[n].column) for n in sorted(numbers)}
        # An id that names one table does not refer to another that happens to hold its values.
        is_named = child.integers is not None and max(similarities.values(), default=0) > QUALIFIED
        for number, similarity in similarities.items():
            if is_named and similarity < ABBREVIATED - 0.05:
                continue
            score = score_names(child, parents[number], similarity, table_count)
            if score + MAX_VALUE_SCORE > 0:
                pairs[number].append((child, similarity, score))

    best: dict[ColumnSample, tuple[float, Parent]] = {}
    for number in sorted(pairs):
        parent = parents[number]
        hashes = [child.hashes for child, _, _ in pairs[number]]
        distinct, inverse = np.unique(np.concatenate(hashes), return_inverse=True)
        is_found = np.zeros(len(distinct), bool)
        is_found[parent.key_index.find(distinct)] = True
        masks = np.split(is_found[inverse], np.cumsum([len(part) for part in hashes]))
        for (child, similarity, score), mask in zip(pairs[number], masks):
            score += score_values(child, parent, similarity, mask)
            if score > (best[child][0] if child in best else 0):
                best[child] = score, parent

    # Beside `product_id`, a `product_code` is a copy from the parent's row and not a second key.
    joined = {(child.table, p.column.table) for child, (_, p) in best.items() if p.is_primary}
    return {
        child: parent.column
        for child, (_, parent) in best.items()
        if parent.is_primary or (child.table, parent.column.table) not in joined
    }


def _match_values(children: Sequence[ColumnSample], parents: Sequence[Parent]) -> list[set[int]]:
    """For each child, the numbers of the smallest `parents` that hold one of its probes."""
    probes = np.unique(np.concatenate([np.zeros(0, np.uint64), *(c.probes for c in children)]))
    holders: list[list[int]] = [[] for _ in probes]
    holder_counts = np.zeros(len(probes), np.int64)
    for number in sorted(range(len(parents)), key=lambda n: parents[n].key_index.row_count):
        positions = parents[number].key_index.find(probes)
        positions = positions[holder_counts[positions] < _MAX_PARENTS_PER_VALUE]
        holder_counts[positions] += 1
        for position in positions.tolist():
            holders[position].append(number)
    return [
        {
            number
            for position in np.searchsorted(probes, child.probes).tolist()
            for number in holders[position]
            if parents[number].column is not child
        }
        for child in children
    ]


def _index_names(parents: Sequence[Parent]) -> dict[str, list[tuple[int, int]]]:
    """For each term, the table index and the number of each parent that has it."""
    by_term = defaultdict(list)
    for number, (column, _, _) in enumerate(parents):
        table = column.table.parsed_name
        terms = _list_terms([table.entity, *column.name.stems])
        terms.update([_PEOPLE_TERM] if holds_people(table) else [], [table.column_prefix])
        for term in terms:
            by_term[term].append((column.table.index, number))
    return dict(by_term)


def _match_name(child: ColumnSample, by_term: dict[str, list[tuple[int, int]]]) -> list[int]:
    """The parents that share the most and the rarest terms with `child`."""
    terms = _list_terms(child.name.stems)
    terms.update([_PEOPLE_TERM] if has_role(child) else [], [stem[-1] for stem in child.name.stems])
    weights: Counter[int] = Counter()
    for term in sorted(terms):
        entries = by_term.get(term, [])
        # Of the many with a common term, those listed next to the child's table, as in one schema.
        start = max(bisect_left(entries, (child.table.index, 0)) - _MAX_PARENTS_PER_TERM // 2, 0)
        weight = 100 * (4 if term[0] in "=<" else 1) // (len(entries) + 8) + 1
        for _, number in entries[start : start + _MAX_PARENTS_PER_TERM]:
            weights[number] += weight
    return [number for number, _ in weights.most_common(_MAX_PARENTS_BY_NAME)]


def _list_terms(names: Iterable[tuple[str, ...]]) -> set[str]:
    return {term for words in names if words for term in list_index_terms(words)}

"""From labelled columns to the inputs and targets that a network trains on."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby, islice
from typing import Iterable, Sequence

import numpy as np

from simon.columns.features.v2 import build_context
from simon.columns.inference.model import Encoder
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.profiling.batches import count_columns
from simon.columns.profiling.statistics import (
    MIN_VALID_FRACTION,
    ColumnStatistics,
    compute_statistics,
)
from simon.evaluation.metrics import build_label_matrix
from simon.models.tree import LabelTree
from simon.training.examples import Examples, LabelledColumn, build_table

MAX_COLUMNS_PER_TABLE = 60
"""The many similar columns of a wide table would outweigh the other tables."""

MIN_ROW_COUNT = 20
"""Fewer cells cannot show whether values repeat."""

_BATCH_SIZE = 512


def split_tables(
    columns: Sequence[LabelledColumn], fractions: Sequence[float], seed: int
) -> list[list[LabelledColumn]]:
    """The training, validation and held-out columns, with each table whole in one split.

    A table's split depends only on its name and `seed`, so adding data moves no table.
    """
    tables = defaultdict(list)
    for column in columns:
        tables[_get_table_identity(column)].append(column)
    bounds = np.cumsum(fractions) / sum(fractions)
    splits: list[list[LabelledColumn]] = [[], [], []]
    for table, members in tables.items():
        digest = hashlib.sha256(f"{seed} {table}".encode()).digest()
        split_index = int((int.from_bytes(digest[:4], "big") / 2**32 >= bounds).sum())
        if any(column.is_validation for column in members):
            split_index = 1
        indices = np.linspace(0, len(members) - 1, min(len(members), MAX_COLUMNS_PER_TABLE))
        splits[split_index] += [members[index] for index in indices.astype(int)]
    return splits


def encode_columns(
    columns: Iterable[LabelledColumn], encoder: Encoder, tree: LabelTree
) -> Examples:
    """Encode at least one column, with a target for each label of `tree`.

    Consecutive columns with the same non-empty `table` are each other's context.
    """
    parts, tables = [], []
    remaining = iter(columns)
    while chunk := list(islice(remaining, _BATCH_SIZE)):
        table = build_table(chunk)
        batch = count_columns(table.columns)
        statistics = compute_statistics(batch)
        targets, is_known = _complete_targets(chunk, statistics, tree)
        inputs = encoder.encode(batch, statistics, table.names)
        parts.append(Examples(inputs, targets, is_known.astype(np.float32)))
        tables += [column.table for column in chunk]
    examples = Examples.concat(parts)
    inputs = dict(examples.inputs)
    if "summary" in inputs:
        inputs.update(_build_contexts(inputs.pop("summary"), tables))
    return replace(examples, inputs=inputs)


def compute_targets(
    columns: Sequence[LabelledColumn], tree: LabelTree
) -> tuple[np.ndarray, np.ndarray]:
    """Matrices of columns by labels: the targets, and the mask of those that are known."""
    statistics = compute_statistics(count_columns(build_table(columns).columns))
    return _complete_targets(columns, statistics, tree)


def _build_contexts(summaries: np.ndarray, tables: Sequence[str]) -> dict[str, np.ndarray]:
    contexts = {
        name: np.zeros((len(summaries), tensor.shape[1]), np.float32)
        for name, tensor in build_context(summaries[:1]).items()
    }
    end = 0
    for table, members in groupby(tables):
        start, end = end, end + len(list(members))
        if table:
            for name, tensor in build_context(summaries[start:end]).items():
                contexts[name][start:end] = tensor
    return contexts


def _complete_targets(
    columns: Sequence[LabelledColumn], stats: ColumnStatistics, tree: LabelTree
) -> tuple[np.ndarray, np.ndarray]:
    """The given labels, and those that follow from the cells by definition."""
    targets = tree.propagate_to_ancestors(
        build_label_matrix((column.labels for column in columns), tree.labels)
    )
    is_known = targets | ~build_label_matrix(
        (column.unknown_labels for column in columns), tree.labels
    )
    has = {label: targets[:, index] for label, index in tree.index.items()}
    known = {label: is_known[:, index] for label, index in tree.index.items()}

    def set_target(label: str, mask: np.ndarray, value: np.ndarray | bool) -> None:
        np.copyto(has[label], value, where=mask)
        known[label] |= mask

    is_quantity = has["int"] | has["float"] | (has["ordinal"] & stats.is_whole & stats.is_numeric)
    has_float_child = np.any(
        [has[spec.name] for spec in BUILTIN_LABELS.values() if spec.parent == "float"], axis=0
    )
    known["float"] &= known["int"] | has["float"]
    for label in ("int", "float"):
        known[label] &= has_float_child | ~is_quantity | stats.is_numeric
    is_quantity &= stats.is_numeric
    set_target("money", is_quantity, stats.currency_fraction > stats.number_fraction / 2)
    set_target("percentage", is_quantity, stats.percent_fraction > stats.number_fraction / 2)
    is_decimal = ~stats.is_whole | has_float_child | has["money"] | has["percentage"]
    set_target("int", is_quantity, ~is_decimal)
    set_target("float", is_quantity, is_decimal)
    is_written_with_point = stats.plain_fraction - stats.digits_fraction > 0.5  # As in 3.0.
    known["float"] &= ~(has["int"] & is_written_with_point)

    is_flag = (stats.boolean_fraction == 1) & (stats.distinct_count > 1) & ~known["boolean"]
    set_target("boolean", is_flag & ~stats.is_numeric, True)
    set_target("categorical", is_flag, True)
    set_target("boolean", ~known["boolean"] & (stats.boolean_fraction < MIN_VALID_FRACTION), False)
    set_target("ordinal", has["boolean"], False)

    # Names and codes are categories if they repeat, and text if they seldom do.
    distinct_fraction = stats.distinct_count / np.maximum(stats.value_count, 1)
    is_long = stats.value_count >= MIN_ROW_COUNT
    is_repeating = is_long & (distinct_fraction <= 0.4)
    is_varied = is_long & (distinct_fraction >= 0.7)
    for spec in BUILTIN_LABELS.values():
        if "categorical" in spec.compatible_labels:
            is_open = has[spec.name] & ~known["categorical"]
            set_target("categorical", is_open & is_varied, False)
            if "key" not in spec.roles and spec.parser is None:
                set_target("categorical", is_open & is_repeating, True)
        if "text" in spec.compatible_labels:
            is_open = has[spec.name] & ~known["text"]
            set_target("text", is_open & is_repeating, False)
            set_target("text", is_open & is_varied, stats.mean_length > 3)
    # A publisher may store row names as a factor, but values that never repeat are no categories.
    is_unique = (distinct_fraction > 0.9) & (stats.value_count >= MIN_ROW_COUNT) & ~has["ordinal"]
    known["categorical"] &= ~(has["categorical"] & is_unique)

    is_empty = stats.value_count == 0
    targets[is_empty], is_known[is_empty] = False, True
    set_target("empty", np.ones(len(columns), bool), is_empty)
    return targets, is_known


def _get_table_identity(column: LabelledColumn) -> str:
    """Published sets copy tables from one another, so there the bare file name identifies one."""
    if not column.source:
        return column.table
    name = re.split(r"[/:]", column.table.lower())[-1]
    return re.sub(r"\.(csv|tsv|arff)$|[\W_]", "", name) or column.table

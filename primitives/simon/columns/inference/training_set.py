"""The validated example columns of a call to `fit`."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any, Iterable, Mapping, Sequence, Union

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, cast_to_text, get_string_buffers
from simon.columns.labels.builtin import V1_LABEL_NAMES
from simon.errors import InputError
from simon.parsing.missing import MISSING_MARKERS
from simon.parsing.text import normalize_values
from simon.tables.sources import read_table
from simon.tables.table import Table

Labels = Iterable[Union[str, Iterable[str]]]
"""For each column, one label or any number of them."""

MIN_EXAMPLES = 3


@dataclass(frozen=True)
class TrainingSet:
    """Example columns, none empty and no two with the same cells."""

    table: Table
    labels: Sequence[frozenset[str]]
    keys: Sequence[str]
    """A digest of each column's cells, which identifies it in a later `fit`."""

    @classmethod
    def of(cls, columns: Any, labels: Labels) -> TrainingSet:
        """Drop empty and repeated columns. Raises `InputError` for invalid labels."""
        table, label_sets = _read_examples(columns), _parse_labels(labels)
        if len(label_sets) != len(table.columns):
            raise InputError(
                "`labels` must have one entry for each column: there are "
                f"{len(table.columns)} columns but labels for {len(label_sets)}"
            )
        first_indices: dict[str, int] = {}
        for index, column in enumerate(table.columns):
            cells = normalize_values(cast_to_text(column))
            if len(cells) == pc.is_in(cells, pa.array(MISSING_MARKERS, TEXT)).true_count:
                continue
            first = first_indices.setdefault(_hash_cells(cells), index)
            if label_sets[first] != label_sets[index]:
                raise InputError(
                    f"{_describe_column(table, first)} and {_describe_column(table, index)} "
                    "have the same cells but different labels: "
                    f"{_format_labels(label_sets[first])} against "
                    f"{_format_labels(label_sets[index])}"
                )
        kept_indices = first_indices.values()
        kept_labels = frozenset().union(*(label_sets[index] for index in kept_indices))
        check_min_examples(
            sorted(frozenset().union(*label_sets) - kept_labels - V1_LABEL_NAMES), []
        )
        distinct = Table(
            [table.names[index] for index in kept_indices],
            [table.columns[index] for index in kept_indices],
        )
        return cls(distinct, [label_sets[index] for index in kept_indices], list(first_indices))


def check_min_examples(labels: Iterable[str], examples: Sequence[frozenset[str]]) -> None:
    for label in labels:
        count = sum(label in example for example in examples)
        if count < MIN_EXAMPLES:
            raise InputError(
                f"too few examples of {label!r}: {count}, not counting copies or empty columns; "
                f"give at least {MIN_EXAMPLES} different columns, and 20 if you can"
            )


def _read_examples(columns: Any) -> Table:
    is_table = isinstance(columns, (str, Mapping)) or hasattr(type(columns), "columns")
    if is_table or not isinstance(columns, Iterable):
        return read_table(columns)
    numbered = read_table(dict(enumerate(columns)))
    return Table([""] * len(numbered.columns), numbered.columns)


def _parse_labels(labels: Labels) -> list[frozenset[str]]:
    if isinstance(labels, (str, Mapping)) or not isinstance(labels, Iterable):
        raise InputError("the labels must be a list, with a list of labels for each column")
    label_sets = []
    for index, entry in enumerate(labels):
        names = (
            list(entry) if isinstance(entry, Iterable) and not isinstance(entry, str) else [entry]
        )
        for name in names:
            if not (isinstance(name, str) and name and name == name.strip() and name.isprintable()):
                raise InputError(
                    f"column {index}: {name!r} is not a label: a label is printable text with "
                    "no space at either end, and [] means none"
                )
        label_sets.append(frozenset(map(str, names)))
    return label_sets


def _hash_cells(cells: pa.Array) -> str:
    data, offsets = get_string_buffers(cells.sort())
    return hashlib.sha256(np.concatenate([offsets.view(np.uint8), data]).data).hexdigest()[:16]


def _describe_column(table: Table, index: int) -> str:
    name = table.names[index]
    return f"column {index} ({name!r})" if name else f"column {index}"


def _format_labels(labels: frozenset[str]) -> str:
    return ", ".join(map(repr, sorted(labels))) or "none"

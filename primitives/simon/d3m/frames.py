"""Reading and rewriting the columns of a D3M DataFrame, in time linear in their number.

d3m's own helpers split and rebuild the frame for each column, which is quadratic.
"""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

import pandas as pd
from d3m import container
from d3m.metadata.base import ALL_ELEMENTS, NO_VALUE, DataMetadata, Selector
from frozendict import FrozenOrderedDict

from simon.d3m import semantic_types as st
from simon.tables.frames import read_frame
from simon.tables.table import Table

logger = logging.getLogger(__name__)

Updates = Mapping[int, Mapping[str, Any]]
"""For some columns by index, the metadata to set. Its values must be immutable."""


@dataclass(frozen=True)
class Column:
    """The metadata of one column."""

    index: int
    name: str
    semantic_types: tuple[str, ...]
    metadata: Mapping[str, Any]

    @property
    def structural_type(self) -> type | None:
        return self.metadata.get("structural_type")

    @property
    def is_key(self) -> bool:
        """Whether rows are joined or matched on it."""
        return self.has_any(st.INDEXES) or "foreign_key" in self.metadata

    def has_any(self, semantic_types: frozenset[str]) -> bool:
        """Whether the column has any of `semantic_types`."""
        return not semantic_types.isdisjoint(self.semantic_types)


def list_columns(
    frame: container.DataFrame, metadata: DataMetadata, at: Selector = ()
) -> list[Column]:
    """The columns of a frame whose metadata lies at `at` in `metadata`."""
    columns = []
    for index, label in enumerate(frame.columns):
        # Half of `query_column`'s time goes to copying the result without its deleted fields.
        fields = metadata.query((*at, ALL_ELEMENTS, index), remove_no_value=False)
        entry = {key: value for key, value in fields.items() if value is not NO_VALUE}
        name = entry.get("name", str(label))
        columns.append(Column(index, name, entry.get("semantic_types", ()), entry))
    return columns


def select_columns(columns: Sequence[Column], hyperparams: Mapping[str, Any]) -> list[Column]:
    """The columns that `use_columns` and `exclude_columns` leave."""
    used, excluded = hyperparams["use_columns"], set(hyperparams["exclude_columns"])
    if not used:
        return [column for column in columns if column.index not in excluded]
    out_of_range = [index for index in used if not 0 <= index < len(columns)]
    if out_of_range:
        logger.warning("use_columns: the table has no columns at %s; skipping them", out_of_range)
    return [columns[index] for index in used if index not in out_of_range]


def read_columns(frame: container.DataFrame, columns: Sequence[Column]) -> Table:
    """The cells of `columns`, as Arrow arrays."""
    indices = [column.index for column in columns]
    is_whole_frame = indices == list(range(frame.shape[1]))  # `iloc` copies every cell.
    cells = read_frame(frame if is_whole_frame else frame.iloc[:, indices]).columns
    return Table([column.name for column in columns], cells)


def update_metadata(metadata: DataMetadata, updates: Updates, at: Selector = ()) -> DataMetadata:
    """`metadata` with `updates` applied to the table at the selector `at`."""
    for index, update in updates.items():
        # d3m copies a plain dict value by value, but only checks a frozen one.
        metadata = metadata.update_column(index, FrozenOrderedDict(update), at=at)
    return metadata


def build_outputs(
    inputs: container.DataFrame,
    columns: Sequence[Column],
    updates: Updates,
    hyperparams: Mapping[str, Any],
    cells: Mapping[int, Any] | None = None,
) -> container.DataFrame:
    """A frame in which some columns have new metadata and cells, as `return_result` asks."""
    sources, destinations = _arrange_columns(columns, updates, hyperparams)
    if sources == list(range(len(columns))):
        outputs = inputs.copy(deep=False)
    else:
        outputs = inputs.select_columns(sources, allow_empty_columns=True)
    metadata = update_metadata(
        outputs.metadata, {destinations[index]: update for index, update in updates.items()}
    )
    if cells:
        arrays = dict(enumerate(series for _, series in outputs.reset_index(drop=True).items()))
        arrays.update((destinations[index], values) for index, values in cells.items())
        frame = pd.DataFrame(arrays)
        frame.index, frame.columns = outputs.index, outputs.columns
        outputs = container.DataFrame(frame)
    outputs.metadata = metadata
    return outputs


def _arrange_columns(
    columns: Sequence[Column], updates: Updates, hyperparams: Mapping[str, Any]
) -> tuple[list[int], dict[int, int]]:
    """The input column behind each output column, and where each updated column goes."""
    sources, moved = list(range(len(columns))), list(updates)
    key_indices = [
        column.index
        for column in columns
        if column.has_any(st.INDEXES)
        or st.INDEXES.intersection(updates.get(column.index, {}).get("semantic_types", ()))
    ]
    if hyperparams["return_result"] == "replace":
        moved = []
    elif hyperparams["return_result"] == "new":
        sources = [
            index
            for index in key_indices
            if hyperparams["add_index_columns"] and index not in updates
        ]
    elif hyperparams["replace_index_columns"]:
        moved = [index for index in moved if index not in key_indices]
    destinations = {index: index for index in updates}
    destinations.update(
        (index, destination) for destination, index in enumerate(moved, len(sources))
    )
    return sources + moved, destinations

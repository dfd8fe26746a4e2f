"""Annotates many tables in groups that share batches."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, NamedTuple, Sequence

from simon.columns.inference.model import ColumnModel
from simon.columns.inference.pipeline import annotate_sources
from simon.columns.results import TableAnnotation
from simon.errors import InputError
from simon.tables.table import BatchSource, Table

_MAX_GROUP_COLUMNS, _MAX_GROUP_CELLS = 512, 2**22


class AnnotatedSource(NamedTuple):
    source: BatchSource
    annotation: TableAnnotation


def annotate_in_groups(
    model: ColumnModel,
    tables: Iterable[Any],
    open_source: Callable[[Any], BatchSource],
    **settings: Any,
) -> Iterator[AnnotatedSource | InputError]:
    """Yield the outcome for each of `tables`, in order. `settings` are for `annotate_sources`."""
    group: list[BatchSource] = []
    column_count = cell_count = 0
    for table in tables:
        errors = []
        try:
            group.append(source := open_source(table))
        except InputError as error:
            errors.append(error)
        else:
            width = len(source.empty_table.names)
            column_count += width
            cell_count += width * source.rows if isinstance(source, Table) else _MAX_GROUP_CELLS
        if errors or column_count >= _MAX_GROUP_COLUMNS or cell_count >= _MAX_GROUP_CELLS:
            yield from _annotate_group(model, group, settings)
            yield from errors
            group, column_count, cell_count = [], 0, 0
    yield from _annotate_group(model, group, settings)


def _annotate_group(
    model: ColumnModel, group: Sequence[BatchSource], settings: dict[str, Any]
) -> list[AnnotatedSource | InputError]:
    try:
        annotations = annotate_sources(model, group, **settings) if group else []
    except InputError as error:
        if len(group) == 1:
            return [error]
        return [outcome for each in group for outcome in _annotate_group(model, [each], settings)]
    return list(map(AnnotatedSource, group, annotations))

"""One pass over the rows of a batch source."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Callable, Sequence

from simon._utils.threads import map_in_threads
from simon.tables.table import BatchSource, Table

MIN_ROWS_FOR_THREADS = 10_000


def _select_column(batch: Table, index: int) -> Any:
    return batch.columns[index]


class Aggregator(ABC):
    """Computes a result for one column from its batches, which arrive in order."""

    column_index: int
    select_input = staticmethod(_select_column)
    """Takes the input of `map_batch` from a batch."""
    map_batch: Callable[[Any], Any]
    """Computes one batch's partial result. A function, not a method, since it may run remotely."""
    is_done = False
    """Whether later batches can add nothing."""

    @abstractmethod
    def merge(self, partial_result: Any) -> None:
        """Add a result of `map_batch`."""

    def add_batch(self, batch_input: Any) -> None:
        self.merge(self.map_batch(batch_input))


def run_aggregators(source: BatchSource, aggregators: Sequence[Aggregator]) -> None:
    if not aggregators:
        return
    if source.is_distributed:
        functions = [(item.map_batch, item.select_input, item.column_index) for item in aggregators]
        for partial_results in source.map_batches(partial(_map_columns, functions)):
            for aggregator, partial_result in zip(aggregators, partial_results):
                aggregator.merge(partial_result)
        return

    def add_batch(batch: Table) -> None:
        map_in_threads(
            lambda item: item.add_batch(item.select_input(batch, item.column_index)),
            [aggregator for aggregator in aggregators if not aggregator.is_done],
            batch.rows >= MIN_ROWS_FOR_THREADS,
        )

    for _ in source.map_batches(add_batch):
        if all(aggregator.is_done for aggregator in aggregators):
            break


def _map_columns(functions: Sequence[tuple[Callable, Callable, int]], batch: Table) -> list[Any]:
    return [map_batch(select(batch, index)) for map_batch, select, index in functions]

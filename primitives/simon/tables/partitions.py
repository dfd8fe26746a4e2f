"""Reads the partitions of a Dask DataFrame on Dask's workers."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any, Callable, Iterator, Sequence

import pyarrow as pa

from simon.tables.frames import read_frame
from simon.tables.table import Result, Table

_PARTITIONS_PER_THREAD = 8
_MAX_TASK_REPETITION = 1.25


class DaskSource:
    """A `BatchSource` of the partitions of `frame`, which uses the scheduler that the user set.

    The dtype `object` does not tell which columns have an original, such as decimals. The first
    pass adds those to the `typed_columns` of `empty_table`.
    """

    is_distributed = True

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.empty_table = read_frame(frame._meta)

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        """The result of `function` for each partition, in order."""
        import dask

        partitions = self.frame.to_delayed()
        group_size = _choose_group_size(partitions)
        typed_columns = dict(self.empty_table.typed_columns)
        for start in range(0, len(partitions), group_size):
            group = partitions[start : start + group_size]
            tasks = [dask.delayed(_apply_to_partition)(function, part) for part in group]
            for result, originals in dask.compute(*tasks):
                typed_columns = {**originals, **typed_columns}
                yield result
        self.empty_table = replace(self.empty_table, typed_columns=typed_columns)


def _apply_to_partition(function: Callable[[Table], Result], frame: Any) -> tuple[Result, Any]:
    table = read_frame(frame)
    # Unlike a slice, `take` does not keep the partition's buffers alive.
    originals = table.typed_columns.items()
    return function(table), {i: column.take(pa.array([], pa.int32())) for i, column in originals}


def _choose_group_size(partitions: Sequence[Any]) -> int:
    """How many partitions to compute in one call.

    A few for each thread bound the results in memory. But Dask keeps nothing between calls, so
    partitions that share their inputs, as after a shuffle, are all computed in one.
    """
    from dask.optimization import cull

    size = _PARTITIONS_PER_THREAD * _count_threads()
    if len(partitions) <= size:
        return size
    graph, keys = dict(partitions[0].dask), [partition.key for partition in partitions]
    task_budget = _MAX_TASK_REPETITION * len(cull(graph, keys)[0])
    for start in range(0, len(keys), size):
        task_budget -= len(cull(graph, keys[start : start + size])[0])
        if task_budget < 0:
            return len(partitions)
    return size


def _count_threads() -> int:
    from dask.system import CPU_COUNT

    try:
        worker_threads = sys.modules["distributed"].default_client().nthreads()
    except (KeyError, ValueError):
        worker_threads = {}
    return max(sum(worker_threads.values()), int(CPU_COUNT))

"""The one form in which every table reaches the rest of SIMON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, Mapping, Protocol, Sequence, TypeVar

import pyarrow as pa

Result = TypeVar("Result")


class BatchSource(Protocol):
    """The rows of a table in memory, of a streamed file or of a Dask frame."""

    @property
    def empty_table(self) -> Table:
        """A table with the names, types, source and reading. Its rows must not be used."""

    @property
    def is_distributed(self) -> bool:
        """Whether `map_batches` pickles its function and may run it in another process."""

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        """The result of `function` for each batch, in order. Each call is one pass.

        A first pass may end in `SchemaChangedError`.
        """


class SchemaChangedError(Exception):
    """A pass found a new column or type. `empty_table` is now final, and the pass must be rerun."""


@dataclass(frozen=True)
class Table:
    """Named Arrow columns.

    A column holds text, numbers, booleans, dates or times, or a dictionary of those where its
    owner declared it a category: anything that Arrow can count and cast to text. Names may
    repeat, and are empty where the table has none.
    """

    names: Sequence[str]
    columns: Sequence[pa.Array | pa.ChunkedArray]
    source: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    """How a file was read: its encoding, separator, skipped lines and the like."""
    typed_columns: Mapping[int, pa.Array | pa.ChunkedArray] = field(default_factory=dict)
    """By index, the original of each column that `columns` holds only as text or in another time
    zone, such as decimals, durations and lists. A cast returns these unchanged."""

    is_distributed = False

    @property
    def empty_table(self) -> Table:
        return self

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        yield function(self)

    @property
    def rows(self) -> int:
        return max(map(len, self.columns), default=0)

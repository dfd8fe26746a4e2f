"""Reads any supported table, whole or in batches. Each reader is imported on first use."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, Iterator

from simon._utils.files import PathLike
from simon.errors import EmptyFileError, InputError
from simon.tables.batches import BatchSchema, concat_batches
from simon.tables.databases.opening import is_database
from simon.tables.datasets import find_learning_data, is_dataset
from simon.tables.frames import read_frame
from simon.tables.limits import check_cell_sizes
from simon.tables.opening import InputFile, wrap_read_errors
from simon.tables.options import ReadOptions
from simon.tables.table import Table

BATCH_BYTES = 2**23

_READERS = {
    "csv": "delimited.reader",
    "parquet": "parquet",
    "excel": "workbooks.reader",
    "jsonl": "json_lines",
}
_PLAIN_CSV = {
    **{"separator": ",", "quote_char": '"', "backslash_escapes": False, "comment_prefix": ""},
    **dict.fromkeys(["skip_rows", "units_rows", "footer_rows"], 0),
    **{"header_rows": 1, "skip_repeated_headers": False},
}
_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_OTHER_ARCHIVES = (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_SUFFIXES = {
    **dict.fromkeys(["csv", "tsv"], "csv"),
    **dict.fromkeys(["jsonl", "ndjson", "json"], "jsonl"),
    "parquet": "parquet",
}
_JSON_OBJECTS = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')


def read_table(table: Any, options: ReadOptions | None = None) -> Table:
    """Read a whole table.

    Args:
        table: A pandas, polars or Dask frame; an Arrow table or any object with
            `__arrow_c_stream__`; a mapping from names to lists; a list of dicts; or the path of a
            CSV, Parquet, Excel or JSON Lines file or a D3M dataset, with "-" for standard input.
        options: How to read a path.

    Returns:
        The table's names and Arrow columns.

    Raises:
        InputError: If `table` cannot be read as a table, or exceeds a limit.
    """
    if isinstance(table, Table):
        return table
    if isinstance(table, (str, os.PathLike)):
        return concat_batches(list(TableStream(table, options).iter_raw_batches()))
    frame = read_frame(table)
    check_cell_sizes(frame)
    return frame


class TableStream:
    """A file as batches of rows, in bounded memory. Each iteration reads the file again.

    There is always at least one batch, and the last one's `names` and `reading` are those of the
    whole file. On the first pass, a batch may bring new columns at the right (from a long row or
    a new JSON key), and a JSON column's type may change. Once a pass has run to its end, all
    batches have the names, types and cells that `read_table` gives.

    Args:
        path: A file or a D3M dataset, or "-" for standard input.
        options: How to read it.
        batch_bytes: The approximate size of a batch.

    Raises:
        InputError: On construction or iteration, if the file cannot be read as a table.
    """

    def __init__(
        self, path: PathLike, options: ReadOptions | None = None, batch_bytes: int = BATCH_BYTES
    ) -> None:
        self.source = os.fspath(path)
        if not self.source:
            raise InputError("the path is empty")
        self._options = options or ReadOptions()
        given = replace(self._options, format=None).given  # The next file may have another format.
        self._given = {"given": given} if given else {}
        self._batch_bytes = batch_bytes
        self._final_schema: tuple[BatchSchema, list[str]] | None = None
        with wrap_read_errors(path):
            if is_database(path):
                raise InputError(
                    "this is a database: use `simon annotate` or simon.annotate_database"
                )
            if is_dataset(self.source):
                # D3M fixes a dataset's layout, so there is nothing to guess.
                path, self._options = (
                    find_learning_data(Path(path)),
                    self._options.fill_defaults(_PLAIN_CSV),
                )
            self._file = InputFile(path)
            if not self._file.head:
                raise EmptyFileError("the file is empty")
            self._format = self._options.format or _detect_format(self._file)

    def __iter__(self) -> Iterator[Table]:
        if self._final_schema:
            schema, names = self._final_schema
            yield from (schema.conform_batch(batch, names) for batch in self.iter_raw_batches())
            return
        schema = BatchSchema()
        for batch in self.iter_raw_batches():
            schema.add(batch)
            yield batch
        self._final_schema = schema, list(batch.names)

    def iter_raw_batches(self) -> Iterator[Table]:
        """The batches as the reader yields them, each with its own columns and types."""
        reader = import_module(f"simon.tables.readers.{_READERS[self._format]}")
        with wrap_read_errors(self.source):
            for batch in reader.read_batches(self._file, self._options, self._batch_bytes):
                check_cell_sizes(batch)
                yield replace(batch, source=self.source, reading={**batch.reading, **self._given})


def _detect_format(file: InputFile) -> str:
    """The content takes precedence over the name: many ".xls" exports are tab-separated text."""
    for signature, file_format in _SIGNATURES.items():
        if file.head.startswith(signature):
            return file_format
    if file.head.startswith(_OTHER_ARCHIVES):
        raise InputError("the file is compressed, but not with gzip: decompress it first")
    suffix = re.sub(r"\.gz$", "", file.name.lower()).rpartition(".")[2]
    return _SUFFIXES.get(suffix) or ("jsonl" if _JSON_OBJECTS.match(file.head) else "csv")

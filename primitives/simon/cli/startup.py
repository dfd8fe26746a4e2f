"""Faster startup for a process that reads files and never handles a DataFrame."""

from __future__ import annotations

import atexit
import gc
import sys

_GC_THRESHOLD = 20_000


class _PandasImportBlocker:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def reduce_garbage_collection() -> None:
    """Collect less often, and not at exit. Collections during imports find only live objects."""
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)


def prevent_arrow_pandas_import() -> None:
    """Make Arrow's optional pandas import fail once, which saves a third of a small file's time.

    Arrow imports pandas when it builds its first array, to check whether the input is a Series.
    After a failed import it retries only for operations that need pandas. Arrow 17 retries on
    every conversion to NumPy, so this has no effect there.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, blocker := _PandasImportBlocker())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(blocker)

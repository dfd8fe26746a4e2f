"""Maps a function over as many threads as Arrow is allowed.

`pyarrow.set_cpu_count` and `OMP_NUM_THREADS` set that number. No thread outlives a call, so none
is missing after a fork.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Sequence, TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], use_threads: bool = True
) -> list[Result]:
    if not use_threads or len(items) < 2 or pa.cpu_count() < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(pa.cpu_count()) as executor:
        return list(executor.map(function, items))

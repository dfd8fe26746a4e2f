"""The time limit, epoch limit and checkpoints of one fit."""

from __future__ import annotations

import math
import time
from pathlib import Path

from simon._utils.files import PathLike
from simon.errors import InputError

_ITERATION_FRACTION = 0.5
"""The fraction of a timeout for searching and epochs. The final fit and the export get the rest."""


class FitControl:
    """The limits of a fit, and the progress that its members record.

    Attributes:
        stop_time: The `time.monotonic()` value after which no search step or batch starts.
        epoch_count: The complete epochs of all networks, including those from checkpoints.
        is_finished: False once a limit has shortened a search or a training run.
    """

    def __init__(
        self,
        checkpoints: PathLike | None = None,
        timeout: float | None = None,
        max_epochs: int | None = None,
    ) -> None:
        if max_epochs is not None and max_epochs < 1:
            raise InputError(f"max_epochs must be at least 1, not {max_epochs}")
        self.checkpoint_directory = None if checkpoints is None else Path(checkpoints)
        self._start, self._timeout = time.monotonic(), math.inf if timeout is None else timeout
        self._max_epochs = max_epochs
        self.stop_time = self._start + _ITERATION_FRACTION * self._timeout
        self.epoch_count, self.is_finished = 0, True

    @property
    def remaining_epochs(self) -> int | None:
        return None if self._max_epochs is None else self._max_epochs - self.epoch_count

    def should_stop(self) -> bool:
        """Whether `stop_time` has passed, which marks the fit as unfinished."""
        self.check_timeout()
        is_late = time.monotonic() > self.stop_time
        self.is_finished &= not is_late
        return is_late

    def check_timeout(self) -> None:
        """Raise `TimeoutError` if the timeout has expired."""
        if time.monotonic() - self._start > self._timeout:
            raise TimeoutError(f"fit did not finish within timeout={self._timeout:g} seconds")

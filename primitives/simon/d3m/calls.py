"""What each `fit` and `produce` call shares: the timeout, and the syntax of options in messages."""

from __future__ import annotations

import threading
import time
from concurrent import futures
from typing import Any, Callable, TypeVar

from simon.errors import SimonError, translate_options

Result = TypeVar("Result")

_HYPERPARAMETER_NAMES = {"threshold": "p_threshold", "fine_tune": "tune_network"}
_worker_state = threading.local()


def run_call(function: Callable[[], Result], timeout: float | None) -> Result:
    """Run the body of a primitive's method, as d3m's `PrimitiveBase` specifies for `timeout`.

    Args:
        function: It must not change the primitive, which stores the result itself. With a timeout
            it runs in a worker thread, which stops at its next `check_timeout` once that expires.
        timeout: Seconds, or None for no limit. d3m passes a negative value when none are left.

    Raises:
        TimeoutError: `function` did not return in time.
        SimonError: From `function`, with the options in its message restated as hyperparameters.
    """
    try:
        return function() if timeout is None else _run_in_worker(function, timeout)
    except SimonError as error:
        if error.args and isinstance(error.args[0], str):
            error.args = (translate_message(error.args[0]), *error.args[1:])
        raise


def check_timeout() -> None:
    """Raise `TimeoutError` if the timeout of the enclosing `run_call` has expired."""
    if time.monotonic() > getattr(_worker_state, "deadline", float("inf")):
        raise TimeoutError("the timeout expired")


def translate_message(message: str) -> str:
    """`message` with each Python option restated as a hyperparameter."""
    return translate_options(message, _format_hyperparameter)


def _run_in_worker(function: Callable[[], Result], timeout: float) -> Result:
    deadline = time.monotonic() + timeout

    def run_until_deadline() -> Result:
        _worker_state.deadline = deadline
        check_timeout()
        return function()

    executor = futures.ThreadPoolExecutor(1)
    future = executor.submit(run_until_deadline)
    executor.shutdown(wait=False)
    try:
        return future.result(min(max(timeout, 0), threading.TIMEOUT_MAX))
    except (futures.TimeoutError, TimeoutError):
        raise TimeoutError(f"the call did not finish within timeout={timeout:g} seconds") from None


def _format_hyperparameter(name: str, value: Any) -> str:
    if name == "misfits":
        name, value = "on_misfit", "raise" if value == "stop" else "warn"
    elif isinstance(value, dict):
        value = tuple(f"{column}={setting}" for column, setting in value.items())
    return f"the hyperparameter {_HYPERPARAMETER_NAMES.get(name, name)}={value!r}"

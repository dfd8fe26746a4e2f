"""The errors that SIMON raises. Each message is one line that names the location and the cause.

A message names an option as a Python expression in backticks, such as `misfits='null'` or
`ReadOptions(encoding='cp1252')`. The other interfaces restate it with `translate_options`.
"""

from __future__ import annotations

import ast
import re
from contextlib import contextmanager
from typing import Any, Callable, Iterator, Optional

OptionFormatter = Callable[[str, Any], Optional[str]]
"""Formats an option's name and value, or returns None to keep the Python syntax."""

_OPTION = re.compile(r"`(?:ReadOptions\()?(\w+)=([^`]+?)\)?`")


class SimonError(Exception):
    """The base of every error that SIMON raises."""


class InputError(SimonError, ValueError):
    """A table, file or option that cannot be used as given."""


class EmptyFileError(InputError):
    """A file that holds nothing, not even a header."""


class ModelError(SimonError):
    """A model directory that is missing, damaged or for another task."""


class MissingExtraError(SimonError, ImportError):
    """A feature whose optional libraries are not installed."""


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into an error with the command that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}: run `pip install ".[{extra}]"` in SIMON\'s directory'
        ) from error


def translate_options(message: str, format_option: OptionFormatter) -> str:
    """`message` with each option that it names restated by `format_option`."""

    def translate(match: re.Match[str]) -> str:
        try:
            return format_option(match[1], ast.literal_eval(match[2])) or match[0]
        except (ValueError, SyntaxError):  # Quoted user text that only resembles an option.
            return match[0]

    return _OPTION.sub(translate, message)

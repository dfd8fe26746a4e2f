"""Python options, restated as command-line flags."""

from __future__ import annotations

import shlex
from typing import Any

_FLAG_NAMES = {"format": "input-format", "overrides": "set", "date_formats": "date-format"}


def format_flag(name: str, value: Any) -> str:
    """The flag that has the effect of the keyword argument `name=value`."""
    flag = _FLAG_NAMES.get(name, name.replace("_", "-"))
    if name == "day_first":
        return "--day-first" if value else "--month-first"
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    if isinstance(value, dict):
        value = [f"{column}={setting}" for column, setting in value.items()]
    items = value if isinstance(value, list) else [value]
    return " ".join(f"--{flag} {shlex.quote(str(item))}" for item in items)

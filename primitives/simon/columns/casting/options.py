"""The options of a cast."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from simon.errors import InputError

MISFIT_ACTIONS = ("stop", "null", "keep")


@dataclass(frozen=True)
class CastOptions:
    """By default a cast stops rather than lose a cell or guess at it."""

    misfits: str = "stop"
    """For an invalid cell: `stop`, make it `null`, or `keep` its column as text."""
    day_first: bool | None = None
    """For the dates whose cells do not tell day from month."""
    decimal_mark: str | None = None
    """`.` or `,`, for the numbers whose cells do not show it."""
    missing: Sequence[str] = ()
    """More markers of a missing value."""

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("misfits", self.misfits, MISFIT_ACTIONS),
            ("day_first", self.day_first, (True, False, None)),
            ("decimal_mark", self.decimal_mark, (".", ",", None)),
        ):
            if value not in choices:
                valid = ", ".join(repr(choice) for choice in choices if choice is not None)
                raise InputError(f"`{name}={value!r}` is invalid: the choices are {valid}")
        markers = [self.missing] if isinstance(self.missing, str) else self.missing
        object.__setattr__(self, "missing", tuple(map(str, markers)))

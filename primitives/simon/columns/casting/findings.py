"""The errors and warnings of a cast."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from simon.columns.inference.verification import IssueKey, IssueRows
from simon.errors import InputError

_MAX_QUOTED_LENGTH = 60
_MAX_NAMED_COLUMNS = 5


@dataclass(frozen=True)
class Finding:
    """Something that stopped a cast, or that it did and the user may not expect."""

    column: str
    message: str
    """The cause, and the option that resolves it."""
    stops: bool = False
    """Whether it is an error rather than a warning."""
    row: int | None = None
    """The first affected row, counted from 1 at the first row of data."""
    cell: str | None = None
    """That row's cell."""
    count: int = 0
    """The number of affected rows."""

    def __str__(self) -> str:
        if self.cell is None:
            return f"column {self.column!r} {self.message}"
        cell = self.cell[:_MAX_QUOTED_LENGTH] + "..." * (len(self.cell) > _MAX_QUOTED_LENGTH)
        more = f" and {self.count - 1:,} more" if self.count > 1 else ""
        return f"column {self.column!r}, row {self.row}{more}: {cell!r} {self.message}"


class CastError(InputError):
    """A table that cannot be cast without a loss or a guess. `findings` lists every cause."""

    def __init__(self, findings: Sequence[Finding], source: str | None = None) -> None:
        super().__init__(findings, source)
        self.findings, self.source = tuple(findings), source

    def __str__(self) -> str:
        first, *rest = (finding for finding in self.findings if finding.stops)
        others = list(dict.fromkeys(item.column for item in rest if item.column != first.column))
        names = ", ".join(map(repr, others[:_MAX_NAMED_COLUMNS]))
        names += ", ..." * (len(others) > _MAX_NAMED_COLUMNS)
        location = f"{self.source}: " if self.source else ""
        return f"{location}{first}" + (f". Also stopped by {names}" if others else "")


class CastWarning(UserWarning):
    """A finding that did not stop the cast."""


def build_finding(
    name: str, key: IssueKey, rows: IssueRows, outcome: str = "", stops: bool = False
) -> Finding:
    """`outcome` follows the issue's message, with `{hint}` for the option that resolves it."""
    hint = key.hint.replace("COLUMN", repr(name))
    message = key.message + outcome.replace("{hint}", hint)
    first = rows.first_cells[0]
    return Finding(name, message, stops, first.row, first.cell, rows.row_count)

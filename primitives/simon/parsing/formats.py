"""What every parser takes and returns."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from simon.parsing.declarations import Declaration
from simon.parsing.headers import classify_header

VECTOR_TYPE = pa.list_(pa.float64())


@dataclass(frozen=True)
class ColumnFormat:
    """Every decision that parsing a column needs. `ColumnAnnotation` describes the fields."""

    dtype: pa.DataType = None
    """The type of the values. None only in a partial format, which inference completes."""
    missing: tuple[str, ...] = ()
    is_fixed: bool = False

    decimal_mark: str | None = None
    unit: str | None = None
    zero_markers: tuple[str, ...] = ()

    date_pattern: str | None = None
    alternative_pattern: str | None = None
    extra_patterns: tuple[str, ...] = ()
    century_start: int | None = None

    true_values: tuple[str, ...] = ()
    false_values: tuple[str, ...] = ()

    is_categorical: bool = False
    order: tuple[str, ...] | None = None

    is_assumed: bool = False

    declarations: tuple[Declaration, ...] = ()

    @property
    def output_type(self) -> pa.DataType:
        if self.is_categorical:
            return pa.dictionary(pa.int32(), self.dtype, bool(self.order))
        return self.dtype


class InferredFormat(NamedTuple):
    format: ColumnFormat
    rejection: str | None = None
    """Why the cells probably mean something else, although they may parse."""
    parsed: pa.Array | None = None
    """The values under `format`, if the inference parsed them all without an issue."""


class FormatContext:
    """What is known of a column apart from its cells. This base class knows only its name."""

    is_typed = False
    """Whether the cells are typed values that Arrow formatted as text."""
    is_declared = False
    """Whether the user or a saved annotation gave the column's type."""
    is_bounded = False
    """Whether the column's label rules out values in the thousands."""
    separator: str | None = None
    """The file's cell separator."""
    decimal_mark: str | None = None
    day_first: bool | None = None
    """The user's options."""

    def __init__(self, name: str = "") -> None:
        self.name = name

    @property
    def header_kinds(self) -> frozenset[str]:
        return classify_header(self.name)

    def find_neighbor_formats(self, parser: str) -> list[ColumnFormat]:
        """The formats of the table's columns whose cells are unambiguous."""
        return []


class IssueKind(Enum):
    INVALID = "the cell has no value of the type"
    LOSSY = "the type would lose part of the cell"
    AMBIGUOUS = "the cell has two values"
    WARNING = "the cell has a value that may be unexpected"

    @property
    def rejects_cell(self) -> bool:
        return self in (IssueKind.INVALID, IssueKind.LOSSY)


class CellIssue(NamedTuple):
    kind: IssueKind
    mask: np.ndarray
    message: str
    """The text that follows the quoted cell in a message."""
    hint: str = ""
    """The option that resolves the issue. `COLUMN` stands for the column's quoted name."""


@dataclass
class ParseResult:
    """A value for each cell, and the cells that have an issue. A cell has one issue at most."""

    values: pa.Array
    issues: list[CellIssue] = field(default_factory=list)

    def add_issue(self, kind: IssueKind, mask: np.ndarray, message: str, hint: str = "") -> None:
        for issue in self.issues:
            mask = mask & ~issue.mask
        if mask.any():
            self.issues.append(CellIssue(kind, mask, message, hint))

    def get_invalid_mask(self) -> np.ndarray:
        """The cells that an annotation lists as invalid, and that a cast rejects."""
        mask = np.zeros(len(self.values), bool)
        for issue in self.issues:
            if issue.kind.rejects_cell:
                mask |= issue.mask
        return mask

    def find_issue(self, kind: IssueKind) -> CellIssue | None:
        return next((issue for issue in self.issues if issue.kind is kind), None)


def format_override_hint(label: str) -> str:
    return f"`overrides={{COLUMN: {label!r}}}`"


def parse_dtype(text: str) -> pa.DataType:
    """The inverse of `str` for the types that parsers return. Raises `ValueError` for others."""
    if match := re.fullmatch(r"decimal128\((\d\d?), (\d\d?)\)", text):
        return pa.decimal128(int(match[1]), int(match[2]))
    if match := re.fullmatch(r"timestamp\[(us|ns)(?:, tz=(UTC|[-+]\d\d:\d\d))?\]", text):
        return pa.timestamp(match[1], match[2])
    if re.fullmatch(r"string|bool|int64|double|date32\[day\]|time64\[[un]s\]", text):
        return pa.type_for_alias(text)
    if text == str(VECTOR_TYPE):
        return VECTOR_TYPE
    raise ValueError(f"{text!r} is not a type that a cast produces")

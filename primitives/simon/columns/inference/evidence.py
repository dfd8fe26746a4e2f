"""What is known of a column before the decision: its values, and how they parse."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_byte_lengths, get_value_type, is_text_type, match_pattern
from simon.columns.profiling.batches import DistinctValueBatch
from simon.columns.profiling.profiles import ColumnProfile
from simon.columns.profiling.statistics import MIN_VALID_FRACTION, ColumnStatistics
from simon.columns.profiling.value_counts import ValueCounts
from simon.parsing.columns import FORMAT_INFERENCES, match_null_cells, parse_values
from simon.parsing.formats import ColumnFormat, FormatContext, IssueKind, ParseResult
from simon.parsing.missing import match_listed_markers
from simon.parsing.numbers import shapes
from simon.parsing.numbers.parser import MAX_EXACT_INTEGER
from simon.parsing.numbers.plain import match_plain_columns

OPEN_FORMAT = ColumnFormat()

_INTEGER, _FLOAT = pa.int64(), pa.float64()


class ColumnSummary(NamedTuple):
    """One column's entries of a batch's arrays, as Python scalars."""

    value_count: int
    """The rows that hold no missing marker."""
    distinct_count: int
    """Of their raw values. An estimate if `is_sampled`."""
    is_sampled: bool
    has_variants: bool
    """Whether two raw values differ only in letter case or padding."""
    min_length: float
    max_length: float
    is_numeric: bool
    is_whole: bool
    minimum: float
    maximum: float
    has_decimal_comma: bool
    is_plain: bool
    """Whether every value is a number as programs write it."""
    has_point: bool
    has_unit: bool
    """Whether most values are numbers with a currency, a percent sign, a unit or a multiplier."""
    has_extended_numbers: bool
    """Whether the statistics above missed some numbers, such as those in full-width digits."""


class FormatMatch(NamedTuple):
    """A format, and how the column's distinct values parse under it."""

    format: ColumnFormat
    rejection: str | None = None
    """Why the column must not get this format unless its type is declared."""
    result: ParseResult | None = None
    """None if every value is known to be valid."""
    invalid_rows: int = 0

    def has_issue(self, kind: IssueKind) -> bool:
        return bool(self.result and self.result.find_issue(kind))


@dataclass
class TableContext:
    """What a table says about the formats of its columns."""

    separator: str | None = None
    decimal_mark: str | None = None
    day_first: bool | None = None
    columns: list[ColumnEvidence] = field(default_factory=list)
    known_formats: Sequence[tuple[str | None, ColumnFormat]] = ()
    """The parser and format of each column that an annotation has already decided."""
    _certain_formats: dict[str, list[ColumnFormat]] = field(default_factory=dict)

    def find_certain_formats(self, parser: str) -> list[ColumnFormat]:
        if parser not in self._certain_formats:
            own = (each.find_certain_format() for each in self.columns if each.parser == parser)
            known = (format for name, format in self.known_formats if name == parser)
            self._certain_formats[parser] = [
                format
                for format in (*own, *known)
                if format and not (format.is_assumed or format.alternative_pattern)
            ]
        return self._certain_formats[parser]

    @cached_property
    def typed_markers(self) -> frozenset[str]:
        """The missing markers in columns of numbers or dates, where they cannot be values."""
        typed = (column for column in self.columns if column.parser in ("number", "date"))
        return frozenset(marker for column in typed for marker in column.markers)


class ColumnEvidence(FormatContext):
    is_annotated = False
    """Whether an annotation already lists the column's missing markers."""

    def __init__(
        self,
        name: str,
        profile: ColumnProfile,
        summary: ColumnSummary,
        raw_markers: Sequence[tuple[str, int]],
        is_missing: np.ndarray,
        table: TableContext,
    ) -> None:
        self.name, self.profile, self.summary, self.table = name, profile, summary, table
        self.separator, self.decimal_mark = table.separator, table.decimal_mark
        self.day_first = table.day_first
        self.is_typed = profile.original_type is not None or not is_text_type(
            get_value_type(profile.dtype)
        )
        self.parser: str | None = None
        """The parser of the column's likeliest label."""
        self.raw_markers = raw_markers
        """Each usual missing marker that the column holds, blanks included, with its row count."""
        self.markers = tuple(sorted({marker.strip() for marker, _ in raw_markers} - {""}))
        self.valid_labels: set[str] = set()
        """The labels whose pattern and validator every one of `value_counts` is known to follow."""
        self._is_missing = is_missing
        self._has_counterexamples = False
        self._matches: dict[tuple[str, ColumnFormat], FormatMatch] = {}

    @cached_property
    def value_counts(self) -> ValueCounts:
        """The distinct raw values other than `raw_markers`, with the rows that each represents."""
        values, counts, weights, _ = self.profile.counts
        counts = counts if weights is None else weights
        if not self.raw_markers:
            return ValueCounts(values, counts)
        return ValueCounts(values.filter(~self._is_missing), counts[~self._is_missing])

    @property
    def is_plain(self) -> bool:
        return self.summary.is_plain and not self._has_counterexamples

    def add_counterexamples(self, found: ValueCounts) -> None:
        """Add values that the sample lacked, so that formats are inferred with them."""
        self.value_counts = self.value_counts.merge(found)
        self._has_counterexamples, self._matches, self.valid_labels = True, {}, set()

    def find_neighbor_formats(self, parser: str) -> list[ColumnFormat]:
        return self.table.find_certain_formats(parser)

    def find_certain_format(self) -> ColumnFormat | None:
        """The column's format by its own text alone, if every value is valid under it."""
        if self.is_typed or not self.parser or not self.summary.value_count:
            return None
        match = self._match_format(self.parser, OPEN_FORMAT, FormatContext(self.name))
        return None if match.rejection or match.invalid_rows else match.format

    def match_format(self, parser: str, partial: ColumnFormat = OPEN_FORMAT) -> FormatMatch:
        """Complete `partial` with `parser`, and parse the values under the result."""
        if (parser, partial) not in self._matches:
            self._matches[parser, partial] = self._match_format(parser, partial, self)
        return self._matches[parser, partial]

    def _match_format(
        self, parser: str, partial: ColumnFormat, context: FormatContext
    ) -> FormatMatch:
        missing = self.markers
        if partial is not OPEN_FORMAT:
            missing = tuple(dict.fromkeys([*partial.missing, *missing]))
        if parser == "number":
            if self._has_accounting_dashes() and "-" not in partial.missing:
                missing = tuple(marker for marker in missing if marker != "-")
                partial = replace(partial, zero_markers=("-",))
            elif partial is OPEN_FORMAT and (plain := self._get_plain_format()):
                return FormatMatch(plain)
        values, counts = self.value_counts[:2]
        is_value = ~match_listed_markers(values, partial.missing) if partial.missing else None
        format, rejection, parsed = FORMAT_INFERENCES[parser](
            *(
                (values, counts)
                if is_value is None
                else (values.filter(is_value), counts[is_value])
            ),
            context,
            replace(partial, missing=missing),
        )
        if is_text_type(format.dtype):
            return FormatMatch(format, rejection)
        if parsed is not None and len(parsed) == len(values) and not format.declarations:
            return FormatMatch(format, rejection, ParseResult(parsed))
        return self._validate_format(format, rejection, parser)

    def _validate_format(
        self, format: ColumnFormat, rejection: str | None, parser: str
    ) -> FormatMatch:
        values, counts = self.value_counts[:2]
        result = parse_values(values, replace(format, is_categorical=False))
        if not result.issues:
            return FormatMatch(format, rejection, result)
        is_value = ~match_null_cells(values, format)
        issues, result.issues = result.issues, []
        for issue in issues:
            result.add_issue(*issue._replace(mask=issue.mask & is_value))
        is_invalid = result.get_invalid_mask()
        invalid_rows = int(counts[is_invalid].sum())
        valid_fraction = 1 - invalid_rows / max(counts.sum(), 1)
        min_fraction = {"boolean": 0.95, "date": 0.5, "time": 0.5}.get(parser, MIN_VALID_FRACTION)
        if parser == "number" and is_invalid.mean() <= 0.1:  # One mark, such as `*`, may repeat.
            min_fraction /= 2
        if valid_fraction < min_fraction:
            rejection = f"only {valid_fraction:.0%} of the cells have that form"
        elif lossy := result.find_issue(IssueKind.LOSSY):
            rejection = rejection or f"a cell {lossy.message}"
        return FormatMatch(format, rejection, result, invalid_rows)

    def _get_plain_format(self) -> ColumnFormat | None:
        summary, dtype = self.summary, get_value_type(self.profile.dtype)
        if not self.is_typed and not (
            self.is_plain and not (summary.has_point and self.header_kinds & {"code", "clock"})
        ):
            return None
        if self.is_typed and not (pa.types.is_integer(dtype) or pa.types.is_floating(dtype)):
            return None
        is_exact = max(-summary.minimum, summary.maximum) < MAX_EXACT_INTEGER
        if (summary.is_whole and is_exact) or pa.types.is_integer(dtype):
            return ColumnFormat(_INTEGER, self.markers, False, "." if summary.has_point else None)
        return ColumnFormat(_FLOAT, self.markers, False, ".")

    def _has_accounting_dashes(self) -> bool:
        """An accounting format pads its numbers, and the dash that it shows for zero."""
        if "-" not in self.markers:
            return False
        dashes = [marker for marker, _ in self.raw_markers if marker.strip() == "-"]
        are_padded = all(dash[0] == dash[-1] == " " for dash in dashes)
        return are_padded and bool(match_pattern(self.value_counts.raw_values, r".*[ )]").all())


def collect_evidence(
    batch: DistinctValueBatch,
    statistics: ColumnStatistics,
    profiles: Sequence[ColumnProfile],
    names: Sequence[str],
    tables: Sequence[TableContext],
) -> list[ColumnEvidence]:
    """Run the parsers' array-level tests on a batch, and split the results by column."""
    flags, reduce = batch.number_cells.flags, batch.reduce_by_column
    is_plain, has_point = match_plain_columns(
        batch.number_cells, batch.numbers, batch.weights, batch.offsets[:-1]
    )
    unit_rows = reduce(
        batch.weights * (flags & (shapes.CURRENCY | shapes.PERCENT | shapes.SUFFIX) > 0)
    )
    number_rows = reduce(batch.weights * (flags > 0))
    raw_distinct = reduce((~batch.is_missing).astype(np.int64))
    columns = (
        statistics.value_count,
        np.where(batch.is_sampled, statistics.distinct_count, raw_distinct),
        batch.is_sampled,
        raw_distinct != statistics.distinct_count,
        statistics.min_length,
        statistics.max_length,
        statistics.is_numeric,
        statistics.is_whole,
        statistics.minimum,
        statistics.maximum,
        batch.has_decimal_comma,
        is_plain & (statistics.value_count > 0),
        has_point,
        (2 * unit_rows > number_rows) & (number_rows >= 0.4 * statistics.value_count),
        reduce(flags, np.maximum) >= shapes.EXTENDED,
    )
    summaries = map(ColumnSummary._make, zip(*(array.tolist() for array in columns)))

    raw_markers: list[list[tuple[str, int]]] = [[] for _ in profiles]
    indices = np.flatnonzero(batch.is_missing & (batch.raw_counts > 0))
    if len(indices):
        is_blank = (get_byte_lengths(batch.raw_values)[indices] == 0).all()
        markers = [""] * len(indices) if is_blank else batch.raw_values.take(indices).to_pylist()
        owners = np.searchsorted(batch.offsets, indices, side="right") - 1
        for owner, marker, count in zip(
            owners.tolist(), markers, batch.raw_counts[indices].tolist()
        ):
            raw_markers[owner].append((marker, count))
    offsets = batch.offsets.tolist()
    return [
        ColumnEvidence(name, profile, summary, markers, batch.is_missing[start:end], table)
        for table, name, profile, summary, markers, start, end in zip(
            tables, names, profiles, summaries, raw_markers, offsets, offsets[1:]
        )
    ]

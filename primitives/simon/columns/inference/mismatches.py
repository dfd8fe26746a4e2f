"""Finds the cells that are valid for their type, but lack the form or range of their label."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_value_type, to_numpy_mask
from simon._utils.hashing import hash_values
from simon.columns.inference.evidence import ColumnEvidence, FormatMatch
from simon.columns.labels.schemes import select_scheme
from simon.columns.labels.spec import LabelSpec
from simon.columns.profiling.statistics import match_range
from simon.parsing.columns import get_parser_name, parse_values
from simon.parsing.text import normalize_values

_PROBE_VALUES = 256


def select_checked_spec(specs: Sequence[LabelSpec], has_declarations: bool) -> LabelSpec | None:
    """The first of `specs` that says something of a single cell beyond its type."""
    if has_declarations:  # They replace the patterns of their ancestors.
        return next((spec for spec in specs if spec.value_range), None)
    return next((s for s in specs if s.value_range or (s.pattern and not s.parser)), None)


def match_mismatches(cells: pa.Array, parsed: pa.Array, spec: LabelSpec) -> np.ndarray:
    """The mask of the `cells` that break `spec`, among those whose `parsed` value is not null."""
    is_value = to_numpy_mask(parsed.is_valid()) if parsed.null_count else np.True_
    if spec.value_range and get_parser_name(get_value_type(parsed.type)) == "number":
        numbers = parsed.cast(get_value_type(parsed.type)).cast(pa.float64(), safe=False)
        return is_value & ~match_range(numbers.to_numpy(zero_copy_only=False), spec.value_range)
    return is_value & ~spec.match_values(normalize_values(cells))


def resolve_scheme(column: ColumnEvidence, spec: LabelSpec) -> LabelSpec:
    """`spec` with the column's one scheme as its validator, so that every batch gets the same test.

    A checksum costs about 10 µs a cell. If a long column's sample passes it, the other rows are
    tested against the pattern only.
    """
    values = normalize_values(column.value_counts.raw_values)
    scheme = select_scheme(spec.schemes, values.to_pylist())
    if scheme is None:
        return spec
    if column.summary.is_sampled and spec.match_values(values).all():
        return replace(spec, schemes=())
    return replace(spec, schemes=(), validator=scheme.match_value)


def count_mismatches(
    column: ColumnEvidence, spec: LabelSpec, match: FormatMatch, probe: bool = False
) -> int:
    """The number of mismatching rows. With `probe`, a slow validator gets only a few values."""
    summary = column.summary
    if spec.name in column.valid_labels:
        return 0
    if spec.value_range and match.result is None and (column.is_plain or column.is_typed):
        minimum, maximum = spec.value_range
        if minimum <= summary.minimum and summary.maximum <= maximum:
            return 0
    values, counts = column.value_counts[:2]
    scale = 1.0
    if probe and (spec.validator or spec.schemes) and len(values) > _PROBE_VALUES:
        indices = np.argsort(hash_values(values))[:_PROBE_VALUES]
        values, counts, scale = (
            values.take(indices),
            counts[indices],
            counts.sum() / counts[indices].sum(),
        )
    if not spec.value_range:
        parsed = values
    else:
        parsed = match.result.values if match.result else parse_values(values, match.format).values
    is_mismatch = match_mismatches(values, parsed, spec)
    if scale == 1 and not (spec.value_range or is_mismatch.any()):
        column.valid_labels.add(spec.name)
    return round(scale * counts[is_mismatch].sum())

"""The evidence for an annotation, in one line."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from simon.columns.inference.decision import Decision
from simon.columns.profiling.statistics import MAX_MAGNITUDE
from simon.columns.rendering.summaries import LOW_CONFIDENCE_THRESHOLD
from simon.parsing.columns import get_parser_name
from simon.parsing.formats import IssueKind


def explain_decision(
    decision: Decision, value_count: int, distinct_count: int, is_estimate: bool, bad_count: int
) -> str:
    """`bad_count` of the `value_count` non-missing cells are invalid or mismatching."""
    column, format = decision.column, decision.match.format
    summary = column.summary
    if not value_count and not decision.origin:
        return "every cell is missing" if column.profile.row_count else "the column has no rows"

    evidence = [_describe_counts(value_count, distinct_count, is_estimate)]
    fraction = _describe_fraction(1 - bad_count / max(value_count, 1))
    if format.date_pattern:
        patterns = " or ".join([format.date_pattern, *format.extra_patterns])
        evidence.append(f"{fraction} read as {patterns}")
        if format.alternative_pattern:
            evidence.append(
                f"day and month cannot be told apart ({format.alternative_pattern} fits)"
            )
    elif decision.type == "dateTime":
        evidence.append("no one format reads most of them")
    elif get_parser_name(format.dtype) == "number" and value_count:
        numbers = f"{fraction} numbers, " if decision.type != "categorical" else ""
        evidence.append(numbers + _describe_range(decision))
        if decision.match.has_issue(IssueKind.AMBIGUOUS):
            evidence.append("the decimal mark is ambiguous")
    elif decision.checked_spec or decision.match.result or format.declarations:
        evidence.append(f"{fraction} of that form")
    elif summary.value_count:
        evidence.append(_describe_lengths(int(summary.min_length), int(summary.max_length)))

    claim = _describe_label(decision) + (f", {decision.origin}" if decision.origin else "")
    rejection = "; not {}, as {}".format(*decision.rejection) if decision.rejection else ""
    return f"{claim}: {', '.join(evidence)}{rejection}"


def _describe_label(decision: Decision) -> str:
    if not decision.specs:
        return "like no known label"
    spec = decision.specs[0]
    score = decision.scores[spec.name]
    if score >= LOW_CONFIDENCE_THRESHOLD:
        return spec.description
    return f"{'probably' if score >= 0.5 else 'perhaps'} {spec.description}"


def _describe_counts(value_count: int, distinct_count: int, is_estimate: bool) -> str:
    if is_estimate:
        rounded = min(int(float(f"{distinct_count:.2g}")), value_count)
        return f"{value_count:,} cells, about {rounded:,} distinct"
    if value_count == 1:
        return "1 cell"
    distinct = "all" if distinct_count == value_count else f"{distinct_count:,}"
    return f"{value_count:,} cells, {distinct} distinct"


def _describe_fraction(fraction: float) -> str:
    return "all" if fraction == 1 else "nearly all" if fraction >= 0.99 else f"{fraction:.0%}"


def _describe_range(decision: Decision) -> str:
    """Of the values that a cast gives."""
    summary, (format, _, result, _) = decision.column.summary, decision.match
    minimum, maximum, prefix = summary.minimum, summary.maximum, ""
    is_as_profiled = summary.has_decimal_comma == (format.decimal_mark == ",")
    if summary.is_sampled and is_as_profiled and not summary.has_extended_numbers:
        if format.unit == "%":
            minimum, maximum = minimum / 100, maximum / 100
    elif result and result.values.null_count < len(result.values):
        numbers = result.values.drop_null().cast(pa.float64(), safe=False).to_numpy()
        minimum, maximum = np.min(numbers), np.max(numbers)
        prefix = "about " * summary.is_sampled
    if max(-minimum, maximum) >= MAX_MAGNITUDE:
        return f"some of a size beyond {MAX_MAGNITUDE:g}"
    if minimum == maximum:
        return f"always {minimum:.10g}"
    return f"from {prefix}{minimum:.10g} to {maximum:.10g}"


def _describe_lengths(min_length: int, max_length: int) -> str:
    size = f"{min_length:,}" if min_length == max_length else f"{min_length:,} to {max_length:,}"
    return f"{size} {'byte' if max_length == 1 else 'bytes'} long"

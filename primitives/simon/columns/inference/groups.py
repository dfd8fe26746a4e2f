"""Long runs of numbered columns, such as `pixel1` to `pixel784`, which measure one thing.

On its own, a pixel that is always 0 or 1 looks like a flag. Its group shows that it is not.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import Sequence

from simon.columns.inference.decision import Decision, build_decision
from simon.columns.labels.registry import LabelRegistry

_MIN_MAJORITY = 0.75
_SMOOTHING_COUNT = 4  # Counted against the majority, so that a short run decides nothing.
_MIN_GROUP_SIZE = 13  # The smallest that can have a majority and another member.
_DIGITS = re.compile(r"\d+")


def apply_group_types(decisions: Sequence[Decision], registry: LabelRegistry) -> list[Decision]:
    """Make a column a quantity where its group is one, and its values lie in the group's range."""
    groups = defaultdict(list)
    for index, decision in enumerate(decisions if len(decisions) >= _MIN_GROUP_SIZE else ()):
        if (stem := _DIGITS.sub("#", decision.column.name)) != decision.column.name:
            groups[stem].append(index)

    results = list(decisions)
    for stem, members in groups.items():
        type_counts = Counter(decisions[index].type for index in members)
        quantity_count = type_counts["real"] + type_counts["integer"]
        has_majority = quantity_count >= _MIN_MAJORITY * (len(members) + _SMOOTHING_COUNT)
        if not has_majority or len(type_counts) == 1:
            continue
        plain = {
            index: decisions[index].column.summary
            for index in members
            if _is_open(decisions[index])
        }
        for types in (("real",), ("real", "integer")):
            majority = [
                summary for index, summary in plain.items() if decisions[index].type in types
            ]
            fraction = len(majority) / (len(members) + _SMOOTHING_COUNT)
            if fraction < _MIN_MAJORITY:
                continue
            minimum = min(summary.minimum for summary in majority)
            maximum = max(summary.maximum for summary in majority)
            for index, summary in plain.items():
                old = decisions[index]
                if (
                    old.type not in types
                    and minimum <= summary.minimum <= summary.maximum <= maximum
                ):
                    label = "int" if summary.is_whole and "integer" in types else "float"
                    scores = {
                        spec.name: old.scores[spec.name] for spec in old.specs if spec.is_custom
                    }
                    origin = f"like most of the columns named {stem!r}"
                    scores[label] = round(fraction, 3)
                    results[index] = build_decision(old.column, scores, registry, origin)
            break
    return results


def _is_open(decision: Decision) -> bool:
    column = decision.column
    is_number = column.summary.is_numeric and not (
        decision.origin or decision.match.format.declarations
    )
    return (
        is_number
        and not (match := column.match_format("number")).rejection
        and not match.invalid_rows
        and not match.format.unit
    )

"""Decides a column's labels, type and format from its scores and its evidence."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain
from typing import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_value_type, is_text_type, match_pattern
from simon.columns.inference.constraints import LabelScores
from simon.columns.inference.evidence import OPEN_FORMAT, ColumnEvidence, FormatMatch
from simon.columns.inference.formats import infer_order, select_format
from simon.columns.inference.markers import find_third_answer, select_text_markers
from simon.columns.inference.mismatches import count_mismatches, select_checked_spec
from simon.columns.labels.registry import LabelRegistry
from simon.columns.labels.spec import LabelSpec
from simon.columns.profiling.statistics import MIN_VALID_FRACTION
from simon.parsing.formats import ColumnFormat
from simon.parsing.units import UNIT_KINDS, get_unit_kind

_MIN_EVIDENCE_SCORE = 0.1
_MIN_VERIFIED_SCORE = 1e-4
_MAX_EXACT_THRESHOLD = 0.1  # Specs with an exact pattern have such thresholds.
_HIGH_CONFIDENCE_THRESHOLD = 0.9
_MIN_DIGIT_FLAG_SCORE = 0.8  # Zeros and ones with a lower score stay codes, which loses nothing.
_MAX_INTEGER_KEY = 10**12  # Longer keys may be card or account numbers.
_MIN_CATEGORY_TYPE_SCORE = 0.6  # Numbers that are likely both codes and quantities are categories.
_MIN_DATE_NUMBER = 10_000
_FIXED_FORMAT = ColumnFormat(is_fixed=True)


@dataclass
class Decision:
    column: ColumnEvidence
    scores: dict[str, float]
    """Of the column's labels, the most specific first."""
    specs: list[LabelSpec]
    type: str
    match: FormatMatch
    order: tuple[str, ...] | None
    origin: str | None
    """What gave the labels, if the model did not."""
    rejection: tuple[str, str] | None
    """A label that the network proposed, and why the cells rule it out."""

    @property
    def checked_spec(self) -> LabelSpec | None:
        return select_checked_spec(self.specs, bool(self.match.format.declarations))


def decide_column(
    column: ColumnEvidence,
    proposal: LabelScores,
    registry: LabelRegistry,
    thresholds: Mapping[str, float],
) -> Decision:
    """The user's own labels, one semantic label, and the structural labels that suit it."""
    dtype = column.profile.dtype
    if not column.summary.value_count:
        is_empty = len(select_text_markers(column, ())) == len(column.markers)
        return build_decision(column, {"empty" if is_empty else "categorical": 1.0}, registry)
    if stored_labels := _get_stored_labels(column):
        paths = map(registry.tree.get_path_to_root, proposal.selected)
        path = next((path for path in paths if stored_labels[0] in path), ())
        scores = {label: round(proposal.scores[label], 3) for label in path}
        scores.update(dict.fromkeys(stored_labels, 1.0))
        return build_decision(column, scores, registry, "stored as such")

    selector = _LabelSelector(column, proposal, registry, thresholds)
    scores = selector.select_labels()
    if pa.types.is_dictionary(dtype):
        scores = {name: score for name, score in scores.items() if _suits_category(registry[name])}
        scores.update({"ordinal": 1.0} if dtype.ordered else {}, categorical=1.0)
        return build_decision(column, scores, registry, "stored as a category")
    return build_decision(column, scores, registry, rejection=selector.rejection)


def decide_overridden_column(
    column: ColumnEvidence, labels: Sequence[str], registry: LabelRegistry
) -> Decision:
    column.is_declared = True
    scores = {name: 1.0 for label in labels for name in registry.tree.get_path_to_root(label)}
    return build_decision(column, scores, registry, "set by you", partial=_FIXED_FORMAT)


def build_decision(
    column: ColumnEvidence,
    scores: dict[str, float],
    registry: LabelRegistry,
    origin: str | None = None,
    rejection: tuple[str, str] | None = None,
    partial: ColumnFormat = OPEN_FORMAT,
) -> Decision:
    """Derive the type and the format from the labels in `scores`."""
    specs = [registry[label] for label in scores]
    column_type = _select_type(column, scores, specs)
    match = select_format(column, column_type, specs, partial)
    if column_type == "integer" and match.format.dtype != pa.int64():
        column_type = "real"
    order = infer_order(column, match.format.missing) if "ordinal" in scores else None
    if "ordinal" in scores:
        order = next((item.values for item in match.format.declarations if item.values), order)
    if order and match.format.is_categorical:
        match = match._replace(format=replace(match.format, order=order))
    return Decision(column, scores, specs, column_type, match, order, origin, rejection)


class _LabelSelector:
    """Keeps those of the network's labels that the column's cells bear out."""

    def __init__(
        self,
        column: ColumnEvidence,
        proposal: LabelScores,
        registry: LabelRegistry,
        thresholds: Mapping[str, float],
    ) -> None:
        self._column, self._registry, self._thresholds = column, registry, thresholds
        self._scores, self._selected = dict(proposal.scores), list(proposal.selected)
        self.rejection = proposal.rejection

    def select_labels(self) -> dict[str, float]:
        registry = self._registry
        self._add_parser_labels()
        custom = [label for label in self._selected if registry[label].is_custom]
        structural = self._select_structural_labels()
        for label in chain(self._selected, () if structural else self._iter_verifiable_labels()):
            spec = registry[label]
            if not (spec.is_structural or spec.is_custom) and (name := self._validate_label(spec)):
                companions = [
                    each for each in structural if each in registry[name].compatible_labels
                ]
                labels = [*registry.tree.get_path_to_root(name), *companions]
                if spec.parser == "number" and not {"int", "float"} & {*labels}:
                    labels.append(self._get_number_label() or "float")
                self._scores[name] = self._scores[label]
                break
        else:
            labels = structural or self._select_fallback_label()
        scores = {label: round(self._scores[label], 3) for label in custom + labels}
        if "int" in scores and self._is_written_as_decimal():
            scores["float"] = scores["int"]
        return scores

    def _iter_verifiable_labels(self) -> Iterator[str]:
        """The labels below their thresholds whose form is proof enough, the likeliest first.

        They apply where a misleading name has left a column of text with no other label.
        """
        if self._column.summary.is_numeric:
            return
        scores, rejection = self._scores, self.rejection
        candidates = [label for label, score in scores.items() if score >= _MIN_VERIFIED_SCORE]
        for label in sorted(candidates, key=scores.__getitem__, reverse=True):
            spec = self._registry[label]
            is_exact = (
                spec.parser in ("date", "time", "vector") or spec.threshold <= _MAX_EXACT_THRESHOLD
            )
            if is_exact and self._thresholds.get(label, np.inf) <= spec.threshold:
                yield label
                self.rejection = rejection  # The network did not propose this label.

    def _add_parser_labels(self) -> None:
        """Propose the labels for which the parsers' evidence outweighs the network's."""
        column, summary = self._column, self._column.summary
        if summary.has_unit or (summary.has_extended_numbers and not summary.is_numeric):
            match = column.match_format("number")
            unit = match.format.unit
            label = get_unit_kind(unit) if unit else "float"
            # One letter after a number may be part of a code, and so may a multiplier.
            is_evident = len(unit) > 1 or not unit.isalpha() if unit else not summary.has_unit
            is_evident |= label == "money"
            is_known = self._thresholds.get(label, np.inf) < np.inf
            if not match.rejection and is_known and (is_evident or "float" in self._selected):
                self._propose_label(label, 1 - match.invalid_rows / summary.value_count)
        may_be_date = summary.minimum >= _MIN_DATE_NUMBER or not summary.is_numeric
        if may_be_date and "datetime" not in self._selected and "date" in column.header_kinds:
            match = column.match_format("date")
            if not (match.rejection or pa.types.is_time(match.format.dtype)):
                self._propose_label("datetime", 1 - match.invalid_rows / summary.value_count)

    def _propose_label(self, label: str, score: float) -> None:
        path = self._registry.tree.get_path_to_root(label)
        for name in (*path, "int") if "float" in path else path:
            self._scores[name] = max(self._scores[name], score)
        others = [each for each in self._selected if each not in path]
        if label == "float":  # As a structural label, it does not compete with the semantic ones.
            others = [each for each in others if each not in ("text", "categorical")]
        self._selected = [*path, *others]

    def _select_structural_labels(self) -> list[str]:
        labels = []
        for label in self._selected:
            if self._registry[label].is_structural:
                labels.append(self._get_number_label() if label in ("int", "float") else label)
        return list(dict.fromkeys(filter(None, labels)))

    def _get_number_label(self) -> str | None:
        match = self._match_numbers()
        if match.rejection:
            if self._column.summary.is_numeric:
                self.rejection = self.rejection or ("a quantity", match.rejection)
            return None
        return "int" if match.format.dtype == pa.int64() else "float"

    def _match_numbers(self) -> FormatMatch:
        summary = self._column.summary
        if summary.is_numeric or summary.has_extended_numbers:
            return self._column.match_format("number")
        return FormatMatch(OPEN_FORMAT, "too many cells are not numbers")

    def _validate_label(self, spec: LabelSpec) -> str | None:
        """The label, or the sibling that its cells show, or None if they rule it out."""
        column, name, violation = self._column, spec.name, None
        if spec.parser in ("date", "time"):
            return self._validate_dates(spec)
        if spec.parser:
            match = (
                self._match_numbers()
                if spec.parser == "number"
                else column.match_format(spec.parser)
            )
            violation = match.rejection or _find_format_violation(column, spec, match)
        else:
            match = FormatMatch(ColumnFormat(pa.string()))
        if not violation and (spec.value_range or (spec.pattern and not spec.parser)):
            fraction = (
                1 - count_mismatches(column, spec, match, probe=True) / column.summary.value_count
            )
            if fraction < MIN_VALID_FRACTION:
                violation = f"only {fraction:.0%} of the cells have that form"
        if violation and (not spec.parent or spec.parser == "number"):
            self.rejection = name, violation
        return None if violation else name

    def _validate_dates(self, spec: LabelSpec) -> str | None:
        column = self._column
        match = column.match_format("date")
        if is_text_type(match.format.dtype) or match.rejection == "no pattern matches most of them":
            # Dates in a form that no pattern describes keep their label, and stay text.
            is_confident = self._scores[spec.name] > _HIGH_CONFIDENCE_THRESHOLD
            if spec.parser == "date" and is_confident and not column.summary.is_numeric:
                return spec.name
        elif pa.types.is_time(match.format.dtype):
            return spec.name if spec.parser == "time" else "time"
        elif not match.rejection:
            return spec.name if spec.parser == "date" else "datetime"
        self.rejection = spec.name, str(match.rejection)
        return None

    def _select_fallback_label(self) -> list[str]:
        """Numbers stay numbers unless they are likelier codes. Words need some evidence."""
        scores = self._scores
        if self._column.summary.is_numeric and (number := self._get_number_label()):
            is_code = scores["categorical"] > max(scores[number], _MIN_EVIDENCE_SCORE)
            return ["categorical" if is_code else number]
        best = max(("text", "categorical"), key=scores.__getitem__)
        return [best] if scores[best] > _MIN_EVIDENCE_SCORE else []

    def _is_written_as_decimal(self) -> bool:
        """Whether whole numbers are written as `3.0` by choice, not for pandas' missing values."""
        column = self._column
        has_points = column.summary.has_point or pa.types.is_floating(column.profile.dtype)
        return has_points and not column.raw_markers


def _find_format_violation(
    column: ColumnEvidence, spec: LabelSpec, match: FormatMatch
) -> str | None:
    format = match.format
    if spec.parser == "boolean":
        if answer := find_third_answer(column):
            return f"{answer!r} is a third answer"
        if column.summary.is_numeric and match.result and match.invalid_rows:
            invalid = column.value_counts.raw_values.filter(match.result.get_invalid_mask())
            if match_pattern(invalid, r"[-+\d.,\s]+").any():
                return "there are numbers besides 0 and 1"
    elif spec.name in UNIT_KINDS and spec.name != (format.unit and get_unit_kind(format.unit)):
        return "the cells do not have that unit"
    elif spec.type == "integer" and format.dtype != pa.int64():
        return "some numbers are not whole"
    return None


def _select_type(column: ColumnEvidence, scores: dict[str, float], specs: list[LabelSpec]) -> str:
    """The one D3M type of a column with these labels."""
    for spec in specs:
        if spec.type == "boolean":
            if scores[spec.name] >= _MIN_DIGIT_FLAG_SCORE or not column.summary.is_numeric:
                return "boolean"
        elif spec.type and spec.type != "categorical" and not spec.is_structural:
            return spec.type
    if pa.types.is_dictionary(column.profile.dtype) and not column.is_declared:
        return "categorical"
    if "identifier" in scores:  # A key keeps the type that it is stored in, so that it still joins.
        return "integer" if _is_integer_key(column, specs) else "string"
    other = max(("int", "float", "text"), key=lambda label: scores.get(label, -1))
    if scores.get("categorical", -1) >= min(_MIN_CATEGORY_TYPE_SCORE, scores.get(other, 0)):
        return "categorical"
    if other in scores:
        return str(specs[list(scores).index(other)].type)
    if any(spec.parser == "number" for spec in specs):
        return "real"
    return "categorical" if "boolean" in scores else "string"


def _is_integer_key(column: ColumnEvidence, specs: Sequence[LabelSpec]) -> bool:
    """Among numbered keys a rare word is invalid, but `1200A` would be one more key."""
    summary = column.summary
    if any("digits" in spec.roles for spec in specs) or not summary.is_whole:
        return False
    if pa.types.is_integer(column.profile.dtype):
        return True
    if summary.maximum >= _MAX_INTEGER_KEY or "account" in column.header_kinds:
        return False
    if column.is_plain or column.is_typed:
        return not column.match_format("number").rejection
    values, counts = column.value_counts[:2]
    is_word = match_pattern(values, r"\D*")
    is_integer = match_pattern(values, r"\s*(0|-?[1-9]\d*)(\.0)?\s*")
    return bool((is_word | is_integer).all() and counts[is_word].sum() <= 0.01 * counts.sum())


def _get_stored_labels(column: ColumnEvidence) -> list[str] | None:
    """The labels that a column's Arrow type implies."""
    dtype, original_type = column.profile.dtype, column.profile.original_type
    if original_type is not None and not pa.types.is_dictionary(original_type):
        dtype = get_value_type(original_type)
    if pa.types.is_boolean(dtype):
        return ["boolean", "categorical"]
    if pa.types.is_timestamp(dtype) or pa.types.is_date(dtype):
        return ["datetime"]
    return (
        ["time"]
        if pa.types.is_time(dtype)
        else ["duration"]
        if pa.types.is_duration(dtype)
        else None
    )


def _suits_category(spec: LabelSpec) -> bool:
    return spec.is_custom or spec.type == "categorical" or "categorical" in spec.compatible_labels
